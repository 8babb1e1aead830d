from tests.chance import CARDS
from tests.decoding import flags, from_viewer, number_of, one_hot, open_hands, padded, relative

PHASES = ["playing", "playing the drawn card", "drawing", "melding the deepest", "melding"]


def of_role(view, key, role):
    """That key's values for the role's seats, the near one first."""
    pairs = zip(from_viewer(view, view[key]), from_viewer(view, view["roles"]), strict=True)
    return [value for value, other in pairs if other == role]


def by_card(groups):
    """For each card, 1 + the index of the group that holds it."""
    numbers = {card: number for number, group in enumerate(groups, 1) for card in group}
    return [numbers.get(card, 0) for card in CARDS[:52]]


def observation_from(view):
    return {
        "hand": flags(view["hands"][view["seat"]]),
        "pile": by_card([card] for card in view["pile"]),
        "melded": by_card([card for meld in view[kind] for card in meld] for kind in ("runs", "sets")),
        "taken": by_card(of_role(view, "taken", "rummy")),
        "suits_played": padded(of_role(view, "suits_played", "uno"), 2, [0] * 4),
        "suits_drawn_on": padded(of_role(view, "suits_drawn_on", "uno"), 2, [0] * 4),
        "hand_sizes": padded(from_viewer(view, view["hand_sizes"]), 4),
        "phase": one_hot(PHASES.index(view["phase"]) if view["phase"] else None, 5),
        "top": number_of(view["pile"][-1] if view["pile"] else None),
        "drawn": number_of(view["drawn"]),
        "owed": number_of(view["owed"]),
        "points": [min(view["points"], 100), min(max(view["points"] - 100, 0), 100)],
        "pile_size": len(view["pile"]),
        "stock_size": view["stock_size"],
        "circle_size": view["circle_size"],
        "senior_gone": view["senior_gone"],
        "plays_rummy": view["roles"][view["seat"]] == "rummy",
        "to_move": relative(view, view["to_move"]),
        "first_seat": relative(view, 0),
        "players": view["players"],
        "senior_only": "senior_only" in view["variants"],
        "open_hands": open_hands(view),
    }
