"""Gymnasium's `Env` and `VectorEnv`. Both take the keywords of `LearnerBatch`."""

from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cardcoop_env.adapters.slots import METADATA, METHODS, Slots, render_slot
from cardcoop_env.adapters.spaces import LegalActions, LegalActionsOfEach
from cardcoop_env.arguments import checked_count, is_whole
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.learner_batch import LearnerBatch, Transition
from cardcoop_env.core.schedule import Seeds


class GymEnv(gymnasium.Env[Array, np.int64]):
    """The game's variants and options are attributes, which is how the libraries' vector environments reach them."""

    metadata = dict(METADATA)  # noqa: RUF012
    action_space: LegalActions

    def __init__(self, game: str, render_mode: str | None = None, **settings: Any) -> None:
        if settings.get("seed") is not None:
            raise ValueError("seed= would deal every copy of this environment the same games; pass it to reset()")
        self._learner, self.render_mode = LearnerBatch(game, 1, render_mode=render_mode, **settings), render_mode
        self.observation_space = self._learner.observation_space
        self.action_space = self._actions = LegalActions(self._learner.setup.num_actions)
        self._just_reset = False

    def action_masks(self) -> Array:
        return self._learner.action_masks().ravel()

    def configure(self, /, **settings: Any) -> None:
        """Changes the variants or options from the next `reset` on."""
        self._learner.configure({0: settings})

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        observations = self._learner.reset(seed, options)
        self._just_reset = True
        return self._learner.inputs(observations[0]), self._info(False, 0)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        action = self._actions.resolve(action) if self._just_reset else action
        step = self._learner.step([action.item() if getattr(action, "ndim", None) == 0 else action], restart=False)
        self._just_reset = False
        observation, info = (
            self._learner.inputs(step.observation[0]),
            self._info(bool(step.won[0]), step.outcome.item()),
        )
        return observation, float(step.reward[0]), bool(step.terminated[0]), bool(step.truncated[0]), info

    def _info(self, won: bool, outcome: int) -> dict[str, Any]:
        mask = self._actions.mask = self._learner.current.action_mask[0]
        return {"action_mask": mask.copy(), "seat": self._learner.seats.item(), "won": won, "outcome": outcome}

    def render(self) -> Any:
        """The learner's view."""
        return render_slot(self._learner, 0)

    def _is_setting(self, name: str) -> bool:
        return name[:1] != "_" and not hasattr(type(self), name) and name in self._learner.setup.keywords

    def __getattr__(self, name: str) -> Any:
        if not self._is_setting(name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._learner.settings(0)[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_setting(name):
            self.configure(**{name: value})
        else:
            super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_mask": self._actions.mask}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.action_space = self._actions = LegalActions(int(self._actions.n), self._actions.np_random)
        self._actions.mask = vars(self).pop("_mask")


class GymVectorEnv(VectorEnv[Array, Array, Array]):
    """Behaves as a `SyncVectorEnv` of `GymEnv`s."""

    # Before Gymnasium 1.4, its wrappers keep right statistics in this mode alone.
    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    action_space: LegalActionsOfEach

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # there is none to disable
        **settings: Any,
    ) -> None:
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = {**METADATA, "autoreset_mode": self.autoreset_mode}
        unlimited = max_episode_steps in (None, -1)
        self._step_limit = np.inf if unlimited else checked_count("max_episode_steps", max_episode_steps)
        self._learner = learner = LearnerBatch(game, num_envs, **settings)
        self.num_envs, self.render_mode = num_envs, learner.render_mode
        self.single_observation_space = learner.observation_space
        self.single_action_space = spaces.Discrete(learner.setup.num_actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = LegalActionsOfEach(np.full(num_envs, learner.setup.num_actions))
        self._slots, self._spec = Slots(learner), None
        self._lengths, self._awaiting_reset = np.zeros(num_envs, np.int64), np.zeros(num_envs, bool)

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        if spec and "autoreset_mode" in spec.kwargs:  # JSON takes the string, and not the enum
            spec = replace(spec, kwargs={**spec.kwargs, "autoreset_mode": self.autoreset_mode.value})
        self._spec = spec

    def action_masks(self) -> Array:
        return self._learner.action_masks()

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        seed = seed.tolist() if isinstance(seed, np.ndarray | np.integer) else seed
        chosen = self._reset_mask(options or {})
        self._restart(chosen, seed, options)
        if is_whole(seed):
            super().reset(seed=seed)  # type: ignore[arg-type]
        return self._observe(), self._info(chosen)

    def _reset_mask(self, options: dict[str, Any]) -> Array:
        mask = options.get("reset_mask", np.ones(self.num_envs, bool))
        if not isinstance(mask, np.ndarray) or mask.dtype != bool:
            raise TypeError(f"reset_mask must be a NumPy array of booleans, not {mask!r}")
        if mask.shape != (self.num_envs,) or not mask.any():
            raise ValueError(f"reset_mask must have {self.num_envs} entries, of which one or more are True: {mask!r}")
        return mask

    def _restart(self, chosen: Array, seed: Seeds = None, options: dict[str, Any] | None = None) -> None:
        if chosen.any():
            self._learner.reset(seed, options, np.flatnonzero(chosen))
            self._lengths[chosen], self._awaiting_reset[chosen] = 0, False

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        idle, same_step = self._awaiting_reset.copy(), self.autoreset_mode == AutoresetMode.SAME_STEP
        if self.autoreset_mode == AutoresetMode.DISABLED and idle.any():
            raise RuntimeError(f"games {np.flatnonzero(idle).tolist()} are over; call reset() with a reset_mask")
        step = self._learner.step(actions, restart=same_step, idle=idle)
        self._lengths += 1
        truncated = step.truncated | (self._lengths >= self._step_limit) & ~idle
        ended, everywhere = step.terminated | truncated, np.ones(self.num_envs, bool)
        if same_step:
            endings = self._endings(step, ended) if ended.any() else {}
            self._lengths[ended] = 0
            self._restart(ended & (step.outcome == 0))
            info = self._info(everywhere) | endings
        else:
            self._awaiting_reset |= ended
            self._restart(idle)
            info = self._info(everywhere, won=step.won, outcome=step.outcome)
        return self._observe(), step.reward.astype(np.float64), step.terminated, truncated, info

    def _observe(self) -> Array:
        self.action_space.masks = self._learner.current.action_mask
        return self._learner.inputs(self._learner.current.observation)

    def _endings(self, step: Transition, ended: Array) -> dict[str, Any]:
        """A game that `max_episode_steps` cuts short is still on the table, and the others have restarted."""
        finished, final = step.outcome != 0, np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            final[row] = self._learner.inputs((step.final_observation if finished[row] else step.observation)[row])
        info = self._info(ended, won=step.won, outcome=step.outcome)
        info["action_mask"][finished], info["seat"][finished] = 0, step.final_seat[finished]
        return {"final_obs": final, "_final_obs": ended.copy(), "final_info": info, "_final_info": ended.copy()}

    def _info(self, given: Array, won: Array | bool = False, outcome: Array | int = 0) -> dict[str, Any]:
        """In Gymnasium's form: each key has zeros for the slots that give no info, and a mask of those that do."""
        info = {
            "action_mask": self._learner.current.action_mask.copy(),
            "seat": self._learner.seats * given,
            "won": won & given,
            "outcome": outcome * given.astype(np.int64),
        }
        info["action_mask"][~given] = 0
        return info | {f"_{key}": given.copy() for key in info}

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, /, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Each game's result of a method, or its value of an attribute."""
        if name in METHODS:
            return tuple(self._slots.call(name, range(self.num_envs), *arguments, **keywords))
        return tuple(self._slots.get(name, range(self.num_envs)))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Changes the variants or an option for later deals. A list or a tuple has a value for each game."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise ValueError(f"give one value, or a list with one for each of the {self.num_envs} games: {values!r}")
        self._slots.set(name, range(self.num_envs), values)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_masks": self.action_space.masks}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.action_space = LegalActionsOfEach(self.action_space.nvec, self.action_space.np_random)
        self.action_space.masks = vars(self).pop("_masks")


def _checked_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        names = ", ".join(repr(known.value) for known in AutoresetMode)
        raise ValueError(f"autoreset_mode must be an AutoresetMode or one of {names}, not {mode!r}") from None
