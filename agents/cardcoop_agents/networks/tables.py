"""A game's declarations as tables: the atoms of each value that can be observed, and the frames of each move.

`features.py` explains the terms, and reads the tables.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from math import log
from typing import Annotated, NamedTuple

import numpy as np

from cardcoop_agents.networks.entities import FEATURE_SET, FIRST_FEATURES, ORDERED, WITH_DIFFERENCES, Entities, hashed
from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.authoring import Float, Int, dtype_of
from cardcoop_env.declare.axes import CARD, SEAT, SUIT, Thing
from cardcoop_env.declare.fields import Field, Layout, Part
from cardcoop_env.declare.moves import Move

NONE = -1
EXACT_COUNTS = 8  # larger counts are put into ever wider bins
MOST_COMPARED = 16  # the widest range, and the most elements, of two counts whose difference is stated
MAX_ARITY = 4  # two cards are two suits and two ranks
TAG_BITS = 16
ATTRIBUTE_BITS, MOST_ATTRIBUTES = 3, 4  # a tag holds these above its other bits
ROLES_PER_ARGUMENT = 4  # one for the argument itself, and three for what lies there
Small = Annotated[int, "i1"]


class Atom(NamedTuple):
    """A statement that an observation makes, such as top(diamonds, 7, stack 1)."""

    predicate: Int  # a hash of all but the entities
    weight: Float
    entities: Annotated[Sequence[int], "u4", MAX_ARITY]  # padded with the number after the last entity's
    arity: Small
    value_arity: Small  # the first so many entities are the element's value, and the rest are its place in the field
    is_relevant: Small  # whether any move names an entity of the same kind as one of these
    is_focus: Small  # whether the position is also described relative to these entities, as to the led suit
    tag: Annotated[int, "i4"]  # singles out the first entity, as the trump suit is, or gives its attribute; else 0
    follows: Annotated[int, "i4"]  # the element that holds the card which this one was played after, or NONE


class Anchor(NamedTuple):
    """What a move names: an `entity`, the value of an `element`, or a `member` of the set that starts there."""

    role: Int
    entity: Int = NONE
    element: Int = NONE
    member: Int = NONE


class Frame(NamedTuple):
    """A point of view from which a move describes the position."""

    verb: Int  # a hash
    anchors_start: Int
    anchors_stop: Int


class Join(NamedTuple):
    """Two elements that tell of one thing, such as a card's colour and its number. Together they state an atom."""

    first: Int
    second: Int
    offset: Int  # its atoms are found as an element's are, for the value `seen[first] * stride + seen[second]`
    stride: Int


class Tables(NamedTuple):
    """The atoms of an element's value are `atoms[atom_starts[n]:atom_starts[n + 1]]`, for n = its offset + the value.

    An action's frames are found likewise, for n = the action.
    """

    value_offsets: Array
    atom_starts: Array
    atoms: Array
    frame_starts: Array
    frames: Array
    anchors: Array
    entities: Array
    relations: Array
    joins: Array
    number_sets: Array  # the start and the stop of the elements of each field that is a set of numbers


def _statements(field: Field, value: int) -> list[tuple[object, float, list[Thing]]]:
    """What an element's value says, each with its weight and anything that it names."""
    if value == field.none or (field.kind in ("flags", "count") and value == field.low):
        return []
    if field.of and 0 <= value - field.first < len(field.of):
        return [("is", 1.0, [field.of[value - field.first]])]
    if field.kind != "count":
        return [(value, 1.0, [])]
    above = value - field.low
    binned = above if above <= EXACT_COUNTS else EXACT_COUNTS + int(4 * log(above / EXACT_COUNTS))
    return [(binned, 1.0, []), ("amount", 2 * above / (field.high - field.low), [])]


def _singles_out(part: Part) -> bool:
    """Whether the field makes some suit or seat special, as trumps or the lead do."""
    if part.field.of:
        return not part.axes and part.field.of.name in (SUIT, CARD, SEAT)
    return part.field.kind == "flags" and [axis.name for axis in part.axes] == [SUIT]


def _is_attribute(part: Part, parts: list[Part], entities: Entities) -> bool:
    """Whether the field gives a small count for each of some alike things that other fields name, as fireworks do.

    Such things are known by that count, so that "a red card" reads as "a card whose firework is at 3".
    """
    field, kind = part.field, part.axes[0].name if len(part.axes) == 1 else SEAT
    named = {SUIT if other.field.of.name == CARD else other.field.of.name for other in parts if other.field.of}
    is_small_count = field.kind == "count" and field.high - field.low < 1 << ATTRIBUTE_BITS
    return is_small_count and kind in named - {SEAT, *ORDERED} and entities.are_alike(kind)


