"""A Stable-Baselines3 `VecEnv` with action masks. Importing this module needs the `train` extra."""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from cardcoop_env.adapters.sub_envs import METADATA, SubEnvs
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.learner_batch import LearnerBatch
from cardcoop_env.declare.spec import GameSpec


class CardVecEnv(VecEnv):
    """A Stable-Baselines3 `VecEnv` over one batch, with the masks that `MaskablePPO` asks for.

    The info of a finished game has `episode`, `is_success`, `terminal_observation` and `TimeLimit.truncated`.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        num_envs: The number of games.
        scale: Whether observations are scaled from 0 to 1.
        **settings: The other keywords of `LearnerBatch`.
    """

    def __init__(self, game: str | GameSpec, num_envs: int = 8, scale: bool = True, **settings: Any) -> None:
        self.learner = LearnerBatch(game, num_envs, scale=scale, **settings)
        self._sub_envs = SubEnvs(self.learner)
        super().__init__(num_envs, self.learner.observation_space, spaces.Discrete(self.learner.setup.num_actions))
        self.metadata["render_fps"] = METADATA["render_fps"]
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, int)

    def inputs(self, observations: Array) -> Array:
        """Observations from a PettingZoo environment or a batch, as a policy trained here expects them."""
        return self.learner.inputs(observations)

    def action_masks(self) -> Array:
        """The learner's legal actions, as booleans of shape (games, actions)."""
        return self.learner.action_masks()

    def reset(self) -> Array:
        # SB3 offers seed + i for slot i. The batch derives its slots from the first, so that runs share no deals.
        observations = self.learner.reset(self._seeds[0], list(self._options))
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        self._set_reset_infos(list(range(self.num_envs)))
        return self.inputs(observations)

    def _set_reset_infos(self, rows: list[int]) -> None:
        masks, seats = self.learner.current.action_mask[rows], self.learner.seats[rows].tolist()
        for row, mask, seat in zip(rows, masks, seats, strict=True):
            self.reset_infos[row] = {"action_mask": mask, "seat": seat}

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        step = self.learner.step(self._actions)
        self._returns += step.reward
        self._lengths += 1
        ended = step.outcome != 0
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
        rows = np.flatnonzero(ended).tolist()
        self._set_reset_infos(rows)
        for row in rows:
            infos[row] = {
                "terminal_observation": self.inputs(step.final_observation[row]),
                "TimeLimit.truncated": bool(step.truncated[row]),
                "is_success": bool(step.won[row]),
                "episode": {"r": float(self._returns[row]), "l": int(self._lengths[row])},
            }
        self._returns[ended] = self._lengths[ended] = 0
        return self.inputs(step.observation), step.reward, ended, infos

    def get_images(self) -> list[Array | None]:
        if self.render_mode != "rgb_array":
            warnings.warn(f"images need render_mode='rgb_array', not {self.render_mode!r}", stacklevel=2)
            return [None] * self.num_envs
        return self.env_method("render")

    def close(self) -> None:
        pass

    def _rows(self, indices: VecEnvIndices) -> list[int]:
        rows = list(range(self.num_envs))
        if indices is None:
            return rows
        return [rows[index] for index in ([indices] if isinstance(indices, int | np.integer) else indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return self._sub_envs.get(attr_name, self._rows(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Changes `variants` or one of the game's options, from each of these games' next deal on."""
        rows = self._rows(indices)
        self._sub_envs.set(attr_name, rows, [value] * len(rows))

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        return self._sub_envs.call(method_name, self._rows(indices), *arguments, **keywords)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        # Infos carry `episode` as a Monitor's would, so SB3's evaluation may rely on it.
        return [wrapper_class.__name__ == "Monitor"] * len(self._rows(indices))
