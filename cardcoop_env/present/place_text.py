"""The view of a game of places as text: a line for each place and each counter."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from cardcoop_env.core.views import player_name, view_key
from cardcoop_env.declare.axes import Thing
from cardcoop_env.declare.places.kinds import Pile
from cardcoop_env.declare.places.plan import Area, Plan, Tally
from cardcoop_env.declare.spec import View


class Seen(NamedTuple):
    """One place, as a view has it."""

    label: str  # its seat or its thing, or "" if it is the only one
    thing: Thing | None
    cards: list[str | None]  # with None for each that is not known
    in_sight: bool
    possible: list[list[str]]
    ruled_out: list[str]
    claims: list[View]


def places_in(view: View, area: Area) -> Iterator[Seen]:
    things: list[Thing | None] = list(area.by) if area.by else [None]
    for index, thing in enumerate(things[: view["players"] if area.kind.by_seat else None]):

        def part(key: str, index: int = index, thing: Thing | None = thing) -> Any:
            value = view.get(key)
            return value if thing is None or value is None else value[index if area.kind.by_seat else thing.label]

        label = player_name(index) if area.kind.by_seat else thing.label if thing else ""
        shown = part(view_key(area.name))
        cards = shown if shown is not None else part(f"{area.name}_known") or [None] * part(area.size_name)
        notes = (part(f"{area.name}_{note}") or [] for note in ("possible", "ruled_out", "claims"))
        yield Seen(label, None if area.kind.by_seat else thing, cards, shown is not None, *notes)


def heading(name: str) -> str:
    return name.replace("_", " ").capitalize()


def in_short(plan: Plan, cards: list[str]) -> str:
    """Some cards' names, with runs of three or more as in "R1-R9"."""
    indices = [index for index, thing in enumerate(plan.cards) if thing.label in cards]
    ranks = len(plan.deck.ranks) or len(plan.cards)
    runs = groupby(enumerate(indices), lambda pair: (pair[1] - pair[0], pair[1] // ranks))
    named = ([plan.cards[index].label for _, index in run] for _, run in runs)
    return " ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else " ".join(run) for run in named)


def slot_in_short(plan: Plan, cards: list[str]) -> str:
    """What a slot may hold. In a deck with suits, that is put as the possible suits and ranks."""
    deck, numbers = plan.deck, [plan.deck.names.index(card) for card in cards]
    if not deck.ranks or any(number >= len(deck.suits) * len(deck.ranks) for number in numbers):
        return "any" if len(cards) == len(plan.cards) else in_short(plan, cards)
    parts = []
    for axis, of in (deck.suits, deck.suit_of), (deck.ranks, deck.rank_of):
        possible = sorted(set(map(of, numbers)))
        parts += ["/".join(axis.labels[number] for number in possible)] * (len(possible) < len(axis))
    return " ".join(parts) or "any"


def deductions(plan: Plan, place: Seen) -> list[str]:
    """What is known of a place besides its cards, as clauses."""
    clauses = [f"none of {in_short(plan, place.ruled_out)}"] * bool(place.ruled_out)
    for claim in place.claims:
        least, most = claim["least"], claim["most"]
        number = f"at least {least}" if most >= len(place.cards) else least if least == most else f"{least} to {most}"
        clauses.append(f"{number} of {in_short(plan, claim['of'])}")
    return clauses


def _place_text(plan: Plan, area: Area, place: Seen) -> str:
    known = [card for card in place.cards if card]
    if area.kind.slots:
        hints = [f" ({slot_in_short(plan, cards)})" for cards in place.possible] or [""] * len(place.cards)
        slots = zip(area.kind.slots, place.cards, hints, strict=False)
        text = ", ".join(f"[{slot.label}] {card or '?'}{hint}" for slot, card, hint in slots) or "none"
    elif not place.in_sight:
        text = f"{len(place.cards)} card{'s' * (len(place.cards) != 1)}"
        if known and area.kind.keeps_order:
            runs = ((card, len(list(run))) for card, run in groupby(reversed(place.cards)))
            parts = (" ".join([card] * length) if card else f"({length} unknown)" for card, length in runs)
            text += f", from the top: {' '.join(parts)}"
        elif known:
            text += f", among them {' '.join(known)}"
    elif isinstance(area.kind, Pile) and len(known) > 1:
        text = f"{known[-1]}, on top of {' '.join(known[-2::-1])}"
    else:
        text = " ".join(reversed(known) if area.kind.keeps_order else known) or "none"
    return "; ".join([text, *deductions(plan, place)])


def counter_text(view: View, tally: Tally) -> str:
    """A counter as "Phase: playing". It leaves out values that are hidden or empty, and is "" if all are."""
    value = view[view_key(tally.name)]
    if isinstance(value, list):
        value = {player_name(seat): part for seat, part in enumerate(value)}
    if isinstance(value, dict):
        value = ", ".join(f"{label} {part}" for label, part in value.items() if part is not None) or None
    return "" if value is None else f"{heading(tally.name)}: {value}"


def describe_places(plan: Plan, view: View) -> str:
    lines = []
    for area in plan.areas:
        texts = [(place.label, _place_text(plan, area, place)) for place in places_in(view, area)]
        if area.by:
            lines += [f"{heading(area.name)}:", *(f"  {label}: {text}" for label, text in texts)]
        else:
            lines.append(f"{heading(area.name)}: {texts[0][1]}")
    return "\n".join([*lines, *filter(None, (counter_text(view, tally) for tally in plan.tallies))])
