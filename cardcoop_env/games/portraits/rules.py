"""The rules of Portraits."""

from typing import Annotated

import numpy as np

from cardcoop_env.authoring import (
    DECK,
    FACES,
    NO_CARD,
    Game,
    Int,
    Row,
    allow,
    allow_each,
    count,
    deal,
    has,
    left_of,
    lose,
    lowest,
    members,
    pick,
    rank_of,
    rule,
    same_rank,
    suit_of,
    whole_suit,
    win,
    with_ranks,
)

MAX_PLAYERS = 4
LINE_SIZE = MARKET_SIZE = MAX_EXCHANGES = 5
PORTRAITS, ASSETS = FACES, DECK & ~FACES
ALL_PORTRAITS, OVERFLOW, FROZEN = 1, 2, 3
PASSED, CHOSE, BOUGHT, SWAPPED, EXCHANGED = range(5)

# Actions. A move names the card to take, and then the places in the line of the cards to give up for it:
# action GIVE_UP + n gives up the set of places n + 1. A line lies in the order of its cards' numbers.
PAYMENTS = (1 << LINE_SIZE) - 1
TAKE, GIVE_UP, PASS = 0, 52, 52 + PAYMENTS

# By the set of ranks held in one suit: what they pay, an ace as 11. And by that sum: the ranks that cost less.
_WORTH = np.array([sum(rank + 1 if rank else 11 for rank in members(ranks)) for ranks in range(1 << 10)], np.int8)
_CHEAPER = np.array([sum(1 << rank for rank in range(13) if rank + 1 < total) for total in range(66)], np.int16)


class Portraits(Game):
    any_suit: Int
    costly_swaps: Int

    draw_pile: Int
    discards: Int
    public: Int
    private: Int
    vault: Int
    lines: Annotated[Row, "i8", MAX_PLAYERS]

    wanted: Int  # the card that is waiting to be paid for
    exchanges: Int  # made this turn
    idle_turns: Int  # since the last market transaction
    turns: Int

    last_seat: Int
    last_deed: Int
    last_taken: Int
    last_given: Int  # a set
    last_drawn: Int  # a set


@rule
def reset(game: Portraits) -> None:
    while not set_up(game):
        pass
    open_market(game)


@rule
def open_market(game: Portraits) -> None:
    game.wanted = game.last_taken = NO_CARD
    game.last_seat, game.last_drawn = -1, 0


@rule
def set_up(game: Portraits) -> bool:
    """Deals from the whole deck, and says whether the private market held out."""
    game.public, game.private = deal(game, DECK, MARKET_SIZE), 0
    game.draw_pile = DECK ^ game.public
    for seat in range(game.players):
        game.lines[seat] = 0
        fill_line(game, seat)
        if overflows(game):
            return False
    return True


@rule
def price(card: int) -> int:
    return rank_of(card) + 1


@rule
def worth_in(assets: int, suit: int) -> int:
    """What the assets of one suit pay."""
    return int(_WORTH[assets >> 13 * suit & 1023])


@rule
def worth(assets: int) -> int:
    return worth_in(assets, 0) + worth_in(assets, 1) + worth_in(assets, 2) + worth_in(assets, 3)


@rule
def affordable(line: int, any_suit: int) -> int:
    """Every card that this line could buy."""
    cards = with_ranks(int(_CHEAPER[min(worth(line), 65)])) & ASSETS if any_suit else 0
    for suit in range(4):
        cards |= int(_CHEAPER[worth_in(line, suit)]) << 13 * suit
    return cards


@rule
def tender_for(card: int, any_suit: int) -> int:
    """The assets that may go towards the price of this card."""
    return ASSETS if any_suit and has(ASSETS, card) else ASSETS & whole_suit(suit_of(card))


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
        cards |= line & -line & -(places >> place & 1)
        line &= line - 1
    return cards


@rule
def in_lines(game: Portraits) -> int:
    return game.lines[0] | game.lines[1] | game.lines[2] | game.lines[3]


@rule
def holder_of(game: Portraits, card: int) -> int:
    """The seat whose line has this card."""
    return has(game.lines[1], card) + 2 * has(game.lines[2], card) + 3 * has(game.lines[3], card)


@rule
def overflows(game: Portraits) -> bool:
    return count(game.private) > MARKET_SIZE


