"""The standard deck. A card is the number `suit * 13 + rank`, and the jokers are 52 and 53.

A set of cards is a bit set: an integer in which bit n says whether card n is a member.
"""

from cardcoop_env.compiler.bits import members
from cardcoop_env.compiler.jit import rule
from cardcoop_env.declare.axes import Deck

CLUBS = 0
"""A suit."""
DIAMONDS = 1
"""A suit."""
HEARTS = 2
"""A suit."""
SPADES = 3
"""A suit."""
ACE = 0
"""The lowest rank. Ranks count from 0, so the two is 1 and the ten is 9."""
JACK = 10
"""A rank."""
QUEEN = 11
"""A rank."""
KING = 12
"""The highest rank."""
JOKER = 52
"""The first joker's card number. The second's is one more."""
NO_CARD = -1
"""The value of a field that holds no card."""

ALL_RANKS = (1 << 13) - 1
"""The set of the 13 ranks."""
DECK = (1 << 52) - 1
"""The set of the 52 cards, without jokers."""
JOKERS = 3 << JOKER
"""The set of both jokers."""
RED = ALL_RANKS << 13 * DIAMONDS | ALL_RANKS << 13 * HEARTS
"""The set of the diamonds and hearts."""
BLACK = DECK & ~RED
"""The set of the clubs and spades."""
ACES = 1 | 1 << 13 | 1 << 26 | 1 << 39
"""The set of the four aces."""
FACES = ACES << JACK | ACES << QUEEN | ACES << KING
"""The set of the jacks, queens and kings."""

RANK_NAMES = "A23456789TJQK"
"""A character for each rank."""
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
"""A word for each suit."""
CARD_NAMES = (*(rank + suit for suit in "CDHS" for rank in RANK_NAMES), "JK1", "JK2")
"""Each card's name, such as "7H", "TS" or "JK1"."""

STANDARD_DECK = Deck(CARD_NAMES, SUIT_NAMES, RANK_NAMES)
"""The 52 cards and two jokers, which a spec has unless it gives another `deck`."""
CARDS = STANDARD_DECK.cards.only(range(JOKER))
"""The axis of the 52 cards."""
CARDS_AND_JOKERS = STANDARD_DECK.cards
"""The axis of all 54 cards."""
SUITS = STANDARD_DECK.suits
"""The axis of the four suits."""
RANKS = STANDARD_DECK.ranks
"""The axis of the 13 ranks."""
SUITS_ALIKE = STANDARD_DECK.suits_alike()
"""The `symmetries` of a game that treats all suits the same."""
COLOURS_ALIKE = (
    STANDARD_DECK.suit_symmetry("clubs and spades change places", [SPADES, DIAMONDS, HEARTS, CLUBS]),
    STANDARD_DECK.suit_symmetry("red and black change places", [DIAMONDS, CLUBS, SPADES, HEARTS]),
)
"""The `symmetries` of a game that cares only whether suits or colours match."""


@rule
def _thirteens_in(card: int) -> int:
    """`card // 13` for any card, without the division."""
    return card * 79 >> 10


@rule
def suit_of(card: int) -> int:
    """A card's suit. A joker's is 4."""
    return _thirteens_in(card)


@rule
def rank_of(card: int) -> int:
    """A card's rank, from 0 to 12. It means nothing for a joker."""
    return card - 13 * _thirteens_in(card)


@rule
def is_red(card: int) -> bool:
    """Whether the card is a diamond or a heart."""
    return (RED >> card) & 1 != 0


@rule
def whole_suit(suit: int) -> int:
    """The set of the 13 cards of a suit."""
    return ALL_RANKS << 13 * suit


@rule
def ranks_in(cards: int) -> int:
    """The set of the ranks in a set of cards, jokers aside."""
    return (cards | cards >> 13 | cards >> 26 | cards >> 39) & ALL_RANKS


@rule
def same_rank(cards: int) -> int:
    """The set of all cards that share a rank with one in this set."""
    return with_ranks(ranks_in(cards))


@rule
def with_ranks(ranks: int) -> int:
    """The set of all cards whose rank is in this set of ranks."""
    return ranks * ACES


def card_name(card: int) -> str | None:
    """A card's name, such as "7H", or None for `NO_CARD`. It is for uncompiled code."""
    return None if card == NO_CARD else CARD_NAMES[card]


def card_names(cards: int) -> list[str]:
    """The names of the cards in a set, lowest number first. It is for uncompiled code."""
    return [CARD_NAMES[card] for card in members(cards)]
