"""Verbs: moves by name, so that rules do no arithmetic on action numbers."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from cardcoop_env.compiler.checks import require
from cardcoop_env.compiler.jit import rule
from cardcoop_env.compiler.objects import compiled_class
from cardcoop_env.declare.axes import CARD, SEATS, Axis
from cardcoop_env.declare.moves import Move

UNNUMBERED = -1


@compiled_class("first", "size", "_lengths", "_starts", "_gaps", "_indices", "_numbers")
class Verb:
    """A kind of move, with a move for every combination of the things that it names. List it in the spec's `moves`.

    ```python
    PLAY, PASS = Verb("play {} on {}", DECK.cards, PILES), Verb("pass")

    allow(game, PLAY(card, pile))  # in legal_moves
    allow(game, PASS)

    if action in PLAY:  # in step
        card, pile = PLAY.of(action)
    ```

    Args:
        pattern: The moves' name, with `{}` for each thing.
        *axes: Up to three. Along an axis of cards, the copies of a card make one move.
        secret: Whether the other seats are told only the verb, and not the things. A card that moves unseen is kept
            from them anyway.
    """

    def __new__(cls, pattern: str, *axes: Axis, secret: bool = False) -> "Verb":
        if len(axes) >= len(_BY_AXES) or not all(isinstance(axis, Axis) and len(axis) for axis in axes):
            advice = "; for a seat, use seats(n) or other_seats(n)" if SEATS in axes else ""
            raise ValueError(f'{pattern!r} may name up to three axes, such as Axis("pile", 4) or DECK.cards{advice}')
        return super().__new__(_BY_AXES[len(axes)])

    def __init__(self, pattern: str, *axes: Axis, secret: bool = False) -> None:
        self.pattern = pattern
        self.axes = tuple(axis.distinct() if axis.name == CARD else axis for axis in axes)
        if pattern.count("{") != len(axes):
            raise ValueError(f"{pattern!r} needs a {{}} for each of its {len(axes)} axes")
        self.moves = Move.each(pattern, *self.axes, secret=secret)
        self.first, self.size = UNNUMBERED, len(self.moves)
        numbers = [axis.numbers for axis in self.axes] or [(0,)]
        self._lengths, self._starts = tuple(map(len, numbers)), tuple(row[0] for row in numbers)
        # Only an axis with gaps needs the tables that lead from a thing's number to its index, and back.
        self._gaps = tuple(row != tuple(range(row[0], row[0] + len(row))) for row in numbers)
        self._indices, self._numbers = np.full((2, len(numbers), max(map(max, numbers)) + 1), -1, np.int64)
        for axis, row in enumerate(numbers):
            self._indices[axis, row], self._numbers[axis, : len(row)] = range(len(row)), row

    def __call__(self, *things: int) -> int:
        """The action that names these things."""
        raise NotImplementedError

    def of(self, action: int) -> Any:
        """What one of this verb's actions names: one thing, or a tuple of several."""
        raise NotImplementedError

    @rule
    def __contains__(self, action: int) -> bool:
        return self.first <= action < self.first + self.size

    @rule
    def __eq__(self, action: Any) -> bool:
        return action in self

    __hash__ = object.__hash__

    @rule
    def _index(self, axis: int, thing: int) -> int:
        index = thing - self._starts[axis]
        if self._gaps[axis]:
            index = self._indices[axis, thing] if 0 <= thing < self._indices.shape[1] else -1
        require(0 <= index < self._lengths[axis], "a verb was given a thing that is not on its axis")
        return index

    @rule
    def _thing(self, axis: int, index: int) -> int:
        return int(self._numbers[axis, index]) if self._gaps[axis] else self._starts[axis] + index

    @rule
    def _offset(self, action: int) -> int:
        require(action in self, "`of` was given an action of another verb; test `action in VERB` first")
        return action - self.first

    def __repr__(self) -> str:
        return f"<Verb {self.pattern}>"


class _VerbAlone(Verb):
    @rule
    def __call__(self) -> int:  # type: ignore[override]
        return self.first

    @rule
    def __int__(self) -> int:
        return self.first


class _VerbOfOne(Verb):
    @rule
    def __call__(self, thing: int) -> int:  # type: ignore[override]
        return self.first + self._index(0, thing)

    @rule
    def of(self, action: int) -> int:
        return self._thing(0, self._offset(action))


class _VerbOfTwo(Verb):
    @rule
    def __call__(self, first: int, second: int) -> int:  # type: ignore[override]
        return self.first + self._index(0, first) * self._lengths[1] + self._index(1, second)

    @rule
    def of(self, action: int) -> tuple[int, int]:
        offset = self._offset(action)
        return self._thing(0, offset // self._lengths[1]), self._thing(1, offset % self._lengths[1])


class _VerbOfThree(Verb):
    @rule
    def __call__(self, first: int, second: int, third: int) -> int:  # type: ignore[override]
        both = self._index(0, first) * self._lengths[1] + self._index(1, second)
        return self.first + both * self._lengths[2] + self._index(2, third)

    @rule
    def of(self, action: int) -> tuple[int, int, int]:
        both, third = self._offset(action) // self._lengths[2], self._offset(action) % self._lengths[2]
        return self._thing(0, both // self._lengths[1]), self._thing(1, both % self._lengths[1]), self._thing(2, third)


_BY_AXES = _VerbAlone, _VerbOfOne, _VerbOfTwo, _VerbOfThree


def numbered(listed: Iterable[Move | Verb]) -> tuple[Move, ...]:
    """A spec's moves, with each verb's spelt out. This tells the verbs their actions' numbers."""
    moves: list[Move] = []
    for entry in listed:
        if not isinstance(entry, Verb):
            moves.append(entry)
            continue
        if entry.first not in (UNNUMBERED, len(moves)):
            raise ValueError(f"{entry.pattern!r} is listed twice, or elsewhere in another game; make a new Verb")
        entry.first = len(moves)
        moves += entry.moves
    return tuple(moves)
