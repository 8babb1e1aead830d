"""What a game's declarations say of each observed value and of each move, as tables for compiled code."""

import hashlib
from collections.abc import Iterator
from itertools import product
from math import log
from typing import NamedTuple

import numpy as np

from cardcoop_agents.networks.things import Things
from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.declare.axes import CARD, SEAT, SUIT, Thing
from cardcoop_env.declare.fields import Field, Part
from cardcoop_env.declare.moves import Move

EXACT_COUNTS = 8  # larger counts share their clues in ever wider steps
NOTHING = -1
MOST_THINGS = 4  # of one feature; two cards are two suits and two ranks
MARKS = 16
WAYS = 4  # of naming a thing in one role: outright, or through up to three fields


class Tables(NamedTuple):
    low: Array
    by_value: Array  # by element: where its values start in `features`
    features: Array  # by value: its first feature, and then the next value's
    stem: Array  # by feature: what it is, apart from its things
    weight: Array
    things: Array  # by feature, filled up with a thing past the last
    values: Array  # by feature: how many of them, at the start, its value names
    sizes: Array  # by feature: how many things it has
    is_named: Array  # by feature: whether any move can bear on it
    mark: Array  # by feature: the bit with which it marks its first thing, as trumps mark a suit
    is_focus: Array  # by feature: whether the position is also told relative to what it names
    before: Array  # by feature: the element that says what it was played after, or NOTHING
    views: Array  # by action: its first view, and then the next action's
    view_stem: Array
    anchors: Array  # by view: its `_Anchor`s in a row, and then NOTHING
    kinds: Array
    sort: Array
    relation: Array
    sequels: Array  # by [one thing, the thing after it]: the exact pair, and the step between them


class _Feature(NamedTuple):
    stem: int
    weight: float
    values: list[int]
    places: list[int]
    mark: int
    is_focus: bool
    before: int


class _Anchor(NamedTuple):
    """A thing that a move names: outright, as the value of an `element`, or as the n-th member of a set there."""

    role: int
    thing: int = NOTHING
    element: int = NOTHING


def hashed(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:7])


def _meanings(field: Field, value: int) -> list[tuple[object, float, list[Thing]]]:
    """What an element's value says, each with its weight and any thing that it names."""
    if value == field.none or (field.kind in ("flags", "count") and value == field.low):
        return []
    if field.of and 0 <= value - field.first < len(field.of):
        return [("is", 1.0, [field.of[value - field.first]])]
    if field.kind != "count":
        return [(value, 1.0, [])]
    above = value - field.low
    step = above if above <= EXACT_COUNTS else EXACT_COUNTS + int(4 * log(above / EXACT_COUNTS))
    return [(step, 1.0, []), ("amount", 2 * above / (field.high - field.low), [])]


def _singles_out(part: Part) -> bool:
    """Whether the field makes some suit or seat special, as trumps or the lead do."""
    if part.field.of:
        return not part.axes and part.field.of.name in (SUIT, CARD, SEAT)
    return part.field.kind == "flags" and [axis.name for axis in part.axes] == [SUIT]


def _is_focus(part: Part, index: int) -> bool:
    """A lone card or suit, or the observer's own suit among everybody's."""
    names = [axis.name for axis in part.axes]
    if part.field.of:
        return not names and part.field.of.name in (SUIT, CARD)
    return part.field.kind == "flags" and names[1:] == [SUIT] and index < part.shape[-1]


def _before(parts: list[Part], part: Part, index: int, named: list[Thing]) -> int:
    if part.field.sequence:
        return part.start + index - 1 if index else NOTHING
    holders = (element for place in named for element in _holders([one for one in parts if one.field.sequence], place))
    return next(holders, NOTHING)


def _features_by_value(parts: list[Part], things: Things) -> Iterator[list[_Feature]]:
    marking = list(filter(_singles_out, parts))
    for part in parts:
        mark = 1 << marking.index(part) % MARKS if part in marking else 0
        for index, place in enumerate(product(*part.axes) if part.axes else [()] * (part.stop - part.start)):
            # Where suits are alike, their marks say all that a focus would.
            places, is_focus = things.numbers(place), things.suits_differ and _is_focus(part, index)
            for value in range(part.field.low, part.field.high + 1):
                features = []
                for says, weight, named in _meanings(part.field, value):
                    values = things.numbers(named)
                    stem = hashed(part.name, says, len({*values, *places}), 0 if part.axes else index)
                    standing = (mark, is_focus) if values or places else (0, False)
                    before = _before(parts, part, index, named)
                    features.append(_Feature(stem, weight, values, places, *standing, before))
                yield features