def _is_focus(part: Part, index: int) -> bool:
    """Whether the element is a lone card or suit, or the observer's own suit among everybody's."""
    names = [axis.name for axis in part.axes]
    if part.field.of:
        return not names and part.field.of.name in (SUIT, CARD)
    return part.field.kind == "flags" and names[1:] == [SUIT] and index < part.shape[-1]


def _contents(parts: list[Part], place: Thing) -> list[int]:
    """The elements that say what lies at a place, such as the top card of a stack."""
    return [
        part.start + part.axes[-1].numbers.index(place.number)
        for part in parts
        if part.field.of and part.field.of.name != SEAT and part.axes and (len(part.axes) == 1 or part.field.in_order)
        if part.axes[-1].name == place.kind not in (SEAT, CARD) and place.number in part.axes[-1].numbers
    ]


def _follows(parts: list[Part], part: Part, index: int, named: list[Thing]) -> int:
    if part.field.sequence:
        return part.start + index - 1 if index else NONE
    sequences = [other for other in parts if other.field.sequence]
    return next((element for place in named for element in _contents(sequences, place)), NONE)


def _atoms_by_value(
    parts: list[Part], attributes: list[Part], entities: Entities, named_kinds: set[str]
) -> Iterator[list[Atom]]:
    """The atoms of each value of each element, in order."""
    tagging, padding = list(filter(_singles_out, parts)), [len(entities.table)] * MAX_ARITY
    for part in parts:
        tag = 1 << tagging.index(part) % TAG_BITS if part in tagging else 0
        for index, place in enumerate(product(*part.axes) if part.axes else [()] * (part.stop - part.start)):
            # Where suits are alike, their tags say all that a focus would.
            is_focus = entities.suits_differ and _is_focus(part, index)
            for value in range(part.field.low, part.field.high + 1):
                atoms = []
                if part in attributes:
                    tag = value - part.field.low << TAG_BITS + ATTRIBUTE_BITS * attributes.index(part)
                for statement, weight, named in _statements(part.field, value):
                    about = entities.numbers([*named, *place])
                    atom = Atom(
                        predicate=hashed(part.name, statement, len(set(about)), 0 if part.axes else index),
                        weight=weight,
                        entities=[*about, *padding][:MAX_ARITY],
                        arity=min(len(about), MAX_ARITY),
                        value_arity=len(entities.numbers(named)),
                        is_relevant=not named_kinds.isdisjoint(entities.kinds(about)),
                        is_focus=is_focus and bool(about),
                        tag=tag if about else 0,
                        follows=_follows(parts, part, index, named),
                    )
                    atoms.append(atom)
                yield atoms


def _joined_elements(parts: list[Part]) -> Iterator[tuple[int, int]]:
    """Elements at the same place of two fields that name things of different kinds, other than seats."""
    for first, second in combinations([part for part in parts if part.field.of and part.axes], 2):
        kinds = {part.field.of.name for part in (first, second) if part.field.of}
        if len(kinds - {SEAT}) == 2 and list(map(list, first.axes)) == list(map(list, second.axes)):
            yield from zip(range(first.start, first.stop), range(second.start, second.stop), strict=True)


def _compared_elements(parts: list[Part]) -> Iterator[tuple[int, int]]:
    """Elements at the same place of two small counts along one axis, such as a seat's bid and its tricks."""
    counts = [part for part in parts if part.field.kind == "count" and len(part.axes) == 1]
    small = [part for part in counts if max(part.field.high - part.field.low, len(part.axes[0])) <= MOST_COMPARED]
    for first, second in combinations(small, 2):
        if list(first.axes[0]) == list(second.axes[0]):
            yield from zip(range(first.start, first.stop), range(second.start, second.stop), strict=True)


def _difference_atoms(firsts: list[list[Atom]], seconds: list[list[Atom]]) -> list[list[Atom]]:
    """From the atoms of each value of two counts, one about their difference. A first count at its lowest has none."""
    about, other = firsts[-1][0], seconds[-1][0]
    return [
        [about._replace(predicate=hashed(about.predicate, other.predicate, first - second), tag=0)] if first else []
        for first, second in product(range(len(firsts)), range(len(seconds)))
    ]


