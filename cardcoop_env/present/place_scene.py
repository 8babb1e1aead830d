"""The table of a game of places. Each place is a block, and the blocks fill rows as words fill lines."""

from dataclasses import replace

from cardcoop_env.core.views import view_key
from cardcoop_env.declare.axes import SEAT, Thing
from cardcoop_env.declare.places.kinds import FaceDown, Marks, Pile
from cardcoop_env.declare.places.plan import Area, Plan, Tally
from cardcoop_env.declare.spec import GameSpec, View
from cardcoop_env.present import scene as scenes
from cardcoop_env.present.place_text import Seen, counter_text, deductions, heading, places_in, slot_in_short
from cardcoop_env.present.scene import CARD_WIDTH, MUTED, WIDTH, Card, Scene, scene_for
from cardcoop_env.present.targets import Target

MARGIN, GAP, ROW, LINE = 24, 28, 152, 22
NARROWEST, FAN_STEP = 96, 22
COUNTERS_IN_A_LINE, COUNTERS_IN_A_NOTE = 3, 2
INKS = {"red": scenes.RED, "yellow": "#b8860b", "green": scenes.GREEN, "blue": scenes.BLUE, "white": scenes.GREY}
INKS |= {"pink": "#d6457f", "purple": "#7b3fb0", "orange": "#d2601a", "hearts": scenes.RED, "diamonds": scenes.RED}


def table_of(spec: GameSpec, view: View) -> Scene | None:
    """The game's own picture, or else that of its places. It is None for a game with neither."""
    if spec.picture:
        scene: Scene = spec.picture(view)
        return scene
    return _scene_of_places(spec.plan, view) if spec.plan and not spec.words.view else None


def _scene_of_places(plan: Plan, view: View) -> Scene:
    in_status = [tally for tally in plan.tallies if not tally.by][:COUNTERS_IN_A_LINE]
    in_notes = [tally for tally in plan.tallies if tally.kind.by_seat][:COUNTERS_IN_A_NOTE]
    notes = [_seat_note(view, in_notes, seat) for seat in range(view["players"])]
    shared = {key: value for key, value in view.items() if key != "hands"}
    scene = scene_for(shared, height=0, status=_counters(view, in_status), notes=notes)
    scene.inks = _inks(plan)
    x = WIDTH
    for area in plan.areas:
        if area is plan.hands:
            continue
        places = list(places_in(view, area))
        width = _width(area, len(places))
        if x + len(places) * width > WIDTH - MARGIN:
            x, scene.height = MARGIN, scene.height + ROW
        scene.backdrop()
        scene.text(x + 8, scene.height - ROW + 18, heading(area.name), size=14, colour=MUTED, align="left")
        scene.section(heading(area.name))
        for index, place in enumerate(places):
            if x + width > WIDTH - MARGIN:
                x, scene.height = MARGIN, scene.height + ROW
            seat = Thing(SEAT, (index - (view["seat"] or 0)) % view["players"], place.label)
            _add_place(scene, plan, area, place, seat if area.kind.by_seat else place.thing, x, width)
            x += width
        x += GAP
    _add_lines(scene, plan, view, [tally for tally in plan.tallies if tally not in in_status + in_notes])
    if plan.hands:
        _add_hands(scene, plan, plan.hands, view)
    return scene


def _inks(plan: Plan) -> dict[str, str]:
    """Where the suits are named after colours, the cards have those."""
    deck = plan.deck
    if "JK1" in deck.names:
        return {}
    inks = {suit.number: INKS[suit.label.lower()] for suit in deck.suits if suit.label.lower() in INKS}
    return {deck.names[card]: ink for suit, ink in inks.items() for card in deck.of_suit(suit)}


def _is_stack(area: Area) -> bool:
    return not area.kind.slots and (isinstance(area.kind, FaceDown | Pile) or area.room == 1)


