"""What several of the built-in games do in the same way."""

from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType
from typing import Annotated, Any

import numpy as np

from cardcoop_env.authoring import (
    ALL_RANKS,
    OPEN_HANDS_OPTION,
    Array,
    Game,
    Measure,
    Options,
    Row,
    View,
    Words,
    card_names,
    count,
    left_of,
    rule,
    write_row,
)

Small = Annotated[int, "i1"]  # one byte, since a batch copies a short record faster
# `open_hands` is a reading where a game's source does not say that hands are hidden, and elsewhere our own option.
OPEN_HANDS_READING, OUR_OPEN_HANDS = replace(OPEN_HANDS_OPTION, reading=True), replace(OPEN_HANDS_OPTION, ours=True)


def standard_parts(
    observation: ModuleType, words: ModuleType, guide: ModuleType, picture: ModuleType
) -> dict[str, Any]:
    """The arguments of a `GameSpec` that all built-in games give alike, from the same names in these files."""
    optional = {name: getattr(words, name) for name in ("name_move", "consequences") if hasattr(words, name)}
    return {
        "observation": observation.Observation,
        "places": observation.PLACES,
        "moves": words.MOVES,
        "words": Words(words.RULES, words.view, words.describe, guide=guide.guide, **optional),
        "picture": picture.scene,
        "checked": False,  # for speed
    }


def sums_by_ranks(values: Sequence[int]) -> Array:
    """A table that gives, for every set of ranks, the sum of their values. `values` starts with the ace's."""
    is_member = np.arange(ALL_RANKS + 1)[:, None] >> np.arange(len(values)) & 1
    return np.asarray(is_member @ values, np.int8)


@rule
def ranks_in_suit(cards: int, suit: int) -> int:
    return cards >> 13 * suit & ALL_RANKS


@rule
def all_hands(hands: Row) -> int:
    """The cards of four seats' hands together. A seat that is not in the game holds none."""
    return hands[0] | hands[1] | hands[2] | hands[3]


@rule
def show_other_hands(game: Game, hands: Row, seat: int, field: Row) -> None:
    """Writes each other seat's cards into a row of the field, going clockwise."""
    for places in range(1, game.players):
        write_row(field, places - 1, hands[left_of(game, seat, places)])


@rule
def seen_from(game: Game, viewer: int, by_seat: int, width: int) -> int:
    """Renumbers a set that has `width` members for each seat, so that the viewer's come first. Later members stay."""
    all_seats = (1 << width * game.players) - 1
    twice_round = (by_seat & all_seats) | (by_seat & all_seats) << width * game.players
    return (twice_round >> width * viewer & all_seats) | (by_seat & ~all_seats)


@rule
def turns_taken(game: Any) -> float:
    return float(game.turns)


TURNS_TO_WIN = Measure("turns to win", turns_taken, wins_only=True)


def hands_in_view(game: Game, hands: Row, seat: int | None, open_hands: int = 0) -> View:
    """A view's `hands` and `hand_sizes`. A hidden hand is None, and a spectator, who has no seat, sees them all."""
    seats = range(game.players)
    return {
        "hands": [card_names(hands[other]) if open_hands or seat in (None, other) else None for other in seats],
        "hand_sizes": [count(hands[other]) for other in seats],
    }


def hand_in_words(view: View, seat: int) -> str:
    hand = view["hands"][seat]
    return f"{view['hand_sizes'][seat]} cards" if hand is None else " ".join(hand) or "no cards"


def cards_drawn(before: View, after: View) -> list[str]:
    """A sentence for the log if the reader's hand has gained cards."""
    seat = after["seat"]
    gained = [] if seat is None else [card for card in after["hands"][seat] if card not in before["hands"][seat]]
    return [f"You drew {' '.join(gained)}."] if gained else []


def counted(number: int, noun: str) -> str:
    """Such as "1 card" or "2 cards"."""
    return f"{number} {noun}{'s' * (number != 1)}"


def paragraphs(*texts: object) -> str:
    """A line for each text. One that applies only at some tables can be written as `condition and text`."""
    return "\n".join(text for text in texts if text and isinstance(text, str))


def who_sees_hands(options: Options) -> str:
    return "Every hand is face up." if options["open_hands"] else "Hands are hidden, and players do not talk."
