from tests.decoding import flags, from_viewer, number_of, one_hot, open_hands, padded, relative

REGIONS = ["clubs", "diamonds", "hearts", "spades"]


def observation_from(view):
    players = view["players"]
    seats = from_viewer(view, range(players))
    tokens = [*seats, *range(players, 4)]
    drawers = [*padded([f"player_{seat}" for seat in seats], 4, None), "rogue", "nobody"]
    return {
        "hand": flags(view["hands"][view["seat"]], 54),
        "discarded": flags(view["discarded"]),
        "deck_sizes": view["deck_sizes"],
        "open_regions": [region in view["open_regions"] for region in REGIONS],
        "tokens": [one_hot(REGIONS.index(view["tokens"][token]), 4) for token in tokens],
        "shown": [52 if view["shown"][token] == "doctor" else number_of(view["shown"][token]) for token in tokens],
        "hand_sizes": padded(from_viewer(view, view["hand_sizes"]), 4),
        "tallies": padded(from_viewer(view, view["tallies"]), 4, [0] * 4),
        "doctors_played": padded(from_viewer(view, view["doctors_played"]), 4),
        "doctor_drawers": [[name in view["doctor_drawers"][deck] for name in drawers] for deck in ("clubs", "spades")],
        "infected": padded([seat in view["infected"] for seat in seats], 4),
        "face_up": view["face_up"],
        "face_down": view["face_down"],
        "to_move": relative(view, view["to_move"]),
        "first_seat": relative(view, 0),
        "players": players,
        "variants": [name in view["variants"] for name in ("extra_hospital", "no_doctors")],
        "open_hands": open_hands(view, 54),
    }
