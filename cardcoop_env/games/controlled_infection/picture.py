"""The Controlled Infection table: the ring of regions, the hospitals and the latest cards."""

from cardcoop_env.authoring import CARD_NAMES, SUIT_NAMES, SUITS, Scene, Target, View, scene_for
from cardcoop_env.games.controlled_infection.words import MOVES, token_name
from cardcoop_env.present.scene import GREY, MUTED, SEAT_COLOURS, prompt_for, spread

REGION_CENTRES = ((155, 85), (465, 85), (465, 265), (155, 265))
CLOCKWISE = ((296, 85, 324, 85), (465, 161, 465, 189), (324, 265, 296, 265), (155, 189, 155, 161))
SIDE = 785
DOCTOR = Target("doctor", verbs=[MOVES[-1].verb])
OFFERS = {
    **{f"play {card}": "play a card to walk that many regions clockwise (a face card stays)" for card in CARD_NAMES},
    "play doctor": "play a joker to go to any open region",
}


def _note(view: View, seat: int) -> str:
    decks = "".join(letter * number for letter, number in zip("CDHS", view["tallies"][seat], strict=True))
    played = view["doctors_played"][seat]
    return (f"drew {decks}" if decks else "") + (f", less {played} doctor{'s' * (played - 1)}" if played else "")


def _region(table: Scene, view: View, region: int) -> None:
    (x, y), name = REGION_CENTRES[region], SUIT_NAMES[region]
    title = name if name in view["open_regions"] else f"{name}, closed"
    table.panel(x, y, 270, 140, title=title, target=Target(f"the region of {name}", SUITS[region]))
    table.pile(x - 88, y + 14, view["deck_sizes"][region], scale=0.9)
    tokens = [token for token, place in enumerate(view["tokens"]) if place == name]
    for token, at in zip(tokens, spread(len(tokens), 42, x + 42), strict=True):
        rogue = token - view["players"]
        label, colour = (f"R{rogue + 1}", GREY) if rogue >= 0 else (f"P{token}", SEAT_COLOURS[token])
        table.token(at, y + 14, label=label, colour=colour, highlight=token == view["last_seat"])


def scene(view: View) -> Scene:
    status = f"round {view['round']}, {sum(view['deck_sizes'])} cards to go"
    table = scene_for(view, height=350, status=status, notes=[_note(view, seat) for seat in range(view["players"])])
    table.prompt = prompt_for(view, OFFERS)
    if view["seat"] is not None:
        hand = view["hands"][view["seat"]]
        table.hand_targets[view["seat"]] = [DOCTOR if card.startswith("JK") else None for card in hand]
    for region, arrow in enumerate(CLOCKWISE):
        _region(table, view, region)
        table.line(*arrow, arrow=True)
    up, down = view["face_up"], view["face_down"]
    table.section()
    table.panel(SIDE, 85, 320, 140, title=f"hospitals: {up} face up, {down} face down")
    for index, x in enumerate(spread(up + down, 34, SIDE)):
        table.token(x, 78, "hospital" if index < up else "used_hospital", size=31)
    infected = ", ".join(f"P{seat}" for seat in view["infected"]) or "nobody"
    table.text(SIDE, 130, f"infected at the latest check: {infected}", size=14, colour=MUTED)
    table.part()
    table.panel(SIDE, 265, 320, 140, title="latest cards")
    for token, (card, x) in enumerate(zip(view["shown"], spread(4, 76, SIDE), strict=True)):
        caption = token_name(view, token)
        if card is None:
            table.slot(x, 266, scale=0.8, caption=caption)
        else:
            face = "JK1" if card == "doctor" else card
            table.card(x, 266, face, scale=0.8, highlight=token == view["last_seat"], caption=caption)
    return table
