"""Gymnasium's `Env` and `VectorEnv`. Both take the keywords of `LearnerBatch`."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cardcoop_env.adapters.learner import RENDER_MODES, LearnerBatch
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.start import chosen_in


class LegalActions(spaces.Discrete[np.int64]):
    """`sample()` gives a random legal action. Code that knows nothing of masks, like the checkers, relies on that."""

    def __init__(self, n: int) -> None:
        super().__init__(n)
        self.mask: Array = np.ones(n, np.int8)
        self._sampled: np.int64 | None = None
        self._quantile = 0.0

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        self._quantile = self.np_random.random()
        self._sampled = self._at_quantile()
        return self._sampled

    def _at_quantile(self) -> np.int64:
        legal = np.flatnonzero(self.mask)
        return np.int64(legal[int(self._quantile * len(legal))])

    def resolve(self, action: Any) -> Any:
        """For a game's first step: the very object that `sample()` gave before the reset is still a random move."""
        stale = self._sampled is not None and action is self._sampled and not self.mask[action]
        return self._at_quantile() if stale else action


class GymEnv(gymnasium.Env[Array, np.int64]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(self, game: str, render_mode: str | None = None, **settings: Any) -> None:
        if settings.get("seed") is not None:
            raise ValueError("seed= would deal every copy of this environment the same games; pass it to reset()")
        self._learner, self.render_mode = LearnerBatch(game, 1, render_mode=render_mode, **settings), render_mode
        self.observation_space = self._learner.observation_space
        self.action_space = self._actions = LegalActions(self._learner.setup.num_actions)
        self._over = self._just_reset = False
        self._seat = 0

    def action_masks(self) -> Array:
        return self._learner.action_masks().ravel() & (not self._over)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        # The batch dealt the next game as the last one ended.
        dealt = self._over and seed is None and not chosen_in(options)
        self._over, self._just_reset = False, True
        observations = self._learner.current.observation if dealt else self._learner.reset(seed, options)
        return self._learner.inputs(observations[0]), self._info(False, 0)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise RuntimeError("the game is over; call reset()")
        action = self._actions.resolve(action) if self._just_reset else action
        step = self._learner.step([action.item() if getattr(action, "ndim", None) == 0 else action])
        self._over, self._just_reset = bool(step.outcome[0]), False
        observation = self._learner.inputs((step.final_observation if self._over else step.observation)[0])
        info = self._info(bool(step.won[0]), int(step.outcome[0]))
        return observation, float(step.reward[0]), bool(step.terminated[0]), bool(step.truncated[0]), info

    def _info(self, won: bool, outcome: int) -> dict[str, Any]:
        if not self._over:
            self._actions.mask, self._seat = self._learner.current.action_mask[0], int(self._learner.seats[0])
        return {"action_mask": self.action_masks().astype(np.int8), "seat": self._seat, "won": won, "outcome": outcome}

    def render(self) -> Any:
        """The learner's view."""
        return self._learner.render(0, ending=self._over)


class LegalActionsOfEach(spaces.MultiDiscrete):
    """`sample()` gives a random legal action for each game."""

    def __init__(self, nvec: list[int], masks: Callable[[], Array]) -> None:
        super().__init__(nvec)
        self._masks = masks

    def sample(self, mask: Any = None, probability: Any = None) -> Array:
        if mask is None and probability is None:
            mask = tuple(self._masks().astype(np.int8))
        return super().sample(mask, probability)


class GymVectorEnv(VectorEnv[Array, Array, Array]):
    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(self, game: str, num_envs: int = 1, **settings: Any) -> None:
        self._learner = LearnerBatch(game, num_envs, **settings)
        setup, self.num_envs, self.render_mode = self._learner.setup, num_envs, self._learner.render_mode
        self.single_observation_space, self.single_action_space = (
            self._learner.observation_space,
            spaces.Discrete(setup.num_actions),
        )
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = LegalActionsOfEach([setup.num_actions] * num_envs, self._learner.action_masks)

    def action_masks(self) -> Array:
        return self._learner.action_masks()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise ValueError("games restart by themselves as they end, so reset_mask is not supported")
        observations = self._learner.inputs(self._learner.reset(seed, options))
        super().reset(seed=seed)
        return observations, self._info()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        step = self._learner.step(actions)
        info, ended = self._info(), step.outcome != 0
        if ended.any():
            final = np.full(self.num_envs, None, object)
            for row in np.flatnonzero(ended):
                final[row] = self._learner.inputs(step.final_observation[row])
            ending = {"won": step.won, "_won": ended, "outcome": step.outcome, "_outcome": ended}
            info |= {"final_obs": final, "_final_obs": ended, "final_info": ending, "_final_info": ended}
        return self._learner.inputs(step.observation), step.reward, step.terminated, step.truncated, info

    def render(self) -> Any:
        return tuple(map(self._learner.render, range(self.num_envs))) if self.render_mode else None

    def _info(self) -> dict[str, Any]:
        info = {"action_mask": self._learner.current.action_mask.copy(), "seat": self._learner.seats.copy()}
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}
