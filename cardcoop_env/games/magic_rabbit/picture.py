"""The Magic Rabbit table."""

from cardcoop_env.authoring import RANK_NAMES, Scene, Target, View, scene_for
from cardcoop_env.games.magic_rabbit.doves import PILES
from cardcoop_env.games.magic_rabbit.observation import BY_PILE, DOVES
from cardcoop_env.games.magic_rabbit.rules import FLY, LOOK, SWAP_HATS, SWAP_PILES
from cardcoop_env.games.magic_rabbit.words import MOVES, bird_on
from cardcoop_env.present.scene import GOLD, GREEN, MUTED, RED, SEAT_COLOURS, prompt_for, spread

BIRDS, HATS, RABBITS, SEATS = 66, 144, 250, 320
OFFERS = {
    "look": "choose a face-down rabbit to look at",
    "swap hats": "two hats (spades) to swap",
    "swap piles": "two piles' labels to swap the piles",
    "move dove": "choose a dove and then its new place",
    "leave": "leave the doves",
}


def _target(name: str, pile: int, action: int) -> Target:
    return Target(f"{name} {pile}", BY_PILE[pile - 1], verbs=[MOVES[action].verb])


def _draw_pile(table: Scene, view: View, pile: int, x: float) -> None:
    turn = view["last_turn"] or {}
    deed = turn["deed"] if pile in turn.get("piles", ()) else None
    table.part()
    table.panel(x, 176, 84, 320, fill=None)  # on a phone, keeps the piles of one size
    table.panel(x, 20, 76, 34, fill=None, target=_target("whole pile", pile, SWAP_PILES))
    table.panel(x, BIRDS + 1, 64, 46, fill=None, target=_target("the top of pile", pile, FLY))
    table.text(x, 18, f"pile {pile}", size=14, colour=MUTED)
    if bird := bird_on(view, pile):
        target = Target(f"{bird} on pile {pile}", DOVES[view["doves"].index(pile)])
        flown = pile == turn.get("dove_to")
        table.token(x, BIRDS, "owl" if bird == "owl" else "dove", size=42, highlight=flown, target=target)
        if bird == "lovebird":
            table.badge(x + 30, BIRDS - 18, "love", colour=RED)
    elif pile == turn.get("dove_from"):
        table.panel(x, BIRDS, 30, 30, fill=None, outline=GOLD)
    hat, number = view["hats"][pile - 1], view["rabbits"][pile - 1]
    claim = "claim" if pile in view["hat_claims"] else ""
    marked, target = deed in ("swap hats", "swap piles"), _target("hat on pile", pile, SWAP_HATS)
    table.card(x, HATS, RANK_NAMES[hat - 1] + "S", highlight=marked, badge=claim, badge_colour=GREEN, target=target)
    rabbit = "JK1" if pile == view["joker"] else RANK_NAMES[number - 1] + "H" if number else None
    claim = "claim" if pile in view["place_claims"] else ""
    marked, target = deed in ("look", "swap piles"), _target("rabbit on pile", pile, LOOK)
    table.card(x, RABBITS, rabbit, highlight=marked, badge=claim, badge_colour=GREEN, target=target)
    if number and pile == view["joker"]:
        table.badge(x - 26, RABBITS + 40, f"= {number}")
    witnesses = view["seen_by"][pile - 1]
    for seat, at in zip(witnesses, spread(len(witnesses), 22, x), strict=True):
        table.token(at, SEATS, label=seat, colour=SEAT_COLOURS[seat], size=21)


def scene(view: View) -> Scene:
    used = f", {view['turns']} of {view['max_turns']} turns used" if view["max_turns"] else ""
    table = scene_for(view, height=364, status=view["phase"] + used)
    table.prompt = prompt_for(view, OFFERS)
    for pile, x in enumerate(spread(PILES, 100), 1):
        _draw_pile(table, view, pile, x)
    order = "9 to 1" if "reversed_rabbits" in view["variants"] else "1 to 9"
    discs = " Discs show who has seen a rabbit." if any(view["seen_by"]) else ""
    table.section()
    table.text(480, 348, f"Hats (spades) must run 1 to 9, and rabbits (hearts) {order}.{discs}", size=14, colour=MUTED)
    return table
