"""The entities that a game's fields and moves name, such as suits, ranks and cells, and how any two are related.

A card of a deck with suits is two entities, its suit and its rank. The rest follows from the declared symmetries.
"""

import hashlib
from collections.abc import Iterable
from itertools import product
from math import log
from typing import NamedTuple

import numpy as np

from cardcoop_env import Setup
from cardcoop_env.authoring import Int, dtype_of
from cardcoop_env.declare.axes import CARD, RANK, SUIT, Axis, Thing
from cardcoop_env.declare.symmetries import Permutation, generated_by

# Each set of features adds to the one before. A stored policy says which it was trained on.
FIRST_FEATURES, WITH_NUMBERS_AND_JOINS, WITH_DIFFERENCES = 1, 2, 3
FEATURE_SET = WITH_NUMBERS_AND_JOINS  # the symmetric network's
ORDERED = (RANK, CARD)
MOST_RANKS = 14  # an ordered kind with more entities is a run of numbers, such as the cards 2 to 99
NEAR_NUMBERS = 10
BANDS = 16  # a run of numbers is cut into this many bands, and the numbers in a band share an orbit
MAX_PLACE_ORBITS = 7  # places that fall into more orbits than this, such as 18 stacks, are treated as alike
NEAR_RANKS = 2
MIN_BOARD_SYMMETRIES = 4  # a kind with this many relabellings is taken to be the cells of a board
# How much an entity matters to a move that names another of its kind. These are the lowest bits of a relation's key.
NEAR, RELATED, FAR = 1, 2, 4
RELEVANCE = NEAR | RELATED | FAR


class Entity(NamedTuple):
    kind_start: Int  # the entities of one kind are numbered from `kind_start` up to `kind_stop`
    kind_stop: Int
    orbit: Int  # the same for entities that a symmetry exchanges
    number: Int  # its place in a run of numbers, or -1 if its kind is not one
    is_card: Int  # or a card's suit or rank


class Relation(NamedTuple):
    """How a second entity is related to a first."""

    key: Int  # for a move that names the first
    pair_key: Int  # for when the second was played after the first: which two they are, up to symmetry
    step_key: Int  # likewise, but only the step from one to the other


def hashed(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:7])


def relabellings(setup: Setup) -> list[Permutation]:
    """The base game's symmetry group, so that one network fits all variants and tasks, even those that break it."""
    base = Setup(setup.name if setup.spec.task else setup.spec, setup.players)
    return generated_by([symmetry.by_name for symmetry in base.symmetries])


