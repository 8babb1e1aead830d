"""A Portraits team: choose the best transaction that the pool can pay for, fetch the cards for it, and make it."""

from typing import NamedTuple

from cardcoop_agents.mistakes import MIND, Mind, misjudgement, slips
from cardcoop_agents.teams.portraits.facts import (
    LATER_DRAWS,
    Strength,
    Table,
    chance_of_reaching,
    draws_after,
    line_holding,
    pool_of,
    strength_of,
    strengths_after,
    table_of,
)
from cardcoop_env.authoring import (
    ACES,
    ALL_RANKS,
    DECK,
    NO_CARD,
    Float,
    Row,
    count,
    has,
    legal_among,
    local_record,
    lowest,
    members,
    rank_of,
    rule,
    same_rank,
    suit_of,
    whole_suit,
    with_ranks,
)
from cardcoop_env.games.portraits.observation import Observation
from cardcoop_env.games.portraits.payments import ASSETS, PORTRAITS, affordable, place_in, price, tender_for, worth
from cardcoop_env.games.portraits.rules import BY_PLACES, MARKET_SIZE, MAX_EXCHANGES, PASS, TAKE


class Weights:
    public_portrait: Float = 1.0
    private_portrait: Float = 3.0
    per_private_portrait: Float = 0.6
    price: Float = 0.4
    paid: Float = -0.2
    draw: Float = 0.8
    overflow: Float = -45.0
    negligible_percent: Float = 1.0
    later_overflow: Float = -5.0
    filling: Float = -2.0
    towards_offered: Float = 1.0
    towards_coming: Float = 0.7
    ready: Float = 0.8
    teammate: Float = 1.2
    reach: Float = 0.05
    takeable: Float = 0.5
    nothing_takeable: Float = -4.5
    exchange: Float = 0.0
    exchange_gain: Float = 1.5


class Plan(NamedTuple):
    score: float
    card: int
    payment: int


NO_PLAN = Plan(-1e9, NO_CARD, 0)
DRAW_ALONE = 1.5  # with nobody to exchange with, only fresh cards keep the market from freezing
# At a skill of 0: how far a seat misjudges what a card is worth taking, and its chance of ignoring an overflow's risk.
CARD_ERROR, IGNORES_RISK = 8.0, 1.0
RISK = 52  # a topic of mistakes. Those below it are the cards.


@rule
def value_of(strength: Strength, weights: Weights) -> float:
    return (
        weights.towards_offered * strength.towards_offered
        + weights.towards_coming * strength.towards_coming
        + weights.ready * strength.ready
    )


@rule
def outlook(own: Strength, teammate: Strength, weights: Weights) -> float:
    takeable = count(own.takeable | teammate.takeable)
    return (
        value_of(own, weights)
        + weights.teammate * value_of(teammate, weights)
        + weights.reach * own.reach
        + weights.takeable * takeable
        + weights.nothing_takeable * (takeable == 0)
    )


@rule
def outlook_of(table: Table, own: int, teammate: int, weights: Weights) -> float:
    return outlook(strength_of(table, own, table.markets), strength_of(table, teammate, table.markets), weights)


@rule
def score_of(table: Table, card: int, payment: int, weights: Weights) -> float:
    own, teammate = strengths_after(table, card, payment)
    draws = draws_after(card, payment)
    return (
        outlook(own, teammate, weights)
        + weights.public_portrait * has(PORTRAITS & ~table.private, card)
        + (weights.private_portrait + weights.per_private_portrait * count(table.private)) * has(table.private, card)
        + weights.price * price(card)
        + weights.paid * worth(payment)
        + (weights.draw + DRAW_ALONE * (table.teammates == 0)) * draws
        + weights.overflow * chance_of_reaching(table, card, draws, MARKET_SIZE + 1)
        + weights.later_overflow * chance_of_reaching(table, card, draws + LATER_DRAWS, MARKET_SIZE + 1)
        + weights.filling * chance_of_reaching(table, card, draws, MARKET_SIZE)
    )


@rule
def single_payers(card: int, tender: int) -> int:
    """The assets that get this card unaided, by a swap or a purchase."""
    higher = with_ranks(ALL_RANKS & -2 << rank_of(card)) | ACES
    return same_rank(1 << card) | higher & tender if has(ASSETS, card) else 0


@rule
def better(plan: Plan, table: Table, card: int, payment: int, weights: Weights, error: float) -> Plan:
    score = score_of(table, card, payment, weights) + error
    return Plan(score, card, payment) if score > plan.score else plan


