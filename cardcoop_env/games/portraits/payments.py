"""What the cards of Portraits cost, and how a line can pay for them.

A line lies in the order of its cards' numbers, and a payment is named by its set of places in that line.
"""

import numpy as np

from cardcoop_env.authoring import (
    ACE,
    DECK,
    FACES,
    RANKS,
    SUITS,
    count,
    has,
    members,
    rank_of,
    rule,
    same_rank,
    suit_of,
    whole_suit,
    with_ranks,
)

LINE_SIZE = 5
PORTRAITS, ASSETS = FACES, DECK & ~FACES
SUIT_COUNT, SUIT_SIZE = len(SUITS), len(RANKS)
ASSET_RANKS = ASSETS & whole_suit(0)
ACE_PAYS = 11

# By the set of ranks held in one suit: what they pay. And by that sum: the set of the ranks that cost less.
_WORTH = np.array(
    [sum(ACE_PAYS if rank == ACE else rank + 1 for rank in members(ranks)) for ranks in range(ASSET_RANKS + 1)], np.int8
)
_MOST_WORTH = int(_WORTH.max())
_CHEAPER = np.array(
    [sum(1 << rank for rank in range(SUIT_SIZE) if rank + 1 < total) for total in range(_MOST_WORTH + 1)], np.int16
)


@rule
def price(card: int) -> int:
    return rank_of(card) + 1


@rule
def worth_in(assets: int, suit: int) -> int:
    """What the assets of one suit pay."""
    return int(_WORTH[assets >> SUIT_SIZE * suit & ASSET_RANKS])


@rule
def worth(assets: int) -> int:
    return worth_in(assets, 0) + worth_in(assets, 1) + worth_in(assets, 2) + worth_in(assets, 3)


@rule
def affordable(line: int, any_suit: int) -> int:
    """Every card that this line could buy."""
    cards = with_ranks(int(_CHEAPER[min(worth(line), _MOST_WORTH)])) & ASSETS if any_suit else 0
    for suit in range(SUIT_COUNT):
        cards |= int(_CHEAPER[worth_in(line, suit)]) << SUIT_SIZE * suit
    return cards


@rule
def tender_for(card: int, any_suit: int) -> int:
    """The assets that may go towards the price of this card."""
    return ASSETS if any_suit and has(ASSETS, card) else ASSETS & whole_suit(suit_of(card))


@rule
def first_of(cards: int) -> int:
    """The lowest card alone, as a set."""
    return cards & -cards


@rule
def without_first(cards: int) -> int:
    return cards & (cards - 1)


@rule
def next_subset(subset: int, cards: int) -> int:
    """Counts through the subsets of the cards as through binary numbers, from 0 round to 0."""
    return (subset - cards) & cards


@rule
def place_in(line: int, card: int) -> int:
    return count(line & ((1 << card) - 1))


@rule
def cards_at(line: int, places: int) -> int:
    cards = 0
    for place in range(LINE_SIZE):
        cards |= first_of(line) * has(places, place)
        line = without_first(line)
    return cards


@rule
def ways_to_match(line: int, card: int) -> int:
    """The payments of a swap or an exchange: any one asset of the card's rank."""
    ways = 0
    for twin in members(line & same_rank(1 << card)):
        places = 1 << place_in(line, twin)
        ways |= 1 << places
    return ways


@rule
def ways_to_buy(line: int, card: int, any_suit: int) -> int:
    """The payments of a purchase: any assets that are tender for the card and worth more than it."""
    purse, payment, ways = line & tender_for(card, any_suit), 0, 0
    # The purse's cards lie side by side, so their subsets and those of their places count up together.
    first_place = count(line & (first_of(purse) - 1))
    for subset in range(1, 1 << count(purse)):
        payment, places = next_subset(payment, purse), subset << first_place
        ways |= int(worth(payment) > price(card)) << places
    return ways