def _holders(parts: list[Part], thing: Thing) -> list[int]:
    """The elements that say what lies at a place that a move names, such as the top card of a stack."""
    return [
        part.start + part.axes[-1].numbers.index(thing.number)
        for part in parts
        if part.field.of and part.field.of.name != SEAT and part.axes and (len(part.axes) == 1 or part.field.in_order)
        if part.axes[-1].name == thing.kind not in (SEAT, CARD) and thing.number in part.axes[-1].numbers
    ]


def _views(move: Move, parts: list[Part], things: Things) -> Iterator[list[_Anchor]]:
    """A move that names a set is seen from each member in turn, with the others beside it."""
    if move.ordered or len(move.things) < 2:
        views = [list(enumerate(move.things))]
    else:
        views = [[(0, own), *((1, other) for other in move.things if other != own)] for own in move.things]
    for roles in views:
        outright = [_Anchor(WAYS * role, number) for role, thing in roles for number in things.numbers([thing])]
        held = [
            _Anchor(WAYS * role + 1 + index % (WAYS - 1), element=element)
            for role, thing in roles
            for index, element in enumerate(_holders(parts, thing))
        ]
        counted = [
            _Anchor(WAYS * role + 1, thing.number, part.start)
            for role, thing in roles
            for part in parts
            if part.field.members and part.field.members.name == thing.kind
        ]
        yield [*outright, *held, *counted]


def _kinds_named(anchors: list[_Anchor], setup: Setup, things: Things) -> set[int]:
    layout, named = setup.layout, [anchor.thing for anchor in anchors if anchor.element == NOTHING]
    for index in {layout.part_at[anchor.element] for anchor in anchors if anchor.element != NOTHING}:
        named += things.numbers(layout.parts[index].field.of or layout.parts[index].axes[0])
    return set(things.kinds[named, 0].tolist())


def _padded(rows: list[list[int]], width: int, filling: int) -> Array:
    return np.array([[*row, *[filling] * width][:width] for row in rows], np.int64).reshape(-1, width)


def _starts(lengths: Iterator[int]) -> Array:
    return np.cumsum([0, *lengths], dtype=np.int64)


_made: dict[tuple[GameSpec, int, int], Tables] = {}  # an evaluation makes its agents anew for each block of deals


def tables_for(setup: Setup) -> Tables:
    if (key := (setup.spec, setup.players, setup.open_seats)) not in _made:
        _made[key] = _tables(setup)
    return _made[key]


def _tables(setup: Setup) -> Tables:
    things, layout, moves = Things(setup), setup.layout, setup.spec.moves
    by_value = list(_features_by_value(layout.parts, things))
    features = [feature for some in by_value for feature in some]
    about = [[*feature.values, *feature.places] for feature in features]
    by_move = [list(_views(move, layout.parts, things)) for move in moves]
    views = [[number for anchor in view for number in anchor] for some in by_move for view in some]
    named = _kinds_named([anchor for some in by_move for view in some for anchor in view], setup, things)
    return Tables(
        low=layout.low,
        by_value=_starts(int(high) - int(low) + 1 for low, high in zip(layout.low, layout.high, strict=True)),
        features=_starts(map(len, by_value)),
        stem=np.array([feature.stem for feature in features], np.int64),
        weight=np.array([feature.weight for feature in features], np.float32),
        things=_padded(about, MOST_THINGS, len(things.sort)).astype(np.uint32),
        values=np.array([len(feature.values) for feature in features], np.int64),
        sizes=np.array([min(len(row), MOST_THINGS) for row in about], np.int64),
        is_named=np.array([not named.isdisjoint(things.kinds[row, 0].tolist()) for row in about], np.int64),
        mark=np.array([feature.mark for feature in features], np.int64),
        is_focus=np.array([feature.is_focus for feature in features], np.int64),
        before=np.array([feature.before for feature in features], np.int64),
        views=_starts(map(len, by_move)),
        view_stem=np.array(
            [hashed(move.verb, len(move.things)) for move, some in zip(moves, by_move, strict=True) for _ in some],
            np.int64,
        ),
        anchors=_padded(views, max(map(len, views)) + 1, NOTHING),
        kinds=things.kinds,
        sort=things.sort,
        relation=np.vectorize(hashed, [np.int64])(things.relation) << 3 | things.bearing,
        sequels=np.stack([2 * things.pair, 2 * things.step + 1], axis=-1),
    )
