"""Helpers for each game's `decoding.py`, which rebuilds an observation's fields from a view."""

from tests.chance import CARDS


def flags(names, size=52):
    """A 1 for each of these cards."""
    return [int(name in names) for name in CARDS[:size]]


def number_of(name):
    return -1 if name is None else CARDS.index(name)


def one_hot(index, size):
    return [int(place == index) for place in range(size)]


def padded(values, size, filler=0):
    return list(values) + [filler] * (size - len(values))


def from_viewer(view, by_seat):
    """A list by seat, reordered to start with the viewer."""
    return [*by_seat[view["seat"] :], *by_seat[: view["seat"]]]


def relative(view, seat):
    return -1 if seat is None else (seat - view["seat"]) % view["players"]


def open_hands(view, size=52):
    return [flags(hand or [], size) for hand in from_viewer(view, view["hands"])[1:]]
