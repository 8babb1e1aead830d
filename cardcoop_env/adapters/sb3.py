"""A Stable-Baselines3 `VecEnv` with action masks. Importing this module needs the `train` extra."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from cardcoop_env.adapters.learner import LearnerBatch
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.spec import GameSpec


class CardVecEnv(VecEnv):
    """Takes the keywords of `LearnerBatch`."""

    def __init__(self, game: str | GameSpec, num_envs: int = 8, scale: bool = True, **settings: Any) -> None:
        self.learner = LearnerBatch(game, num_envs, scale=scale, **settings)
        self.render_mode = self.learner.render_mode
        super().__init__(num_envs, self.learner.observation_space, spaces.Discrete(self.learner.setup.num_actions))
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, int)

    def inputs(self, observations: Array) -> Array:
        """Observations from a PettingZoo environment or a batch, as a policy trained here expects them."""
        return self.learner.inputs(observations)

    def action_masks(self) -> Array:
        return self.learner.action_masks()

    def reset(self) -> Array:
        # SB3 offers seed + i for slot i. The batch derives its slots from the first, so that runs share no deals.
        if any(options != self._options[0] for options in self._options):
            raise ValueError("all games of a batch are reset with the same options")
        observations = self.learner.reset(self._seeds[0], self._options[0])
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return self.inputs(observations)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        step = self.learner.step(self._actions)
        self._returns += step.reward
        self._lengths += 1
        ended = step.outcome != 0
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(ended).tolist():
            infos[row] = {
                "terminal_observation": self.inputs(step.final_observation[row]),
                "TimeLimit.truncated": bool(step.truncated[row]),
                "is_success": bool(step.won[row]),
                "episode": {"r": float(self._returns[row]), "l": int(self._lengths[row])},
            }
        self._returns[ended] = self._lengths[ended] = 0
        return self.inputs(step.observation), step.reward, ended, infos

    def get_images(self) -> list[Array | None]:
        return [self.learner.render(row) for row in range(self.num_envs)]

    def close(self) -> None:
        pass

    def _count(self, indices: VecEnvIndices) -> int:
        return len(list(self._get_indices(indices)))

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * self._count(indices)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"a batch's games have no attribute {attr_name} to set; make a new CardVecEnv with it")

    def env_method(self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"the only method of a batch's games is action_masks, not {method_name}")
        return self.action_masks() if indices is None else self.action_masks()[list(self._get_indices(indices))]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        # Infos carry `episode` as a Monitor's would, so SB3's evaluation may rely on it.
        return [wrapper_class.__name__ == "Monitor"] * self._count(indices)
