"""The rules of Concensus."""

from typing import Annotated

import numpy as np

from cardcoop_env.authoring import (
    ACE,
    DECK,
    KING,
    NO_CARD,
    Float,
    Game,
    Int,
    Row,
    allow_each,
    copy_field,
    has,
    left_of,
    local_ints,
    lose,
    members,
    rank_of,
    rule,
    suit_of,
    take_from,
    whole_suit,
    win,
)
from cardcoop_env.games.common import Small

MAX_PLAYERS = 7
MAX_HAND = 10
MAX_DEALS = 120
STARTING_LIVES = 5
NOBODY = NO_BID = NO_SUIT = -1
ALL_EXACT, OUT_OF_DEALS, OUT_OF_LIVES = 1, 2, 3
EXACT, MISSED = 1, 2

DECK_SIZE, SUITS_IN_DECK = 52, 4

# Actions.
CARD, BID = 0, DECK_SIZE


class Table(Game):
    hands: Annotated[Row, "i8", MAX_PLAYERS]
    stock: Int  # the cards left out of this deal, the upcard aside
    played: Int  # in this deal, the trick in progress included
    cut_short: Float  # the sum, over the missed deals, of the share of tricks that were never played

    hand_size: Small
    max_deals: Small
    open_hands: Small
    finer_progress: Small
    lives: Small

    deals: Small  # finished, exact or not
    deal_size: Small
    lives_left: Small
    dealer: Small
    upcard: Small
    trump: Small
    unbid: Small  # the bidding goes on while any trick is unclaimed
    tricks_left: Small
    bids: Annotated[Row, "i1", MAX_PLAYERS]
    tricks: Annotated[Row, "i1", MAX_PLAYERS]

    leader: Small
    led_suit: Small
    winning_seat: Small
    trick: Annotated[Row, "i1", MAX_PLAYERS]

    last_trick: Annotated[Row, "i1", MAX_PLAYERS]
    last_taker: Small
    last_deal: Small  # EXACT or MISSED, once a deal has finished
    last_seat: Small
    last_action: Small


def _height(card: int) -> int:
    return KING + 1 if rank_of(card) == ACE else rank_of(card)


def _higher_in_suit(card: int) -> int:
    return sum(1 << other for other in members(whole_suit(suit_of(card))) if _height(other) > _height(card))


_HIGHER = np.array([_higher_in_suit(card) for card in range(DECK_SIZE)], np.int64)


@rule
def higher_than(card: int) -> int:
    """The higher cards of the same suit, aces being high."""
    return int(_HIGHER[card])


@rule
def beating(card: int, trump: int) -> int:
    """The cards that would take a trick from this one."""
    return higher_than(card) | (0 if suit_of(card) == trump else whole_suit(trump))


@rule
def reset(game: Table) -> None:
    game.deal_size = game.hand_size
    game.lives_left = STARTING_LIVES if game.lives else 0
    game.last_seat = game.last_taker = NOBODY
    clear_trick(game)
    copy_field(game.last_trick, game.trick)
    start_deal(game, game.players - 1)


@rule
def start_deal(game: Table, dealer: int) -> None:
    # Most of the deck is dealt, which is much faster from a list than from a set.
    pack, remaining, stock = local_ints(DECK_SIZE), DECK_SIZE, DECK
    for card in range(DECK_SIZE):
        pack[card] = card
    for seat in range(game.players):
        hand = 0
        for _ in range(game.deal_size):
            hand |= 1 << take_from(game, pack, max(remaining, 1))  # `max` spares a test for a negative index
            remaining -= 1
        game.hands[seat] = hand
        stock ^= hand
    open_bidding(game, dealer, stock, take_from(game, pack, remaining))


@rule
def open_bidding(game: Table, dealer: int, undealt: int, upcard: int) -> None:
    game.upcard, game.trump, game.stock = upcard, suit_of(upcard), undealt ^ (1 << upcard)
    game.played = 0
    for seat in range(MAX_PLAYERS):
        game.bids[seat], game.tricks[seat] = NO_BID, 0
    game.unbid = game.tricks_left = game.deal_size
    game.dealer = dealer
    game.seat = game.leader = left_of(game, dealer, 1)


