"""The Shamus table."""

from math import cos, sin, tau

from cardcoop_env.authoring import Scene, Target, View, scene_for
from cardcoop_env.games.shamus.rules import CIRCLE_SIZE
from cardcoop_env.games.shamus.words import goals
from cardcoop_env.present.scene import CARD_WIDTH, MUTED, prompt_for

MELD_SCALE, MELD_GAP, MELDS_LEFT, MELDS_WIDTH = 0.62, 10, 350, 580
OFFERS = {
    "play": "play a card of the top discard's suit or rank",
    "draw": "draw from the stock",
    "take": "choose the deepest discard to take",
    **dict.fromkeys(("lay", "add"), "choose a card to meld"),
    "discard": "discard a card to end your turn",
    "pass": "pass",
}


def _circle(table: Scene, view: View) -> None:
    cards = view["circle"] or [None] * view["circle_size"]
    for place in range(CIRCLE_SIZE):
        x, y = 125 + 92 * sin(tau * place / CIRCLE_SIZE), 121 - 86 * cos(tau * place / CIRCLE_SIZE)
        if place < len(cards):
            table.card(x, y, cards[place], scale=0.5)
        else:
            table.slot(x, y, scale=0.5)
    table.text(125, 121, f"Circle: {view['circle_size']}", colour=MUTED)
    if "turns_left" in view:
        table.text(125, 141, f"turns left: {view['turns_left']}", size=12, colour=MUTED)


def _melds(table: Scene, view: View, kind: str, y: float) -> None:
    melds, width = view[kind], CARD_WIDTH * MELD_SCALE
    table.backdrop()
    table.panel(MELDS_LEFT + MELDS_WIDTH / 2, y - 10, MELDS_WIDTH + 20, 96, title=kind)
    if melds:
        table.section(kind.capitalize())
    overlaps = max(sum(len(meld) - 1 for meld in melds), 1)
    step = min(30, (MELDS_WIDTH + MELD_GAP - len(melds) * (width + MELD_GAP)) / overlaps)
    if step < 14:  # a crowded row has no room for gaps between its melds
        melds, step = [[card for meld in melds for card in meld]], 30
    x: float = MELDS_LEFT
    for meld in melds:
        marked = [index for index, card in enumerate(meld) if card in view["last_cards"]]
        table.part()
        places = table.fan(x, y, meld, MELDS_WIDTH, scale=MELD_SCALE, align="left", step=step, highlight=marked)
        x = places[-1] + width / 2 + MELD_GAP


def _note(view: View, seat: int) -> str:
    role, taken = view["roles"][seat].capitalize(), view["taken"][seat]
    return f"{role}, {len(taken)} known to all" if taken else role


def scene(view: View) -> Scene:
    card = view["drawn"] or view["owed"]
    status = f"{view['points']} points, {view['phase']}" + (f": {card}" if card else "")
    hands = [
        hand if hand is not None else taken + [None] * (size - len(taken))
        for hand, taken, size in zip(view["hands"], view["taken"], view["hand_sizes"], strict=True)
    ]
    notes = [_note(view, seat) for seat in range(view["players"])]
    table = scene_for({**view, "hands": hands}, height=375, status=status, notes=notes)
    table.prompt = prompt_for(view, OFFERS) + (f" You must meld {view['owed']}." if view["owed"] else "")
    table.backdrop()
    table.panel(480, 306, 920, 132, title="discard pile, top card on the right")
    table.section("Discard pile, top card last")
    marked = [index for index, name in enumerate(view["pile"]) if name in view["last_cards"]]
    table.fan(32, 318, view["pile"], 896, align="left", step=46, highlight=marked, apart=True)
    table.section()
    _circle(table, view)
    table.pile(288, 121, view["stock_size"], caption="stock", target=Target("stock", verbs=["draw"]))
    _melds(table, view, "runs", 66)
    _melds(table, view, "sets", 168)
    table.section()
    table.text(
        MELDS_LEFT - 10, 224, f"{view['points']} points. {'. '.join(goals(view))}.", size=14, align="left", width=610
    )
    return table
