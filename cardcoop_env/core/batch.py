"""Many games of one kind, stepped together."""

import copy as copying
import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import psutil
from gymnasium import spaces
from numpy.typing import ArrayLike

from cardcoop_env.arguments import checked_count, checked_switch, is_shaped, is_whole
from cardcoop_env.compiler.records import Array, dtype_of
from cardcoop_env.compiler.threads import run_in_slices
from cardcoop_env.core.deals import dealt, rows_of, states_of, survey
from cardcoop_env.core.drivers import DEAL, MOVER, WAIT, drivers_for
from cardcoop_env.core.position import IllegalActionError, Position
from cardcoop_env.core.relabel import draw_labels, group_of, true_labels
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.declare.start import chosen_in
from cardcoop_env.seeds import Purpose, key_for

MAX_THREADS = 256
_INT64 = np.dtype(np.int64)


class Step(NamedTuple):
    """One row per game. A game that has just finished shows its reward and flags beside the next game's start."""

    observation: Array  # of the seat to move
    action_mask: Array
    seat: Array
    reward: Array  # (games, players)
    won: Array  # (games, players)
    terminated: Array
    truncated: Array
    final_observation: Array  # a finished game's last observation, and zeros for the others
    outcome: Array  # a key of `spec.outcomes`, -1 if truncated, 0 if the game goes on


def checked_actions(setup: Setup, games: Array, actions: ArrayLike) -> Array:
    """The actions as an int64 array with one for each game. Whether they are legal is the drivers' to say."""
    if (
        type(actions) is np.ndarray
        and actions.dtype is _INT64
        and actions.shape == games.shape
        and actions.flags.c_contiguous
    ):
        return actions
    array = np.asarray(actions)
    if array.shape != games.shape:
        raise IllegalActionError(f"expected {len(games)} actions, one for each game, not the shape {array.shape}")
    # In a list, NumPy would let True pass as 1, and would make floats of all to hold a single one.
    if array.dtype.kind not in "iu" or isinstance(actions, list | tuple):
        for row, action in enumerate(actions if isinstance(actions, list | tuple) else array.tolist()):
            if not is_whole(action) or not 0 <= action < setup.num_actions:
                raise Position(setup, games, row).refusal(action, f"game {row}: ")
    return np.ascontiguousarray(array, np.int64)


