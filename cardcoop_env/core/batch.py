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
from cardcoop_env.core.drivers import DEAL, MOVER, WAIT, drivers_for
from cardcoop_env.core.game_arrays import deal_games, fill_states, states_of, take_rows
from cardcoop_env.core.position import IllegalActionError, Position
from cardcoop_env.core.relabel import PermutationSampler, group_of
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.declare.start import named_cards_in
from cardcoop_env.seeds import Purpose, key_for

MAX_THREADS = 256
_INT64 = np.dtype(np.int64)


class Step(NamedTuple):
    """What a batch returns, with a row for each game.

    A game that ends restarts in the same step. Its row then has the finished game's reward and flags, beside the next
    game's observation, mask and seat.

    Attributes:
        observation: The observation of the seat to move, as int8 of shape (games, size).
        action_mask: 1 for each legal action, as int8 of shape (games, actions).
        seat: The seat to move.
        reward: Each seat's reward for the move just made, as float32 of shape (games, players).
        won: Whether each seat has just won, of shape (games, players).
        terminated: Whether the game has just ended by its rules.
        truncated: Whether it has just reached `max_steps`.
        final_observation: A finished game's last observation, of the seat that moved last or, if truncated, that was to
            move. It is zero for other games.
        outcome: A key of `spec.outcomes`, -1 if truncated, or 0 if the game goes on.
    """

    observation: Array
    action_mask: Array
    seat: Array
    reward: Array
    won: Array
    terminated: Array
    truncated: Array
    final_observation: Array
    outcome: Array


def checked_actions(setup: Setup, games: Array, actions: ArrayLike) -> Array:
    """The actions as an int64 array with one for each game. It does not check that they are legal."""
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
    # A list is checked item by item, since NumPy would turn True into 1, and all into floats if one is a float.
    if array.dtype.kind not in "iu" or isinstance(actions, list | tuple):
        for row, action in enumerate(actions if isinstance(actions, list | tuple) else array.tolist()):
            if not is_whole(action) or not 0 <= action < setup.num_actions:
                raise Position(setup, games, row).illegal_action(action, f"game {row}: ")
    return np.ascontiguousarray(array, np.int64)


