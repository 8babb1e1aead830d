"""The seed, the settings and the partners under which each slot of a learner's batch plays.

Libraries can reseed or reconfigure any slot at any time, while the batch underneath has one seed and one setup. So each
slot points to a `Series`, and the games of a series that differs from the batch's are dealt here.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.game_arrays import deal_games, take_rows
from cardcoop_env.core.relabel import PermutationSampler
from cardcoop_env.core.seating import Seating
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.turn import Agent
from cardcoop_env.seeds import Purpose, key_for

Seeds = int | Sequence[int | None] | None
Settings = Mapping[str, Any]
PoolMaker = Callable[[Setup, int, bool], list[Agent]]  # `make_partners`, with its first argument bound


@dataclass(eq=False)
class Series:
    """The games that follow from one seed under one setup. Usually a whole batch plays one series.

    Attributes:
        single: Whether its one slot plays what a single environment would.
        revision: How often the settings have changed since the seed was given.
        dealt_by_batch: Whether these are the games that the batch deals by itself.
    """

    setup: Setup
    seed: int
    single: bool
    revision: int
    dealt_by_batch: bool
    seating: Seating

    def __post_init__(self) -> None:
        self.deal_key = key_for(self.seed, Purpose.DEALS)
        self.seat_offset = key_for(self.seed, Purpose.SEATING) % 2**31

    @cached_property
    def _sampler(self) -> PermutationSampler:
        return PermutationSampler([self.setup])

    def permutations(self, row: int, number: int) -> Array:
        """Under `relabel`, each seat's permutation in a slot's `number`-th game."""
        key = key_for(self.seed, Purpose.PERMUTATIONS, Purpose.DEALS)
        return self._sampler.draw(key, 0 if self.single else row, number)


def _grouped_indices(keys: Iterable[Hashable]) -> list[list[int]]:
    """For each distinct key, the indices at which it occurs."""
    indices = defaultdict(list)
    for index, key in enumerate(keys):
        indices[key].append(index)
    return list(indices.values())


def _by_series(series: Array) -> list[tuple[Series, Any]]:
    """Each distinct series in an array of them, with an index of where it occurs."""
    if (series == series[0]).all():
        return [(series[0], slice(None))]
    return [(series[indices[0]], np.array(indices)) for indices in _grouped_indices(series)]


class Schedule:
    """Each slot's series: `playing` for its game in progress, and `upcoming` for its later deals."""

    def __init__(self, setup: Setup, settings: Settings, size: int, seed: int, make_pool: PoolMaker) -> None:
        self._setup, self._size, self._make_pool = setup, size, make_pool
        # Settings are kept as the user gave them, since a variant may set only an option that the user did not.
        self._settings = [settings] * size
        self._agent_at, self._game_ids = np.zeros((size, setup.players), np.int64), np.arange(size)
        self._first: Array | None = None
        self.upcoming = np.full(size, self._series(setup, seed, 0, dealt_by_batch=True), object)
        self.playing = self.upcoming.copy()

    def _series(
        self, setup: Setup, seed: int, row: int, single: bool = False, revision: int = 0, dealt_by_batch: bool = False
    ) -> Series:
        # Series that share a seed must not share their partners' random choices.
        branches = 0 if single else row, revision
        agents_seed = key_for(seed, Purpose.AGENTS, *branches) % 2**63 if any(branches) else seed
        pool = self._make_pool(setup, agents_seed, single)
        seating = Seating(setup, pool, self._agent_at, self._game_ids, key_for(seed, Purpose.RESAMPLING))
        # A slot is in one series at a time, so all series share one table of first decisions.
        seating.first = self._first = seating.first if self._first is None else self._first
        return Series(setup, seed, single, revision, dealt_by_batch, seating)

    def reseeded(self, seed: Seeds, rows: Array) -> Array:
        """The series that these slots would play with this seed. A list has a seed for every slot of the batch."""
        series: Array = self.upcoming[rows]
        if isinstance(seed, Sequence):
            if len(seed) != self._size:
                raise ValueError(f"give one seed, or one for each of the {self._size} games, not {len(seed)}")
            for index, row in enumerate(rows.tolist()):
                if (own := seed[row]) is not None:
                    series[index] = self._series(series[index].setup, own, row, single=True)
        elif seed is not None:
            for indices in _grouped_indices(one.setup for one in series):
                setup = series[indices[0]].setup
                by_batch = len(rows) == self._size and setup is self._setup
                series[indices] = self._series(setup, seed, int(rows[indices[0]]), dealt_by_batch=by_batch)
        return series

    def configure(self, changes: Mapping[int, Settings]) -> None:
        """Changes these slots' settings for later deals, or raises and changes none."""
        rows, upcoming, settings = list(changes), self.upcoming.copy(), self._settings.copy()
        for indices in _grouped_indices((upcoming[row], id(settings[row]), id(changes[row])) for row in rows):
            alike = [rows[index] for index in indices]
            old, given = upcoming[alike[0]], {**settings[alike[0]], **changes[alike[0]]}
            setup = Setup(old.setup.spec, **given)
            if (setup.players, setup.layout.size) != (old.setup.players, old.setup.layout.size):
                raise ValueError("num_players and open_hands cannot change; make a new environment")
            if setup.keywords != old.setup.keywords:
                upcoming[alike] = self._series(setup, old.seed, alike[0], old.single, old.revision + 1)
            given["variants"] = setup.variants  # a copy, since the caller may change its list later
            for row in alike:
                settings[row] = given
        self.upcoming, self._settings = upcoming, settings

    def deal(self, series: Array, rows: Array, numbers: Array, named: Sequence[Settings] = ()) -> tuple[Array, Array]:
        """Deals those of the games that the batch would not. Returns their indices in `rows`, and their records."""
        own = np.zeros(len(rows), bool)
        for one, indices in _by_series(series):
            own[indices] = not one.dealt_by_batch
        if named:
            own |= [bool(cards) for cards in named]
        indices = np.flatnonzero(own)
        games = np.zeros(len(indices), self._setup.template.dtype)
        for game, index in enumerate(indices.tolist()):
            one, cards = series[index], named[index] if named else None
            slot, number = 0 if one.single else int(rows[index]), int(numbers[index])
            games[game : game + 1] = deal_games(one.setup, one.deal_key, range(slot, slot + 1), number, cards)
        return indices, games

    def begin(self, rows: Array, numbers: Array) -> Array:
        """Seats partners at these new games, and returns the learner's seats.

        Each slot goes through every seat with one partner of the pool, and then with the next.
        """
        self.playing[rows], seats = self.upcoming[rows], np.zeros(len(rows), np.int64)
        for one, indices in _by_series(self.playing[rows]):
            if pool := len(one.seating.agents):
                slots, size = (0, 1) if one.single else (rows[indices], self._size)
                partners, seats[indices] = np.divmod(one.seat_offset + slots + numbers[indices], self._setup.players)
                one.seating.start_games(rows[indices], partners[:, None] % pool, numbers[indices] * size + slots)
        return seats

    def decide(self, games: Array, rows: Array) -> Array:
        """The partners' moves in these slots' games."""
        parts = _by_series(self.playing[rows])
        if len(parts) == 1:
            return parts[0][0].seating.decide(games, rows)
        actions = np.empty(len(rows), np.int64)
        for one, indices in parts:
            actions[indices] = one.seating.decide(take_rows(games, indices), rows[indices])
        return actions
