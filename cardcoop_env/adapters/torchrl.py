"""TorchRL environments over one batch: `LearnerEnv` for a single agent, and `SeatsEnv` for one in every seat."""

from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase
from torchrl.envs.utils import MarlGroupMapType, check_marl_grouping

from cardcoop_env.adapters.slots import render_slot
from cardcoop_env.adapters.spaces import never_empty
from cardcoop_env.adapters.torchrl_specs import LegalMoves, Masks
from cardcoop_env.arguments import checked_switch
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.inputs import Inputs, StateInputs
from cardcoop_env.core.learner_batch import LearnerBatch
from cardcoop_env.core.seats_batch import SeatsBatch
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.spec import GameSpec

Device = torch.device | str | None
Arrays = dict[str, Any]  # by key, where a group's are a dict of their own


class _BatchEnv(EnvBase):
    """Keeps TorchRL's `_reset` and `_step` masks and its done flags. Subclasses deal in NumPy arrays."""

    def __init__(self, setup: Setup, num_envs: int, device: Device, states: StateInputs | None) -> None:
        super().__init__(device=device, batch_size=(num_envs,))
        self.setup, self._states = setup, states
        self._terminated, self._truncated = np.zeros((2, num_envs), bool)
        self._masks: dict[str | None, Masks] = {}  # by group
        self.done_spec = self._composite({key: self._flags(1) for key in ("done", "terminated", "truncated")})

    def action_masks(self, group: str | None = None) -> Array | None:
        """Those last shown, or None before the first reset. A batched environment asks its workers for them."""
        return self._masks[group].current

    def _composite(self, specs: dict[str, Any], *seats: int) -> Composite:
        return Composite(specs, shape=(*self.batch_size, *seats), device=self.device)

    def _flags(self, *shape: int) -> Categorical:
        return Categorical(2, (*self.batch_size, *shape), self.device, torch.bool)

    def _bounded(self, space: spaces.Box, *seats: int) -> Bounded:
        shape = (*self.batch_size, *seats, *space.shape)
        low, high = (torch.tensor(bound).expand(shape) for bound in (space.low, space.high))
        return Bounded(low, high, shape, self.device, torch.float32)

    def _view_specs(self, inputs: Inputs, *seats: int) -> dict[str, Any]:
        return {
            "observation": self._bounded(inputs.space(), *seats),
            "action_mask": self._flags(*seats, self.setup.num_actions),
            "won": self._flags(*seats, 1),
        }

    def _state_specs(self) -> dict[str, Any]:
        return {"state": self._bounded(self._states.space())} if self._states else {}

    def _action_specs(self, group: str | None, *seats: int) -> Composite:
        moves = LegalMoves(self.setup.num_actions, (*self.batch_size, *seats), self.device)
        moves.masks = self._masks[group] = Masks(group)
        return self._composite({"action": moves}, *seats)

    def _reward_specs(self, *seats: int) -> Composite:
        return self._composite({"reward": Unbounded((*self.batch_size, *seats, 1), self.device, torch.float32)}, *seats)

    @abstractmethod
    def _restart(self, rows: Array) -> Arrays: ...

    @abstractmethod
    def _play(self, tensordict: TensorDictBase, idle: Array) -> tuple[Arrays, Array, Array]:
        """What to show, and the games that this step has terminated and truncated."""

    def _chosen(self, tensordict: TensorDictBase | None, key: str) -> Array:
        mask = None if tensordict is None else tensordict.get(key, None)
        return np.ones(self.batch_size, bool) if mask is None else mask.reshape(self.batch_size).numpy(force=True)

    def _reset(self, tensordict: TensorDictBase | None = None, seed: int | None = None) -> TensorDictBase:
        self._set_seed(seed)
        rows = np.flatnonzero(self._chosen(tensordict, "_reset"))
        shown = self._restart(rows)
        self._terminated[rows] = self._truncated[rows] = False
        return self._tensors(shown)

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        shown, terminated, truncated = self._play(tensordict, ~self._chosen(tensordict, "_step"))
        self._terminated |= terminated
        self._truncated |= truncated
        return self._tensors(shown)

    def _tensors(self, shown: Arrays) -> TensorDictBase:
        terminated, truncated = self._terminated[:, None].copy(), self._truncated[:, None].copy()
        return self._nested(shown | {"done": terminated | truncated, "terminated": terminated, "truncated": truncated})

    def _nested(self, arrays: Arrays, dimensions: int = 1) -> TensorDictBase:
        tensors = {
            key: self._nested(value, 2) if isinstance(value, dict) else torch.from_numpy(value)
            for key, value in arrays.items()
        }
        return TensorDict(tensors, next(iter(tensors.values())).shape[:dimensions], self.device)


