"""The rules of Magic Rabbit. Piles count from 0 here; hats and rabbits bear their numbers, 1 to 9."""

from itertools import combinations
from typing import Annotated

import numpy as np

from cardcoop_env.authoring import (
    Game,
    Int,
    Row,
    allow,
    allow_each,
    below,
    highest,
    left_of,
    lose,
    lowest,
    members,
    nth,
    pick,
    rule,
    win,
)
from cardcoop_env.games.magic_rabbit.doves import (
    LOVEBIRDS_START,
    MAX_DOVES,
    OWL_START,
    PILES,
    ROW,
    exchanged,
    perches,
    starting_doves,
)

MAX_PLAYERS = 4
MAX_TURNS = 120
NOBODY = NO_DEED = -1
SORTED, OUT_OF_TIME, STOPPED_EARLY = 1, 2, 3
PAIRS = tuple(combinations(range(PILES), 2))

# Actions. A turn is a deed (a look, a swap or stopping the clock) and then perhaps a flight, which moves one dove.
# A flight is FLY + PILES * dove + pile, with the doves counted from the left.
LOOK, SWAP_HATS, SWAP_PILES, STOP = 0, PILES, PILES + len(PAIRS), PILES + 2 * len(PAIRS)
LEAVE_DOVES, FLY = STOP + 1, STOP + 2
FLIGHTS = MAX_DOVES * PILES

# The piles that each look or swap touches, and the looks and hat swaps that touch only a given set of piles.
_TOUCHED = [1 << pile for pile in range(PILES)] + [1 << left | 1 << right for left, right in PAIRS] * 2
TOUCHED = np.array(_TOUCHED)
WITHIN = np.array(
    [sum(1 << move for move in range(SWAP_PILES) if _TOUCHED[move] & ~piles == 0) for piles in range(ROW + 1)]
)


class Rabbits(Game):
    max_turns: Int
    scrambled: Int
    reversed_rabbits: Int
    joker_rabbit: Int
    show_others: Int
    four_doves: Int
    five_doves: Int
    lazy_doves: Int
    lovebirds: Int
    owl: Int
    doves_follow_looks: Int

    hat: Annotated[Row, "i1", PILES]
    rabbit: Annotated[Row, "i1", PILES]  # for the joker, the number that it counts as

    # Sets of piles.
    joker: Int
    doves: Int
    owl_pile: Int
    lovebird_piles: Int
    matching: Int  # whose hat bears their own number

    turns: Int
    flights: Int  # the dove moves on offer, which is none outside the dove step
    last_seat: Int
    last_deed: Int  # the last look, swap or stop
    flown_from: Int  # as sets: the dove move that followed it
    flown_to: Int


@rule
def belonging_on(pile: int, reversed_rabbits: int) -> int:
    """The number of the rabbit that must end on this pile."""
    return PILES - pile if reversed_rabbits else pile + 1


@rule
def home_of(rabbit: int, reversed_rabbits: int) -> int:
    return PILES - rabbit if reversed_rabbits else rabbit - 1


@rule
def scrambled_piles(game: Rabbits) -> int:
    return (1 << game.scrambled) - 1


@rule
def reset(game: Rabbits) -> None:
    hats = shuffled = scrambled_piles(game)
    for pile in members(shuffled):
        hat = pick(game, hats)
        hats ^= 1 << hat
        put_hat(game, pile, hat + 1)
    deal_rabbits(game, shuffled, shuffled)
    for pile in members(ROW ^ shuffled):
        put_hat(game, pile, pile + 1)
        game.rabbit[pile] = belonging_on(pile, game.reversed_rabbits)
    if game.joker_rabbit:
        game.joker = 1 << below(game, game.scrambled)
    game.doves = starting_doves(5 if game.five_doves else 4 if game.four_doves else 3, game.lovebirds)
    game.owl_pile = OWL_START if game.owl else 0
    game.lovebird_piles = LOVEBIRDS_START if game.lovebirds else 0
    game.last_seat, game.last_deed = NOBODY, NO_DEED


@rule
def put_hat(game: Rabbits, pile: int, hat: int) -> None:
    game.hat[pile] = hat
    game.matching &= ~(1 << pile)
    game.matching |= int(hat == pile + 1) << pile


