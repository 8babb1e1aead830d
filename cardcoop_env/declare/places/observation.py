"""The observation that follows from a game's places and counters: its fields, and the rule that fills them."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Annotated, Any, NamedTuple

import numpy as np

from cardcoop_env.compiler.bits import lowest, members
from cardcoop_env.compiler.buffers import elements_of, local_record, write_set
from cardcoop_env.compiler.errors import RulesError
from cardcoop_env.compiler.jit import trusted
from cardcoop_env.compiler.records import Array, Row
from cardcoop_env.declare.axes import Axis, other_seats, seats
from cardcoop_env.declare.fields import Field
from cardcoop_env.declare.game import left_of, places_from
from cardcoop_env.declare.places.kinds import FaceDown, Marks, Pile
from cardcoop_env.declare.places.notes import CLAIMED, KNOWN, POSSIBLE, PUBLIC, row_of, token_at
from cardcoop_env.declare.places.plan import Area, Plan, Tally
from cardcoop_env.declare.places.table import NONE, Table, listed_at, nth_in_set, sees, size_of, unsigned, widened

MOST = 127  # that one element can count or name
Writer = Callable[[Table, int, Array, int], None]
"""`write(game, seat, elements, start)` fills one field."""
PlaceWriter = Callable[[Table, int, int, Array, int], None]
"""`write(game, seat, place, elements, start)` fills one place's share of a field."""


class Derived(NamedTuple):
    name: str
    field: Field
    write: Writer


@trusted
def card_known(game: Table, seat: int, place: int, index: int) -> int:
    """The card at an index if the seat sees or remembers it, and otherwise `NONE`."""
    if not sees(game, seat, place):
        return int(game._notes.known_card(seat, place, index))
    return listed_at(game, place, index) if game._KEEPS_ORDER[place] else nth_in_set(game, game._sets[place], index)


@trusted
def _unknown(game: Table, seat: int, word: int) -> int:
    """One word of the set of the cards that a seat neither sees nor knows."""
    summaries, possible, located = game._summaries[row_of(game, seat)], 0, 0
    for place in range(game._HIDDEN):
        possible |= summaries[place, POSSIBLE, word]
        located |= summaries[place, KNOWN, word]
        located |= game._sets[place, word] if game._NO_COPIES and sees(game, seat, place) else 0
    return possible & ~located


@trusted
def ruled_out(game: Table, seat: int, place: int, words: Array) -> None:
    """Makes the set of the cards that a seat neither sees nor knows, but knows not to be in a hidden place."""
    summaries = game._summaries[row_of(game, seat)]
    if size_of(game, place) == 0 or sees(game, seat, place):
        return
    for word in range(game._WORDS):
        words[word] = _unknown(game, seat, word) & ~summaries[place, POSSIBLE, word]
    for word in range(0 if game._NO_COPIES else game._WORDS):
        for member in members(summaries[place, POSSIBLE, word] | summaries[place, KNOWN, word]):
            for other in range(game._WORDS):
                words[other] &= ~game._COPIES[64 * word + member, other]


@trusted
def _write_flags(game: Table, words: Array, elements: Array, start: int) -> None:
    if game._NO_COPIES:
        write_set(elements, start, words, game._COLUMNS)
    else:
        for word in range(game._WORDS):
            for member in members(words[word]):
                elements[start + game._COLUMN[64 * word + member]] = 1


@trusted
def _write_size(game: Table, seat: int, place: int, elements: Array, start: int) -> None:
    elements[start] = min(size_of(game, place), MOST)


@trusted
def _add_card(game: Table, card: int, elements: Array, start: int) -> None:
    if card != NONE:
        elements[start + game._COLUMN[card]] = min(elements[start + game._COLUMN[card]] + 1, MOST)


@trusted
def _write_all(game: Table, seat: int, place: int, elements: Array, start: int) -> None:
    """For a place that the seat sees."""
    if game._NO_COPIES:
        write_set(elements, start, game._sets[place], game._COLUMNS)
    for word in range(0 if game._NO_COPIES else game._WORDS):
        for member in members(game._sets[place, word]):
            _add_card(game, 64 * word + member, elements, start)