@rule
def best_transaction(table: Table, cards: int, fetches: int, weights: Weights, mind: Mind) -> Plan:
    """The best way to take one of these market cards, after at most so many exchanges."""
    pool, best = pool_of(table, table.line, table.teammates if fetches else 0), NO_PLAN
    for card in members(cards & (affordable(pool, table.any_suit) | same_rank(pool))):
        tender, error = tender_for(card, table.any_suit), misjudgement(mind, card, CARD_ERROR)
        singles = pool & single_payers(card, tender)
        for single in members(singles):
            best = better(best, table, card, 1 << single, weights, error)
        # Mixed payments are many, so they are tried only where no one card will do.
        mixed = tender == ASSETS and not singles
        payment = purse = table.line if mixed else pool & whole_suit(suit_of(card))
        while payment:
            if count(payment) > 1 and worth(payment) > price(card) and count(payment & table.teammates) <= fetches:
                best = better(best, table, card, payment, weights, error)
            payment = (payment - 1) & purse
    return best


@rule
def best_exchange(seen: Observation, table: Table, cards: int, weights: Weights) -> Plan:
    """The exchange for one of these cards that does most for the two lines. Its score is the gain."""
    best = NO_PLAN
    for card in members(cards):
        other = line_holding(seen, card)
        before = outlook_of(table, table.line, other, weights)
        for twin in members(table.line & same_rank(1 << card)):
            moved = 1 << card | 1 << twin
            gain = outlook_of(table, table.line ^ moved, other ^ moved, weights) - before
            if gain > best.score:
                best = Plan(gain, card, 1 << twin)
    return best


@rule
def is_safe(table: Table, plan: Plan, weights: Weights) -> bool:
    risk = chance_of_reaching(table, plan.card, draws_after(plan.card, plan.payment), MARKET_SIZE + 1)
    return 100 * risk <= abs(weights.negligible_percent)


@rule
def first_step(table: Table, plan: Plan) -> int:
    missing = plan.payment & table.teammates
    return TAKE + (lowest(missing) if missing else plan.card)


@rule
def giving_up(line: int, payment: int) -> int:
    places = 0
    for card in members(payment):
        places |= 1 << place_in(line, card)
    return BY_PLACES + places


@rule
def choose_payment(seen: Observation, table: Table, weights: Weights) -> int:
    wanted = 1 << seen.wanted
    if wanted & table.teammates:
        plan = best_exchange(seen, table, wanted, weights)
    else:
        plan = best_transaction(table, wanted, 0, weights, local_record(MIND))
    return giving_up(table.line, plan.payment)


@rule
def choose_card(seen: Observation, table: Table, noticed: int, weights: Weights, mind: Mind) -> int:
    """The next step towards the best of the cards that the seat has noticed, in the markets and the other lines."""
    fetches = MAX_EXCHANGES - seen.exchanges if noticed & table.teammates else 0
    plan = best_transaction(table, noticed & table.markets & PORTRAITS, fetches, weights, mind)
    # A safe portrait is never put off, or the team could trade for ever. Trades run the pile down until all are safe.
    if plan.card != NO_CARD and (is_safe(table, plan, weights) or slips(mind, RISK, IGNORES_RISK)):
        return first_step(table, plan)
    for_asset = best_transaction(table, noticed & table.markets & ASSETS, fetches, weights, mind)
    if for_asset.score > plan.score:
        plan = for_asset
    may_idle = seen.idle_turns < seen.players  # this seat has another turn before the market is frozen
    if seen.variants[1] and (may_idle or plan.card == NO_CARD):
        exchange = best_exchange(seen, table, noticed & table.teammates & same_rank(table.line), weights)
        if exchange.score > 0:
            now = outlook_of(table, table.line, table.next_line, weights)
            error = misjudgement(mind, exchange.card, CARD_ERROR)
            if now + weights.exchange + weights.exchange_gain * exchange.score + error > plan.score:
                return TAKE + exchange.card
    return PASS if plan.card == NO_CARD else first_step(table, plan)


@rule
def choose_among(seen: Observation, legal: Row, noticed: int, weights: Weights, mind: Mind) -> int:
    table = table_of(seen)
    if seen.wanted != NO_CARD:
        return choose_payment(seen, table, weights)
    if legal_among(legal, TAKE, 52) == 0:  # as after a set-up that has lost, whatever the line could pay for
        return PASS
    return choose_card(seen, table, noticed, weights, mind)


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    return choose_among(seen, legal, DECK, weights, local_record(MIND))
