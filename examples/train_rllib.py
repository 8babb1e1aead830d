"""PPO in RLlib, within this process. One policy without memory plays every seat in turn."""

import os

# Ray reads these as it is imported. It is to start no cluster, report no usage, and look for no address but localhost.
os.environ.update(RAY_ENABLE_AUTO_CONNECT="0", RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")

import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec
from ray.tune import register_env
from scoring import arguments, report

from cardcoop_env.adapters.rllib import MaskedPPOModule, make_env

ray.put = lambda value: value  # with no cluster there is no object store, and no runner to send to

given = arguments(__doc__, steps=25 * 4096)
register_env("cardcoop", make_env)
ppo = (
    PPOConfig()
    .environment("cardcoop", env_config={"game": given.task, "seat": "all", "reward": "shaped", "encode": True})
    .env_runners(num_env_runners=0, num_envs_per_env_runner=64, gym_env_vectorize_mode="vector_entry_point")
    .rl_module(
        rl_module_spec=RLModuleSpec(MaskedPPOModule),
        model_config={"fcnet_hiddens": [128, 128], "fcnet_activation": "relu"},
    )
    .training(train_batch_size_per_learner=4096, minibatch_size=512, num_epochs=2, lr=3e-3, lambda_=0.9)
    .debugging(seed=given.seed)
    .build_algo()
)

steps = 0
while steps < given.steps:
    steps = int(ppo.train()["num_env_steps_sampled_lifetime"])


def logits(observations, masks):
    batch = {"obs": {"observation": observations, "action_mask": masks}}
    return ppo.get_module().forward_inference(batch)["action_dist_inputs"]


report(given, steps, logits)
