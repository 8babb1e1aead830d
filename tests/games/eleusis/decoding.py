from cardcoop_env.games.eleusis.words import MOVES
from tests.chance import CARDS
from tests.decoding import flags, from_viewer, number_of, one_hot, open_hands, padded, relative

FORMS, TESTS = ([move.name for move in moves] for moves in (MOVES[52:59], MOVES[59:]))
PHASES = ["playing", "choosing a form", "choosing the first test", "choosing the second test"]


def numbers_of(steps):
    if not steps:
        return [0, -1, -1]
    tests = [TESTS.index(step) for step in steps[1:]]
    return [FORMS.index(steps[0]), *padded(tests * 2 if steps[0] == "guess one test" else tests, 2, -1)]


def observation_from(view):
    rejected_at = {card: length for length, cards in enumerate(view["sidelines"], 1) for card in cards}
    return {
        "hand": flags(view["hands"][view["seat"]]),
        "mainline": padded([number_of(card) for card in view["mainline"]], 38, -1),
        "sidelines": [rejected_at.get(card, 0) for card in CARDS[:52]],
        "wrong_guesses": padded([numbers_of(steps) for steps in view["wrong_guesses"]], 36, [0] * 3),
        "guess": numbers_of(view["guess"]),
        "last_card": number_of(view["mainline"][-1]),
        "phase": one_hot(PHASES.index(view["phase"]), 4),
        "hand_sizes": padded(from_viewer(view, view["hand_sizes"]), 6),
        "to_move": relative(view, view["to_move"]),
        "deck_size": view["deck_size"],
        "players": view["players"],
        "rules": ["all", "easy", "medium", "hard"].index(view["rules"]),
        "open_hands": open_hands(view),
    }
