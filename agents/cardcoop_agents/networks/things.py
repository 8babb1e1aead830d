"""The things that a game's fields and moves are about, in one numbering, and how any two of one kind are related.

A card of a deck with suits is two things, its suit and its rank. All else follows from the declared symmetries.
"""

from collections.abc import Iterable
from itertools import accumulate, product

import numpy as np

from cardcoop_env import Setup
from cardcoop_env.declare.axes import CARD, RANK, SUIT, Thing
from cardcoop_env.declare.symmetries import Relabelling, generated_by

ORDERED = (RANK, CARD)
FEW = 7  # where there are more sorts of place than this, such as 18 stacks, they are not told apart
NEAR_RANKS = 2
RICH_SYMMETRY = 4  # the fewest relabellings under which pairs of things have a geometry worth learning
# How a thing bears on a move that names another of its kind.
CLOSE, PLACED, FAR = 1, 2, 4
BEARINGS = CLOSE | PLACED | FAR


def relabellings(setup: Setup) -> list[Relabelling]:
    """The base game's, so that one network fits all variants and tasks, even those that break them."""
    base = Setup(setup.name if setup.spec.task else setup.spec, setup.players)
    return generated_by([symmetry.by_name for symmetry in base.symmetries])


def _maps_of(group: list[Relabelling], kind: str, size: int) -> set[tuple[int, ...]]:
    return {(*one.get(kind, ()), *range(len(one.get(kind, ())), size)) for one in group}


class Things:
    def __init__(self, setup: Setup) -> None:
        self.deck, parts, group = setup.spec.deck, setup.layout.parts, relabellings(setup)
        observed = [thing for part in parts for axis in (*part.axes, part.field.of) if axis for thing in axis]
        sizes: dict[str, int] = {}
        for thing in (*(thing for move in setup.spec.moves for thing in move.things), *observed):
            for kind, number in self._split(thing):
                sizes[kind] = max(sizes.get(kind, 0), number + 1)
        self._first, total = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False)), sum(sizes.values())
        self.kinds, self.sort = np.zeros((total, 2), np.int64), np.zeros(total, np.int64)  # its kind's span; what it is
        self.relation, self.bearing = np.zeros((2, total, total), np.int64)  # by [named thing, other thing]
        self.pair, self.step = np.zeros((2, total, total), np.int64)  # by [one thing, the thing played after it]
        self.suits_differ = SUIT in sizes and len(_maps_of(group, SUIT, sizes[SUIT])) == 1
        places = {axis.name for part in parts if part.field.kind != "flags" for axis in part.axes} - set(ORDERED)
        for kind, size in sizes.items():
            maps, first = _maps_of(group, kind, size), self._first[kind]
            sorts = [min(new[number] for new in maps) for number in range(size)]
            self.kinds[first : first + size] = first, first + size
            self.sort[first : first + size] = 0 if kind in places and len(set(sorts)) > FEW else sorts
            for one, other in product(range(size), repeat=2):
                at, (relation, bearing) = (first + one, first + other), self._related(kind, one, other, size, maps)
                self.relation[at], self.bearing[at] = relation, CLOSE if one == other else bearing
                self.pair[at] = min(new[one] * size + new[other] for new in maps)
                self.step[at] = other - one if kind in ORDERED else relation

    def _related(self, kind: str, one: int, other: int, size: int, maps: set[tuple[int, ...]]) -> tuple[int, int]:
        if kind in ORDERED:
            return _by_order(one, other, len(self.deck.ranks) or size)
        if kind == SUIT and self.suits_differ:
            return (other - one) % size, PLACED
        if kind == SUIT:
            return min(new[one] * size + new[other] for new in maps), PLACED
        if len(maps) < RICH_SYMMETRY:
            return 0, FAR
        # One way of turning the board for all the others, so that what lies in line is still seen to.
        turned = min((new[one], new) for new in maps)[1]
        return turned[one] * size + turned[other], PLACED

    def _split(self, thing: Thing) -> list[tuple[str, int]]:
        suits, ranks = len(self.deck.suits), len(self.deck.ranks)
        if thing.kind != CARD or not suits * ranks:
            return [(thing.kind, thing.number)]
        suit, rank = divmod(thing.number, ranks)
        return [(SUIT, suit), (RANK, rank)] if suit < suits else [(SUIT, suits), (RANK, ranks)]

    def numbers(self, things: Iterable[Thing]) -> list[int]:
        return [self._first[kind] + number for thing in things for kind, number in self._split(thing)]


def _by_order(one: int, other: int, ranks: int) -> tuple[int, int]:
    """Near ranks by their distance, round the corner too. The first rank is told apart, since an ace may be high."""
    if max(one, other) >= ranks:
        return -1 - (one >= ranks) - 2 * (other >= ranks), CLOSE
    distance = (other - one + ranks // 2) % ranks - ranks // 2
    near = abs(distance) <= NEAR_RANKS
    way = distance if near else NEAR_RANKS + 1 if other > one else -NEAR_RANKS - 1
    corner = 1 if one == 0 else 2 if other == 0 else 3 if near and distance != other - one else 0
    return 4 * (way + NEAR_RANKS + 1) + corner, CLOSE if near else FAR
