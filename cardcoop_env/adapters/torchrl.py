"""TorchRL environments over one batch: `LearnerEnv` for a single agent, and `SeatsEnv` for one in every seat."""

import weakref
from abc import abstractmethod
from functools import wraps
from typing import Any, Self

import numpy as np
import torch
from gymnasium import spaces
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Bounded, Categorical, Composite, Stacked, StackedComposite, Unbounded
from torchrl.envs import EnvBase
from torchrl.envs.batched_envs import BatchedEnvBase
from torchrl.envs.utils import MarlGroupMapType, check_marl_grouping

from cardcoop_env.adapters.spaces import never_empty
from cardcoop_env.adapters.sub_envs import render_sub_env
from cardcoop_env.arguments import checked_switch
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.inputs import Inputs, StateInputs
from cardcoop_env.core.learner_batch import LearnerBatch
from cardcoop_env.core.seats_batch import SeatsBatch
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.views import player_name
from cardcoop_env.declare.spec import GameSpec

Device = torch.device | str | None
Arrays = dict[str, Any]  # by key; a group's key holds a dict of that group's arrays


class _Masks:
    """A group's action masks of the moment. An environment shares one with every copy of its spec."""

    def __init__(self, group: str | None) -> None:
        self.group = group
        self.current: Array | None = None

    def __call__(self) -> Array | None:
        return self.current


class _WorkersMasks(_Masks):
    """The masks in the workers of a `SerialEnv` or `ParallelEnv`: all of them, or the one that `index` names."""

    def __init__(self, group: str | None, env: BatchedEnvBase, index: tuple[int, ...]) -> None:
        super().__init__(group)
        self._env, self._index = weakref.ref(env), index  # weak, so that a dropped environment stops its workers

    def __call__(self) -> Array | None:
        if (env := self._env()) is None or env.is_closed:
            return None
        masks = env.action_masks(self.group)
        for worker in self._index:
            masks = masks[worker]
        return _stacked(masks)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Masks, (self.group,)


def _stacked(masks: Any) -> Array | None:
    """Each level of batched environments gives a list."""
    if not isinstance(masks, list):
        return None if masks is None else np.asarray(masks)
    parts = [part for part in map(_stacked, masks) if part is not None]
    return np.stack(parts) if len(parts) == len(masks) else None


class _LegalCategorical(Categorical):
    """An action spec whose `rand()` is legal, which `rand_action` and collectors without a policy rely on.

    TorchRL builds a new spec for each copy, move and change of shape, so each of those passes the masks on.
    """

    masks: _Masks | None = None

    def _sharing(self, other: Self) -> Self:
        other.masks = self.masks
        return other

    def clone(self) -> Self:
        return self._sharing(super().clone())

    def to(self, dest: Any) -> Self:
        return self._sharing(super().to(dest))

    def expand(self, *shape: Any) -> Self:
        return self._sharing(super().expand(*shape))

    def squeeze(self, dim: int | None = None) -> Self:
        return self._sharing(super().squeeze(dim))

    def unsqueeze(self, dim: int) -> Self:
        return self._sharing(super().unsqueeze(dim))

    def _reshape(self, shape: torch.Size) -> Self:
        return self._sharing(super()._reshape(shape))

    def rand(self, shape: torch.Size | None = None) -> torch.Tensor:
        spec: Any = super()
        if self.mask is None and self.masks and (masks := self.masks()) is not None:
            if masks.size == self.shape.numel() * self.n:
                masks = masks.reshape(*self.shape, self.n)
            spec = Categorical(self.n, self.shape, self.device, self.dtype, masks)
        drawn: torch.Tensor = spec.rand(shape)
        return drawn


def _follow_workers(spec: Any, env: BatchedEnvBase, index: tuple[int, ...] = ()) -> None:
    if isinstance(spec, Stacked | StackedComposite):  # the workers' specs differ
        for worker, part in enumerate(spec._specs):
            _follow_workers(part, env, (*index, worker))
    elif isinstance(spec, Composite):
        for part in spec.values():
            _follow_workers(part, env, index)
    elif isinstance(spec, _LegalCategorical) and spec.masks:
        spec.masks = _WorkersMasks(spec.masks.group, env, index)


