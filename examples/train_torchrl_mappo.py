"""MAPPO in TorchRL. Each seat's actor is given its own view, and one critic is given the whole state."""

import torch
from scoring import arguments, report
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

from cardcoop_env.adapters.torchrl import SeatsEnv

given = arguments(__doc__, steps=25 * 8192)
env = SeatsEnv(given.task, 512, seed=given.seed, reward="shaped", encode=True, state=True)
seats, inputs = env.observation_spec["agents", "observation"].shape[1:]

network = MLP(inputs, env.setup.num_actions, num_cells=[128, 128], activation_class=torch.nn.ReLU)
actor = ProbabilisticActor(
    TensorDictModule(network, [("agents", "observation")], [("agents", "logits")]),
    in_keys={"logits": ("agents", "logits"), "mask": ("agents", "action_mask")},
    out_keys=[env.action_key],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
values = MLP(env.observation_spec["state"].shape[-1], (seats, 1), num_cells=[128, 128], activation_class=torch.nn.ReLU)
critic = TensorDictModule(values, ["state"], [("agents", "state_value")])
loss = ClipPPOLoss(actor, critic, entropy_coeff=0.01, normalize_advantage=True, normalize_advantage_exclude_dims=[1])
loss.set_keys(
    action=env.action_key,
    sample_log_prob=actor.log_prob_keys[0],
    reward=env.reward_key,
    value=("agents", "state_value"),
    done=("agents", "done"),
    terminated=("agents", "terminated"),
)
loss.make_value_estimator(gamma=0.99, lmbda=0.9, vectorized=False)
optimiser = torch.optim.Adam(loss.parameters(), lr=3e-3)

steps = 0
for rollout in Collector(
    env, actor, frames_per_batch=8192, total_frames=given.steps, auto_register_policy_transforms=False
):
    for flag in "done", "terminated":  # a game ends for all its seats at once
        rollout["next", "agents", flag] = rollout["next", flag].unsqueeze(-2).expand(-1, -1, seats, 1)
    with torch.no_grad():
        frames = loss.value_estimator(rollout).exclude("next").reshape(-1)
    for rows in torch.randperm(len(frames)).split(512):
        losses = loss(frames[rows])
        optimiser.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimiser.step()
    steps += len(frames)

report(given, steps, lambda observations, masks: network(observations))
