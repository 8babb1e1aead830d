"""The rules of Portraits."""

from typing import Annotated

from cardcoop_env.authoring import (
    DECK,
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
    pick,
    rule,
    same_rank,
    win,
)
from cardcoop_env.games.common import all_hands
from cardcoop_env.games.portraits import payments
from cardcoop_env.games.portraits.payments import ASSETS, LINE_SIZE, PORTRAITS

MAX_PLAYERS = 4
MARKET_SIZE = MAX_EXCHANGES = 5
ALL_PORTRAITS, OVERFLOW, FROZEN = 1, 2, 3
PASSED, CHOSE, BOUGHT, SWAPPED, EXCHANGED = range(5)

# Actions. A move names the card to take, and then the places in the line of the cards to give up for it.
PAYMENTS = (1 << LINE_SIZE) - 1
TAKE, GIVE_UP, PASS = 0, 52, 52 + PAYMENTS
BY_PLACES = GIVE_UP - 1  # the action that gives up a set of places is BY_PLACES + that set


class Portraits(Game):
    private_limit: Int
    set_up_can_lose: Int
    any_suit: Int
    costly_swaps: Int

    draw_pile: Int
    discards: Int
    public: Int
    private: Int
    vault: Int
    lines: Annotated[Row, "i8", MAX_PLAYERS]

    wanted: Int  # the card that is waiting to be paid for
    ways: Int  # the payments that could be made for it
    exchanges: Int  # made this turn
    idle_turns: Int  # since the last market transaction
    turns: Int

    last_seat: Int
    last_kind: Int  # of move, from PASSED to EXCHANGED
    last_taken: Int
    last_given: Int  # a set
    last_drawn: Int  # a set


@rule
def reset(game: Portraits) -> None:
    set_up(game)
    while must_deal_again(game):
        set_up(game)
    open_market(game)


@rule
def set_up(game: Portraits) -> None:
    game.public, game.private = deal(game, DECK, MARKET_SIZE), 0
    game.draw_pile = DECK ^ game.public
    for seat in range(game.players):
        game.lines[seat] = 0
        fill_line(game, seat)


@rule
def must_deal_again(game: Portraits) -> bool:
    return overflows(game) and not game.set_up_can_lose


@rule
def open_market(game: Portraits) -> None:
    game.wanted = game.last_taken = NO_CARD
    game.last_seat, game.last_drawn = -1, 0


@rule
def overflows(game: Portraits) -> bool:
    return count(game.private) > game.private_limit


@rule
def holder_of(game: Portraits, card: int) -> int:
    """The seat whose line has this card."""
    holder = 0
    for seat in range(1, MAX_PLAYERS):
        holder = seat if has(game.lines[seat], card) else holder
    return holder


@rule
def legal_moves(game: Portraits) -> None:
    if game.wanted != NO_CARD:
        allow_each(game, BY_PLACES, game.ways)
    elif overflows(game):  # the set-up has lost, and a game cannot end before its first step
        allow(game, PASS, True)
    else:
        from_markets = open_transactions(game)
        allow_each(game, TAKE, from_markets | open_exchanges(game))
        allow(game, PASS, from_markets == 0)


@rule
def open_transactions(game: Portraits) -> int:
    """The cards of the markets that the seat to move can buy or swap for."""
    line = game.lines[game.seat]
    return (game.public | game.private) & (payments.affordable(line, game.any_suit) | same_rank(line))


@rule
def open_exchanges(game: Portraits) -> int:
    """The teammates' cards that the seat to move can exchange for."""
    line = game.lines[game.seat]
    return all_hands(game.lines) & ~line & same_rank(line) if game.exchanges < MAX_EXCHANGES else 0


@rule
def ways_to_get(game: Portraits, card: int) -> int:
    """Every payment that the seat to move could make for the card, each as its set of places."""
    line = game.lines[game.seat]
    is_for_sale = has(game.public | game.private, card)
    return payments.ways_to_match(line, card) | (payments.ways_to_buy(line, card, game.any_suit) if is_for_sale else 0)


@rule
def step(game: Portraits, action: int) -> None:
    game.last_seat, game.last_given, game.last_drawn = game.seat, 0, 0
    if action == PASS:
        pass_turn(game)
        return
    places = choose_card(game, action - TAKE) if action < GIVE_UP else action - BY_PLACES
    if places:
        pay(game, payments.cards_at(game.lines[game.seat], places))


@rule
def pass_turn(game: Portraits) -> None:
    game.last_kind, game.last_taken = PASSED, NO_CARD
    end_idle_turn(game)
    if overflows(game):
        lose(game, OVERFLOW)


@rule
def choose_card(game: Portraits, card: int) -> int:
    """Returns the places that pay for it if there is just one way, and none if the seat has yet to choose."""
    game.wanted = game.last_taken = card
    game.last_kind = CHOSE
    game.ways = ways_to_get(game, card)
    return lowest(game.ways) if count(game.ways) == 1 else 0


@rule
def pay(game: Portraits, payment: int) -> None:
    card, game.wanted = game.wanted, NO_CARD
    game.last_given, game.last_kind = payment, kind_of(game, card, payment)
    if game.last_kind == EXCHANGED:
        exchange(game, card, payment)
    else:
        transact(game, card, payment)


@rule
def kind_of(game: Portraits, card: int, payment: int) -> int:
    if has(all_hands(game.lines), card):
        return EXCHANGED
    return SWAPPED if count(payment) == 1 and payment & same_rank(1 << card) else BOUGHT


@rule
def exchange(game: Portraits, card: int, given: int) -> None:
    taken, teammate = 1 << card, holder_of(game, card)
    game.lines[teammate] = (game.lines[teammate] & ~taken) | given
    game.lines[game.seat] = (game.lines[game.seat] & ~given) | taken
    game.exchanges += 1
    if game.costly_swaps:
        end_idle_turn(game)


@rule
def transact(game: Portraits, card: int, payment: int) -> None:
    """A purchase or a market swap."""
    taken, buyer = 1 << card, game.seat
    game.lines[buyer] &= ~payment
    game.discards |= payment
    game.lines[buyer] |= taken & ASSETS
    game.vault |= taken & PORTRAITS
    game.public &= ~taken
    game.private &= ~taken
    game.idle_turns = 0
    end_turn(game)
    if game.vault == PORTRAITS:
        win(game, ALL_PORTRAITS)
    else:
        refill(game, buyer)


@rule
def refill(game: Portraits, seat: int) -> None:
    if count(game.public) < MARKET_SIZE:
        game.public |= draw(game)
    fill_line(game, seat)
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
    return count(game.vault) / count(PORTRAITS)
