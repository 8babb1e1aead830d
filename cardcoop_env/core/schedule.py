"""The seed, the settings and the partners under which each slot of a learner's batch plays."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.batch import Batch
from cardcoop_env.core.deals import dealt, rows_of
from cardcoop_env.core.seating import Seating
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.turn import Agent
from cardcoop_env.seeds import Purpose, key_for

Seeds = int | Sequence[int | None] | None
Settings = Mapping[str, Any]
PoolMaker = Callable[[Setup, int, bool], list[Agent]]  # as `make_partners`, with the partners given


class ReseedableBatch(Batch):
    """For libraries that restart each game themselves, and may give a seed at any time."""

    def reseed(self, seed: int) -> None:
        """Each slot's next deal is its first of this seed. Games in progress go on."""
        with self._lock:
            self._seed(seed, Purpose.DEALS)

    def next_numbers(self, over: Array) -> Array:
        """Each slot's first game that nobody has seen. Where one is `over`, the batch has dealt that already."""
        numbers: Array = np.maximum(self.deal_numbers + ~over, 0)
        return numbers


@dataclass(eq=False)
class Series:
    """The games that follow from one seed under one setup. Usually a whole batch plays one series."""

    setup: Setup
    seed: int
    single: bool  # whether its one slot plays what a single environment would
    revision: int  # how often the settings have changed since the seed was given
    dealt_by_batch: bool
    seating: Seating

    def __post_init__(self) -> None:
        self.deal_key = key_for(self.seed, Purpose.DEALS)
        self.seat_offset = key_for(self.seed, Purpose.SEATING) % 2**31


def _places(keys: Iterable[Hashable]) -> list[list[int]]:
    """The places in a list that hold the same key, for each key."""
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return list(places.values())


def _parts(series: Array) -> list[tuple[Series, Any]]:
    """Each series in an array of them, with an index of its places."""
    if (series == series[0]).all():
        return [(series[0], slice(None))]
    return [(series[places[0]], np.array(places)) for places in _places(series)]


class Schedule:
    """Each slot's series: `playing` for its game in progress, and `upcoming` for its later deals."""

    def __init__(self, setup: Setup, settings: Settings, size: int, seed: int, make_pool: PoolMaker) -> None:
        self._setup, self._size, self._make_pool = setup, size, make_pool
        # As the user gave them, since a variant may set an option only if that was left to its default.
        self._settings = [settings] * size
        self._holders, self._numbers = np.zeros((size, setup.players), np.int64), np.arange(size)
        self._first: Array | None = None
        self.upcoming = np.full(size, self._series(setup, seed, 0, dealt_by_batch=True), object)
        self.playing = self.upcoming.copy()

    def _series(
        self, setup: Setup, seed: int, row: int, single: bool = False, revision: int = 0, dealt_by_batch: bool = False
    ) -> Series:
        # Series that share a seed must not share their partners' random choices.
        place = 0 if single else row, revision
        pool = self._make_pool(setup, key_for(seed, Purpose.AGENTS, *place) % 2**63 if any(place) else seed, single)
        seating = Seating(setup, pool, self._holders, self._numbers, key_for(seed, Purpose.RESAMPLING))
        # A slot is in one series at a time, so one table serves them all.
        seating.first = self._first = seating.first if self._first is None else self._first
        return Series(setup, seed, single, revision, dealt_by_batch, seating)

    def reseeded(self, seed: Seeds, rows: Array) -> Array:
        """These slots' upcoming series, had they this seed. A list has an entry for every slot of the batch."""
        series: Array = self.upcoming[rows]
        if isinstance(seed, Sequence):
            if len(seed) != self._size:
                raise ValueError(f"give one seed, or one for each of the {self._size} games, not {len(seed)}")
            for place, row in enumerate(rows.tolist()):
                if (own := seed[row]) is not None:
                    series[place] = self._series(series[place].setup, own, row, single=True)
        elif seed is not None:
            for places in _places(one.setup for one in series):
                setup = series[places[0]].setup
                by_batch = len(rows) == self._size and setup is self._setup
                series[places] = self._series(setup, seed, int(rows[places[0]]), dealt_by_batch=by_batch)
        return series

    def configure(self, changes: Mapping[int, Settings]) -> None:
        """Changes these slots' settings for later deals, or raises and changes none."""
        rows, upcoming, settings = list(changes), self.upcoming.copy(), self._settings.copy()
        for places in _places((upcoming[row], id(settings[row]), id(changes[row])) for row in rows):
            alike = [rows[place] for place in places]
            old, given = upcoming[alike[0]], {**settings[alike[0]], **changes[alike[0]]}
            setup = Setup(old.setup.spec, **given)
            if (setup.players, setup.layout.size) != (old.setup.players, old.setup.layout.size):
                raise ValueError("num_players and open_hands cannot change; make a new environment")
            if setup.keywords != old.setup.keywords:
                upcoming[alike] = self._series(setup, old.seed, alike[0], old.single, old.revision + 1)
            given["variants"] = setup.variants  # the caller may yet change its list
            for row in alike:
                settings[row] = given
        self.upcoming, self._settings = upcoming, settings

    def deal(self, series: Array, rows: Array, numbers: Array, chosen: Sequence[Settings] = ()) -> tuple[Array, Array]:
        """Of these slots' games, those that the batch would not deal by itself: their places, and their records."""
        own = np.zeros(len(rows), bool)
        for one, places in _parts(series):
            own[places] = not one.dealt_by_batch
        if chosen:
            own |= [bool(cards) for cards in chosen]
        places = np.flatnonzero(own)
        games = np.zeros(len(places), self._setup.template.dtype)
        for index, place in enumerate(places.tolist()):
            one, cards = series[place], chosen[place] if chosen else None
            slot = 0 if one.single else int(rows[place])
            games[index : index + 1] = dealt(one.setup, one.deal_key, range(slot, slot + 1), int(numbers[place]), cards)
        return places, games

    def begin(self, rows: Array, numbers: Array) -> Array:
        """Seats partners at these new games, and returns the learner's seats.

        Each slot goes through every seat with one partner of the pool, and then with the next.
        """
        self.playing[rows], seats = self.upcoming[rows], np.zeros(len(rows), np.int64)
        for one, places in _parts(self.playing[rows]):
            if pool := len(one.seating.agents):
                slots, size = (0, 1) if one.single else (rows[places], self._size)
                partners, seats[places] = np.divmod(one.seat_offset + slots + numbers[places], self._setup.players)
                one.seating.start_anew(rows[places], partners[:, None] % pool, numbers[places] * size + slots)
        return seats

    def decide(self, games: Array, rows: Array) -> Array:
        """The partners' moves in these slots' games."""
        parts = _parts(self.playing[rows])
        if len(parts) == 1:
            return parts[0][0].seating.decide(games, rows)
        actions = np.empty(len(rows), np.int64)
        for one, places in parts:
            actions[places] = one.seating.decide(rows_of(games, places), rows[places])
        return actions