@trusted
def _write_if_seen(game: Table, seat: int, place: int, elements: Array, start: int) -> None:
    if sees(game, seat, place):
        _write_all(game, seat, place, elements, start)


@trusted
def _write_known(game: Table, seat: int, place: int, elements: Array, start: int) -> None:
    if sees(game, seat, place):
        _write_all(game, seat, place, elements, start)
    elif not game._NO_COPIES:
        for index in range(size_of(game, place)):
            _add_card(game, game._notes.known_card(seat, place, index), elements, start)
    elif size_of(game, place):
        write_set(elements, start, game._summaries[row_of(game, seat), place, KNOWN], game._COLUMNS)


@trusted
def _write_ruled_out(game: Table, seat: int, place: int, elements: Array, start: int) -> None:
    if size_of(game, place):
        words = local_record(game._SET).words
        ruled_out(game, seat, place, words)
        _write_flags(game, words, elements, start)


@trusted
def _write_claimed(game: Table, seat: int, place: int, elements: Array, start: int) -> None:
    _write_flags(game, game._summaries[PUBLIC, place, CLAIMED], elements, start)


@trusted
def _write_card(game: Table, card: int, elements: Array, start: int, index: int) -> None:
    """Fills the `index`-th entry of a field that `_card_field` made."""
    if game._COLUMNS <= MOST:
        elements[start + index] = 0 if card == NONE else 1 + (card if game._NO_COPIES else game._COLUMN[card])
    elif card != NONE:
        elements[start + index * game._COLUMNS + game._COLUMN[card]] = 1


@trusted
def _write_top(game: Table, seat: int, place: int, elements: Array, start: int) -> None:
    if size_of(game, place):
        _write_card(game, card_known(game, seat, place, size_of(game, place) - 1), elements, start, 0)


@trusted
def _write_only(game: Table, seat: int, place: int, elements: Array, start: int) -> None:
    """`_write_top` for a public place of one card."""
    card = NONE
    for word in range(game._WORDS):
        card = 64 * word + lowest(game._sets[place, word]) if game._sets[place, word] else card
    _write_card(game, card, elements, start, 0)


@trusted
def _write_slots(game: Table, seat: int, place: int, elements: Array, start: int) -> None:
    for index in range(size_of(game, place)):
        _write_card(game, card_known(game, seat, place, index), elements, start, index)


@trusted
def _write_possible(game: Table, seat: int, place: int, elements: Array, start: int) -> None:
    for index in range(size_of(game, place)):
        _write_flags(game, game._masks[PUBLIC, token_at(game, place, index)], elements, start + index * game._COLUMNS)


def _card_field(plan: Plan, meaning: str, *axes: Axis) -> Field:
    if len(plan.cards) > MOST:
        return Field.flags(meaning, *axes, plan.cards)
    return Field.one_of(meaning, plan.cards, *axes, first=1, none=0)


def _cards_field(plan: Plan, area: Area, meaning: str, *axes: Axis) -> Field:
    most = 1 if isinstance(area.kind, Marks) else max(map(plan.deck.names.count, plan.deck.names))
    if most == 1:
        return Field.flags(meaning, *axes, plan.cards)
    return Field.count(meaning, min(most, MOST), *axes, plan.cards)


def _for_places(area: Area, name: str, field: Field, write: PlaceWriter, by: Axis | None) -> Derived:
    """A field with a share for each of the area's places along `by`. Without that, seats get their own."""
    first, by_seat = area.first, area.kind.by_seat
    skipped, rows = (by.numbers[0], len(by)) if by else (0, 1)
    width = int(np.prod(field.shape)) // rows

    @trusted
    def write_each(game: Table, seat: int, elements: Array, start: int) -> None:
        for row in range(rows):  # a loop of constant length is unrolled, which is much faster
            if not by_seat or skipped + row < game.players:
                place = first + (left_of(game, seat, skipped + row) if by_seat else row)
                write(game, seat, unsigned(place), elements, start + row * width)

    return Derived(name, field, write_each)


