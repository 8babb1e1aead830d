"""Many games of one kind, stepped together."""

import copy as copying
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import psutil
from numpy.typing import ArrayLike

from cardcoop_env.core.drivers import DEAL, MOVER, WAIT, drivers_for
from cardcoop_env.core.position import IllegalActionError, Position
from cardcoop_env.core.records import Array, dtype_of
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.spec import is_whole
from cardcoop_env.core.streams import Purpose, key_for
from cardcoop_env.core.threads import run_in_slices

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


def is_shaped(reward: str) -> bool:
    if reward not in ("sparse", "shaped"):
        raise ValueError(f"reward must be 'sparse' or 'shaped', not {reward!r}")
    return reward == "shaped"


def checked_count(name: str, value: Any, most: int | None = None) -> int:
    if not is_whole(value) or value < 1 or (most is not None and value > most):
        raise ValueError(
            f"{name} must be a whole number {f'from 1 to {most}' if most else 'of 1 or more'}, not {value!r}"
        )
    return int(value)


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
    """See `make_batch`."""

    def __init__(
        self,
        setup: Setup,
        num_envs: int,
        seed: int | None = None,
        threads: int = 1,
        copy: bool = True,
        reward: str = "sparse",
    ) -> None:
        self.setup = setup
        self.num_envs = checked_count("num_envs", num_envs)
        self.threads = min(checked_count("threads", threads, MAX_THREADS), self.num_envs)
        self.copy = copy
        self._shaped = is_shaped(reward)
        self._drivers = drivers_for(setup.spec)
        self._check_memory()
        self._games = np.zeros(self.num_envs, dtype_of(setup.spec.state))
        self._templates = setup.template
        self._deals = np.zeros(self.num_envs, np.int64)
        self._legal = np.zeros((self.num_envs, (setup.num_actions + 63) // 64), np.int64)
        self._final_viewers = np.full(self.num_envs, MOVER, np.int8)
        self._held_final = np.zeros(self.num_envs, np.bool_)  # which reused rows of `final_observation` need clearing
        self._buffers: tuple[Step, Array] | None = None
        self._started = False
        self._seed(seed, Purpose.DEALS)

    def _check_memory(self) -> None:
        outputs = 2 * self.setup.layout.size + self.setup.num_actions + 5 * self.setup.players + 64
        # With copies, the caller still holds one step while the next is made.
        needed = self.num_envs * (dtype_of(self.setup.spec.state).itemsize + outputs * (2 if self.copy else 1))
        available = psutil.virtual_memory().available
        if needed > available:
            raise ValueError(
                f"num_envs={self.num_envs:,} needs {needed >> 20:,} MiB, and {available >> 20:,} MiB are available; "
                f"at most {self.num_envs * available // needed:,} games fit"
            )

    def _seed(self, seed: int | None, deals: Purpose) -> None:
        self._deal_key = key_for(seed, deals)
        self._action_key = key_for(seed, Purpose.RANDOM_ACTIONS)
        self._samples = 0
        self._deals[:] = 0

    def reset(self, seed: int | None = None) -> Step:
        """Deals every slot its next game or, given a seed, the first game of that seed."""
        if seed is not None:
            self._seed(seed, Purpose.DEALS)
        self._started = True
        return self._advance(np.full(self.num_envs, DEAL))

    def step(self, actions: ArrayLike) -> Step:
        """Makes one move in every game, or none in any if one of them is illegal."""
        self._need_games()
        checked = checked_actions(self.setup, self._games, actions)
        row = self._drivers.first_illegal(self._legal, checked)
        if row >= 0:
            raise Position(self.setup, self._games, row).refusal(np.asarray(actions)[row].item(), f"game {row}: ")
        return self._advance(checked)

    def step_some(self, rows: ArrayLike, actions: ArrayLike) -> Step:
        """Like `step` for the games in `rows`, which are distinct indices or a boolean mask. The others wait."""
        self._need_games()
        chosen = np.asarray(rows)
        indices = np.arange(self.num_envs)[chosen] if chosen.size else np.zeros(0, int)
        if chosen.ndim != 1 or np.bincount(indices).max(initial=0) > 1:
            raise ValueError(f"rows must be a list of distinct games or a boolean mask, not {rows!r}")
        checked = checked_actions(self.setup, self._games[indices], actions)
        row = self._drivers.first_illegal(self._legal[indices], checked)
        if row >= 0:
            raise Position(self.setup, self._games, indices[row]).refusal(int(checked[row]), f"game {indices[row]}: ")
        everyone = np.full(self.num_envs, WAIT)
        everyone[indices] = checked
        return self._advance(everyone)

    def observe(self) -> Step:
        """The current observations and masks, with no rewards. A clone or a resampled batch starts from here."""
        self._need_games()
        return self._advance(np.full(self.num_envs, WAIT))

    def random_actions(self) -> Array:
        """A uniformly random legal action for every game, from a stream apart from the deals'."""
        self._need_games()
        actions = np.empty(self.num_envs, np.int64)
        self._samples += 1
        arguments = self._legal, self._action_key, self._samples, actions
        run_in_slices(self._drivers.sample, self.num_envs, self.threads, *arguments)
        return actions

    def deal_from(self, setups: Sequence[Setup]) -> None:
        """From each slot's next deal on, plays these setups in rotation: a mix of variants, or a curriculum's stage."""
        shape = (self.setup.spec, self.setup.players, self.setup.layout.size)
        if not setups or any((other.spec, other.players, other.layout.size) != shape for other in setups):
            raise ValueError("a batch needs one or more setups with its own game, player count and open_hands")
        self._templates = np.array([other.template[0] for other in setups], self._games.dtype)

    def show_endings_to(self, seats: ArrayLike) -> None:
        """Makes `final_observation` that of a fixed seat, one for all games or one for each, and not the mover's."""
        if not np.isin(seats, range(self.setup.players)).all():
            raise ValueError(f"seats run from 0 to {self.setup.players - 1}, not {seats!r}")
        self._final_viewers[:] = seats

    def clone(self) -> "Batch":
        """An independent batch with the same future."""
        return copying.deepcopy(self)

    def resample(self, seed: int | None = None) -> "Batch":
        """A copy in which all that each game's seat to move cannot know is drawn anew, later deals included."""
        self._need_games()
        other = self.clone()
        other._seed(seed, Purpose.DEALS_AFTER_RESAMPLING)
        self._drivers.resample(other._games, MOVER, key_for(seed, Purpose.RESAMPLING), np.arange(self.num_envs))
        return other

    def imagine(self, rows: Array, key: int) -> Array:
        """Resampled records of some games, for `Turn.imagined`."""
        self._need_games()
        games: Array = self._games[rows]
        self._drivers.resample(games, MOVER, key, np.arange(self.num_envs)[rows])
        return games

    def position(self, row: int) -> Position:
        """A copy of one game's true state, hidden cards and all. It is not for agents."""
        self._need_games()
        return Position(self.setup, self._games, range(self.num_envs)[row])

    def _need_games(self) -> None:
        if not self._started:
            raise RuntimeError("call reset() first")

    def _advance(self, actions: Array) -> Step:
        buffers = self._buffers or self._new_buffers()
        self._buffers = None if self.copy else buffers
        step, small_outputs = buffers
        small_outputs.fill(0)
        held = (self._games, self._templates, self._deals, self._final_viewers, self._held_final, self._legal)
        run_in_slices(
            self._drivers.advance, self.num_envs, self.threads, actions, self._deal_key, self._shaped, *held, *step
        )
        return step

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
        return {**vars(self), "_drivers": None, "_buffers": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._drivers = drivers_for(self.setup.spec)
        self._games = self._games.astype(dtype_of(self.setup.spec.state))
        self._templates = self._templates.astype(self._games.dtype)


def make_batch(
    game: str,
    num_envs: int = 1024,
    seed: int | None = None,
    threads: int = 1,
    copy: bool = True,
    reward: str = "sparse",
    **settings: Any,
) -> Batch:
    """`num_envs` games stepped together. `settings` are `num_players`, `variants` and the game's options.

    Slot i's k-th deal depends on (seed, i, k) alone. With `copy=False` every step overwrites the arrays of the last.
    """
    return Batch(Setup(game, **settings), num_envs, seed, threads, copy, reward)