def _follow_workers_after(name: str) -> None:
    if (method := getattr(BatchedEnvBase, name, None)) is None:  # a later TorchRL must still import
        return

    @wraps(method)
    def following(env: BatchedEnvBase, *arguments: Any, **keywords: Any) -> None:
        method(env, *arguments, **keywords)
        _follow_workers(env.__dict__.get("_input_spec"), env)

    setattr(BatchedEnvBase, name, following)


# A batched environment takes its specs from an environment that it then discards, and offers no hook. So it is given
# one where it sets its specs, and where it is copied. Other environments' specs are left as they are.
_follow_workers_after("_set_properties")
_follow_workers_after("__setstate__")


class _BatchEnv(EnvBase):
    """Handles TorchRL's `_reset` and `_step` masks, done flags and tensors, so that subclasses use only NumPy."""

    def __init__(self, setup: Setup, num_envs: int, device: Device, states: StateInputs | None) -> None:
        super().__init__(device=device, batch_size=(num_envs,))
        self.setup, self._states = setup, states
        self._terminated, self._truncated = np.zeros((2, num_envs), bool)
        self._masks: dict[str | None, _Masks] = {}  # by group
        self.done_spec = self._composite({key: self._flags(1) for key in ("done", "terminated", "truncated")})

    def action_masks(self, group: str | None = None) -> Array | None:
        """The masks last shown, or None before the first reset. A batched environment asks its workers for them."""
        return self._masks[group].current

    def _composite(self, specs: dict[str, Any], *seats: int) -> Composite:
        return Composite(specs, shape=(*self.batch_size, *seats), device=self.device)

    def _flags(self, *shape: int) -> Categorical:
        return Categorical(2, (*self.batch_size, *shape), self.device, torch.bool)

    def _bounded(self, space: spaces.Box, *seats: int) -> Bounded:
        shape = (*self.batch_size, *seats, *space.shape)
        low, high = (torch.tensor(bound).expand(shape) for bound in (space.low, space.high))
        return Bounded(low, high, shape, self.device, torch.float32)

    def _observation_specs(self, inputs: Inputs, *seats: int) -> dict[str, Any]:
        return {
            "observation": self._bounded(inputs.space(), *seats),
            "action_mask": self._flags(*seats, self.setup.num_actions),
            "won": self._flags(*seats, 1),
        }

    def _state_specs(self) -> dict[str, Any]:
        return {"state": self._bounded(self._states.space())} if self._states else {}

    def _action_specs(self, group: str | None, *seats: int) -> Composite:
        moves = _LegalCategorical(self.setup.num_actions, (*self.batch_size, *seats), self.device)
        moves.masks = self._masks[group] = _Masks(group)
        return self._composite({"action": moves}, *seats)

    def _reward_specs(self, *seats: int) -> Composite:
        return self._composite({"reward": Unbounded((*self.batch_size, *seats, 1), self.device, torch.float32)}, *seats)

    @abstractmethod
    def _restart(self, rows: Array) -> Arrays: ...

    @abstractmethod
    def _play(self, tensordict: TensorDictBase, idle: Array) -> tuple[Arrays, Array, Array]:
        """What to show, and the games that this step has terminated and truncated."""

    def _selected(self, tensordict: TensorDictBase | None, key: str) -> Array:
        mask = None if tensordict is None else tensordict.get(key, None)
        return np.ones(self.batch_size, bool) if mask is None else mask.reshape(self.batch_size).numpy(force=True)

    def _reset(self, tensordict: TensorDictBase | None = None, seed: int | None = None) -> TensorDictBase:
        self._set_seed(seed)
        rows = np.flatnonzero(self._selected(tensordict, "_reset"))
        outputs = self._restart(rows)
        self._terminated[rows] = self._truncated[rows] = False
        return self._tensors(outputs)

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        outputs, terminated, truncated = self._play(tensordict, ~self._selected(tensordict, "_step"))
        self._terminated |= terminated
        self._truncated |= truncated
        return self._tensors(outputs)

    def _tensors(self, outputs: Arrays) -> TensorDictBase:
        terminated, truncated = self._terminated[:, None].copy(), self._truncated[:, None].copy()
        flags = {"done": terminated | truncated, "terminated": terminated, "truncated": truncated}
        return self._nested(outputs | flags)

    def _nested(self, arrays: Arrays, dimensions: int = 1) -> TensorDictBase:
        tensors = {
            key: self._nested(value, 2) if isinstance(value, dict) else torch.from_numpy(value)
            for key, value in arrays.items()
        }
        return TensorDict(tensors, next(iter(tensors.values())).shape[:dimensions], self.device)


