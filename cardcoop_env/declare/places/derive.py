"""Completes the spec of a game of places, with its record, observation, `resample`, `locate` and chosen deals."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, reduce
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from cardcoop_env.compiler.bits import members
from cardcoop_env.compiler.jit import rule
from cardcoop_env.compiler.objects import attach
from cardcoop_env.compiler.records import Array, Int, Row, annotations_of
from cardcoop_env.declare.axes import CARD
from cardcoop_env.declare.cards import JOKER, STANDARD_DECK
from cardcoop_env.declare.compiled_parts import Places, Rules, unwritten
from cardcoop_env.declare.fields import OPEN_HANDS
from cardcoop_env.declare.game import PLAYING, words_for
from cardcoop_env.declare.moves import Move
from cardcoop_env.declare.options import OPEN_HANDS_OPTION
from cardcoop_env.declare.places.kinds import Marks, declared_in
from cardcoop_env.declare.places.named_deals import start_of
from cardcoop_env.declare.places.notes import NoNotes, Notes
from cardcoop_env.declare.places.observation import counter_access, observation_of
from cardcoop_env.declare.places.place import Place, PlaceRow, bring_in
from cardcoop_env.declare.places.plan import Area, Plan, Tally
from cardcoop_env.declare.places.resampling import resample_of
from cardcoop_env.declare.places.sampling import scratch_dtypes
from cardcoop_env.declare.places.table import NONE, Table, all_seats

Rule = Callable[..., Any]


def derived(spec: Any, plan: Plan) -> dict[str, Any]:
    """The parts of a spec that follow from its places. Those that the author wrote are kept."""
    own: Rules = spec.rules
    moves = spec.moves
    options = dict(spec.options)
    if plan.hands and spec.kind == "cooperative" and plan.players > 1:
        options.setdefault(OPEN_HANDS, OPEN_HANDS_OPTION)
    settings = [name for name, option in options.items() if not option.load]
    settings += [name for name, variant in spec.variants.items() if not variant.sets]
    observation, observe = observation_of(plan) if spec.observation is object else (spec.observation, own.observe)
    reset, step = _reset_of(plan, own.reset), _step_of(own.step, own.judge, moves)
    words = words_for(len(moves))
    resample = resample_of(plan, own.legal_moves, own.judge, spec.stuck, words, _veiled(moves))
    unless_written: dict[str, Any] = {
        name: default
        for name, default in [("observe", observe), ("resample", resample)]
        if vars(own)[name] is unwritten
    }
    return {
        "options": options,
        "state": _record(plan, settings),
        "observation": observation,
        "rules": replace(own, reset=reset, step=step, **unless_written),
        "places": spec.places or _places_of(plan),
        "start": spec.start or start_of(plan, reset),
    }


@cache
def _own_code() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("**/*.py")))


def _record(plan: Plan, settings: Iterable[str]) -> type:
    """A subclass of the author's state, with the fields that hold its places."""
    written, constants = annotations_of(plan.state), plan.constants
    for name in declared_in(plan.state):
        if hasattr(np.record, name):
            raise ValueError(f"every record has something called {name} already; choose another name")
    fields = {name: Int for name in (*settings, OPEN_HANDS) if name not in written} | plan.fields
    # Compiled code is cached by the record's type, so the last field's name stands for all that is attached to it.
    areas = [(area.name, area.first, area.by and len(area.by), area.kind.by_seat) for area in plan.areas]
    described = [areas, plan.takes_notes, *(np.asarray(value).tolist() for value in constants.values())]
    fields[f"_places_{hashlib.sha256(_own_code() + repr(described).encode()).hexdigest()[:16]}"] = Annotated[int, "i1"]
    attributes = constants | scratch_dtypes(len(plan.deck), plan.words)
    attributes |= {"_notes": _notes if plan.takes_notes else _no_notes}
    attributes |= {area.name: _accessor(area) for area in plan.areas}
    record = type(plan.state.__name__, (plan.state,), {"__annotations__": fields, "__module__": plan.state.__module__})
    attach(record, attributes)
    return record


@rule
def _notes(game: Table) -> Notes:
    return Notes(game)


@rule
def _no_notes(game: Table) -> NoNotes:
    return NoNotes(game)


def _accessor(area: Area) -> Rule:
    first, size, by_seat = area.first, len(area.numbers), area.kind.by_seat

    @rule
    def place(game: Table) -> Place:
        return Place(game, first, first)

    @rule
    def places(game: Table) -> PlaceRow:
        return PlaceRow(game, first, game.players if by_seat else size)

    return places if area.by else place