class Batch:
    """See `make_batch`. Calls from several threads take their turns."""

    def __init__(
        self,
        setup: Setup,
        num_envs: int,
        seed: int | None = None,
        threads: int = 1,
        copy: bool = True,
        reward: str = "sparse",
        relabel: bool = False,
    ) -> None:
        self.setup = setup
        self.num_envs = checked_count("num_envs", num_envs)
        self.threads = min(checked_count("threads", threads, MAX_THREADS), self.num_envs)
        self.copy, self.relabel = copy, checked_switch("relabel", relabel)
        self._shaped = is_shaped(reward)
        self._check_memory()
        self._games, self._finals = (np.zeros(self.num_envs, dtype_of(setup.spec.state)) for _ in range(2))
        self._finished = np.zeros(self.num_envs, np.bool_)  # the rows of `_finals` that the last step wrote
        self._deals, self._actions = (np.zeros(self.num_envs, np.int64) for _ in range(2))
        self._legal = np.zeros((self.num_envs, (setup.num_actions + 63) // 64), np.int64)
        if relabel:
            self._labels, self._final_labels = np.zeros((2, self.num_envs, setup.players), np.int64)
            self._true_actions = np.zeros((self.num_envs, setup.num_actions), np.uint8)
        self._started = False
        self._attach()
        self.deal_from([setup])
        self._seed(seed, Purpose.DEALS)

    def _attach(self) -> None:
        """Sets up what a copy must not share or cannot pickle."""
        self._drivers, self._lock = drivers_for(self.setup.spec), threading.RLock()
        self._buffers: tuple[Step, Array] | None = None
        self._surveys: dict[int, Array] = {}

    def _check_memory(self) -> None:
        outputs = 2 * self.setup.layout.size + (1 + self.relabel) * self.setup.num_actions + 5 * self.setup.players + 64
        # With copies, the caller still holds one step while the next is made.
        needed = self.num_envs * (2 * dtype_of(self.setup.spec.state).itemsize + outputs * (2 if self.copy else 1))
        available = psutil.virtual_memory().available
        if needed > available:
            raise ValueError(
                f"num_envs={self.num_envs:,} needs {needed >> 20:,} MiB, and {available >> 20:,} MiB are available; "
                f"at most {self.num_envs * available // needed:,} games fit"
            )

    def _seed(self, seed: int | None, deals: Purpose) -> None:
        self._deal_key = key_for(seed, deals)
        self._action_key = key_for(seed, Purpose.RANDOM_ACTIONS)
        self._label_key = key_for(seed, Purpose.LABELS, deals)
        self._samples = 0
        self._deals[:] = 0

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> Step:
        """Deals every slot its next game or, given a seed, the first game of that seed.

        `options` can name the hands or the layout that these games start from.
        """
        with self._lock:
            chosen = self._chosen_games(seed, chosen_in(options))
            if seed is not None:
                self._seed(seed, Purpose.DEALS)
            self._started = True
            step = self._advance(np.full(self.num_envs, DEAL))
            if chosen is None:
                return step
            self._games[:] = chosen
            return self.observe()

    def reset_some(self, rows: Array, numbers: Array, games: Array | None = None) -> Step:
        """Deals these slots their `numbers`-th games, or starts the records `games` in their place. The others wait."""
        with self._lock:
            actions = np.full(self.num_envs, WAIT)
            actions[rows] = DEAL
            if (actions == WAIT).any():
                self._need_games()
            self._deals[rows] = numbers
            step = self._advance(actions)
            if games is None:
                return step
            self._games[rows] = games
            return self.observe()

    def _chosen_games(self, seed: int | None, chosen: Mapping[str, Any]) -> Array | None:
        if not chosen:
            return None
        key, games = self._deal_key if seed is None else key_for(seed, Purpose.DEALS), np.zeros_like(self._games)
        for slot, number in enumerate((self._deals * (seed is None)).tolist()):
            setup = self._setups[(slot + number) % len(self._setups)]
            games[slot : slot + 1] = dealt(setup, key, range(slot, slot + 1), number, chosen)
        return games

    def step(self, actions: ArrayLike) -> Step:
        """Makes one move in every game, or none in any if one of them is illegal."""
        with self._lock:
            self._need_games()
            checked = checked_actions(self.setup, self._games, actions)
            if (row := self._drivers.vet(self._legal, checked, self._actions)) >= 0:
                raise self.position(row).refusal(np.asarray(actions)[row].item(), f"game {row}: ")
            return self._advance(self._actions)

    def step_some(self, rows: ArrayLike, actions: ArrayLike) -> Step:
        """Like `step` for the games in `rows`, which are distinct indices or a boolean mask. The others wait."""
        with self._lock:
            self._need_games()
            chosen = np.asarray(rows)
            indices = np.arange(self.num_envs)[chosen] if chosen.size else np.zeros(0, int)
            if chosen.ndim != 1 or np.bincount(indices).max(initial=0) > 1:
                raise ValueError(f"rows must be a list of distinct games or a boolean mask, not {rows!r}")
            checked, vetted = checked_actions(self.setup, self.records(indices), actions), np.empty_like(indices)
            if (row := self._drivers.vet(self._legal[indices], checked, vetted)) >= 0:
                raise self.position(indices[row]).refusal(int(checked[row]), f"game {indices[row]}: ")
            self._actions[:] = WAIT
            self._actions[indices] = vetted
            return self._advance(self._actions)

    def observe(self) -> Step:
        """The current observations and masks, with no rewards. A clone or a resampled batch starts from here."""
        with self._lock:
            self._need_games()
            return self._advance(np.full(self.num_envs, WAIT))

    def random_actions(self) -> Array:
        """A uniformly random legal action for every game, from a stream apart from the deals'."""
        with self._lock:
            self._need_games()
            actions = np.empty(self.num_envs, np.int64)
            self._samples += 1
            arguments = self._legal, self._action_key, self._samples, actions
            run_in_slices(self._drivers.sample, self.num_envs, self.threads, *arguments)
            return actions

    def state(self) -> Array:
        """For centralised critics, a row for each game: each card's place, other secrets, every seat's observation."""
        return self._survey(self.setup.hidden_size)

    def observations(self) -> Array:
        """Every seat's observation, of shape (games, players, size)."""
        return self._survey(0).reshape(self.num_envs, self.setup.players, -1)

    def _survey(self, hidden: int) -> Array:
        with self._lock:
            self._need_games()
            rows = self._surveys.pop(hidden, None)
            if rows is None:
                rows = np.empty((self.num_envs, hidden + self.setup.players * self.setup.layout.size), np.int8)
            if not self.copy:
                self._surveys[hidden] = rows
            return survey(self.setup, self._games, self._labels if self.relabel else None, rows, self.threads)

    def final_state(self) -> Array:
        """The state in which each game ended that the last step finished, and zeros for the others."""
        with self._lock:
            self._need_games()
            rows = np.flatnonzero(self._finished)
            ended = states_of(
                self.setup, rows_of(self._finals, rows), self._final_labels[rows] if self.relabel else None
            )
            states = np.zeros((self.num_envs, ended.shape[1]), np.int8)
            states[rows] = ended
            return states

    def final_observations(self) -> Array:
        """Every seat's part of `final_state`, of shape (games, players, size)."""
        return self.final_state()[:, self.setup.hidden_size :].reshape(self.num_envs, self.setup.players, -1)

    @cached_property
    def state_space(self) -> spaces.Box:
        """Of one game's row."""
        return self.setup.state_space()

    @property
    def deal_numbers(self) -> Array:
        """Which of its slot's games each one is, counted from 0."""
        return self._deals - 1

    def deal_from(self, setups: Sequence[Setup]) -> None:
        """From each slot's next deal on, plays these setups in rotation: a mix of variants, or a curriculum's stage."""
        shape = (self.setup.spec, self.setup.players, self.setup.layout.size)
        if not setups or any((other.spec, other.players, other.layout.size) != shape for other in setups):
            raise ValueError("a batch needs one or more setups with its own game, player count and open_hands")
        with self._lock:
            self._setups = list(setups)
            self._templates = np.array([other.template[0] for other in setups], self._games.dtype)
            self._label_choices = true_labels(setups) if self.relabel else np.zeros(0)

    def clone(self) -> "Batch":
        """An independent batch with the same future."""
        return copying.deepcopy(self)

    __copy__ = clone  # two batches that shared their records would spoil each other's legal moves

    def resample(self, seed: int | None = None) -> "Batch":
        """A copy in which all that each game's seat to move cannot know is drawn anew, later deals included."""
        self._need_games()
        other, slots = self.clone(), np.arange(self.num_envs)
        other._seed(seed, Purpose.DEALS_AFTER_RESAMPLING)
        other.setup = self.setup.for_seats
        other.deal_from([setup.for_seats for setup in self._setups])
        other._finished[:], other._finals[:] = False, other._templates[0]
        self._drivers.resample(other._games, MOVER, key_for(seed, Purpose.RESAMPLING), slots)
        if self.relabel:
            key, movers = key_for(seed, Purpose.LABELS), other._games["seat"]
            own = other._labels[slots, movers]
            other._labels = draw_labels(key, slots, self.deal_numbers, self._label_choices, self.setup.players)
            other._labels[slots, movers] = own
        return other

    def records(self, rows: Array, final: bool = False) -> Array:
        """Copies of some games' true records or, with `final`, of their slots' last finished ones. Not for agents."""
        with self._lock:
            self._need_games()
            return rows_of(self._finals if final else self._games, rows)

    def position(self, row: int) -> Position:
        """A copy of one game's true state, hidden cards and all. It is not for agents."""
        true_actions = self._true_actions[row].copy() if self.relabel else None
        return Position(self.setup, self.records(np.array([row])), 0, true_actions)

    def _need_games(self) -> None:
        if not self._started:
            raise RuntimeError("call reset() first")

    def _advance(self, actions: Array) -> Step:
        buffers = self._buffers or self._new_buffers()
        self._buffers = None if self.copy else buffers
        step, small_outputs = buffers
        small_outputs.fill(0)
        if self.relabel:
            actions = np.where(actions < 0, actions, self._true_actions[np.arange(self.num_envs), actions.clip(0)])
        held = (self._games, self._templates, self._deals, self._finals, self._finished, self._legal)
        self._started = False  # stays so if the rules fail halfway through the games
        run_in_slices(
            self._drivers.advance, self.num_envs, self.threads, actions, self._deal_key, self._shaped, *held, *step
        )
        if self.relabel:
            self._relabel(step, np.flatnonzero(self._finished | (actions == DEAL)))
        self._started = True
        return step

    def _relabel(self, step: Step, fresh: Array) -> None:
        group, ended = group_of(self.setup), np.flatnonzero(self._finished)
        self._final_labels[ended], last = self._labels[ended], step.final_observation[ended]
        group.relabel(last, self._labels[ended, self._finals["seat"][ended]])
        step.final_observation[ended] = last
        numbers = self.deal_numbers[fresh]
        self._labels[fresh] = draw_labels(self._label_key, fresh, numbers, self._label_choices, self.setup.players)
        movers = self._labels[np.arange(self.num_envs), step.seat]
        self._true_actions = group.renumber(step.observation, step.action_mask, movers)
        packed = np.packbits(step.action_mask, axis=1, bitorder="little")
        self._legal.view(np.uint8)[:, : packed.shape[1]] = packed

    def _new_buffers(self) -> tuple[Step, Array]:
        """A step's arrays, and the one block that holds the small ones, so that one call clears them all."""
        rows, players, size = self.num_envs, self.setup.players, self.setup.layout.size
        block = np.empty((5 * players + 3, rows), np.bool_)
        step = Step(
            observation=np.empty((rows, size), np.int8),
            action_mask=np.empty((rows, self.setup.num_actions), np.int8),
            seat=np.empty(rows, np.int64),
            reward=block[: 4 * players].ravel().view(np.float32).reshape(rows, players),
            won=block[4 * players : -3].reshape(rows, players),
            terminated=block[-3],
            truncated=block[-2],
            final_observation=np.zeros((rows, size), np.int8),
            outcome=block[-1].view(np.int8),
        )
        return step, block

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            held = {
                name: value.copy() if isinstance(value, np.ndarray) else value for name, value in vars(self).items()
            }
        return {**held, "_drivers": None, "_lock": None, "_buffers": None, "_surveys": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for name in "_games", "_finals", "_templates":
            setattr(self, name, state[name].astype(dtype_of(self.setup.spec.state)))
        self._attach()


def make_batch(
    game: str | GameSpec,
    num_envs: int = 1024,
    seed: int | None = None,
    threads: int = 1,
    copy: bool = True,
    reward: str = "sparse",
    relabel: bool = False,
    **settings: Any,
) -> Batch:
    """`num_envs` games stepped together. `settings` are `num_players`, `variants` and the game's options.

    Slot i's k-th deal depends on (seed, i, k) alone. With `copy=False` every step overwrites the arrays of the last.
    """
    return Batch(Setup(game, **settings), num_envs, seed, threads, copy, reward, relabel)
