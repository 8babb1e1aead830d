"""A Stable-Baselines3 `VecEnv` with action masks. Importing this module needs the `train` extra."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from cardcoop_env.adapters.learner import LearnerBatch
from cardcoop_env.core.records import Array


class CardVecEnv(VecEnv):
    """Takes the keywords of `LearnerBatch`.

    SB3 feeds int8 inputs to its networks as they are, so they are scaled to float32 in [0, 1] unless `scale=False`.
    """

    def __init__(self, game: str, num_envs: int = 8, scale: bool = True, **settings: Any) -> None:
        self.learner, self.render_mode, self._scale = LearnerBatch(game, num_envs, **settings), None, scale
        setup = self.learner.setup
        self._low = setup.layout.low.astype(np.float32)
        self._range = setup.layout.high - self._low
        space = spaces.Box(0, 1, (setup.layout.size,), np.float32) if scale else setup.vector_space()
        super().__init__(num_envs, space, spaces.Discrete(setup.num_actions))
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, int)

    def inputs(self, observations: Array) -> Array:
        """Observations from any other interface, as a policy trained here expects them."""
        if not self._scale:
            return observations
        scaled: Array = observations - self._low
        scaled /= self._range
        return scaled

    def action_masks(self) -> Array:
        return self.learner.action_masks()

    def reset(self) -> Array:
        # SB3 offers seed + i for slot i. The batch derives its slots from the first, so that runs share no deals.
        observations = self.learner.reset(self._seeds[0])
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

    def close(self) -> None:
        pass

    def _count(self, indices: VecEnvIndices) -> int:
        return len(list(self._get_indices(indices)))

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * self._count(indices)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"the only method of a batch's games is action_masks, not {method_name}")
        return self.action_masks() if indices is None else self.action_masks()[list(self._get_indices(indices))]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        # Infos carry `episode` as a Monitor's would, so SB3's evaluation may rely on it.
        return [wrapper_class.__name__ == "Monitor"] * self._count(indices)
