"""The part of a record that holds the cards, and the rules that all the others here build on.

Places are numbered from 0, the hidden ones first. Each has a set of its cards and, if it keeps an order, a stretch of
`_cards` that lists them from the bottom up. Rules know a card by the number of its first copy. A place with two copies
has the first two in its set, whichever others lie elsewhere, so nothing tells copies apart.
"""

from typing import Any

import numpy as np

from cardcoop_env.compiler.bits import count, has, members, nth, signed
from cardcoop_env.compiler.checks import require
from cardcoop_env.compiler.jit import compiled_form, rule, subroutine, trusted
from cardcoop_env.compiler.lists import local_list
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
    _pool: Row
    _tokens_used: int
    _tokens_made: int
    _seen_by: Row
    _summaries: Array
    _changed: int
    _private_notes: int
    _claims: int
    _claim_sets: Array
    _claim_terms: Array

    # The rest are constants, and take no room.
    _notes: Any
    _CARDS: int
    _WORDS: int
    _PLACES: int
    _HIDDEN: int  # how many of them are not declared public
    _NOTE_ROWS: int
    _NO_COPIES: bool
    _DEAL: np.dtype[Any]
    _SET: np.dtype[Any]
    _START: Row  # by place
    _TOKEN_START: Row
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


def unsigned(index: int) -> int:
    """An index that is not negative. Compiled code then spares the test for one that counts from the end."""
    return index


@compiled_form(unsigned)
def _unsigned(index: int) -> int:
    return index & 0x7FFFFFFF


@trusted
def size_of(game: Table, place: int) -> int:
    return widened(game._sizes[unsigned(place)])


@trusted
def all_seats(game: Table) -> int:
    return (1 << game.players) - 1


@trusted
def viewers(game: Table, place: int) -> int:
    """The set of the seats that see a place."""
    return (game._VIEWERS[place] | -(game._IS_HAND[place] & game.open_hands)) & all_seats(game)


@trusted
def sees(game: Table, seat: int, place: int) -> bool:
    return has(game._VIEWERS[unsigned(place)], seat) | (game._IS_HAND[unsigned(place)] & game.open_hands != 0)


def bit(card: int) -> int:
    """A card's bit within its word of a set."""
    return signed(1 << (int(card) & 63))


@compiled_form(bit)
def _bit(card: int) -> int:
    return 1 << (card & 63)


@trusted
def includes(words: Array, card: int) -> bool:
    return bool(words[unsigned(card) >> 6] & bit(card) != 0)


@trusted
def is_card(game: Table, card: int) -> bool:
    return 0 <= card < game._CARDS and (game._NO_COPIES or game._FIRST_COPY[card] == card)


@trusted
def holds(game: Table, place: int, card: int) -> bool:
    return is_card(game, card) and bool(game._sets[unsigned(place), card >> 6] & bit(card) != 0)


@trusted
def add_copy(game: Table, words: Array, card: int) -> None:
    while not game._NO_COPIES and includes(words, card):
        card = game._NEXT_COPY[card]
    words[unsigned(card) >> 6] |= bit(card)


@trusted
def remove_copy(game: Table, words: Array, card: int) -> None:
    while not game._NO_COPIES and game._NEXT_COPY[card] != NONE and includes(words, game._NEXT_COPY[card]):
        card = game._NEXT_COPY[card]
    words[unsigned(card) >> 6] &= ~bit(card)


@trusted
def list_set(game: Table, words: Array, cards: Array) -> int:
    """Lists a place's set from the lowest card, and returns the length."""
    length = 0
    for word in range(game._WORDS):
        for member in members(words[word]):
            card = copy = 64 * word + member
            while copy != NONE and is_card(game, card) and includes(words, copy):
                cards[length], length = card, length + 1
                copy = NONE if game._NO_COPIES else game._NEXT_COPY[copy]
    return length


@trusted
def nth_in_set(game: Table, words: Array, index: int) -> int:
    if not game._NO_COPIES:
        cards = local_list()
        list_set(game, words, cards)
        return widened(cards[index])
    word = 0
    while word < game._WORDS - 1 and index >= count(words[word]):
        word, index = word + 1, index - count(words[word])
    return 64 * word + nth(words[word], index)


@trusted
def listed_at(game: Table, place: int, index: int) -> int:
    """`card_at` for a place that keeps an order."""
    return widened(game._cards[unsigned(game._START[place] + index)])


@subroutine
def card_at(game: Table, place: int, index: int) -> int:
    return listed_at(game, place, index) if game._KEEPS_ORDER[place] else nth_in_set(game, game._sets[place], index)


@trusted
def remove_from(row: Array, start: int, size: int, index: int) -> None:
    for at in range(start + index, start + size - 1):
        row[at] = row[at + 1]
    row[unsigned(start + size - 1)] = 0


@trusted
def insert_into(row: Array, start: int, size: int, index: int, value: int) -> None:
    for at in range(start + size, start + index, -1):
        row[at] = row[at - 1]
    row[unsigned(start + index)] = value


@trusted
def count_among(game: Table, place: int, words: Array) -> int:
    """How many of a place's cards are in a set, which has all the copies of its cards."""
    return sum(count(game._sets[place, word] & words[word]) for word in range(game._WORDS))


@rule
def collect(game: Table, cards: Any, words: Array) -> None:
    """Adds every copy of each of the cards to a set. The further copies' own numbers are passed over."""
    for card in cards:
        require(0 <= card < game._CARDS, "a number that is no card of the deck was given as one")
        for word in range(game._WORDS if is_card(game, card) else 0):
            words[word] |= game._COPIES[card, word]
