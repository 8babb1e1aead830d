"""The Magic Rabbit table."""

from cardcoop_env.authoring import RANK_NAMES, Scene, View, scene_for
from cardcoop_env.games.magic_rabbit.doves import PILES
from cardcoop_env.games.magic_rabbit.words import bird_on
from cardcoop_env.render.scene import GOLD, GREEN, MUTED, RED, SEAT_COLOURS, spread

BIRDS, HATS, RABBITS, SEATS = 66, 144, 250, 320


def _draw_pile(table: Scene, view: View, pile: int, x: float) -> None:
    turn = view["last_turn"] or {}
    deed = turn["deed"] if pile in turn.get("piles", ()) else None
    table.text(x, 18, f"pile {pile}", size=14, colour=MUTED)
    if bird := bird_on(view, pile):
        table.token(x, BIRDS, "owl" if bird == "owl" else "dove", size=42, highlight=pile == turn.get("dove_to"))
        if bird == "lovebird":
            table.badge(x + 30, BIRDS - 18, "love", colour=RED)
    elif pile == turn.get("dove_from"):
        table.panel(x, BIRDS, 30, 30, fill=None, outline=GOLD)
    hat, number = view["hats"][pile - 1], view["rabbits"][pile - 1]
    claim = "claim" if pile in view["hat_claims"] else ""
    marked = deed in ("swap hats", "swap piles")
    table.card(x, HATS, RANK_NAMES[hat - 1] + "S", highlight=marked, badge=claim, badge_colour=GREEN)
    rabbit = "JK1" if pile == view["joker"] else RANK_NAMES[number - 1] + "H" if number else None
    claim = "claim" if pile in view["place_claims"] else ""
    table.card(x, RABBITS, rabbit, highlight=deed in ("look", "swap piles"), badge=claim, badge_colour=GREEN)
    if number and pile == view["joker"]:
        table.badge(x - 26, RABBITS + 40, f"= {number}")
    witnesses = view["seen_by"][pile - 1]
    for seat, at in zip(witnesses, spread(len(witnesses), 22, x), strict=True):
        table.token(at, SEATS, label=seat, colour=SEAT_COLOURS[seat], size=21)


def scene(view: View) -> Scene:
    table = scene_for(view, height=364, status=f"{view['phase']}, {view['turns']} of {view['max_turns']} turns used")
    for pile, x in enumerate(spread(PILES, 100), 1):
        _draw_pile(table, view, pile, x)
    order = "9 to 1" if "reversed_rabbits" in view["variants"] else "1 to 9"
    legend = f"Hats must run 1 to 9, and rabbits {order}. Discs show who has seen a rabbit."
    table.text(480, 348, legend, size=14, colour=MUTED)
    return table