class LearnerEnv(_BatchEnv):
    """A batched TorchRL environment in which one learner acts, and agents play the other seats.

    Its keys are `observation`, `action_mask`, `action`, `reward`, `won`, `seat` and the done flags.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        num_envs: The number of games.
        state: Whether to add the key `state`. It holds every hidden card, so give it to critics only.
        scale: Whether observations and states are scaled from 0 to 1.
        encode: Whether cards and categories in them are one-hot.
        device: Where the tensors are put.
        **settings: The other keywords of `LearnerBatch`.
    """

    def __init__(
        self,
        game: str | GameSpec,
        num_envs: int = 256,
        *,
        state: bool = False,
        scale: bool = True,
        encode: bool = False,
        device: Device = None,
        **settings: Any,
    ) -> None:
        learner = LearnerBatch(game, num_envs, scale=scale, encode=encode, **settings)
        states = StateInputs(learner.setup, scale, encode) if checked_switch("state", state) else None
        super().__init__(learner.setup, num_envs, device, states)
        self.learner, self._won = learner, np.zeros(num_envs, bool)
        seat = Categorical(learner.setup.players, (num_envs, 1), self.device)
        specs = self._observation_specs(learner.inputs) | {"seat": seat} | self._state_specs()
        self.observation_spec = self._composite(specs)
        self.action_spec, self.reward_spec = self._action_specs(None), self._reward_specs()

    def _set_seed(self, seed: int | None) -> None:
        if seed is not None:
            self.learner.reseed(seed)

    def _restart(self, rows: Array) -> Arrays:
        if len(rows):
            self.learner.reset(rows=rows)
        self._won[rows] = False
        return self._outputs()

    def _play(self, tensordict: TensorDictBase, idle: Array) -> tuple[Arrays, Array, Array]:
        step = self.learner.step(tensordict["action"].numpy(force=True), restart=False, idle=idle)
        self._won |= step.won
        return self._outputs() | {"reward": step.reward[:, None]}, step.terminated, step.truncated

    def _outputs(self) -> Arrays:
        learner = self.learner
        self._masks[None].current = never_empty(learner.current.action_mask)
        outputs = {
            "observation": learner.inputs(learner.current.observation),
            "action_mask": self._masks[None].current,
            "won": self._won[:, None].copy(),
            "seat": learner.seats[:, None].copy(),
        }
        return outputs | {"state": self._states(learner.state())} if self._states else outputs

    def render(self, row: int = 0) -> Any:
        """The learner's view of one game."""
        return render_sub_env(self.learner, row)