def _merged(area: Area, name: str, field: Field) -> Derived:
    """A field with the cards of all the area's places, which everybody sees."""
    first, stop = area.numbers.start, area.numbers.stop

    @trusted
    def write_all(game: Table, seat: int, elements: Array, start: int) -> None:
        words = local_record(game._SET).words
        for place in range(first, stop):
            for word in range(game._WORDS):
                words[word] |= game._sets[place, word]
            if not game._NO_COPIES:
                _write_all(game, seat, place, elements, start)
        if game._NO_COPIES:
            write_set(elements, start, words, game._COLUMNS)

    return Derived(name, field, write_all)


def _area_fields(plan: Plan, area: Area) -> Iterator[Derived]:
    name, kind, by = area.name, area.kind, area.by
    axes, noted = [by] if by else [], area.is_hidden and plan.takes_notes
    about = f"{kind.meaning} " * bool(kind.meaning)
    known = f"{about}The cards that you see or remember in {name}."

    write_cards = _write_known if noted else _write_if_seen if area.is_hidden else _write_all

    def each(name: str, field: Field, write: PlaceWriter, by: Axis | None = by) -> Derived:
        return _for_places(area, name, field, write, by)

    if kind.slots:
        yield each(name, _card_field(plan, known, *axes, kind.slots), _write_slots)
        if noted:
            meaning = f"The cards that each slot of {name} may hold, by what everybody knows."
            yield each(f"{name}_possible", Field.flags(meaning, *axes, kind.slots, plan.cards), _write_possible)
    elif area.room == 1:
        yield each(name, _card_field(plan, known, *axes), _write_top if area.is_hidden else _write_only)
    elif isinstance(kind, Pile):
        yield each(f"{area.singular}_top", _card_field(plan, f"{about}The top card of {name}.", *axes), _write_top)
        yield _merged(area, name, _cards_field(plan, area, f"All the cards in {name}."))
    elif kind.seen_by == "holder":
        yield each(f"your_{area.singular}", _cards_field(plan, area, f"{about}Your cards."), _write_all, None)
        if others := other_seats(plan.players):
            yield each(f"other_{name}", _cards_field(plan, area, known, others), write_cards, others)
    elif noted or not isinstance(kind, FaceDown):
        yield each(name, _cards_field(plan, area, known, *axes), write_cards)
        if isinstance(kind, FaceDown):
            top = _card_field(plan, f"The top card of {name}, if you know it.", *axes)
            yield each(f"{area.singular}_top", top, _write_top)
    rows = other_seats(plan.players) if kind.seen_by == "holder" else by
    if noted and not kind.slots and (rows or not by):
        meaning = f"Cards that you neither see nor know, but know not to be in {name}."
        field = Field.flags(meaning, *([rows] if rows else []), plan.cards)
        yield each(f"{name}_ruled_out", field, _write_ruled_out, rows)
    if noted and plan.takes_claims and not isinstance(kind, FaceDown):
        meaning = f"The cards of each set of which {name} were announced to hold some."
        yield each(f"{name}_claimed", Field.flags(meaning, *axes, plan.cards), _write_claimed)
    if area.is_hidden or area.room > 1:
        yield each(
            area.size_name, Field.count(f"How many cards are in {name}.", min(area.room, MOST), *axes), _write_size
        )


def counter_access(tally: Tally) -> tuple[Callable[[Any, int], int], Callable[[Any, int, int], None]]:
    """The rules `read(game, index)` and `write(game, index, value)`. A counter with no axis ignores the index."""
    name = tally.name

    @trusted
    def read(game: Any, index: int) -> int:
        return widened(game[name])

    @trusted
    def write(game: Any, index: int, value: int) -> None:
        game[name] = value

    @trusted
    def read_entry(game: Any, index: int) -> int:
        return widened(game[name][index])

    @trusted
    def write_entry(game: Any, index: int, value: int) -> None:
        game[name][index] = value

    return (read_entry, write_entry) if tally.by else (read, write)