class Entities:
    """Numbers a game's entities. `table` has an `Entity` for each, and `relations` a `Relation` for each pair."""

    def __init__(self, setup: Setup, feature_set: int = FEATURE_SET) -> None:
        self._deck, parts, group = setup.spec.deck, setup.layout.parts, relabellings(setup)
        named = [thing for move in setup.spec.moves for thing in move.things]
        observed = [thing for part in parts for axis in (*part.axes, part.field.of) if axis for thing in axis]
        self._sizes: dict[str, int] = {}
        for kind, number in self._split([*named, *observed]):
            self._sizes[kind] = max(self._sizes.get(kind, 0), number + 1)
        self._numbered = [
            kind for kind in ORDERED if feature_set > FIRST_FEATURES and self._sizes.get(kind, 0) > MOST_RANKS
        ]
        # A symmetry that reverses the numbers would make a rising pile look like a falling one.
        group = [
            one for one in group if all(list(one.get(kind, ())) == sorted(one.get(kind, ())) for kind in self._numbered)
        ]
        self._permutations = {kind: _permutations(group, kind, size) for kind, size in self._sizes.items()}
        self._places = {axis.name for part in parts if part.field.kind != "flags" for axis in part.axes} - set(ORDERED)
        self.suits_differ = len(self._permutations.get(SUIT, ())) == 1

        self._all = [(kind, number) for kind, size in self._sizes.items() for number in range(size)]
        self._starts = {kind: self._all.index((kind, 0)) for kind in self._sizes}
        self.table = np.array([entity for kind in self._sizes for entity in self._of_kind(kind)], dtype_of(Entity))
        relations = [self._relation(*first, *second) for first, second in product(self._all, repeat=2)]
        self.relations = np.array(relations, dtype_of(Relation)).reshape(len(self._all), len(self._all))

    def numbers(self, things: Iterable[Thing]) -> list[int]:
        return [self._starts[kind] + number for kind, number in self._split(things)]

    def kinds(self, numbers: Iterable[int]) -> set[str]:
        return {self._all[number][0] for number in numbers}

    def is_run_of_numbers(self, axis: Axis) -> bool:
        return axis.name in self._numbered and axis.numbers == tuple(range(self._sizes[axis.name]))

    def are_alike(self, kind: str) -> bool:
        """Whether the symmetries exchange entities of the kind."""
        return len(self._permutations.get(kind, ())) > 1

    def _split(self, things: Iterable[Thing]) -> Iterable[tuple[str, int]]:
        suits, ranks = len(self._deck.suits), len(self._deck.ranks)
        for thing in things:
            if thing.kind != CARD or not suits * ranks:
                yield thing.kind, thing.number
            else:
                is_joker = thing.number >= suits * ranks
                yield from zip((SUIT, RANK), (suits, ranks) if is_joker else divmod(thing.number, ranks), strict=True)

    def _of_kind(self, kind: str) -> list[Entity]:
        start, size = self._starts[kind], self._sizes[kind]
        orbits = [min(new[number] for new in self._permutations[kind]) for number in range(size)]
        if kind in self._places and len(set(orbits)) > MAX_PLACE_ORBITS:
            orbits = [0] * size
        if kind in self._numbered:
            return [Entity(start, start + size, number * BANDS // size, number, True) for number in range(size)]
        return [Entity(start, start + size, orbit, -1, kind in (SUIT, *ORDERED)) for orbit in orbits]

    def _relation(self, kind: str, first: int, second_kind: str, second: int) -> Relation:
        relation = relevance = pair = step = 0
        if kind == second_kind:
            pair = min(new[first] * self._sizes[kind] + new[second] for new in self._permutations[kind])
            relation, relevance = self._within_kind(kind, first, second, pair)
            relevance = NEAR if first == second else relevance
            step = second - first if kind in ORDERED else relation
            if kind in self._numbered:
                pair = step = relation
        return Relation(hashed(relation) << 3 | relevance, 2 * pair, 2 * step + 1)

    def _within_kind(self, kind: str, first: int, second: int, pair: int) -> tuple[int, int]:
        """A number for the relation, and its relevance."""
        size, permutations = self._sizes[kind], self._permutations[kind]
        if kind in self._numbered:
            return _between_numbers(first, second)
        if kind in ORDERED:
            return _between_ranks(first, second, len(self._deck.ranks) or size)
        if kind == SUIT:
            return (second - first) % size if self.suits_differ else pair, RELATED
        if len(permutations) < MIN_BOARD_SYMMETRIES:
            return 0, FAR
        # The board is turned the same way for every second cell, so that cells in a line stay in a line.
        turned = min((new[first], new) for new in permutations)[1]
        return turned[first] * size + turned[second], RELATED


def _permutations(group: list[Permutation], kind: str, size: int) -> set[tuple[int, ...]]:
    return {(*one.get(kind, ()), *range(len(one.get(kind, ())), size)) for one in group}


def _between_numbers(first: int, second: int) -> tuple[int, int]:
    """Near numbers are related by their distance, and others by ever wider bins of it."""
    distance = abs(second - first)
    binned = distance if distance <= NEAR_NUMBERS else NEAR_NUMBERS + 1 + int(4 * log(distance / NEAR_NUMBERS))
    return (binned if second > first else -binned), NEAR if distance <= NEAR_NUMBERS else FAR


def _between_ranks(first: int, second: int, ranks: int) -> tuple[int, int]:
    """Near ranks are related by their distance, also from king to ace. Aces are set apart, since they may be high."""
    if max(first, second) >= ranks:  # a joker
        return -1 - (first >= ranks) - 2 * (second >= ranks), NEAR
    distance = (second - first + ranks // 2) % ranks - ranks // 2
    is_near = abs(distance) <= NEAR_RANKS
    clipped = distance if is_near else NEAR_RANKS + 1 if second > first else -NEAR_RANKS - 1
    ace = 1 if first == 0 else 2 if second == 0 else 3 if is_near and distance != second - first else 0
    return 4 * (clipped + NEAR_RANKS + 1) + ace, NEAR if is_near else FAR
