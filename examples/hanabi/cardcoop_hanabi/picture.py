"""The Hanabi table."""

from cardcoop_env.authoring import Scene, Target, View, scene_for, scenes
from cardcoop_hanabi.cards import COLOUR_NAMES, DECK, LETTERS
from cardcoop_hanabi.observation import COLOUR, NUMBER, PLACE, SEAT
from cardcoop_hanabi.words import hints_in_short, status

INKS = dict(zip(LETTERS, (scenes.RED, "#b8860b", scenes.GREEN, scenes.GREY, scenes.BLUE), strict=True))
HINTS_TOP, LINE = 262, 24
OFFERS = {"play": "play one of your cards", "discard": "discard one", "tell": "choose a partner's card to give a hint"}


def _name_hands(table: Scene, view: View) -> None:
    """In the browser, a click on your own card plays or discards it, and one on a partner's gives a hint about it."""
    table.prompt = scenes.prompt_for(view, OFFERS)
    for seat, (hand, hints) in enumerate(zip(view["hands"], view["hints"], strict=True)):
        table.hand_notes[seat] = [hints_in_short(known) for known in hints]
        if hand is None:
            table.hand_targets[seat] = [Target(f"card {place.label}", place, confirm=True) for place in PLACE]
        elif view["seat"] is not None:
            holder = SEAT[(seat - view["seat"]) % view["players"]]
            table.hand_targets[seat] = [
                Target("", holder, COLOUR[LETTERS.index(letter)], NUMBER[int(number) - 1]) for letter, number in hand
            ]


def scene(view: View) -> Scene:
    table = scene_for(view, height=HINTS_TOP + LINE * (view["players"] + 1), status=status(view))
    table.inks = {name: INKS[name[0]] for name in DECK.names}
    _name_hands(table, view)
    table.pile(70, 62, view["deck_size"], caption="deck")
    columns = scenes.spread(len(LETTERS), 156, 540)
    for (letter, top), colour, x in zip(view["fireworks"].items(), COLOUR_NAMES, columns, strict=False):
        table.part()
        if top:
            table.card(x, 62, f"{letter}{top}", caption=colour)
        else:
            table.slot(x, 62, caption=colour)
    table.section("Discards")
    for letter, x in zip(LETTERS, columns, strict=True):
        table.part()
        table.fan(x, 188, [name for name in view["discards"] if name[0] == letter], 148, scale=0.75)
    table.backdrop()
    table.text(70, 188, "discards", size=14, colour=scenes.MUTED)
    table.text(70, HINTS_TOP, "hints", size=14, colour=scenes.MUTED)
    for place, x in enumerate(columns, 1):
        if place <= max(view["hand_sizes"]):
            table.text(x, HINTS_TOP, f"card {place}", size=14, colour=scenes.MUTED)
    for seat, hints in enumerate(view["hints"]):
        y = HINTS_TOP + LINE * (seat + 1)
        table.text(70, y, f"player_{seat}")
        for x, known in zip(columns, hints, strict=False):
            table.text(x, y, hints_in_short(known))
    return table
