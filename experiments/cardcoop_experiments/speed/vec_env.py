"""What the `VecEnv` adds to MaskablePPO's own time. Needs the `train` extra."""

import time

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from cardcoop_env import spec
from cardcoop_env.adapters.sb3 import CardVecEnv

GAMES, ROLLOUT = 256, 32


def _seat(game: str) -> str | None:
    """Partners' thinking is no cost of the adapter."""
    return None if spec(game).kind == "competitive" else "all"


class DoNothing(CardVecEnv):
    """The same spaces, and the first step's arrays for ever."""

    def __init__(self, game: str) -> None:
        super().__init__(game, GAMES, seed=0, seat=_seat(game))
        self.reset()
        self.step_async(self.learner.batch.random_actions())
        self._result = super().step_wait()

    def step_wait(self) -> VecEnvStepReturn:
        return self._result


def overhead(game: str, rollouts: int = 10) -> float:
    """The share by which training on the game takes longer than on a do-nothing environment."""
    torch.set_num_threads(1)
    models = [
        MaskablePPO("MlpPolicy", env, n_steps=ROLLOUT, batch_size=1024, n_epochs=2, seed=0, device="cpu")
        for env in (DoNothing(game), CardVecEnv(game, GAMES, seat=_seat(game)))
    ]
    times: list[list[float]] = [[], []]
    for _ in range(rollouts + 1):
        for model, taken in zip(models, times, strict=True):
            start = time.process_time()
            model.learn(GAMES * ROLLOUT, reset_num_timesteps=False)
            taken.append(time.process_time() - start)
    return sum(times[1][1:]) / sum(times[0][1:]) - 1
