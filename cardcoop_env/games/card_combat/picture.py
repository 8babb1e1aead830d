"""The Card Combat table: the piles, and a row of characters for each seat."""

from cardcoop_env.authoring import Scene, View, scene_for
from cardcoop_env.games.card_combat.rules import FULL_HEALTH, opposite
from cardcoop_env.present.scene import BLUE, GREEN, MUTED, RED, SEAT_COLOURS, prompt_for

ROW_HEIGHT = 118
ROW_LEFT, ROW_WIDTH = 190, 750
FALLEN_STEP = 48
OFFERS = {**dict.fromkeys(("play", "attack", "buff", "revive", "reinforce"), "choose a card to play"), "pass": "pass"}


def _row(table: Scene, view: View, seat: int, y: float) -> None:
    characters, fallen = view["characters"][seat], view["fallen"][seat]
    table.backdrop()
    table.panel(535, y, 830, ROW_HEIGHT - 8)
    table.token(152, y, label=f"P{seat}", colour=SEAT_COLOURS[seat])
    table.section(f"Characters of player_{seat}")
    step = min(190, (ROW_WIDTH - FALLEN_STEP * len(fallen)) / max(len(characters), 1))
    for index, character in enumerate(characters):
        x, health, cards = ROW_LEFT + 28 + index * step, character["health"], character["cards"]
        marked = character["card"] in (view["last_card"], view["last_target"])
        colour = RED if health < FULL_HEALTH else GREEN if health == FULL_HEALTH else BLUE
        table.part()
        table.card(x, y + 3, character["card"], scale=0.85, highlight=marked, badge=health, badge_colour=colour)
        if step >= 105:  # a crowded row has no room for the cards on its characters
            latest = [place for place, card in enumerate(cards) if card == view["last_card"]]
            table.fan(x + 33, y + 14, cards, step - 70, scale=0.55, align="left", step=22, highlight=latest)
    for index, card in enumerate(fallen):
        x = ROW_LEFT + ROW_WIDTH - 22 - index * FALLEN_STEP
        table.part()
        table.card(x, y - 6, card, scale=0.6, dimmed=True, highlight=card == view["last_target"])
        table.text(x, y + 36, "fallen", size=12, colour=MUTED)


def scene(view: View) -> Scene:
    seats = range(view["players"])
    status = f"turn {view['turns'] + 1}"
    if view["idle_turns"]:
        status += f", {view['idle_turns']} of {2 * (len(seats) - len(view['out']))} idle turns"
    notes = [f"hit points {sum(character['health'] for character in view['characters'][seat])}" for seat in seats]
    if "teams" in view["variants"]:
        notes = [f"{note}, with player_{opposite(seat)}" for seat, note in enumerate(notes)]
    height = max(ROW_HEIGHT * len(seats) + 8, 330)
    table = scene_for(view, height=height, status=status, notes=notes, out=view["out"])
    table.prompt = "Choose the character to play it on." if view["aiming"] else prompt_for(view, OFFERS)
    table.pile(60, 52, view["deck_size"], scale=0.75, caption="draw pile")
    top = view["discards"][-1] if view["discards"] else None
    table.part()
    table.pile(60, 162, len(view["discards"]), top, scale=0.75, caption="discards")
    if view["aiming"]:
        table.part()
        table.card(60, 268, view["last_card"], scale=0.75, highlight=True, caption="to aim")
    for seat in seats:
        _row(table, view, seat, height * (seat + 0.5) / len(seats))
    return table
