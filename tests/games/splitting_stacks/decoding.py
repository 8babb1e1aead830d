from tests.chance import CARDS
from tests.decoding import flags, from_viewer, number_of, one_hot, open_hands, padded, relative

ROLES = ["monochrome", "alternating", "upward", "downward"]
PHASES = ["drawing", "playing", "choosing a stack", "giving", "choosing a gift"]


def observation_from(view):
    holders = {card: relative(view, seat) for seat, cards in enumerate(view["given"]) for card in cards}
    return {
        "hand": flags(view["hands"][view["seat"]]),
        "played": flags(view["played"]),
        "given": [holders.get(card, 0) for card in CARDS[:52]],
        "top": padded([number_of(stack["top"]) for stack in view["stacks"]], 18, -1),
        "until_split": padded([stack["until_split"] for stack in view["stacks"]], 18),
        "roles": padded([one_hot(ROLES.index(role), 4) for role in from_viewer(view, view["roles"])], 4, [0] * 4),
        "hand_sizes": padded(from_viewer(view, view["hand_sizes"]), 4),
        "phase": one_hot(PHASES.index(view["phase"]), 5),
        "shown": number_of(view["shown"]),
        "receiver": relative(view, view["receiver"]),
        "served": padded(from_viewer(view, [seat in view["served"] for seat in range(view["players"])]), 4),
        "to_move": relative(view, view["to_move"]),
        "deck_size": view["deck_size"],
        "idle_turns": view["idle_turns"],
        "busy": view["busy"],
        "first_seat": relative(view, 0),
        "players": view["players"],
        "hand_limit": view["hand_limit"],
        "variants": [name in view["variants"] for name in ("two_stacks", "late_split", "royal_rotation")],
        "open_hands": open_hands(view),
    }
