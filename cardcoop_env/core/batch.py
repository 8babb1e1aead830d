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

from cardcoop_env.arguments import checked_count, checked_switch, is_shaped
from cardcoop_env.compiler.records import Array, dtype_of
from cardcoop_env.compiler.threads import run_in_slices
from cardcoop_env.core.drivers import DEAL, WAIT, drivers_for
from cardcoop_env.core.game_arrays import (
    copy_of,
    deal_games,
    fill_states,
    resample_games,
    states_of,
    take_rows,
    unpickled,
)
from cardcoop_env.core.partners import Partner
from cardcoop_env.core.position import Position, checked_actions
from cardcoop_env.core.relabel import PermutationSampler, group_of
from cardcoop_env.core.rollouts import Rollouts, play_out
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.spec import GameSpec, warn_if_no_progress
from cardcoop_env.declare.start import named_cards_in
from cardcoop_env.seeds import Purpose, key_for

MAX_THREADS = 256
SMALL_BATCH = 32 << 20  # bytes, for which asking the system for its free memory is not worth the time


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
        self._most_threads = checked_count("threads", threads, MAX_THREADS)
        self.copy, self.relabel = copy, checked_switch("relabel", relabel)
        self._shaped, self._started = is_shaped(reward), False
        if self._shaped:
            warn_if_no_progress(setup.spec)
        self._check_memory(num_envs := checked_count("num_envs", num_envs))
        self._hold(np.zeros(num_envs, dtype_of(setup.spec.state)))
        self.deal_from([setup])
        self._seed(seed, Purpose.DEALS)

    @classmethod
    def of_games(cls, setup: Setup, games: Array, permutations: Array | None = None) -> "Batch":
        """A batch that goes on from these records. `permutations` has each seat's, for `relabel`."""
        batch = cls(setup, 1, seed=0, relabel=permutations is not None)
        return batch._with(copy_of(games), permutations)

    def _with(self, games: Array, permutations: Array | None) -> "Batch":
        """A batch with this one's settings and seeds that takes over these records, and has no past."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _started=True)
        other._hold(games)
        other._legal[:] = games["legal"][:, : other._legal.shape[1]]
        if permutations is not None:
            other._permutations[:] = permutations
            other.observe()  # numbers the legal moves as each mover does
        return other

    def _hold(self, games: Array) -> None:
        """Makes all the arrays that have a row for each slot."""
        self._games, self.num_envs = games, len(games)
        self.threads = min(self._most_threads, self.num_envs)
        self._finals = np.zeros(self.num_envs, games.dtype)
        self._finished = np.zeros(self.num_envs, np.bool_)  # the rows of `_finals` that the last step wrote
        self._deals, self._actions = (np.zeros(self.num_envs, np.int64) for _ in range(2))
        self._legal = np.zeros((self.num_envs, (self.setup.num_actions + 63) // 64), np.int64)
        if self.relabel:
            self._permutations, self._final_permutations = np.zeros((2, self.num_envs, self.setup.players), np.int64)
            self._true_actions = np.zeros((self.num_envs, self.setup.num_actions), self.setup.action_dtype)
        self._attach()

    def _attach(self) -> None:
        """Sets up what a copy must not share or cannot pickle."""
        self._drivers, self._lock = drivers_for(self.setup.spec), threading.RLock()
        self._buffers: tuple[Step, Array] | None = None
        self._state_buffers: dict[int, Array] = {}

    def _check_memory(self, num_envs: int) -> None:
        outputs = 2 * self.setup.layout.size + (1 + self.relabel) * self.setup.num_actions + 5 * self.setup.players + 64
        # With copies, the caller still holds one step while the next is made.
        needed = num_envs * (2 * dtype_of(self.setup.spec.state).itemsize + outputs * (2 if self.copy else 1))
        if needed > SMALL_BATCH and needed > (available := psutil.virtual_memory().available):
            raise ValueError(
                f"num_envs={num_envs:,} needs {needed >> 20:,} MiB, and {available >> 20:,} MiB are available; "
                f"at most {num_envs * available // needed:,} games fit"
            )

    def _seed(self, seed: int | None, deals: Purpose) -> None:
        self._deal_key = key_for(seed, deals)
        self._action_key = key_for(seed, Purpose.RANDOM_ACTIONS)
        self._permutation_key = key_for(seed, Purpose.PERMUTATIONS, deals) if self.relabel else 0
        self._samples = 0
        self._deals[:] = 0

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> Step:
        """Deals a new game in every slot.

        Args:
            seed: With a seed, each slot deals its first game of that seed. Without, it deals its next.
            options: Its keys "hands", "deck" and "layout" name cards that all these games start from.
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

    def reset_some(
        self, rows: Array, numbers: Array, games: Array | None = None, permutations: Array | None = None
    ) -> Step:
        """Deals the slots in `rows` their `numbers`-th games, or puts the records `games` there. Others wait.

        Under `relabel`, those games may come with each seat's permutation.
        """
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
            if permutations is not None:
                self._permutations[rows] = permutations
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
            return self._advance(self._true(self._validated(actions, self._actions)))

    def _validated(self, actions: ArrayLike, validated: Array) -> Array:
        self._require_reset()
        checked = checked_actions(self.setup, self._games, actions)
        if (row := self._drivers.validate(self._legal, checked, validated)) >= 0:
            raise self.position(row).illegal_action(np.asarray(actions)[row].item(), f"game {row}: ")
        return validated

    def step_some(self, rows: ArrayLike, actions: ArrayLike, relabelled: bool = True) -> Step:
        """Like `step` for the games in `rows`, which are distinct indices or a boolean mask. The others wait.

        With `relabelled=False`, the actions are numbered as in the true game, even under `relabel`.
        """
        with self._lock:
            self._require_reset()
            if np.ndim(rows) != 1 or np.bincount(indices := self._indices(rows)).max(initial=0) > 1:
                raise ValueError(f"rows must be a list of distinct games or a boolean mask, not {rows!r}")
            checked, validated = checked_actions(self.setup, self.records(indices), actions), np.empty_like(indices)
            are_true = self.relabel and not relabelled
            legal = self._games["legal"][:, : self._legal.shape[1]] if are_true else self._legal
            if (row := self._drivers.validate(legal[indices], checked, validated)) >= 0:
                game = int(indices[row])
                position = Position(self.setup, self._games, game) if are_true else self.position(game)
                raise position.illegal_action(int(checked[row]), f"game {game}: ")
            self._actions[:] = WAIT
            self._actions[indices] = validated
            return self._advance(self._actions if are_true else self._true(self._actions))

    def observe(self) -> Step:
        """The current observations and masks, with no rewards. Use it to start from a clone or a resampled batch."""
        with self._lock:
            self._require_reset()
            finished = self._finished.copy()
            step = self._advance(np.full(self.num_envs, WAIT))
            self._finished[:] = finished  # no move was made, so `final_state` still tells of the last one
            return step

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
            ended = self.last_states(rows)
            states = np.zeros((self.num_envs, ended.shape[1]), np.int8)
            states[rows] = ended
            return states

    def last_states(self, rows: Array) -> Array:
        """`state()` at the end of the last game that each of these slots finished, however long ago."""
        with self._lock:
            permutations = self._final_permutations[rows] if self.relabel else None
            return states_of(self.setup, take_rows(self._finals, rows), permutations)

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

    def take(self, rows: ArrayLike) -> "Batch":
        """A new batch of some of the games, as they stand.

        Copies of one game have the same future: given the same moves, they draw the same cards. Games that are dealt
        after those have ended differ from copy to copy.

        Args:
            rows: Indices, which may repeat, or a boolean mask.
        """
        with self._lock:
            self._require_reset()
            indices = self._indices(rows)
            if not len(indices):
                raise ValueError("a batch needs one or more games, and rows chooses none")
            self._check_memory(len(indices))
            other = self._with(take_rows(self._games, indices), self._permutations[indices] if self.relabel else None)
            # A game's slot and number say which setup of the rotation it has.
            other._deals[:] = self._deals[indices] + (indices - np.arange(len(indices))) % len(self._setups)
            return other

    def _indices(self, rows: ArrayLike) -> Array:
        selection = np.asarray(rows)
        if selection.ndim != 1 or (selection.size and selection.dtype.kind not in "iub"):
            raise ValueError(f"rows must be a list of games' indices or a boolean mask, not {rows!r}")
        return np.arange(self.num_envs)[selection] if selection.size else np.zeros(0, int)

    def resample(self, seed: int | None = None, seat: ArrayLike | None = None) -> "Batch":
        """A copy in which all that a seat cannot know is drawn anew, later deals included.

        That seat's observation stays the same. Each row gets a sample of its own, even if two hold the same game.

        Args:
            seed: The same seed gives the same samples. None takes one from the system.
            seat: Whose knowledge to keep: one seat, or one for each game. By default it is each game's seat to move.
        """
        with self._lock:
            self._require_reset()
            slots, viewers = np.arange(self.num_envs), self._viewers(seat)
            games, permutations = copy_of(self._games), None
            resample_games(self.setup, games, viewers, key_for(seed, Purpose.RESAMPLING), slots)
            if self.relabel:
                permutations = self._sampler.draw(key_for(seed, Purpose.PERMUTATIONS), slots, self.deal_numbers)
                permutations[slots, viewers] = self._permutations[slots, viewers]
            other = self._with(games, permutations)
            other._seed(seed, Purpose.DEALS_AFTER_RESAMPLING)
            other._deals[:] = self._deals % len(self._setups)  # keeps each game's place in the rotation
            if (public := self.setup.for_seats) is not self.setup:
                other.setup = public
                other.deal_from([setup.for_seats for setup in self._setups])
            return other

    def _viewers(self, seat: ArrayLike | None) -> Array:
        seats = np.asarray(self._games["seat"] if seat is None else seat)
        if seats.dtype.kind not in "iu" or seats.shape not in ((), (self.num_envs,)):
            raise ValueError(f"give one seat, or one for each of the {self.num_envs} games, not {seat!r}")
        if seats.min() < 0 or seats.max() >= self.setup.players:
            raise ValueError(f"a seat is from 0 to {self.setup.players - 1}, not {seat!r}")
        return seats

    def play_out(
        self, agent: Partner | Sequence[Partner], first: ArrayLike | None = None, seed: int | None = 0
    ) -> Rollouts:
        """Plays a copy of every game to its end. The batch itself does not change.

        To compare moves, give them as `first`, and not to `step`, which would replace a game that they end.

        Args:
            agent: An agent, a factory or a name, for all seats, or a list with one for each seat. A turn's `slot` is
                the game's row, and `first` is true at the agent's first decision in it. "random" runs in one compiled
                loop.
            first: An action for each game, which is played before the agent takes over.
            seed: For the choices of an agent that is made here. The cards to come belong to the games.
        """
        with self._lock:
            self._require_reset()
            actions = None if first is None else self._true(self._validated(first, np.empty_like(self._actions)))
            games = copy_of(self._games)
            permutations = self._permutations.copy() if self.relabel else None
        return play_out(self.setup, games, permutations, agent, actions, seed, self.threads)

    def _true(self, actions: Array) -> Array:
        """The true actions behind the movers' own. `DEAL` and `WAIT` stay."""
        if not self.relabel:
            return actions
        return np.where(actions < 0, actions, self._true_actions[np.arange(self.num_envs), actions.clip(0)])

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
        """Takes a legal true action, `DEAL` or `WAIT` for each slot. Every method that returns a step ends here."""
        buffers = self._buffers or self._new_buffers()
        self._buffers = None if self.copy else buffers
        step, small_outputs = buffers
        small_outputs.fill(0)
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
            setattr(self, name, unpickled(self.setup, state[name]))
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
