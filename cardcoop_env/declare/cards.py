"""Cards are numbers, suit * 13 + rank, and sets of cards are bit sets. The jokers are 52 and 53."""

from cardcoop_env.compiler.bits import members
from cardcoop_env.compiler.jit import rule
from cardcoop_env.declare.axes import Deck

CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
ACE, JACK, QUEEN, KING = 0, 10, 11, 12
JOKER = 52
NO_CARD = -1

ALL_RANKS = (1 << 13) - 1
DECK = (1 << 52) - 1
JOKERS = 3 << JOKER
RED = ALL_RANKS << 13 * DIAMONDS | ALL_RANKS << 13 * HEARTS
BLACK = DECK & ~RED
ACES = 1 | 1 << 13 | 1 << 26 | 1 << 39
FACES = ACES << JACK | ACES << QUEEN | ACES << KING

RANK_NAMES = "A23456789TJQK"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
CARD_NAMES = (*(rank + suit for suit in "CDHS" for rank in RANK_NAMES), "JK1", "JK2")

STANDARD_DECK = Deck(CARD_NAMES, SUIT_NAMES, RANK_NAMES)
CARDS, CARDS_AND_JOKERS = STANDARD_DECK.cards.only(range(JOKER)), STANDARD_DECK.cards
SUITS, RANKS = STANDARD_DECK.suits, STANDARD_DECK.ranks
# The symmetries of a game that treats all suits the same, and of one that cares only whether colours match.
SUITS_ALIKE = STANDARD_DECK.suits_alike()
COLOURS_ALIKE = (
    STANDARD_DECK.suit_symmetry("clubs and spades change places", [SPADES, DIAMONDS, HEARTS, CLUBS]),
    STANDARD_DECK.suit_symmetry("red and black change places", [DIAMONDS, CLUBS, SPADES, HEARTS]),
)


@rule
def _thirteens_in(card: int) -> int:
    """`card // 13` for any card, without the division."""
    return card * 79 >> 10


@rule
def suit_of(card: int) -> int:
    """A joker's suit is 4."""
    return _thirteens_in(card)


@rule
def rank_of(card: int) -> int:
    return card - 13 * _thirteens_in(card)


@rule
def is_red(card: int) -> bool:
    return (RED >> card) & 1 != 0


@rule
def whole_suit(suit: int) -> int:
    return ALL_RANKS << 13 * suit


@rule
def ranks_in(cards: int) -> int:
    """The set of ranks among the cards, jokers aside."""
    return (cards | cards >> 13 | cards >> 26 | cards >> 39) & ALL_RANKS


@rule
def same_rank(cards: int) -> int:
    """Every card that has the rank of one of these."""
    return with_ranks(ranks_in(cards))


@rule
def with_ranks(ranks: int) -> int:
    """Every card whose rank is in the set."""
    return ranks * ACES


def card_name(card: int) -> str | None:
    return None if card == NO_CARD else CARD_NAMES[card]


def card_names(cards: int) -> list[str]:
    return [CARD_NAMES[card] for card in members(cards)]
