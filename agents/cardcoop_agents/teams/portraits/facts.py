"""What each move of Portraits would do.

Free exchanges change neither the ranks in a line nor the cards that the team holds. So a seat can pay with its *pool*:
any card in any line whose rank it holds. Without free exchanges its pool is just its line.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from cardcoop_agents.teams.facts import ByAction
from cardcoop_env.authoring import (
    Array,
    Float,
    Row,
    count,
    has,
    is_legal,
    legal_among,
    members,
    read_bits,
    rule,
    same_rank,
    suit_of,
    whole_suit,
)
from cardcoop_env.games.portraits.observation import Observation, unpack_portraits
from cardcoop_env.games.portraits.payments import (
    ASSETS,
    LINE_SIZE,
    PORTRAITS,
    affordable,
    cards_at,
    next_subset,
    price,
    tender_for,
    worth,
    worth_in,
)
from cardcoop_env.games.portraits.rules import GIVE_UP, MARKET_SIZE, PASS, PAYMENTS, TAKE

ENOUGH = 14  # buys any portrait
LATER_DRAWS = 3  # about what the next purchase or two will need


class Facts:
    """A card that can be paid for in several ways is described by its cheapest payment."""

    buys_public_portrait: Float
    buys_private_portrait: Float
    takes_asset: Float
    exchanges: Float
    passes: Float
    price: Float
    paid: Float
    draws: Float  # assets that the line then needs
    arrivals: Float  # portraits to expect among those draws
    overflow_chance: Float
    later_overflow_chance: Float  # were `LATER_DRAWS` more to follow
    filling_chance: Float  # that the private market is then full, or worse
    # How the mover's pool changes; for an exchange, how its line does.
    towards_offered: Float
    towards_coming: Float
    ready: Float
    reach: Float
    teammate_towards_offered: Float  # the same for the next seat, or for the other party to an exchange
    teammate_towards_coming: Float
    teammate_ready: Float
    takeable_left: Float  # cards of the markets that one of those two seats could then take
    nothing_takeable: Float
    nears_portrait: Float  # an exchange in a suit where the pool affords a portrait and the line does not
    opens: Float  # market cards that an exchange brings within the line's reach
    suit_wanted: Float  # portraits still to buy in the taken card's suit
    paid_suit_wanted: Float  # and in the suits given up
    affords_portrait: Float
    pool_affords_portrait: Float
    private_size: Float
    public_portraits: Float
    exchanges_made: Float
    turns_to_spare: Float  # idle turns left before the market is frozen
    costly_swaps: Float


class Table(NamedTuple):
    line: int
    teammates: int
    next_line: int  # empty for one player
    markets: int
    private: int
    draw_pile: int
    any_suit: int
    shared: int  # the cards that can be fetched for nothing: all assets, or none under costly_swaps


class Strength(NamedTuple):
    """How near some assets are to buying portraits. Each suit counts its squared share of `ENOUGH`."""

    towards_offered: float  # in suits with a portrait in a market
    towards_coming: float  # in suits with a portrait in the draw pile
    ready: int  # portraits on offer that they afford
    reach: int  # cards of the whole deck that they afford or match
    takeable: int  # the set of those that are on offer


def _arrival_chances() -> Array:
    """Item [portraits, assets, draws, n] is the chance that n or more portraits turn up before `draws` assets do."""
    chances = np.zeros((13, 41, LINE_SIZE + LATER_DRAWS + 1, 13), np.float32)
    for portraits, assets, draws in np.ndindex(chances.shape[:3]):
        exactly = chances[portraits, assets, draws]
        if 0 < draws <= assets:
            orders = comb(portraits + assets, assets)
            exactly[: portraits + 1] = [
                comb(n + draws - 1, n) * comb(portraits - n + assets - draws, portraits - n) / orders
                for n in range(portraits + 1)
            ]
        else:
            exactly[portraits if draws else 0] = 1
    return np.ascontiguousarray(chances[..., ::-1].cumsum(axis=-1)[..., ::-1][..., : MARKET_SIZE + 2])


_ARRIVAL_CHANCES = _arrival_chances()
_SHARE = (np.minimum(np.arange(66), ENOUGH) / ENOUGH) ** 2


@rule
def line_of(seen: Observation, seat: int) -> int:
    line = 0
    for place in range(LINE_SIZE):
        line |= 1 << (seen.lines[seat, place] & 63)  # never a shift by -1
    return line


@rule
def table_of(seen: Observation) -> Table:
    line = read_bits(seen.line)
    return Table(
        line if count(line) <= LINE_SIZE else 0,  # an impossibly long line would have too many payments to try
        read_bits(seen.teammates),
        line_of(seen, 1) if seen.players > 1 else 0,
        read_bits(seen.markets),
        unpack_portraits(read_bits(seen.private)),
        read_bits(seen.draw_pile),
        int(seen.variants[0]),
        0 if seen.variants[1] else ASSETS,
    )


@rule
def line_holding(seen: Observation, card: int) -> int:
    for seat in range(1, seen.players):
        if has(line_of(seen, seat), card):
            return line_of(seen, seat)
    return 0


@rule
def pool_of(table: Table, line: int, held: int) -> int:
    return line | held & same_rank(line) & table.shared


@rule
def strength_of(table: Table, assets: int, markets: int) -> Strength:
    offered = coming = 0.0
    for suit in range(4):
        share, portraits = _SHARE[worth_in(assets, suit)], whole_suit(suit) & PORTRAITS
        offered += share * (markets & portraits != 0)
        coming += share * (table.draw_pile & portraits != 0)
    reach = affordable(assets, table.any_suit) | same_rank(assets)
    return Strength(offered, coming, count(reach & markets & PORTRAITS), count(reach), reach & markets)


@rule
def strengths_after(table: Table, card: int, payment: int) -> tuple[Strength, Strength]:
    """The strengths of the mover's pool and the next seat's, after paying for the card and before any draw."""
    line, gained = table.line & ~payment, 1 << card & ASSETS
    for fetched in members(payment & table.teammates):
        twins = line & same_rank(1 << fetched)
        line ^= twins & -twins
    held, markets = (table.line | table.teammates) & ~payment | gained, table.markets & ~(1 << card)
    return (
        strength_of(table, pool_of(table, line | gained, held) & held, markets),
        strength_of(table, pool_of(table, table.next_line, held) & held, markets),
    )


@rule
def draws_after(card: int, payment: int) -> int:
    return count(payment) - has(ASSETS, card)


@rule
def chance_of_reaching(table: Table, card: int, draws: int, size: int) -> float:
    """The chance that the private market grows to this size, once the card is taken and `draws` assets are drawn."""
    needed = max(size - count(table.private & ~(1 << card)), 0)
    portraits, assets = count(table.draw_pile & PORTRAITS), count(table.draw_pile & ASSETS)
    return float(_ARRIVAL_CHANCES[portraits, assets, draws, needed])


@rule
def portraits_wanted(table: Table, cards: int) -> int:
    """How many portraits are still to be bought in the suits of these cards."""
    suits = 0
    for suit in range(4):
        suits |= whole_suit(suit) if cards & whole_suit(suit) else 0
    return count((table.markets | table.draw_pile) & PORTRAITS & suits)


@rule
def cheapest_payment(table: Table, card: int) -> int:
    twins = table.line & same_rank(1 << card)
    if twins:
        return twins & -twins
    purse = cheapest = table.line & tender_for(card, table.any_suit)
    payment = next_subset(0, purse)
    while payment:
        if price(card) < worth(payment) < worth(cheapest):
            cheapest = payment
        payment = next_subset(payment, purse)
    return cheapest


@rule
def describe_change(table: Table, before: tuple[int, int], after: tuple[Strength, Strength], move: Facts) -> None:
    own, other = strength_of(table, before[0], table.markets), strength_of(table, before[1], table.markets)
    move.towards_offered = after[0].towards_offered - own.towards_offered
    move.towards_coming = after[0].towards_coming - own.towards_coming
    move.ready = after[0].ready - own.ready
    move.reach = after[0].reach - own.reach
    move.teammate_towards_offered = after[1].towards_offered - other.towards_offered
    move.teammate_towards_coming = after[1].towards_coming - other.towards_coming
    move.teammate_ready = after[1].ready - other.ready
    move.takeable_left = count(after[0].takeable | after[1].takeable)
    move.nothing_takeable = move.takeable_left == 0


@rule
def describe_exchange(table: Table, card: int, given: int, other: int, move: Facts) -> None:
    moved = 1 << card | given
    own, teammate = (
        strength_of(table, table.line ^ moved, table.markets),
        strength_of(table, other ^ moved, table.markets),
    )
    describe_change(table, (table.line, other), (own, teammate), move)
    beyond_line = table.markets & ~strength_of(table, table.line, table.markets).takeable
    within_pool = affordable(table.line | table.teammates & same_rank(table.line), 0)
    move.exchanges = 1
    move.nears_portrait = beyond_line & within_pool & PORTRAITS & whole_suit(suit_of(card)) != 0
    move.opens = count(own.takeable & beyond_line)


@rule
def describe_transaction(table: Table, card: int, payment: int, move: Facts) -> None:
    held, draws = table.line | table.teammates, draws_after(card, payment)
    pools = pool_of(table, table.line, held), pool_of(table, table.next_line, held)
    describe_change(table, pools, strengths_after(table, card, payment), move)
    move.buys_public_portrait = has(PORTRAITS & ~table.private, card)
    move.buys_private_portrait = has(table.private, card)
    move.takes_asset = has(ASSETS, card)
    move.draws = draws
    move.arrivals = draws * count(table.draw_pile & PORTRAITS) / (count(table.draw_pile & ASSETS) + 1)
    move.overflow_chance = chance_of_reaching(table, card, draws, MARKET_SIZE + 1)
    move.later_overflow_chance = chance_of_reaching(table, card, draws + LATER_DRAWS, MARKET_SIZE + 1)
    move.filling_chance = chance_of_reaching(table, card, draws, MARKET_SIZE)


@rule
def describe_position(seen: Observation, table: Table, move: Facts) -> None:
    offered = table.markets & PORTRAITS
    move.affords_portrait = offered & affordable(table.line, 0) != 0
    move.pool_affords_portrait = offered & affordable(pool_of(table, table.line, table.teammates), 0) != 0
    move.private_size, move.public_portraits = count(table.private), count(offered & ~table.private)
    move.exchanges_made, move.turns_to_spare = seen.exchanges, 2 * seen.players - seen.idle_turns - 1
    move.costly_swaps = seen.variants[1]


@rule
def describe_taking(seen: Observation, table: Table, card: int, payment: int, move: Facts) -> None:
    if has(table.teammates, card):
        describe_exchange(table, card, payment, line_holding(seen, card), move)
    else:
        describe_transaction(table, card, payment, move)
    move.price, move.paid = price(card), worth(payment)
    move.suit_wanted, move.paid_suit_wanted = portraits_wanted(table, 1 << card), portraits_wanted(table, payment)
    describe_position(seen, table, move)


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    table = table_of(seen)
    for card in members(legal_among(legal, TAKE, 52)):
        describe_taking(seen, table, card, cheapest_payment(table, card), facts[TAKE + card])
    for way in members(legal_among(legal, GIVE_UP, PAYMENTS)):
        describe_taking(seen, table, max(int(seen.wanted), 0), cards_at(table.line, way + 1), facts[GIVE_UP + way])
    if is_legal(legal, PASS):
        facts[PASS].passes = 1
        describe_position(seen, table, facts[PASS])