def _width(area: Area, places: int) -> int:
    """A block's width depends on no card, so that the table keeps its shape."""
    if _is_stack(area):
        return NARROWEST
    wanted = (CARD_WIDTH + 8) * area.room + 16 if area.kind.slots else NARROWEST + FAN_STEP * (area.room - 1)
    return min(wanted, max((WIDTH - 2 * MARGIN) // places, WIDTH // 6))


def _add_place(scene: Scene, plan: Plan, area: Area, place: Seen, thing: Thing | None, left: int, width: int) -> None:
    x, y, things = left + width / 2, scene.height - ROW + 82, [thing] if thing else []
    target = Target(place.label, *things) if things else None
    scene.part()
    if not place.cards:
        scene.slot(left + NARROWEST / 2, y, target=target)
    elif area.room == 1:
        scene.card(x, y, place.cards[0], target=target)
    elif _is_stack(area):
        scene.pile(x, y, len(place.cards), place.cards[-1], target=target)
    else:
        first, apart = len(scene.pieces), not area.by
        scene.fan(left + (NARROWEST - CARD_WIDTH) / 2, y, place.cards, width - 24, align="left", apart=apart)
        for index, (piece, card) in enumerate(zip(scene.pieces[first:], place.cards, strict=True)):
            assert isinstance(piece, Card)
            if area.kind.slots:
                target = Target(
                    f"{place.label} {area.kind.slots[index].label}".strip(), *things, area.kind.slots[index]
                )
            elif isinstance(area.kind, Marks) and not area.by:  # a click must work though a hand has the card itself
                target = Target("", next(thing for thing in plan.cards if thing.label == card))
            scene.pieces[first + index] = replace(piece, target=target)
    if place.label:
        scene.text(left + NARROWEST / 2, y + 61, place.label, size=14, colour=MUTED, width=NARROWEST, may_cut=True)


def _counters(view: View, tallies: list[Tally]) -> str:
    return "; ".join(filter(None, (counter_text(view, tally) for tally in tallies)))


def _seat_note(view: View, tallies: list[Tally], seat: int) -> str:
    values = ((heading(tally.name).lower(), view[view_key(tally.name)][seat]) for tally in tallies)
    return ", ".join(f"{name} {value}" for name, value in values if value is not None)


def _add_lines(scene: Scene, plan: Plan, view: View, tallies: list[Tally]) -> None:
    """Under the places come the other counters, and then a line for what has been deduced of each hand."""
    single = [tally for tally in tallies if not tally.by]
    groups = [single[at : at + COUNTERS_IN_A_LINE] for at in range(0, len(single), COUNTERS_IN_A_LINE)]
    groups += [[tally] for tally in tallies if tally.by]
    lines = [_counters(view, group) for group in groups]
    if plan.hands and plan.takes_notes:
        for place in places_in(view, plan.hands):
            slots = zip(plan.hands.kind.slots or (), place.possible, strict=False)
            clauses = [*(f"[{slot.label}] {slot_in_short(plan, cards)}" for slot, cards in slots)]
            clauses += deductions(plan, place)
            lines.append(f"{place.label} holds {'; '.join(clauses)}" if clauses else "")
    scene.section()
    for row, line in enumerate(filter(None, lines)):
        scene.part()
        y = scene.height + LINE * (row + 1) - 6
        scene.text(MARGIN + 8, y, line, size=15, align="left", width=WIDTH - 2 * MARGIN, may_cut=True)
    scene.height += LINE * len(lines) + 12


def _add_hands(scene: Scene, plan: Plan, hands: Area, view: View) -> None:
    places = list(places_in(view, hands))
    scene.hands = True
    scene.seats = [replace(seat, hand=place.cards) for seat, place in zip(scene.seats, places, strict=True)]
    for seat, place in enumerate(places if hands.kind.slots else []):
        holder = Thing(SEAT, (seat - (view["seat"] or 0)) % view["players"], place.label)
        slots = list(hands.kind.slots or ())[: len(place.cards)]
        scene.hand_targets[seat] = [
            Target(f"card {slot.label}", holder, *_aspects(plan, card), *[slot] * (holder.number == 0), confirm=True)
            for slot, card in zip(slots, place.cards, strict=True)
        ]


def _aspects(plan: Plan, name: str | None) -> list[Thing]:
    """A card's suit and rank, which a click on it may mean."""
    deck = plan.deck
    card = deck.names.index(name) if name else len(deck)
    has_suit = card < min(len(plan.cards), len(deck.suits) * len(deck.ranks))
    return [deck.suits[deck.suit_of(card)], deck.ranks[deck.rank_of(card)]] if has_suit else []
