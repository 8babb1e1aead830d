"""Gymnasium's `Env` and `VectorEnv`, in which one learner acts and agents play the other seats."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from cardcoop_env.adapters.spaces import LegalDiscrete, LegalMultiDiscrete, never_empty
from cardcoop_env.adapters.sub_envs import METADATA, METHODS, SubEnvs, render_sub_env
from cardcoop_env.arguments import as_scalar, checked_count, is_whole
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.learner_batch import LearnerBatch, Transition
from cardcoop_env.core.schedule import Seeds

Info = dict[str, Any]


class GymEnv(gymnasium.Env[Array, np.int64]):
    """What `gymnasium.make("cardcoop/GAME-v0")` gives. An info has `action_mask`, `seat`, `won` and `outcome`.

    The game's variants and options are attributes, which is how vector environments read and set them.

    Args:
        game: A game's or a task's name, or `module:SPEC`.
        render_mode: None, "ansi" or "rgb_array".
        **settings: The keywords of `LearnerBatch`, except `seed`, which goes to `reset`.
    """

    metadata = dict(METADATA)  # noqa: RUF012
    action_space: LegalDiscrete

    def __init__(self, game: str, render_mode: str | None = None, **settings: Any) -> None:
        if settings.get("seed") is not None:
            raise ValueError("seed= would deal every copy of this environment the same games; pass it to reset()")
        self._learner, self.render_mode = LearnerBatch(game, 1, render_mode=render_mode, **settings), render_mode
        self.observation_space = self._learner.observation_space
        self.action_space = self._actions = LegalDiscrete(self._learner.setup.num_actions)
        self._just_reset = False

    def action_masks(self) -> Array:
        """The learner's legal actions, as booleans."""
        return self._learner.action_masks().ravel()

    def configure(self, /, **settings: Any) -> None:
        """Changes the variants or options from the next `reset` on."""
        self._learner.configure({0: settings})

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        observations = self._learner.reset(seed, options)
        self._just_reset = True
        return self._learner.inputs(observations[0]), self._info(False, 0)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        action = self._actions.resolve(action) if self._just_reset else action
        step = self._learner.step([as_scalar(action)], restart=False)
        self._just_reset = False
        observation = self._learner.inputs(step.observation[0])
        info = self._info(bool(step.won[0]), step.outcome.item())
        return observation, float(step.reward[0]), bool(step.terminated[0]), bool(step.truncated[0]), info

    def _info(self, won: bool, outcome: int) -> Info:
        mask = self._actions.mask = self._learner.current.action_mask[0]
        return {"action_mask": mask.copy(), "seat": self._learner.seats.item(), "won": won, "outcome": outcome}

    def render(self) -> Any:
        """The learner's view, as text or as an image's array."""
        return render_sub_env(self._learner, 0)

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
        self.action_space = self._actions = LegalDiscrete(int(self._actions.n), self._actions.np_random)
        self._actions.mask = vars(self).pop("_mask")