@rule
def ways_to_get(game: Portraits, card: int) -> int:
    """Every payment that the seat to move could make for the card, each as its set of places less 1."""
    line, ways = game.lines[game.seat], 0
    for twin in members(line & same_rank(1 << card)):
        ways |= 1 << (1 << place_in(line, twin))
    if has(game.public | game.private, card):
        # One suit's cards lie side by side, so their subsets and those of their places count up together.
        purse, payment = line & tender_for(card, game.any_suit), 0
        first_place = count(line & ((purse & -purse) - 1))
        for places in range(1, 1 << count(purse)):
            payment = next_subset(payment, purse)
            ways |= int(worth(payment) > price(card)) << (places << first_place)
    return ways >> 1


@rule
def legal_moves(game: Portraits) -> None:
    if game.wanted != NO_CARD:
        allow_each(game, GIVE_UP, ways_to_get(game, game.wanted))
        return
    line = game.lines[game.seat]
    from_markets = (game.public | game.private) & (affordable(line, game.any_suit) | same_rank(line))
    from_teammates = in_lines(game) & ~line & same_rank(line) if game.exchanges < MAX_EXCHANGES else 0
    allow_each(game, TAKE, from_markets | from_teammates)
    allow(game, PASS, from_markets == 0)


@rule
def step(game: Portraits, action: int) -> None:
    game.last_seat, game.last_given, game.last_drawn = game.seat, 0, 0
    if action == PASS:
        game.last_deed, game.last_taken = PASSED, NO_CARD
        end_idle_turn(game)
        return
    if action < GIVE_UP:
        game.wanted = game.last_taken = action - TAKE
        ways = ways_to_get(game, game.wanted)
        if ways & (ways - 1):
            game.last_deed = CHOSE
            return
        action = GIVE_UP + lowest(ways)
    card, game.wanted = game.wanted, NO_CARD
    game.last_given = payment = cards_at(game.lines[game.seat], action - GIVE_UP + 1)
    game.last_deed = deed_of(game, card, payment)
    if game.last_deed == EXCHANGED:
        exchange(game, card, payment)
    else:
        transact(game, card, payment)


@rule
def deed_of(game: Portraits, card: int, payment: int) -> int:
    if has(in_lines(game), card):
        return EXCHANGED
    return SWAPPED if count(payment) == 1 and payment & same_rank(1 << card) else BOUGHT


@rule
def exchange(game: Portraits, card: int, given: int) -> None:
    game.lines[holder_of(game, card)] ^= 1 << card | given
    game.lines[game.seat] ^= 1 << card | given
    game.exchanges += 1
    if game.costly_swaps:
        end_idle_turn(game)


@rule
def transact(game: Portraits, card: int, payment: int) -> None:
    """A purchase or a market swap, and the refills after it."""
    taken = 1 << card
    game.lines[game.seat] ^= payment | taken & ASSETS
    game.discards |= payment
    game.vault |= taken & PORTRAITS
    game.public &= ~taken
    game.private &= ~taken
    game.idle_turns = 0
    end_turn(game)
    if game.vault == PORTRAITS:
        win(game, ALL_PORTRAITS)
        return
    if count(game.public) < MARKET_SIZE:
        game.public |= draw(game)
    fill_line(game, game.last_seat)
    if overflows(game):
        lose(game, OVERFLOW)


@rule
def draw(game: Portraits) -> int:
    """One card, as a set. There always is one: lines and market hold at most 25 of the 40 assets."""
    if game.draw_pile == 0:
        game.draw_pile, game.discards = game.discards, 0
    card = 1 << pick(game, game.draw_pile)
    game.draw_pile ^= card
    game.last_drawn |= card
    return card


@rule
def fill_line(game: Portraits, seat: int) -> None:
    while count(game.lines[seat]) < LINE_SIZE and not overflows(game):
        card = draw(game)
        game.lines[seat] |= card & ASSETS
        game.private |= card & PORTRAITS


@rule
def end_turn(game: Portraits) -> None:
    game.turns += 1
    game.exchanges = 0
    game.seat = left_of(game, game.seat, 1)


@rule
def end_idle_turn(game: Portraits) -> None:
    end_turn(game)
    game.idle_turns += 1
    if game.idle_turns == 2 * game.players:
        lose(game, FROZEN)


@rule
def progress(game: Portraits, seat: int) -> float:
    return count(game.vault) / 12


@rule
def turns_taken(game: Portraits) -> float:
    return game.turns
