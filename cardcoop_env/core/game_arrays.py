"""Arrays of game records: dealing and copying them, and reading their observations, states and scores."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardcoop_env.compiler.records import Array, dtype_of, plain_dtype
from cardcoop_env.compiler.threads import run_in_slices
from cardcoop_env.core.drivers import MOVER, drivers_for
from cardcoop_env.core.relabel import group_of
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.start import Named, parts_of
from cardcoop_env.declare.streams import branch


def as_bytes(games: Array) -> Array:
    """A view in which each record is one block of bytes. NumPy copies those many times faster than fields."""
    return games.view(f"V{games.itemsize}")


def zeroed(length: int, dtype: np.dtype[Any]) -> Array:
    """A fast `np.zeros`, which for records goes through all their fields."""
    return np.ndarray(length, dtype, np.zeros(length * dtype.itemsize, np.uint8))


def copy_of(games: Array) -> Array:
    """A fast `games.copy()`."""
    return np.frombuffer(as_bytes(games).copy(), games.dtype)  # `view` would check every field


def unpickled(setup: Setup, games: Array) -> Array:
    """Records in the dtype that compiled code knows. Fields are matched by place, so other ones would be scrambled."""
    if games.dtype.names != (dtype := dtype_of(setup.spec.state)).names:
        raise ValueError(f"this was pickled with other code for {setup.name}; to keep a game, save it as a replay")
    return games.astype(dtype)


def take_rows(games: Array, rows: Array) -> Array:
    """A fast `games[rows]`, for an array of records."""
    return np.frombuffer(as_bytes(games)[rows], games.dtype)


def concatenated(parts: Sequence[Array]) -> Array:
    """Joins arrays of records as plain bytes, since NumPy would drop their padding."""
    return np.frombuffer(np.concatenate(list(map(as_bytes, parts))), parts[0].dtype)


def deal_games(setup: Setup, key: int, slots: range, number: int = 0, cards: Mapping[str, Any] | None = None) -> Array:
    """These slots' `number`-th games, starting from any cards that are named."""
    games = zeroed(len(slots), setup.template.dtype)
    if not cards:
        drivers_for(setup.spec).deal(games, setup.template, key, slots.start, number)
        return games
    spec = setup.spec
    if not spec.start:
        raise ValueError(f"{spec.name} cannot start from named cards, since its spec has no `start`")
    for row, slot in enumerate(slots):
        game = setup.template.astype(plain_dtype(spec.state))[0]
        game.stream = branch(branch(key, slot), number)
        try:
            spec.start.arrange(game, Named(parts_of(cards, spec.start), spec.deck, setup.players))
        except ValueError as error:
            raise ValueError(f"{spec.name} cannot be dealt so: {error}") from None
        drivers_for(spec).update_legal(game)
        games[row] = game
    return games


def resample_games(setup: Setup, games: Array, viewers: ArrayLike, key: int, sample_ids: ArrayLike) -> None:
    """Draws anew, in place, all that a seat cannot know. Games with equal `sample_ids` get the same random numbers."""
    seats, ids = (np.full(len(games), part, np.int64) for part in (viewers, sample_ids))
    drivers_for(setup.spec).resample(games, seats, key, ids)


def observations_of(setup: Setup, games: Array, viewer: int = MOVER) -> tuple[Array, Array]:
    """One seat's observation and mask in each of an array of records. The default is the seat to move."""
    observations = np.empty((len(games), setup.layout.size), np.int8)
    masks = np.empty((len(games), setup.num_actions), np.int8)
    drivers_for(setup.spec).observe(games, viewer, observations, masks)
    return observations, masks


def fill_states(setup: Setup, games: Array, permutations: Array | None, states: Array, threads: int = 1) -> Array:
    """Fills rows of `state()`. Rows that are only as wide as all seats' observations get just those."""
    hidden, observations = states[:, : -setup.players * setup.layout.size], setup.observations_in(states)
    run_in_slices(drivers_for(setup.spec).observe_all, len(games), threads, games, hidden, observations)
    if permutations is not None:
        for seat in range(setup.players):
            group_of(setup).relabel(observations[:, seat], permutations[:, seat])
    return states


def states_of(setup: Setup, games: Array, permutations: Array | None = None) -> Array:
    """Each game's `state()`. Under `relabel`, `permutations` has the index of each seat's permutation."""
    size = setup.hidden_size + setup.players * setup.layout.size
    return fill_states(setup, games, permutations, np.empty((len(games), size), np.int8))


def scores_of(setup: Setup, games: Array) -> tuple[Array, Array]:
    """Each seat's progress, and the game's secondary measure."""
    progress, measures = np.empty((len(games), setup.players)), np.empty(len(games))
    drivers_for(setup.spec).score(games, progress, measures)
    return progress, measures
