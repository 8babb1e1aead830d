"""Samples each seat's information set: the games that it cannot tell from the true one.

These test a game's `resample`, so they are found without it. An alternative game differs from the true one in one step,
by another draw or another hidden move, and then makes the same moves. It stays in a seat's information set for as long
as that seat's observations are the same in both.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any
from unittest.mock import patch

import numpy as np

from cardcoop_env.compiler.bits import signed
from cardcoop_env.compiler.records import Array, plain_dtype
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.game_arrays import concatenated, copy_of, deal_games, observations_of, take_rows
from cardcoop_env.core.position import Position
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare import streams
from cardcoop_env.seeds import Purpose, key_for
from cardcoop_env.testing.positions import played
from cardcoop_env.testing.traced_game import advance_uncompiled

DEALS, ALTERED_DEALS = 1024, 64  # deals tried from other seeds, and with one random number altered
STEPS, ALTERED_STEPS = 16, 4  # the same for each step that draws
MAX_ALTERNATIVES = 48  # followed at once


@dataclass
class Alternative:
    start: int  # the number of moves after which it first differs from the true game
    games: list[Array]  # its record from then on
    fooled_seats: set[int]  # the seats that have observed no difference


class InformationSets:
    """Iterating plays one game, and pauses at each position where some seat's set holds an alternative."""

    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup, self._drivers, self._random = setup, drivers_for(setup.spec), np.random.default_rng(seed)
        self._key, self._actions = key_for(seed, Purpose.DEALS), played(setup, seed).history
        self._games: list[Array] = []
        self._others: list[Alternative] = []

    @property
    def game(self) -> Array:
        return self._games[-1]

    def __iter__(self) -> Iterator[int]:
        """Yields the number of moves made."""
        for made, action in enumerate([None, *self._actions]):
            new = self._deal() if action is None else self._move(action)
            new["stream"] = self.game["stream"]
            rows = np.flatnonzero(self._indistinguishable(new).any(axis=1))[:MAX_ALTERNATIVES]
            seats = range(self.setup.players)
            self._others += [Alternative(made, [take_rows(new, row[None])], set(seats)) for row in rows]
            self._drop_distinguished()
            if self._others:
                yield made

    def of(self, seat: int) -> list[Alternative]:
        """The alternatives in which the seat has had the same observations and legal moves."""
        return [other for other in self._others if seat in other.fooled_seats]

    def is_uncertain(self, seat: int) -> bool:
        return any(self.has_same_views(other, seat) for other in self.of(seat))

    def has_same_views(self, other: Alternative, seat: int) -> bool:
        """Whether the seat has had the same views too. Views may tell more, and are slow to make."""
        for pair in zip(self._games[other.start :], other.games, strict=True):
            true, false = (Position(self.setup, game).view(seat) for game in pair)
            if true != false:
                other.fooled_seats.discard(seat)
                return False
        return True

    def _deal(self) -> Array:
        self._games.append(deal_games(self.setup, self._key, range(1)))
        return concatenated([*self._altered(None, ALTERED_DEALS), deal_games(self.setup, self._key, range(1, DEALS))])

    def _move(self, action: int) -> Array:
        """Moves in every game, and returns the other ways that the step could have gone."""
        before = self.game
        self._games.append(self._stepped(before, action))
        if self._others:
            latest = concatenated([other.games[-1] for other in self._others])
            legal = observations_of(self.setup, latest)[1][:, action]
            rows = np.flatnonzero(legal & (latest["seat"] == before["seat"]))
            after, self._others = self._stepped(take_rows(latest, rows), action), [self._others[row] for row in rows]
            after["stream"] = self.game["stream"]
            for row, other in enumerate(self._others):
                other.games.append(after[row : row + 1])
        new = [before[:0]]
        if before["stream"] != self.game["stream"]:
            redrawn = take_rows(before, np.zeros(STEPS, int))
            redrawn["stream"] = self._random.integers(2**63, size=STEPS)
            new += [*self._altered(action, ALTERED_STEPS), self._stepped(redrawn, action)]
        # A move is public, unless the game's view has a `last_move` that tells a seat less of it than a spectator.
        position, viewer = Position(self.setup, self.game), int(self._random.integers(self.setup.players))
        whole, told = (position.view(seat, with_moves=False)["last_move"] for seat in (None, viewer))
        if told != whole:
            new.append(self._stepped(before, int(self._random.choice(Position(self.setup, before).legal_actions()))))
        return concatenated(new)

    def _stepped(self, games: Array, action: int) -> Array:
        after = copy_of(games)
        self._drivers.step(after, np.full(len(after), action))
        return after

    def _altered(self, action: int | None, number: int) -> Iterator[Array]:
        """The last step with one random number altered: in one bit, which moves about one card, or in many."""
        words = self._uncompiled(action, -1, 0)[1]
        for attempt in range(number if words > 1 else 0):  # if only one was drawn, another seed does the same
            # `below` scales the low half of a word, so the top bits of that half matter most.
            bits = [1 << self._random.integers(64).item(), 1 << self._random.integers(20, 32).item()]
            flips = [*bits, self._random.integers(2**63).item()][attempt % 3]
            yield self._uncompiled(action, self._random.integers(words).item(), signed(flips))[0]

    def _uncompiled(self, action: int | None, word: int, flips: int) -> tuple[Array, int]:
        """Repeats the last step with `flips` toggled in its `word`-th random number, which all come from `_mix`.

        Returns the record, and how many random numbers the step drew.
        """
        before = self.setup.template if action is None else self._games[-2]
        games, mix, numbers = before.astype(plain_dtype(self.setup.spec.state)), streams._mix, count()
        with patch.object(streams, "_mix", lambda stream: mix(stream) ^ flips * (next(numbers) == word)):
            advance_uncompiled(self.setup, games[0], self._key, action)
        return games.astype(before.dtype), next(numbers)

    def _indistinguishable(self, games: Array) -> Array:
        """By game and seat: whether the game differs from the true one while the seat observes no difference."""
        both, alike = concatenated([self.game, games]), []
        for seat in range(self.setup.players):
            seen = np.hstack(observations_of(self.setup, both, seat))
            alike.append((seen[1:] == seen[0]).all(axis=1))
        indistinguishable: Array = np.stack(alike, axis=1) & differs_from_first(both)[:, None]
        return indistinguishable

    def _drop_distinguished(self) -> None:
        if self._others:
            indistinguishable = self._indistinguishable(concatenated([other.games[-1] for other in self._others]))
            for other, seats in zip(self._others, indistinguishable, strict=True):
                other.fooled_seats &= set(np.flatnonzero(seats).tolist())
            left = [other for other in self._others if other.fooled_seats]
            self._others = [left[index] for index in self._random.permutation(len(left))[:MAX_ALTERNATIVES]]


def differs_from_first(games: Array) -> Array:
    """Whether each record but the first differs from the first in some field."""
    rows = np.frombuffer(games, np.uint8).reshape(len(games), -1)
    return np.asarray(((rows[1:] != rows[0]) & _in_fields(games.dtype)).any(axis=1))


@cache
def _in_fields(dtype: np.dtype[Any]) -> Array:
    """Which of a record's bytes are not padding. Comparing bytes is many times faster than comparing fields."""
    used = np.zeros(dtype.itemsize, bool)
    for field, offset, *_ in (dtype.fields or {}).values():
        used[offset : offset + field.itemsize] = True
    return used
