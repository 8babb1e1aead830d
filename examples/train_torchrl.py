"""PPO in TorchRL. One policy without memory plays every seat in turn."""

import torch
from scoring import arguments, report
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from cardcoop_env.adapters.torchrl import LearnerEnv

given = arguments(__doc__, steps=49 * 8192)
env = LearnerEnv(given.task, 512, seed=given.seed, seat="all", reward="shaped", encode=True)
inputs, actions = env.observation_spec["observation"].shape[-1], env.action_spec.n

network = MLP(inputs, actions, num_cells=[128, 128], activation_class=torch.nn.ReLU)
actor = ProbabilisticActor(
    TensorDictModule(network, ["observation"], ["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(inputs, 1, num_cells=[128, 128], activation_class=torch.nn.ReLU))
advantage = GAE(gamma=0.99, lmbda=0.9, value_network=critic, vectorized=False)
loss = ClipPPOLoss(actor, critic, entropy_coeff=0.01, normalize_advantage=True)
optimiser = torch.optim.Adam(loss.parameters(), lr=3e-3)

steps = 0
for rollout in Collector(
    env, actor, frames_per_batch=8192, total_frames=given.steps, auto_register_policy_transforms=False
):
    with torch.no_grad():
        frames = advantage(rollout).exclude("next").reshape(-1)
    for rows in torch.randperm(len(frames)).split(512):
        losses = loss(frames[rows])
        optimiser.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimiser.step()
    steps += len(frames)

report(given, steps, lambda observations, masks: network(observations))