@rule
def deal_rabbits(game: Rabbits, piles: int, homes: int) -> None:
    """Rabbits are drawn by where they belong, so that a seed deals reversed_rabbits the same puzzle."""
    for pile in members(piles):
        home = pick(game, homes)
        homes ^= 1 << home
        game.rabbit[pile] = belonging_on(home, game.reversed_rabbits)


@rule
def legal_moves(game: Rabbits) -> None:
    if game.flights:
        allow(game, LEAVE_DOVES, True)
        allow_each(game, FLY, game.flights)
    else:
        looks_and_hat_swaps = int(WITHIN[ROW & ~game.doves])
        allow_each(game, LOOK, looks_and_hat_swaps)
        allow_each(game, SWAP_PILES, looks_and_hat_swaps >> SWAP_HATS)  # the same pairs as for hats
        allow(game, STOP, game.matching == ROW)


@rule
def step(game: Rabbits, action: int) -> None:
    if action > STOP:
        dove_step(game, action)
    else:
        deed_step(game, action)


@rule
def deed_step(game: Rabbits, deed: int) -> None:
    """A look changes nothing on the table. `knowledge` keeps who saw the rabbit."""
    game.last_seat, game.last_deed = game.seat, deed
    game.flown_from = game.flown_to = 0
    if deed == STOP:
        judge(game, STOPPED_EARLY)
        return
    touched = int(TOUCHED[deed])
    if deed >= SWAP_PILES:
        swap_piles(game, touched)
    elif deed >= SWAP_HATS:
        swap_hats(game, touched)
    game.turns += 1
    if game.turns == game.max_turns:
        judge(game, OUT_OF_TIME)
    else:
        offer_flights(game, touched if deed < SWAP_HATS else 0)


@rule
def swap_hats(game: Rabbits, pair: int) -> None:
    left, right = lowest(pair), highest(pair)
    left_hat, right_hat = game.hat[left], game.hat[right]
    put_hat(game, left, right_hat)
    put_hat(game, right, left_hat)


@rule
def swap_piles(game: Rabbits, pair: int) -> None:
    left, right = lowest(pair), highest(pair)
    swap_hats(game, pair)
    game.rabbit[left], game.rabbit[right] = game.rabbit[right], game.rabbit[left]
    game.joker = exchanged(game.joker, pair)


@rule
def offer_flights(game: Rabbits, looked_at: int) -> None:
    """The turn ends here if no dove may move."""
    onto = looked_at if game.doves_follow_looks else ROW
    flights, first = 0, 0
    for pile in members(game.doves):
        flights |= (perches(pile, game.doves, game.owl_pile, game.lovebird_piles, game.lazy_doves) & onto) << first
        first += PILES
    game.flights = flights
    if flights == 0:
        end_turn(game)


@rule
def flight_of(action: int, doves: int) -> tuple[int, int]:
    """The piles that the dove leaves and lands on."""
    dove = (action - FLY) // PILES
    return nth(doves, dove), action - FLY - PILES * dove


@rule
def dove_step(game: Rabbits, action: int) -> None:
    if action != LEAVE_DOVES:
        source, target = flight_of(action, game.doves)
        game.flown_from, game.flown_to = 1 << source, 1 << target
        pair = game.flown_from | game.flown_to
        game.doves ^= pair
        game.owl_pile = exchanged(game.owl_pile, pair)
        game.lovebird_piles = exchanged(game.lovebird_piles, pair)
    end_turn(game)


@rule
def end_turn(game: Rabbits) -> None:
    game.flights = 0
    game.seat = left_of(game, game.seat, 1)


@rule
def rabbits_at_home(game: Rabbits) -> int:
    piles = 0
    for pile in range(PILES):
        piles |= int(game.rabbit[pile] == belonging_on(pile, game.reversed_rabbits)) << pile
    return piles


@rule
def is_sorted(game: Rabbits) -> bool:
    return game.matching == ROW and rabbits_at_home(game) == ROW


@rule
def judge(game: Rabbits, failure: int) -> None:
    if is_sorted(game):
        win(game, SORTED)
    else:
        lose(game, failure)
