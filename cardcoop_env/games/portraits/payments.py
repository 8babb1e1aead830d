"""What the cards of Portraits cost, and how a line can pay for them.

A line lies in the order of its cards' numbers. A move names a payment by its places in the line, as a set: 0b101 gives
up the first and the third card. The *ways* to pay for a card are a set of such numbers.
"""

import numpy as np

from cardcoop_env.authoring import (
    CLUBS,
    DECK,
    DIAMONDS,
    FACES,
    HEARTS,
    SPADES,
    count,
    has,
    members,
    rank_of,
    rule,
    same_rank,
    suit_of,
    whole_suit,
)
from cardcoop_env.games.common import ranks_in_suit, sums_by_ranks

LINE_SIZE = 5
PORTRAITS, ASSETS = FACES, DECK & ~FACES
ACE_PAYS = 11


@rule
def price(card: int) -> int:
    """A number card costs its number, an ace 1, and the portraits 11, 12 and 13."""
    return rank_of(card) + 1


_WORTH = sums_by_ranks([ACE_PAYS, *range(2, 11)])
# By what is paid: the cards that cost strictly less.
_CHEAPER = np.array(
    [sum(1 << card for card in members(DECK) if price(card) < paid) for paid in range(4 * int(_WORTH.max()) + 1)]
)


@rule
def worth_in(assets: int, suit: int) -> int:
    """What the assets of one suit pay."""
    return int(_WORTH[ranks_in_suit(assets, suit)])


@rule
def worth(assets: int) -> int:
    return worth_in(assets, CLUBS) + worth_in(assets, DIAMONDS) + worth_in(assets, HEARTS) + worth_in(assets, SPADES)


@rule
def tender_for(card: int, any_suit: int) -> int:
    """The assets that may pay for this card: those of its suit or, for an asset under `any_suit`, all."""
    return ASSETS if any_suit and has(ASSETS, card) else ASSETS & whole_suit(suit_of(card))


@rule
def affordable(line: int, any_suit: int) -> int:
    """Every card that this line could buy."""
    cards = int(_CHEAPER[worth(line)]) & ASSETS if any_suit else 0
    for suit in range(4):
        cards |= int(_CHEAPER[worth_in(line, suit)]) & whole_suit(suit)
    return cards


@rule
def ways_to_buy(line: int, card: int, any_suit: int) -> int:
    """A purchase gives up one or more assets that may pay for the card, and are worth strictly more than it."""
    spendable, payment, ways = line & tender_for(card, any_suit), 0, 0
    # The spendable cards lie side by side in the line, so their subsets and those of their places come in one order.
    first_place = count(line & (first_of(spendable) - 1))
    for places in range(1, 1 << count(spendable)):
        payment = next_subset(payment, spendable)
        ways |= int(worth(payment) > price(card)) << (places << first_place)
    return ways


@rule
def ways_to_match(line: int, card: int) -> int:
    """A swap or an exchange gives up one asset of the card's rank."""
    ways = 0
    for asset in members(line & same_rank(1 << card)):
        places = 1 << place_in(line, asset)
        ways |= 1 << places
    return ways


@rule
def next_subset(subset: int, cards: int) -> int:
    """Steps through every subset of the cards, from the empty one to the whole and then back to the empty one."""
    return (subset - cards) & cards


@rule
def place_in(line: int, card: int) -> int:
    lower_cards = (1 << card) - 1
    return count(line & lower_cards)


@rule
def first_of(cards: int) -> int:
    """The lowest card alone, as a set."""
    return cards & -cards


@rule
def cards_at(line: int, places: int) -> int:
    cards = 0
    for place in range(LINE_SIZE):
        cards |= first_of(line) if has(places, place) else 0
        line ^= first_of(line)
    return cards