class Batch:
    """Many games of one kind, stepped together. Make one with `make_batch`, which explains the arguments.

    Each row of its arrays is a slot, which plays one game after another. Calls from several threads run one at a time.

    Attributes:
        setup (Setup): The game and its settings.
        num_envs (int): The number of slots.
    """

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
            self._permutations, self._final_permutations = np.zeros((2, self.num_envs, setup.players), np.int64)
            self._true_actions = np.zeros((self.num_envs, setup.num_actions), np.uint8)
        self._started = False
        self._attach()
        self.deal_from([setup])
        self._seed(seed, Purpose.DEALS)

    def _attach(self) -> None:
        """Sets up what a copy must not share or cannot pickle."""
        self._drivers, self._lock = drivers_for(self.setup.spec), threading.RLock()
        self._buffers: tuple[Step, Array] | None = None
        self._state_buffers: dict[int, Array] = {}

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
        self._permutation_key = key_for(seed, Purpose.PERMUTATIONS, deals)
        self._samples = 0
        self._deals[:] = 0

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> Step:
        """Deals a new game in every slot.

        Args:
            seed: With a seed, each slot deals its first game of that seed. Without, it deals its next.
            options: Its keys "hands" and "layout" name cards that all these games start from.
        """
        with self._lock:
            games = self._games_from(seed, named_cards_in(options))
            if seed is not None:
                self._seed(seed, Purpose.DEALS)
            return self.reset_some(np.arange(self.num_envs), self._deals, games)

    def reseed(self, seed: int) -> None:
        """Makes each slot's next deal its first of this seed. Games in progress go on."""
        with self._lock:
            self._seed(seed, Purpose.DEALS)

    def reset_some(self, rows: Array, numbers: Array, games: Array | None = None) -> Step:
        """Deals the slots in `rows` their `numbers`-th games, or puts the records `games` there. Others wait."""
        with self._lock:
            actions = np.full(self.num_envs, WAIT)
            actions[rows] = DEAL
            if (actions == WAIT).any():
                self._require_reset()
            self._deals[rows] = numbers
            step = self._advance(actions)
            if games is None:
                return step
            self._games[rows] = games
            return self.observe()

    def _games_from(self, seed: int | None, named_cards: Mapping[str, Any]) -> Array | None:
        if not named_cards:
            return None
        key, games = self._deal_key if seed is None else key_for(seed, Purpose.DEALS), np.zeros_like(self._games)
        for slot, number in enumerate((self._deals * (seed is None)).tolist()):
            setup = self._setups[(slot + number) % len(self._setups)]
            games[slot : slot + 1] = deal_games(setup, key, range(slot, slot + 1), number, named_cards)
        return games

    def step(self, actions: ArrayLike) -> Step:
        """Makes one move in every game, and restarts those that end.

        Args:
            actions: A whole number for each game.

        Raises:
            IllegalActionError: If any action is illegal. No game has then moved.
        """
        with self._lock:
            self._require_reset()
            checked = checked_actions(self.setup, self._games, actions)
            if (row := self._drivers.validate(self._legal, checked, self._actions)) >= 0:
                raise self.position(row).illegal_action(np.asarray(actions)[row].item(), f"game {row}: ")
            return self._advance(self._actions)

    def step_some(self, rows: ArrayLike, actions: ArrayLike) -> Step:
        """Like `step` for the games in `rows`, which are distinct indices or a boolean mask. The others wait."""
        with self._lock:
            self._require_reset()
            selection = np.asarray(rows)
            indices = np.arange(self.num_envs)[selection] if selection.size else np.zeros(0, int)
            if selection.ndim != 1 or np.bincount(indices).max(initial=0) > 1:
                raise ValueError(f"rows must be a list of distinct games or a boolean mask, not {rows!r}")
            checked, validated = checked_actions(self.setup, self.records(indices), actions), np.empty_like(indices)
            if (row := self._drivers.validate(self._legal[indices], checked, validated)) >= 0:
                raise self.position(indices[row]).illegal_action(int(checked[row]), f"game {indices[row]}: ")
            self._actions[:] = WAIT
            self._actions[indices] = validated
            return self._advance(self._actions)

    def observe(self) -> Step:
        """The current observations and masks, with no rewards. Use it to start from a clone or a resampled batch."""
        with self._lock:
            self._require_reset()
            return self._advance(np.full(self.num_envs, WAIT))

    def random_actions(self) -> Array:
        """A uniformly random legal action for every game. Drawing them does not change the deals."""
        with self._lock:
            self._require_reset()
            actions = np.empty(self.num_envs, np.int64)
            self._samples += 1
            arguments = self._legal, self._action_key, self._samples, actions
            run_in_slices(self._drivers.random_actions, self.num_envs, self.threads, *arguments)
            return actions

    def state(self) -> Array:
        """For centralised critics, a row for each game: each card's place, other secrets, all observations."""
        return self._states(self.setup.hidden_size)

    def observations(self) -> Array:
        """Every seat's observation, of shape (games, players, size)."""
        return self.setup.observations_in(self._states(0))

    def _states(self, hidden: int) -> Array:
        """Rows of `state()` that have `hidden` elements before the observations: all of them, or none."""
        with self._lock:
            self._require_reset()
            rows = self._state_buffers.pop(hidden, None)
            if rows is None:
                rows = np.empty((self.num_envs, hidden + self.setup.players * self.setup.layout.size), np.int8)
            if not self.copy:
                self._state_buffers[hidden] = rows
            permutations = self._permutations if self.relabel else None
            return fill_states(self.setup, self._games, permutations, rows, self.threads)

    def final_state(self) -> Array:
        """`state()` at the end of each game that the last step finished, and zeros for the others."""
        with self._lock:
            self._require_reset()
            rows = np.flatnonzero(self._finished)
            permutations = self._final_permutations[rows] if self.relabel else None
            ended = states_of(self.setup, take_rows(self._finals, rows), permutations)
            states = np.zeros((self.num_envs, ended.shape[1]), np.int8)
            states[rows] = ended
            return states

    def final_observations(self) -> Array:
        """Every seat's part of `final_state`, of shape (games, players, size)."""
        return self.setup.observations_in(self.final_state())

    @cached_property
    def state_space(self) -> spaces.Box:
        """The space of one row of `state()`."""
        return self.setup.state_space()

    @property
    def deal_numbers(self) -> Array:
        """For each slot, the number of its current game, counted from 0."""
        return self._deals - 1

    def next_deal_numbers(self, over: Array) -> Array:
        """The number of each slot's first unseen game. Where the last one is `over`, it is the one just dealt."""
        numbers: Array = np.maximum(self.deal_numbers + ~over, 0)
        return numbers

    def deal_from(self, setups: Sequence[Setup]) -> None:
        """Plays these setups in rotation from each slot's next deal on, to mix variants or follow a curriculum.

        They must have the batch's game, player count and `open_hands`.
        """
        shape = (self.setup.spec, self.setup.players, self.setup.layout.size)
        if not setups or any((other.spec, other.players, other.layout.size) != shape for other in setups):
            raise ValueError("a batch needs one or more setups with its own game, player count and open_hands")
        with self._lock:
            self._setups = list(setups)
            self._templates = np.array([other.template[0] for other in setups], self._games.dtype)
            if self.relabel:
                self._sampler = PermutationSampler(setups)

    def clone(self) -> "Batch":
        """An independent copy, with the same games and the same later deals."""
        return copying.deepcopy(self)

    __copy__ = clone  # two batches that shared their records would spoil each other's legal moves

    def resample(self, seed: int | None = None) -> "Batch":
        """A copy in which all that each game's seat to move cannot know is drawn anew, later deals included."""
        self._require_reset()
        other, slots = self.clone(), np.arange(self.num_envs)
        other._seed(seed, Purpose.DEALS_AFTER_RESAMPLING)
        other.setup = self.setup.for_seats
        other.deal_from([setup.for_seats for setup in self._setups])
        other._finished[:], other._finals[:] = False, other._templates[0]
        self._drivers.resample(other._games, MOVER, key_for(seed, Purpose.RESAMPLING), slots)
        if self.relabel:
            key, movers = key_for(seed, Purpose.PERMUTATIONS), other._games["seat"]
            own = other._permutations[slots, movers]
            other._permutations = self._sampler.draw(key, slots, self.deal_numbers)
            other._permutations[slots, movers] = own
        return other

    def records(self, rows: Array, final: bool = False) -> Array:
        """Copies of some games' true records or, with `final`, of their slots' last finished ones. Not for agents."""
        with self._lock:
            self._require_reset()
            return take_rows(self._finals if final else self._games, rows)

    def position(self, row: int) -> Position:
        """A copy of one game's true state, hidden cards and all. It is not for agents."""
        true_actions = self._true_actions[row].copy() if self.relabel else None
        return Position(self.setup, self.records(np.array([row])), 0, true_actions)

    def _require_reset(self) -> None:
        if not self._started:
            raise RuntimeError("call reset() first")

    def _advance(self, actions: Array) -> Step:
        """Takes a checked action, `DEAL` or `WAIT` for each slot. Every method that returns a step ends here."""
        buffers = self._buffers or self._new_buffers()
        self._buffers = None if self.copy else buffers
        step, small_outputs = buffers
        small_outputs.fill(0)
        if self.relabel:
            actions = np.where(actions < 0, actions, self._true_actions[np.arange(self.num_envs), actions.clip(0)])
        arrays = (self._games, self._templates, self._deals, self._finals, self._finished, self._legal)
        self._started = False  # if the rules raise halfway through the games, the batch needs a reset
        run_in_slices(
            self._drivers.advance, self.num_envs, self.threads, actions, self._deal_key, self._shaped, *arrays, *step
        )
        if self.relabel:
            self._relabel(step, np.flatnonzero(self._finished | (actions == DEAL)))
        self._started = True
        return step

    def _relabel(self, step: Step, new_rows: Array) -> None:
        """Draws permutations for the games that have just begun, and applies each mover's to the step."""
        group, ended = group_of(self.setup), np.flatnonzero(self._finished)
        self._final_permutations[ended], last = self._permutations[ended], step.final_observation[ended]
        group.relabel(last, self._permutations[ended, self._finals["seat"][ended]])
        step.final_observation[ended] = last
        self._permutations[new_rows] = self._sampler.draw(self._permutation_key, new_rows, self.deal_numbers[new_rows])
        movers = self._permutations[np.arange(self.num_envs), step.seat]
        self._true_actions = group.relabel_with_masks(step.observation, step.action_mask, movers)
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
            arrays = {name: value.copy() for name, value in vars(self).items() if isinstance(value, np.ndarray)}
            return vars(self) | arrays | dict.fromkeys(["_drivers", "_lock", "_buffers", "_state_buffers"])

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
    """Makes a batch of games that are stepped together. Call its `reset` first.

    Args:
        game: A game's or a task's name, a spec, or `module:SPEC`.
        num_envs: The number of slots, each of which plays one game after another.
        seed: Slot i's k-th deal depends on (seed, i, k) alone. None takes one from the system.
        threads: How many threads share a step, up to 256. It changes no result.
        copy: With False, each step overwrites the arrays of the last, which is faster.
        reward: "sparse" pays each winner 1 at the end. "shaped" adds each move's change in the game's progress, which
            may reflect hidden cards.
        relabel: Whether each seat plays each game under a random symmetry of its own, as in Other-Play.
        **settings: `num_players`, `variants` and the game's options, as for `Setup`.
    """
    return Batch(Setup(game, **settings), num_envs, seed, threads, copy, reward, relabel)