class LearnerEnv(_BatchEnv):
    """Takes the keywords of `LearnerBatch`. With `state`, a critic may read every secret under that key."""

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
        self.observation_spec = self._composite(self._view_specs(learner.inputs) | {"seat": seat} | self._state_specs())
        self.action_spec, self.reward_spec = self._action_specs(None), self._reward_specs()

    def _set_seed(self, seed: int | None) -> None:
        if seed is not None:
            self.learner.reseed(seed)

    def _restart(self, rows: Array) -> Arrays:
        if len(rows):
            self.learner.reset(rows=rows)
        self._won[rows] = False
        return self._shown()

    def _play(self, tensordict: TensorDictBase, idle: Array) -> tuple[Arrays, Array, Array]:
        step = self.learner.step(tensordict["action"].numpy(force=True), restart=False, idle=idle)
        self._won |= step.won
        return self._shown() | {"reward": step.reward[:, None]}, step.terminated, step.truncated

    def _shown(self) -> Arrays:
        learner = self.learner
        self._masks[None].current = never_empty(learner.current.action_mask)
        shown = {
            "observation": learner.inputs(learner.current.observation),
            "action_mask": self._masks[None].current,
            "won": self._won[:, None].copy(),
            "seat": learner.seats[:, None].copy(),
        }
        return shown | {"state": self._states(learner.state())} if self._states else shown

    def render(self, row: int = 0) -> Any:
        """The learner's view of one game."""
        return render_slot(self.learner, row)


class SeatsEnv(_BatchEnv):
    """Every seat acts in every step, and only the mover's action counts. A seat's row holds its own view alone.

    By default a team is the one group "agents", and each seat of a competitive game is a group of its own.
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
        self.agent_names = [f"player_{seat}" for seat in range(setup.players)]
        self.group_map = self._checked_groups(group_map)
        self._members = {group: list(map(self.agent_names.index, names)) for group, names in self.group_map.items()}
        self._columns = np.argsort(np.concatenate(list(self._members.values())))  # each seat's, groups side by side
        seen, actions, rewards = self._state_specs(), {}, {}
        for group, names in self.group_map.items():
            size = len(names)
            seen[group] = self._composite(
                self._view_specs(self._inputs, size) | {"to_move": self._flags(size, 1)}, size
            )
            actions[group], rewards[group] = self._action_specs(group, size), self._reward_specs(size)
        self.observation_spec, self.action_spec, self.reward_spec = map(self._composite, (seen, actions, rewards))

    def _checked_groups(self, groups: Any) -> dict[str, list[str]]:
        if groups is None:
            rivals = self.setup.spec.kind == "competitive"
            groups = MarlGroupMapType.ONE_GROUP_PER_AGENT if rivals else MarlGroupMapType.ALL_IN_ONE_GROUP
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
        return self._shown()

    def _play(self, tensordict: TensorDictBase, idle: Array) -> tuple[Arrays, Array, Array]:
        given = [tensordict[group, "action"].numpy(force=True) for group in self._members]
        for (group, members), actions in zip(self._members.items(), given, strict=True):
            if actions.shape != (shape := (len(idle), len(members))):
                raise ValueError(f"the actions of {group} must have the shape {shape}, not {actions.shape}")
        step = self.seats.step(np.concatenate(given, axis=1)[:, self._columns], idle)
        self._won |= step.won
        return self._shown(reward=step.reward), step.terminated, step.truncated

    def _shown(self, **by_seat: Array) -> Arrays:
        states, masks = self.seats.state(), never_empty(self.seats.action_masks())
        observations = self.seats.observations_in(states)
        by_seat |= {"won": self._won, "to_move": self.seats.to_move()}
        shown: Arrays = {"state": self._states(states)} if self._states else {}
        for group, members in self._members.items():
            self._masks[group].current = masks.take(members, axis=1)
            shown[group] = {
                "observation": self._inputs(observations.take(members, axis=1)),
                "action_mask": self._masks[group].current,
                **{key: values.take(members, axis=1)[..., None] for key, values in by_seat.items()},
            }
        return shown
