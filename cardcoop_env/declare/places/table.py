"""The part of a record that holds the cards, and the rules that all the others here build on.

Places are numbered from 0. Each has a stretch of `_cards`, which lists its cards from the bottom up if it keeps an
order, and otherwise from the lowest. Rules know a card by the number of its first copy.
"""

from typing import Any

import numpy as np

from cardcoop_env.compiler.bits import has, signed
from cardcoop_env.compiler.checks import require
from cardcoop_env.compiler.jit import compiled_form, rule, trusted
from cardcoop_env.compiler.records import Array, Row
from cardcoop_env.declare.game import Game

NONE = -1
"""The value of an optional counter that holds nothing."""
EVERYONE = -1
FORGOTTEN = 1 << 62  # in `_blind`: this is a sample for one of those seats, so not even a spectator knows


class Table(Game):
    """Describes the record that `derive` makes, for the type checker."""

    open_hands: int
    _sets: Array  # by place, the set of its cards, in words of 64
    _sizes: Row
    _cards: Array
    _last_action: int
    _last_seat: int
    _blind: int  # the seats that did not see a card which the last move chose
    _judged: int  # whether `step` left the game going, so that only `judge` or `stuck` can have ended it
    _next_seat: int  # whose turn it was by then

    # Only a game that takes notes has these. See `notes.py` and `claims.py`.
    _masks: Array
    _tokens: Array
    _seen_by: Row
    _private_notes: int
    _claims: int
    _claim_sets: Array
    _claim_terms: Array

    # The rest are constants, and take no room.
    _notes: Any
    _CARDS: int
    _WORDS: int
    _PLACES: int
    _NO_COPIES: bool
    _DEAL: np.dtype[Any]
    _SET: np.dtype[Any]
    _START: Row  # by place
    _ROOM: Row
    _VIEWERS: Row
    _IS_HAND: Row
    _IS_MARKS: Row
    _KEEPS_ORDER: Row
    _FIRST_COPY: Row  # by card
    _NEXT_COPY: Row
    _COPIES: Array
    _COLUMN: Row  # its index along the observation's axis of cards
    _COLUMNS: int


@trusted
def widened(number: int) -> int:
    """A field's small integer as an int64. Each other type would have the rules that take it compiled again."""
    return int(np.int64(number))


@trusted
def size_of(game: Table, place: int) -> int:
    return widened(game._sizes[place])


@trusted
def all_seats(game: Table) -> int:
    return (1 << game.players) - 1


@trusted
def viewers(game: Table, place: int) -> int:
    """The set of the seats that see a place."""
    return (game._VIEWERS[place] | -(game._IS_HAND[place] & game.open_hands)) & all_seats(game)


@trusted
def sees(game: Table, seat: int, place: int) -> bool:
    return has(viewers(game, place), seat)


@trusted
def is_public(game: Table, place: int) -> bool:
    return viewers(game, place) == all_seats(game)


def bit(card: int) -> int:
    """A card's bit within its word of a set."""
    return signed(1 << (int(card) & 63))


@compiled_form(bit)
def _bit(card: int) -> int:
    return 1 << (card & 63)


@trusted
def includes(words: Array, card: int) -> bool:
    return bool(words[card >> 6] & bit(card) != 0)


@trusted
def is_card(game: Table, card: int) -> bool:
    return 0 <= card < game._CARDS and (game._NO_COPIES or game._FIRST_COPY[card] == card)


@trusted
def holds(game: Table, place: int, card: int) -> bool:
    return 0 <= card < game._CARDS and bool(game._sets[place, card >> 6] & bit(card) != 0)


@trusted
def card_at(game: Table, place: int, index: int) -> int:
    return widened(game._cards[game._START[place] + index])


@trusted
def index_of(game: Table, place: int, card: int) -> int:
    """The index of the card's topmost copy, or -1."""
    found = -1
    for index in range(size_of(game, place)):
        found = index if card_at(game, place, index) == card else found
    return found


@trusted
def sorted_index(game: Table, place: int, card: int) -> int:
    """Where a card belongs in a place that keeps no order."""
    lower = 0
    for index in range(size_of(game, place)):
        lower += card_at(game, place, index) < card
    return lower


@trusted
def remove_from(row: Array, start: int, size: int, index: int) -> None:
    for at in range(start + index, start + size - 1):
        row[at] = row[at + 1]
    row[start + size - 1] = 0


@trusted
def insert_into(row: Array, start: int, size: int, index: int, value: int) -> None:
    for at in range(start + size, start + index, -1):
        row[at] = row[at - 1]
    row[start + index] = value


@trusted
def take_out(game: Table, place: int, index: int) -> None:
    card = card_at(game, place, index)
    remove_from(game._cards, game._START[place], size_of(game, place), index)
    game._sizes[place] -= 1
    if game._NO_COPIES or index_of(game, place, card) < 0:
        game._sets[place, card >> 6] &= ~bit(card)


@trusted
def put_in(game: Table, place: int, index: int, card: int) -> None:
    insert_into(game._cards, game._START[place], size_of(game, place), index, card)
    game._sizes[place] += 1
    game._sets[place, card >> 6] |= bit(card)


@trusted
def count_among(game: Table, place: int, words: Array) -> int:
    """How many of a place's cards are in a set."""
    total = 0
    for index in range(size_of(game, place)):
        total += includes(words, card_at(game, place, index))
    return total


@rule
def collect(game: Table, cards: Any, words: Array) -> None:
    """Adds every copy of each of the cards to a set."""
    for card in cards:
        require(0 <= card < game._CARDS, "a number that is no card of the deck was given as one")
        for word in range(game._WORDS):
            words[word] |= game._COPIES[card, word]