def _tally_field(tally: Tally) -> Derived:
    kind, of, (read, _) = tally.kind, tally.of, counter_access(tally)
    by = tally.by if kind.seen_by == "everyone" else None
    axes, meaning = [by] if by else [], kind.meaning or f"{tally.name.replace('_', ' ').capitalize()}."
    # A seat that is not in the game has 0, so that must be within the bounds, and name nothing.
    low, high = (min(kind.low, 0), max(kind.high, 0)) if kind.by_seat else (kind.low, kind.high)
    wide = of is not None and len(of) > MOST
    if of:
        field = Field.flags(meaning, *axes, of) if wide else Field.one_of(meaning, of, *axes, first=1, none=0)
    elif kind.names:
        field = Field.category(meaning, kind.names, *axes, low=1, none=0)
    else:
        field = (
            Field.flags(meaning, *axes) if (low, high) == (0, 1) and by else Field.count(meaning, high, *axes, low=low)
        )
    is_named, holds_seat, by_seat, width = bool(of or kind.names), tally.holds_seat, kind.by_seat, len(of or ())
    indices, values = np.array(by.numbers if by else [0]), tally.values[kind.optional :]
    entries = np.array([0, *(values.index(value) + 1 if value in values else -1 for value in range(max(values) + 1))])
    entries[0] = 0 if kind.optional else -1
    rows, least, most = len(indices), min(tally.values), max(tally.values)
    has_gaps = is_named and values != tuple(range(len(values)))
    fault = f"the counter `{tally.name}` holds a value that it was not declared to hold"

    @trusted
    def write(game: Table, seat: int, elements: Array, start: int) -> None:
        for row in range(rows):
            if by_seat and row >= game.players:
                continue
            value = read(game, unsigned(left_of(game, seat, row)) if by_seat else indices[row])
            if not least <= value <= most or (has_gaps and entries[value + 1] < 0):
                raise RulesError(fault)
            if holds_seat and value != NONE:
                value = places_from(game, seat, value)
            if is_named:
                value = entries[value + 1] if has_gaps else value + 1
            if not wide:
                elements[start + row] = value
            elif value:
                elements[start + row * width + value - 1] = 1

    return Derived(tally.name, field, write)


@trusted
def _write_mover(game: Table, seat: int, elements: Array, start: int) -> None:
    elements[start] = places_from(game, seat, game.seat)


@trusted
def _write_players(game: Table, seat: int, elements: Array, start: int) -> None:
    elements[start] = game.players


def _fields(plan: Plan) -> Iterator[Derived]:
    for area in plan.areas:
        yield from _area_fields(plan, area)
    yield from (_tally_field(tally) for tally in plan.tallies if tally.kind.seen_by != "nobody")
    if plan.players > 1:
        yield Derived("mover", Field.one_of("The seat to move.", seats(plan.players)), _write_mover)
    yield Derived("seats", Field.count("The number of players.", plan.players), _write_players)


def _then(first: tuple[Writer, int], second: tuple[Writer, int]) -> tuple[Writer, int]:
    """Joins two writers, each given with its number of elements."""
    (write_first, offset), (write_second, size) = first, second

    @trusted
    def write(game: Table, seat: int, elements: Array, start: int) -> None:
        write_first(game, seat, elements, start)
        write_second(game, seat, elements, start + offset)

    return write, offset + size


def observation_of(plan: Plan) -> tuple[type, Callable[[Any, int, Any], None]]:
    """The class that declares the observation, and the rule `observe`."""
    fields = list(_fields(plan))
    names = [field.name for field in fields]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"its observation would have two fields called {name}; rename a place or a counter")
    write_all, _ = reduce(_then, ((write, int(np.prod(field.shape))) for _, field, write in fields))

    @trusted
    def observe(game: Table, seat: int, seen: Any) -> None:
        write_all(game, seat, elements_of(seen), 0)

    annotations = {name: Annotated[Row, field] for name, field, _ in fields}
    return type("Observation", (), {"__annotations__": annotations}), observe
