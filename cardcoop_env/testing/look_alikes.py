"""Finds games that a seat cannot tell from the true one, without the help of the game's `resample`.

A look-alike parts from the true game in one step, by its chance or by a move, and then makes the same moves.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from unittest.mock import patch

import numpy as np

from cardcoop_env.compiler.bits import signed
from cardcoop_env.compiler.records import Array, plain_dtype
from cardcoop_env.core.deals import dealt, observed, rows_of
from cardcoop_env.core.drivers import drivers_for
from cardcoop_env.core.position import Position
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare import streams
from cardcoop_env.seeds import Purpose, key_for
from cardcoop_env.testing.positions import played

DEALS, ALTERED_DEALS = 1024, 64  # tried at the start, from other streams and with one random word altered
STEPS, ALTERED_STEPS = 16, 4  # likewise, at each step that draws
MOST = 48  # followed at once


@dataclass
class LookAlike:
    start: int  # the number of moves after which it first differs
    games: list[Array]  # its record from then on
    unaware: set[int]  # the seats that have observed no difference


class LookAlikes:
    """Iterating plays one game, and stops at each position that has look-alikes, for `of`."""

    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup, self._drivers, self._random = setup, drivers_for(setup.spec), np.random.default_rng(seed)
        self._key, self._actions = key_for(seed, Purpose.DEALS), played(setup, seed).history
        self._games: list[Array] = []
        self._others: list[LookAlike] = []

    @property
    def game(self) -> Array:
        return self._games[-1]

    def __iter__(self) -> Iterator[int]:
        """Yields the number of moves made."""
        for made, action in enumerate([None, *self._actions]):
            new = self._deal() if action is None else self._move(action)
            new["stream"] = self.game["stream"]
            rows = np.flatnonzero(self._unaware(new).any(axis=1))
            seats = range(self.setup.players)
            self._others += [LookAlike(made, [rows_of(new, row[None])], set(seats)) for row in rows[:MOST]]
            self._drop_those_seen()
            if self._others:
                yield made

    def of(self, seat: int) -> list[LookAlike]:
        """Those in which the seat has had the same observations and legal moves."""
        return [other for other in self._others if seat in other.unaware]

    def is_uncertain(self, seat: int) -> bool:
        return any(self.fools(other, seat) for other in self.of(seat))

    def fools(self, other: LookAlike, seat: int) -> bool:
        """Whether the seat has had the same views too. They may tell more, and are slow to make."""
        for pair in zip(self._games[other.start :], other.games, strict=True):
            true, false = (Position(self.setup, game).view(seat) for game in pair)
            if true != false:
                other.unaware.discard(seat)
                return False
        return True

    def _deal(self) -> Array:
        self._games.append(dealt(self.setup, self._key, range(1)))
        return joined([*self._altered(None, ALTERED_DEALS), dealt(self.setup, self._key, range(1, DEALS))])

    def _move(self, action: int) -> Array:
        """Moves in every game, and returns the other ways that the step could have gone."""
        before = self.game
        self._games.append(self._stepped(before, action))
        if self._others:
            latest = joined([other.games[-1] for other in self._others])
            able = np.flatnonzero(observed(self.setup, latest)[1][:, action] & (latest["seat"] == before["seat"]))
            after, self._others = self._stepped(rows_of(latest, able), action), [self._others[row] for row in able]
            after["stream"] = self.game["stream"]
            for row, other in enumerate(self._others):
                other.games.append(after[row : row + 1])
        new = [before[:0]]
        if before["stream"] != self.game["stream"]:
            redrawn = rows_of(before, np.zeros(STEPS, int))
            redrawn["stream"] = self._random.integers(2**63, size=STEPS)
            new += [*self._altered(action, ALTERED_STEPS), self._stepped(redrawn, action)]
        # A move is public, unless the game's view has a `last_move` that tells a seat less of it than a spectator.
        position, viewer = Position(self.setup, self.game), int(self._random.integers(self.setup.players))
        whole, told = (position.view(seat, with_moves=False)["last_move"] for seat in (None, viewer))
        if told != whole:
            new.append(self._stepped(before, int(self._random.choice(Position(self.setup, before).legal_actions()))))
        return joined(new)

    def _stepped(self, games: Array, action: int) -> Array:
        after = games.copy()
        self._drivers.step(after, np.full(len(after), action))
        return after

    def _altered(self, action: int | None, number: int) -> Iterator[Array]:
        """The last step with one of its random words altered: in one bit, which moves about one card, or in many."""
        words = self._uncompiled(action, -1, 0)[1]
        for attempt in range(number if words > 1 else 0):  # another stream alters a lone word as well
            # `below` scales the low half of a word, so the top bits of that half matter most.
            bits = [1 << self._random.integers(64).item(), 1 << self._random.integers(20, 32).item()]
            flips = [*bits, self._random.integers(2**63).item()][attempt % 3]
            yield self._uncompiled(action, self._random.integers(words).item(), signed(flips))[0]

    def _uncompiled(self, action: int | None, word: int, flips: int) -> tuple[Array, int]:
        """The record after the last step, and how many random words it drew. Every way to draw goes through `_mix`."""
        before = self.setup.template if action is None else self._games[-2]
        games, mix, numbers = before.astype(plain_dtype(self.setup.spec.state)), streams._mix, count()
        altered = patch.object(streams, "_mix", lambda stream: mix(stream) ^ flips * (next(numbers) == word))
        with altered, np.errstate(over="ignore"):
            if action is None:
                self._drivers.begin(games[0], self._key, 0, 0)
            if action is None or self._drivers.play(games[0], action):
                self._drivers.offer(games[0])
        return games.astype(before.dtype), next(numbers)

    def _unaware(self, games: Array) -> Array:
        """By game and seat: whether it differs from the true game, and the seat observes no difference."""
        both, alike = joined([self.game, games]), []
        for seat in range(self.setup.players):
            seen = np.hstack(observed(self.setup, both, seat))
            alike.append((seen[1:] == seen[0]).all(axis=1))
        unaware: Array = np.stack(alike, axis=1) & differ(both)[:, None]
        return unaware

    def _drop_those_seen(self) -> None:
        if self._others:
            unaware = self._unaware(joined([other.games[-1] for other in self._others]))
            for other, seats in zip(self._others, unaware, strict=True):
                other.unaware &= set(np.flatnonzero(seats).tolist())
            left = [other for other in self._others if other.unaware]
            self._others = [left[index] for index in self._random.permutation(len(left))[:MOST]]


def joined(parts: list[Array]) -> Array:
    """As plain bytes, since NumPy would repack the records."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)


def differ(games: Array) -> Array:
    """Whether each record but the first differs from the first in some field."""
    return np.asarray(games[1:] != games[:1])