@rule
def clear_trick(game: Table) -> None:
    for seat in range(MAX_PLAYERS):
        game.trick[seat] = NO_CARD
    game.led_suit, game.winning_seat = NO_SUIT, NOBODY


@rule
def legal_moves(game: Table) -> None:
    bids, cards = open_bids(game), playable_cards(game)
    allow_each(game, 0, bids << BID if game.unbid else cards << CARD)


@rule
def open_bids(game: Table) -> int:
    """From 0 to the tricks that no bid has claimed."""
    return (1 << (game.unbid + 1)) - 1


@rule
def playable_cards(game: Table) -> int:
    """A player follows suit if they can."""
    hand = game.hands[game.seat]
    following = 0 if game.led_suit == NO_SUIT else hand & whole_suit(game.led_suit)
    return following if following else hand


@rule
def step(game: Table, action: int) -> None:
    game.last_seat, game.last_action = game.seat, action
    if action >= BID:
        bid(game, action - BID)
    else:
        play(game, action - CARD)


@rule
def bid(game: Table, tricks: int) -> None:
    game.bids[game.seat] = tricks
    game.unbid -= tricks
    game.seat = left_of(game, game.seat, 1)
    if game.unbid == 0 or game.seat == game.dealer:
        close_bidding(game)


@rule
def close_bidding(game: Table) -> None:
    """Bids that leave no choice are made at once: the dealer's, and the zeros after the last trick is claimed."""
    for seat in range(MAX_PLAYERS):
        game.bids[seat] = max(game.bids[seat], 0)  # NO_BID becomes 0
    game.bids[game.dealer], game.unbid = game.unbid, 0
    game.seat = game.leader


@rule
def play(game: Table, card: int) -> None:
    seat = game.seat
    game.hands[seat] ^= 1 << card
    game.played |= 1 << card
    game.trick[seat] = card
    leads = seat == game.leader
    game.led_suit = suit_of(card) if leads else game.led_suit
    best = seat if leads else game.winning_seat
    game.winning_seat = seat if has(beating(game.trick[best], game.trump), card) else best
    game.seat = left_of(game, seat, 1)
    if game.seat == game.leader:
        take_trick(game, game.winning_seat)


@rule
def take_trick(game: Table, taker: int) -> None:
    copy_field(game.last_trick, game.trick)
    clear_trick(game)
    game.seat = game.leader = game.last_taker = taker
    game.tricks[taker] += 1
    game.tricks_left -= 1
    if game.tricks[taker] > game.bids[taker]:
        end_deal(game, MISSED)
    elif game.tricks_left == 0:  # the bids add up to the tricks, so if nobody is over then nobody is under
        end_deal(game, EXACT)


@rule
def end_deal(game: Table, result: int) -> None:
    game.deals += 1
    game.last_deal = result
    game.cut_short += game.tricks_left / game.deal_size
    if result == EXACT:
        game.deal_size -= 1
    if game.lives:
        game.lives_left += 1 if result == EXACT else -1
    if game.deal_size == 0:
        win(game, ALL_EXACT)
    elif game.lives and game.lives_left == 0:
        lose(game, OUT_OF_LIVES)
    elif game.deals == game.max_deals:
        lose(game, OUT_OF_DEALS)
    else:
        start_deal(game, left_of(game, game.dealer, 1))


@rule
def progress(game: Table, seat: int) -> float:
    """The share of the exact deals that the team has made. A finer measure also tells a near miss from a bad one."""
    return (game.hand_size - game.deal_size - game.finer_progress * game.cut_short) / game.hand_size


@rule
def deals_needed(game: Table) -> float:
    """A game that is not won counts as all the deals allowed, and one more for each exact deal still missing."""
    return game.deals if game.outcome == ALL_EXACT else game.max_deals + game.deal_size
