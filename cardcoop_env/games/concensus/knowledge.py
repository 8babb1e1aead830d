"""What the seats of Concensus deduce from a failure to follow suit, and samples of the hands that fit it."""

from cardcoop_env.authoring import Int, Row, below, count, deal, has, local_ints, members, rule, suit_of, whole_suit
from cardcoop_env.games.concensus import rules
from cardcoop_env.games.concensus.rules import CARD, DECK_SIZE, MAX_PLAYERS, NO_SUIT, SUITS_IN_DECK, Table


class Knowledge(Table):
    voids: Int  # holds `void_of(seat, suit)` once the seat has failed to follow that suit in this deal


@rule
def void_of(seat: int, suit: int) -> int:
    return SUITS_IN_DECK * seat + suit


@rule
def step(game: Knowledge, action: int) -> None:
    led_suit = game.led_suit
    if led_suit != NO_SUIT:
        game.voids |= int(suit_of(action - CARD) != led_suit) << void_of(game.seat, led_suit)
    rules.step(game, action)
    if not game.played:  # a new deal
        game.voids = 0


@rule
def ruled_out(voids: int, seat: int) -> int:
    """The cards of the suits that the seat has failed to follow."""
    cards = 0
    for suit in range(SUITS_IN_DECK):
        cards |= whole_suit(suit) * has(voids, void_of(seat, suit))
    return cards


@rule
def resample(game: Knowledge, seat: int) -> None:
    """Uniform over the deals that fit the voids, by rejection. The true deal fits, so some try is accepted."""
    if game.open_hands:
        return
    others = ((1 << game.players) - 1) ^ (1 << seat)
    unseen, sizes, fitting = game.stock, local_ints(MAX_PLAYERS), local_ints(MAX_PLAYERS)
    for other in members(others):
        unseen |= game.hands[other]
        sizes[other] = count(game.hands[other])
    for other in members(others):
        fitting[other] = unseen & ~ruled_out(game.voids, other)
    while not try_dealing(game, others, unseen, sizes, fitting):
        pass


@rule
def try_dealing(game: Knowledge, others: int, unseen: int, sizes: Row, fitting: Row) -> bool:
    """Deals each seat in turn from the cards left that fit it, starting with the seats that fewest fit.

    That alone would favour deals which leave later seats few hands to choose from. So the try goes on only with the
    chance (hands that the seat could get) / (a bound on that number which is the same in every try).
    """
    game.stock, waiting = unseen, others
    while waiting:
        holder = tightest(waiting, fitting)
        most = count(fitting[holder])
        for earlier in members(others ^ waiting):
            most -= max(sizes[earlier] - count(fitting[earlier] & ~fitting[holder]), 0)
        pile = game.stock & fitting[holder]
        for taken in range(sizes[holder] if count(pile) < most else 0):
            if below(game, most - taken) >= count(pile) - taken:
                return False
        game.hands[holder] = deal(game, pile, sizes[holder])
        game.stock ^= game.hands[holder]
        waiting ^= 1 << holder
    return True


@rule
def tightest(seats: int, fitting: Row) -> int:
    fewest, choice = DECK_SIZE, 0
    for seat in members(seats):
        if count(fitting[seat]) < fewest:
            fewest, choice = count(fitting[seat]), seat
    return choice
