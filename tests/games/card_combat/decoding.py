from tests.chance import CARDS
from tests.decoding import flags, from_viewer, number_of, padded, relative

CHARACTERS = [rank + suit for suit in "CDHS" for rank in "JQK"]


def observation_from(view):
    in_play = {character["card"]: character for row in view["characters"] for character in row}
    lies_on = {card: CHARACTERS.index(name) + 1 for name, character in in_play.items() for card in character["cards"]}
    owned = [
        [name in fallen or in_play.get(name) in row for name in CHARACTERS]
        for row, fallen in zip(view["characters"], view["fallen"], strict=True)
    ]
    return {
        "hand": flags(view["hands"][view["seat"]], 54),
        "discards": flags(view["discards"], 54),
        "held": flags(view["held"], 54),
        "lies_on": [lies_on.get(card, 0) for card in CARDS[:52]],
        "characters": padded(from_viewer(view, owned), 4, [0] * 12),
        "health": [in_play[name]["health"] if name in in_play else 0 for name in CHARACTERS],
        "spent_jokers": [name in view["spent_jokers"] for name in ("JK1", "JK2")],
        "hand_sizes": padded(from_viewer(view, view["hand_sizes"]), 4),
        "old_cards": padded(from_viewer(view, view["old_cards"]), 4),
        "deck_size": view["deck_size"],
        "aiming": view["aiming"],
        "last_card": number_of(view["last_card"]),
        "last_target": CHARACTERS.index(view["last_target"]) if view["last_target"] else -1,
        "drew": view["drew"],
        "idle_turns": view["idle_turns"],
        "to_move": relative(view, view["to_move"]),
        "players": view["players"],
        "variants": [name in view["variants"] for name in ("joker_revive", "suited_buffs", "overheal", "teams")],
    }