@rule
def _nothing(game: Table) -> None:
    pass


def _and_empty(earlier: Rule, tally: Tally) -> Rule:
    write, size = counter_access(tally)[1], max(tally.by.numbers) + 1 if tally.by else 1

    @rule
    def empty(game: Table) -> None:
        earlier(game)
        for index in range(size):
            write(game, index, NONE)

    return empty


def _reset_of(plan: Plan, own_reset: Rule) -> Rule:
    deck = plan.deck_area.first if plan.deck_area and not plan.fills_itself else NONE
    cards = plan.as_words(range(JOKER if plan.deck is STANDARD_DECK else len(plan.deck)))
    if deck != NONE and plan.area_of(deck).room < np.bitwise_count(cards.view(np.uint64)).sum():
        raise ValueError(f"{plan.area_of(deck).name} starts with all the cards, so its `size` is too small")
    empty_counters = reduce(_and_empty, [tally for tally in plan.tallies if tally.kind.optional], _nothing)

    @rule
    def reset(game: Table) -> None:
        empty_counters(game)
        if deck != NONE:
            bring_in(game, deck, cards)
        own_reset(game)
        game._notes.sum_up()
        game._blind = 0

    reset.__module__ = own_reset.__module__  # runs are identified by the modules of their rules
    return reset


def _step_of(own_step: Rule, judge: Rule, moves: Sequence[Move]) -> Rule:
    is_secret = np.array([move.secret for move in moves])

    @rule
    def step(game: Table, action: int) -> None:
        game._last_action, game._last_seat = action, game.seat
        game._blind = all_seats(game) ^ 1 << game.seat if is_secret[action] else 0
        own_step(game, action)
        game._notes.sum_up()
        game._judged, game._next_seat = game.outcome == PLAYING, game.seat
        if game._judged:
            judge(game)

    step.__module__ = own_step.__module__
    return step


def _veiled(moves: Sequence[Move]) -> Array:
    """For each action, the first that looks the same to a seat which did not see it."""
    first: dict[tuple[object, ...], int] = {}
    looks = [(move.verb, *(None if move.secret or one.kind == CARD else one for one in move.things)) for move in moves]
    return np.array([first.setdefault(look, action) for action, look in enumerate(looks)])


def _and_secrets(earlier: tuple[Rule, int], tally: Tally) -> tuple[Rule, int]:
    """Adds a counter to a rule that writes hidden values, which comes with the index of the next one."""
    (write_earlier, start), read = earlier, counter_access(tally)[0]
    indices, least = np.array(tally.by.numbers if tally.by else [0]), min(0, *tally.values)

    @rule
    def write(game: Table, where: Row) -> None:
        write_earlier(game, where)
        for row in range(len(indices)):
            where[start + row] = min(read(game, indices[row]) - least, 127)

    return write, start + len(indices)


def _places_of(plan: Plan) -> Places:
    areas = [area for area in plan.areas if not isinstance(area.kind, Marks)]
    owned, shared = [area for area in areas if area.kind.by_seat], dict[int, str]()
    for area in (area for area in areas if area not in owned):
        labels = [f"{area.singular} {thing.label}" for thing in area.by] if area.by else [area.name]
        shared |= dict(zip(area.numbers, labels, strict=True))
    in_order = [*shared, *(area.first + seat for seat in range(plan.players) for area in owned)]
    numbers = np.array([in_order.index(place) + 1 if place in in_order else 0 for place in range(plan.places)] or [0])

    @rule
    def locate_cards(game: Table, where: Row) -> None:
        for place in range(game._PLACES):
            for word in range(game._WORDS if numbers[place] else 0):
                for member in members(game._sets[place, word]):
                    copy = game._FIRST_COPY[64 * word + member]
                    while where[copy] and game._NEXT_COPY[copy] != NONE:
                        copy = game._NEXT_COPY[copy]
                    where[copy] = numbers[place]

    hidden = plan.hidden_tallies
    secrets = [f"{tally.name} {index}" for tally in hidden for index in (tally.by.numbers if tally.by else [0])]
    per_seat = ["player_{}" if area is plan.hands else f"player_{{}}'s {area.singular}" for area in owned]
    locate = reduce(_and_secrets, hidden, (locate_cards, len(plan.deck)))[0]
    return Places(locate, tuple(shared.values()), tuple(per_seat), tuple(secrets))
