from tests.decoding import from_viewer, padded, relative

CELLS = [column + row for row in "1234" for column in "abcd"]


def rank(name):
    return 0 if name is None else 14 if name.startswith("JK") else "A23456789TJQK".index(name[0]) + 1


def ranks_of(hand):
    return padded([rank(name) for name in hand or []], 6)


def observation_from(view):
    grid = [name for row in view["grid"] for name in row]
    hands, jokers = from_viewer(view, view["hands"]), "jokers" in view["variants"]
    seen = [rank(name) for name in grid + view["removed"] + hands[0]]
    in_deck = [*padded([4] * view.get("highest_rank", 13), 13), 2 * jokers]
    last_cells = [CELLS.index(cell) if cell else -1 for cell in from_viewer(view, view["last_cells"])]
    return {
        "grid": [rank(name) for name in grid],
        "occupied": [name is not None for name in grid],
        "hand": ranks_of(hands[0]),
        "unseen": [copies - seen.count(number) for number, copies in enumerate(in_deck, 1)],
        "hand_sizes": padded(from_viewer(view, view["hand_sizes"]), 4),
        "last_cells": padded(last_cells, 4, -1),
        "removing": view["phase"] == "removing",
        "to_move": relative(view, view["to_move"]),
        "deck_size": view["deck_size"],
        "players": view["players"],
        "hand_size": view["hand_size"],
        "jokers": jokers,
        "open_hands": [ranks_of(hand) for hand in hands[1:]],
    }
