"""PPO in AgileRL, on Gymnasium's vector environment. One policy without memory plays every seat in turn."""

import gymnasium
from agilerl.algorithms import PPO
from agilerl.training.train_on_policy import train_on_policy
from scoring import arguments, report

from cardcoop_env.adapters.agilerl import collect_rollouts

given = arguments(__doc__, steps=50 * 4096)
envs = gymnasium.make_vec(f"cardcoop/{given.task}-v0", 128, seed=given.seed, seat="all", reward="shaped", encode=True)

ppo = PPO(
    envs.single_observation_space,
    envs.single_action_space,
    net_config={"encoder_config": {"hidden_size": [128]}, "latent_dim": 128, "head_config": {"hidden_size": [128]}},
    num_envs=envs.num_envs,
    learn_step=4096,
    batch_size=512,
    update_epochs=1,
    lr=3e-3,
    gae_lambda=0.9,
)
train_on_policy(
    envs,
    given.task,
    "PPO",
    [ppo],
    max_steps=given.steps,
    evo_steps=given.steps,
    collect_rollouts_fn=collect_rollouts,
    verbose=False,
)


def logits(observations, masks):
    return ppo.actor.head_net.wrapped(ppo.actor.extract_features(observations))


report(given, ppo.steps, logits)
