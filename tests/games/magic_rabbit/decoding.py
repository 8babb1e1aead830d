from tests.decoding import from_viewer, padded, relative

VARIANTS = (
    "reversed_rabbits",
    "joker_rabbit",
    "show_others",
    "four_doves",
    "five_doves",
    "lazy_doves",
    "lovebirds",
    "owl",
    "doves_follow_looks",
)


def marks(piles):
    return [pile in piles for pile in range(1, 10)]


def rows_by_seat(view, key):
    rows = [[seat in seats for seats in view[key]] for seat in range(view["players"])]
    return padded(from_viewer(view, rows), 4, [0] * 9)


def observation_from(view):
    turn = view["last_turn"] or {}
    return {
        "hats": view["hats"],
        "rabbits": [number or 0 for number in view["rabbits"]],
        "joker": marks([view["joker"]]),
        "doves": marks(view["doves"]),
        "owl": marks([view["owl"]]),
        "lovebirds": marks(view["lovebirds"]),
        "looked": rows_by_seat(view, "looked_by"),
        "sighted": rows_by_seat(view, "seen_by"),
        "hat_mover": [relative(view, seat) + 1 for seat in view["hat_moved_by"]],
        "pile_mover": [relative(view, seat) + 1 for seat in view["pile_moved_by"]],
        "hat_claims": marks(view["hat_claims"]),
        "place_claims": marks(view["place_claims"]),
        "last_deed": [turn.get("deed") == deed for deed in ("look", "swap hats", "swap piles")],
        "last_piles": marks(turn.get("piles", [])),
        "flown_from": marks([turn.get("dove_from")]),
        "flown_to": marks([turn.get("dove_to")]),
        "dove_step": view["phase"] == "moving a dove",
        "to_move": relative(view, view["to_move"]),
        "turns_left": view["max_turns"] - view["turns"],
        "max_turns": view["max_turns"],
        "players": view["players"],
        "variants": [name in view["variants"] for name in VARIANTS],
    }
