"""Steps a CPU-second in TorchRL's environments, with random actions and resets and no learner."""

import time

import torch
from torchrl.envs import EnvBase, PettingZooWrapper

import cardcoop_env as cc
from cardcoop_env.adapters.torchrl import LearnerEnv, SeatsEnv

TASK, GAMES, STEPS = "splitting_stacks-easy", 512, 300


def speed(env: EnvBase) -> float:
    data = env.step_and_maybe_reset(env.rand_action(env.reset()))[1]  # the game is compiled by now
    started = time.process_time()
    for _ in range(STEPS):
        data = env.step_and_maybe_reset(env.rand_action(data))[1]
    return STEPS * env.batch_size.numel() / (time.process_time() - started)


torch.set_num_threads(1)
torch.manual_seed(0)
for kind, settings in [
    (LearnerEnv, {"seat": "all"}),
    (LearnerEnv, {"seat": "all", "encode": True}),
    (LearnerEnv, {"encode": True}),
    (SeatsEnv, {}),
    (SeatsEnv, {"encode": True, "state": True}),
]:
    print(f"{speed(kind(TASK, GAMES, seed=0, **settings)):9,.0f}  {kind.__name__} {settings}")
single = PettingZooWrapper(cc.make(TASK), use_mask=True, categorical_actions=True, seed=0)
print(f"{speed(single):9,.0f}  PettingZooWrapper, one game")