class GymVectorEnv(VectorEnv[Array, Array, Array]):
    """What `gymnasium.make_vec("cardcoop/GAME-v0")` gives: one batch that acts as a `SyncVectorEnv` of `GymEnv`s.

    Args:
        game: A game's or a task's name, or `module:SPEC`.
        num_envs: The number of games.
        autoreset_mode: When a finished game restarts: "NextStep", "SameStep" or "Disabled".
        max_episode_steps: The number of the learner's moves after which an episode is truncated.
        disable_env_checker: Ignored, since there is no checker.
        **settings: The keywords of `LearnerBatch`.
    """

    # Before Gymnasium 1.4, its wrappers' episode statistics are right only in this mode.
    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    action_space: LegalMultiDiscrete

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,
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
        self.action_space = LegalMultiDiscrete(np.full(num_envs, learner.setup.num_actions))
        self._sub_envs, self._spec = SubEnvs(learner), None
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
        """The learner's legal actions, as booleans of shape (games, actions)."""
        return self._learner.action_masks()

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[Array, Info]:
        seed = seed.tolist() if isinstance(seed, np.ndarray | np.integer) else seed
        reset_mask = self._reset_mask(options or {})
        self._restart(reset_mask, seed, options)
        if is_whole(seed):
            super().reset(seed=seed)  # type: ignore[arg-type]
        return self._observe(), self._info(reset_mask)

    def _reset_mask(self, options: dict[str, Any]) -> Array:
        mask = options.get("reset_mask", np.ones(self.num_envs, bool))
        if not isinstance(mask, np.ndarray) or mask.dtype != bool:
            raise TypeError(f"reset_mask must be a NumPy array of booleans, not {mask!r}")
        if mask.shape != (self.num_envs,) or not mask.any():
            raise ValueError(f"reset_mask must have {self.num_envs} entries, of which one or more are True: {mask!r}")
        return mask

    def _restart(self, reset_mask: Array, seed: Seeds = None, options: dict[str, Any] | None = None) -> None:
        if reset_mask.any():
            self._learner.reset(seed, options, np.flatnonzero(reset_mask))
            self._lengths[reset_mask], self._awaiting_reset[reset_mask] = 0, False

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        idle, same_step = self._awaiting_reset.copy(), self.autoreset_mode == AutoresetMode.SAME_STEP
        if self.autoreset_mode == AutoresetMode.DISABLED and idle.any():
            raise RuntimeError(f"games {np.flatnonzero(idle).tolist()} are over; call reset() with a reset_mask")
        step = self._learner.step(actions, restart=same_step, idle=idle)
        self._lengths += 1
        truncated = step.truncated | (self._lengths >= self._step_limit) & ~idle
        ended, everywhere = step.terminated | truncated, np.ones(self.num_envs, bool)
        if same_step:
            endings = self._final_info(step, ended) if ended.any() else {}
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

    def _final_info(self, step: Transition, ended: Array) -> Info:
        """The last observations and infos under "SameStep".

        A finished game has restarted already. One that `max_episode_steps` cut short has not, so it still shows its
        end.
        """
        finished, final = step.outcome != 0, np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            final[row] = self._learner.inputs((step.final_observation if finished[row] else step.observation)[row])
        info = self._info(ended, won=step.won, outcome=step.outcome)
        info["action_mask"][finished], info["seat"][finished] = 0, step.final_seat[finished]
        return {"final_obs": final, "_final_obs": ended.copy(), "final_info": info, "_final_info": ended.copy()}

    def _info(self, has_info: Array, won: Array | bool = False, outcome: Array | int = 0) -> Info:
        """In Gymnasium's form: each key has zeros for the slots that give no info, and a mask of those that do."""
        info = {
            "action_mask": self._learner.current.action_mask.copy(),
            "seat": self._learner.seats * has_info,
            "won": won & has_info,
            "outcome": outcome * has_info.astype(np.int64),
        }
        info["action_mask"][~has_info] = 0
        return info | {f"_{key}": has_info.copy() for key in info}

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, /, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Each game's result of a method, or its value of an attribute."""
        if name in METHODS:
            return tuple(self._sub_envs.call(name, range(self.num_envs), *arguments, **keywords))
        return tuple(self._sub_envs.get(name, range(self.num_envs)))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Changes the variants or an option for later deals. A list or a tuple has a value for each game."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise ValueError(f"give one value, or a list with one for each of the {self.num_envs} games: {values!r}")
        self._sub_envs.set(name, range(self.num_envs), values)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_masks": self.action_space.masks}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.action_space = LegalMultiDiscrete(self.action_space.nvec, self.action_space.np_random)
        self.action_space.masks = vars(self).pop("_masks")


def _checked_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        names = ", ".join(repr(known.value) for known in AutoresetMode)
        raise ValueError(f"autoreset_mode must be an AutoresetMode or one of {names}, not {mode!r}") from None


def _masked_space(observations: spaces.Space[Any], actions: Any) -> spaces.Dict:
    return spaces.Dict({"observation": observations, "action_mask": spaces.Box(0, 1, (actions.n,), np.int8)})


def _with_mask(observation: Array, info: Info) -> dict[str, Array]:
    return {"observation": observation, "action_mask": never_empty(info["action_mask"]).astype(np.int8)}


class _MaskInObservation:
    """Moves the mask into the observation, for libraries whose networks are shown nothing else."""

    env: Any

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return _with_mask(observation, info), info

    def step(self, action: Any) -> tuple[Any, Any, Any, Any, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return _with_mask(observation, info), reward, terminated, truncated, info


class _MaskedEnv(_MaskInObservation, gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: GymEnv) -> None:
        super().__init__(env)
        self.observation_space = _masked_space(env.observation_space, env.action_space)


class _MaskedVectorEnv(_MaskInObservation, VectorWrapper):
    def __init__(self, envs: GymVectorEnv) -> None:
        super().__init__(envs)
        self.single_observation_space = _masked_space(envs.single_observation_space, envs.single_action_space)
        self.observation_space = batch_space(self.single_observation_space, envs.num_envs)


def make_env(config: Mapping[str, Any]) -> _MaskedEnv | _MaskedVectorEnv:
    """An environment creator for RLlib. An observation is a dict of "observation" and "action_mask".

    Args:
        config: `game`, and any keywords of `LearnerBatch` but `seed`. With `num_envs`, which RLlib adds when it wants a
            vector environment, the result is one batch in Gymnasium's "NextStep" mode.
    """
    if "game" not in config:
        raise ValueError('env_config must name a game, as in {"game": "splitting_stacks"}')
    if config.get("seed") is not None:
        raise ValueError("a seed in env_config would deal every runner the same games; use config.debugging(seed=...)")
    if "num_envs" in config:
        return _MaskedVectorEnv(GymVectorEnv(autoreset_mode=AutoresetMode.NEXT_STEP, **config))
    return _MaskedEnv(GymEnv(**config))