class SeatsEnv(_BatchEnv):
    """A batched TorchRL environment in which every seat acts in every step, and only the mover's action counts.

    Each group has `observation`, `action_mask`, `action`, `reward`, `won` and `to_move`, with a row for each seat that
    holds its own view alone.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        num_envs: The number of games.
        group_map: A `MarlGroupMapType`, or lists of agents by group. By default a team is the one group "agents", and
            each seat of a competitive game is a group of its own.
        state: Whether to add the key `state`. It holds every hidden card, so give it to critics only.
        scale: Whether observations and states are scaled from 0 to 1.
        encode: Whether cards and categories in them are one-hot.
        device: Where the tensors are put.
        seed: As for `make_batch`.
        threads: As for `make_batch`.
        reward: As for `make_batch`.
        relabel: As for `make_batch`.
        **settings: `num_players`, `variants` and the game's options, as for `Setup`.
    """

    def __init__(
        self,
        game: str | GameSpec,
        num_envs: int = 256,
        *,
        group_map: MarlGroupMapType | dict[str, list[str]] | None = None,
        state: bool = False,
        scale: bool = True,
        encode: bool = False,
        device: Device = None,
        seed: int | None = None,
        threads: int = 1,
        reward: str = "sparse",
        relabel: bool = False,
        **settings: Any,
    ) -> None:
        setup = Setup(game, **settings)
        seats = SeatsBatch(setup, num_envs, seed, threads, reward, relabel)
        states = StateInputs(setup, scale, encode) if checked_switch("state", state) else None
        super().__init__(setup, num_envs, device, states)
        self.seats, self._inputs = seats, Inputs(setup, scale, encode)
        self._won = np.zeros((num_envs, setup.players), bool)
        self.agent_names = [player_name(seat) for seat in range(setup.players)]
        self.group_map = self._checked_groups(group_map)
        self._members = {group: list(map(self.agent_names.index, names)) for group, names in self.group_map.items()}
        self._columns = np.argsort(np.concatenate(list(self._members.values())))  # from group order to seat order
        seen, actions, rewards = self._state_specs(), {}, {}
        for group, names in self.group_map.items():
            size = len(names)
            seen[group] = self._composite(
                self._observation_specs(self._inputs, size) | {"to_move": self._flags(size, 1)}, size
            )
            actions[group], rewards[group] = self._action_specs(group, size), self._reward_specs(size)
        self.observation_spec, self.action_spec, self.reward_spec = map(self._composite, (seen, actions, rewards))

    def _checked_groups(self, groups: Any) -> dict[str, list[str]]:
        if groups is None:
            competitive = self.setup.spec.kind == "competitive"
            groups = MarlGroupMapType.ONE_GROUP_PER_AGENT if competitive else MarlGroupMapType.ALL_IN_ONE_GROUP
        if isinstance(groups, MarlGroupMapType):
            groups = groups.get_group_map(self.agent_names)
        if not isinstance(groups, dict):
            raise ValueError(f"group_map must be a MarlGroupMapType, or lists of agents by group, not {groups!r}")
        if taken := {"state", "next", *self.done_keys}.intersection(groups):
            raise ValueError(f"a group cannot be called {min(taken)}, which is another key's name")
        check_marl_grouping(groups, self.agent_names)
        return {group: list(names) for group, names in groups.items()}

    def _set_seed(self, seed: int | None) -> None:
        if seed is not None:
            self.seats.batch.reseed(seed)

    def _restart(self, rows: Array) -> Arrays:
        self.seats.reset(rows)
        self._won[rows] = False
        return self._outputs()

    def _play(self, tensordict: TensorDictBase, idle: Array) -> tuple[Arrays, Array, Array]:
        given = [tensordict[group, "action"].numpy(force=True) for group in self._members]
        for (group, members), actions in zip(self._members.items(), given, strict=True):
            if actions.shape != (shape := (len(idle), len(members))):
                raise ValueError(f"the actions of {group} must have the shape {shape}, not {actions.shape}")
        step = self.seats.step(np.concatenate(given, axis=1)[:, self._columns], idle)
        self._won |= step.won
        return self._outputs(reward=step.reward), step.terminated, step.truncated

    def _outputs(self, **by_seat: Array) -> Arrays:
        states, masks = self.seats.state(), never_empty(self.seats.action_masks())
        observations = self.setup.observations_in(states)
        by_seat |= {"won": self._won, "to_move": self.seats.to_move()}
        outputs: Arrays = {"state": self._states(states)} if self._states else {}
        for group, members in self._members.items():
            self._masks[group].current = masks.take(members, axis=1)
            outputs[group] = {
                "observation": self._inputs(observations.take(members, axis=1)),
                "action_mask": self._masks[group].current,
                **{key: values.take(members, axis=1)[..., None] for key, values in by_seat.items()},
            }
        return outputs