def _joined_atoms(firsts: list[Atom], seconds: list[Atom]) -> list[Atom]:
    """One atom about both values and their place, if both elements name something and there is room for it all."""
    if not firsts or not seconds or firsts[0].arity + seconds[0].value_arity > MAX_ARITY:
        return []
    (first,), (second,) = firsts, seconds
    joined = first._replace(
        predicate=hashed(first.predicate, second.predicate),
        entities=[*second.entities[: second.value_arity], *first.entities][:MAX_ARITY],
        arity=first.arity + second.value_arity,
        value_arity=first.value_arity + second.value_arity,
        is_relevant=first.is_relevant or second.is_relevant,
        follows=NONE,
    )
    return [joined]


def _anchors_by_frame(move: Move, parts: list[Part], entities: Entities) -> Iterator[list[Anchor]]:
    """A move has one frame, unless it names a set. That is seen from each member in turn, with the others beside it."""
    if move.ordered or len(move.things) < 2:
        frames = [list(enumerate(move.things))]
    else:
        frames = [[(0, own), *((1, other) for other in move.things if other != own)] for own in move.things]
    for arguments in frames:
        named, contents, members = [], [], []
        for argument, thing in arguments:
            role = ROLES_PER_ARGUMENT * argument
            named += [Anchor(role, entity) for entity in entities.numbers([thing])]
            for index, element in enumerate(_contents(parts, thing)):
                contents.append(Anchor(role + 1 + index % (ROLES_PER_ARGUMENT - 1), element=element))
            for part in parts:
                if part.field.members and part.field.members.name == thing.kind:
                    members.append(Anchor(role + 1, element=part.start, member=thing.number))
        yield [*named, *contents, *members]


def _kinds_named(anchors: list[Anchor], layout: Layout, entities: Entities) -> set[str]:
    named = [anchor.entity for anchor in anchors if anchor.element == NONE]
    for index in {layout.part_at[anchor.element] for anchor in anchors if anchor.element != NONE}:
        named += entities.numbers(layout.parts[index].field.of or layout.parts[index].axes[0])
    return entities.kinds(named)


_made: dict[tuple[GameSpec, int, int, int], Tables] = {}  # an evaluation makes its agents anew for each block


def tables_for(setup: Setup, feature_set: int = FEATURE_SET) -> Tables:
    if (key := (setup.spec, setup.players, setup.open_seats, feature_set)) not in _made:
        _made[key] = _tables(setup, feature_set)
    return _made[key]


def _tables(setup: Setup, feature_set: int) -> Tables:
    entities, layout = Entities(setup, feature_set), setup.layout
    joinable = layout.parts if feature_set > FIRST_FEATURES else []
    anchors: list[Anchor] = []
    frames, frame_starts = [], [0]
    for move in setup.spec.moves:
        for own in _anchors_by_frame(move, layout.parts, entities):
            frames.append(Frame(hashed(move.verb, len(move.things)), len(anchors), len(anchors) + len(own)))
            anchors += own
        frame_starts.append(len(frames))
    attributes = [part for part in joinable if _is_attribute(part, joinable, entities)][:MOST_ATTRIBUTES]
    by_value = list(_atoms_by_value(layout.parts, attributes, entities, _kinds_named(anchors, layout, entities)))
    values = layout.high.astype(np.int64) - layout.low + 1
    by_element, joins = [by_value[stop - size : stop] for stop, size in zip(values.cumsum(), values, strict=True)], []
    compared = list(_compared_elements(joinable)) if feature_set >= WITH_DIFFERENCES else []
    for first, second in [*_joined_elements(joinable), *compared]:
        offset = len(by_value) - layout.low[first] * values[second] - layout.low[second]
        joins.append(Join(first, second, offset, values[second]))
        if (first, second) in compared:
            by_value += _difference_atoms(by_element[first], by_element[second])
        else:
            by_value += [_joined_atoms(*pair) for pair in product(by_element[first], by_element[second])]
    sets = [part for part in layout.parts if part.field.kind == "flags" and len(part.axes) == 1]
    number_sets = [part for part in sets if entities.is_run_of_numbers(part.axes[0])]
    return Tables(
        value_offsets=values.cumsum() - values - layout.low,
        atom_starts=np.cumsum([0, *map(len, by_value)], dtype=np.int64),
        atoms=np.array([atom for atoms in by_value for atom in atoms], dtype_of(Atom)),
        frame_starts=np.array(frame_starts, np.int64),
        frames=np.array(frames, dtype_of(Frame)),
        anchors=np.array(anchors, dtype_of(Anchor)),
        entities=entities.table,
        relations=entities.relations,
        joins=np.array(joins, dtype_of(Join)),
        number_sets=np.array([(part.start, part.stop) for part in number_sets], np.int64).reshape(-1, 2),
    )
