"""Gymnasium environments with the mask in the observation, for libraries whose networks are shown nothing else."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorWrapper
from gymnasium.vector.utils import batch_space

from cardcoop_env.adapters.gym import GymEnv, GymVectorEnv
from cardcoop_env.adapters.spaces import never_empty
from cardcoop_env.compiler.records import Array

Masked = dict[str, Array]
Info = dict[str, Any]


def _space(observations: spaces.Space[Any], actions: Any) -> spaces.Dict:
    return spaces.Dict({"observation": observations, "action_mask": spaces.Box(0, 1, (actions.n,), np.int8)})


def _joined(observation: Array, info: Info) -> Masked:
    return {"observation": observation, "action_mask": never_empty(info["action_mask"]).astype(np.int8)}


class _MaskedEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: GymEnv) -> None:
        super().__init__(env)
        self.observation_space = _space(env.observation_space, env.action_space)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Masked, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return _joined(observation, info), info

    def step(self, action: Any) -> tuple[Masked, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return _joined(observation, info), reward, terminated, truncated, info


class _MaskedVectorEnv(VectorWrapper):
    def __init__(self, envs: GymVectorEnv) -> None:
        super().__init__(envs)
        self.single_observation_space = _space(envs.single_observation_space, envs.single_action_space)
        self.observation_space = batch_space(self.single_observation_space, envs.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Masked, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return _joined(observations, info), info

    def step(self, actions: Array) -> tuple[Masked, Array, Array, Array, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        return _joined(observations, info), rewards, terminated, truncated, info


def make_env(config: Mapping[str, Any]) -> _MaskedEnv | _MaskedVectorEnv:
    """An environment creator for RLlib. `config` has `game`, and any keywords of `LearnerBatch` but `seed`.

    With `num_envs`, which RLlib adds when it wants a vector environment, it is one batch that restarts a step late.
    """
    if "game" not in config:
        raise ValueError('env_config must name a game, as in {"game": "splitting_stacks"}')
    if config.get("seed") is not None:
        raise ValueError("a seed in env_config would deal every runner the same games; use config.debugging(seed=...)")
    if "num_envs" in config:
        return _MaskedVectorEnv(GymVectorEnv(autoreset_mode=AutoresetMode.NEXT_STEP, **config))
    return _MaskedEnv(GymEnv(**config))
