"""What each bid and card of Concensus would do."""

from math import comb
from typing import Annotated

import numpy as np

from cardcoop_agents.teams.facts import ByAction
from cardcoop_env.authoring import (
    DECK,
    Float,
    Int,
    Row,
    count,
    dtype_of,
    has,
    legal_among,
    local_record,
    lowest,
    members,
    read_bits,
    read_row,
    rule,
    suit_of,
    whole_suit,
)
from cardcoop_env.games.concensus.knowledge import ruled_out
from cardcoop_env.games.concensus.observation import Observation
from cardcoop_env.games.concensus.rules import BID, CARD, MAX_HAND, MAX_PLAYERS, NOBODY, beating, higher_than


class Facts:
    bids: Float
    bid_share: Float  # of the deal's tricks
    over_estimate: Float  # the bid, less the tricks that the hand is worth
    off_estimate: Float  # the size of that gap
    over_fair_share: Float  # the same, with the worth moved to fit the earlier bids
    off_fair_share: Float
    off_fair_share_squared: Float
    is_trump: Float
    power: Float  # the card's chance of taking a later trick, were it kept
    height: Float  # the share of its suit's unseen cards that it beats
    suit_length: Float
    overtakes: Float  # it becomes the best card of the trick
    takes_trick: Float  # a chance, as are the next two
    partner_takes_trick: Float  # a partner who still needs one
    misses_deal: Float
    surplus_if_taken: Float  # the worth of the rest of the hand, less the tricks then needed
    surplus_if_not: Float
    expected_gap: Float  # the size of the surplus, weighed by who takes the trick
    need: Float
    needs_none: Float
    winner_need: Float
    later_need: Float  # of the seats still to play to this trick
    later_seats: Float  # still to bid, or to play to this trick
    leads: Float
    tricks_left: Float
    trumps_held: Float
    players: Float


class Reading:
    """What the seat to move can work out about the deal."""

    hand: Int
    unseen: Int  # the cards that others may hold
    unseen_count: Int
    trump: Int
    later: Int  # the number of seats still to bid, or to play to this trick
    density: Annotated[float, "f8"]  # about the chance that an unseen card is in a hand
    pools: Annotated[Row, "i8", MAX_PLAYERS]  # the cards that each of those seats may hold
    pool_counts: Annotated[Row, "i8", MAX_PLAYERS]


READING = dtype_of(Reading)
_HANDS = np.array([[comb(pool, held) for pool in range(53)] for held in range(MAX_HAND + 1)], np.float64)
_SPARE = np.maximum(np.arange(53)[:, None] - np.arange(53), 0)
_LACKS = np.ascontiguousarray(_HANDS[:, _SPARE] / np.maximum(_HANDS, 1)[:, :, None])


@rule
def lacks(held: int, pool: int, cards: int) -> float:
    """The chance that a hand of `held` cards, out of `pool`, has none of a number of `cards`."""
    return float(_LACKS[held, pool, cards])


@rule
def fade(hazard: float) -> float:
    """Close to exp(-hazard), and cheaper."""
    root = max(1 - 0.25 * hazard, 0.0)
    return (root * root) * (root * root)


@rule
def need_of(seen: Observation, seat: int) -> int:
    return seen.bids[seat] - seen.tricks[seat]


@rule
def read_deal(seen: Observation, reading: Reading) -> None:
    reading.hand, reading.trump = read_bits(seen.hand), lowest(read_bits(seen.trump)) & 3
    reading.later = (seen.leader if seen.leader else seen.players) - 1
    if read_row(seen.open_hands, 0) == 0:
        voids = read_bits(seen.voids)
        reading.unseen = DECK & ~read_bits(seen.gone) & ~reading.hand
        reading.density = (seen.players - 1) * seen.tricks_left / max(count(reading.unseen), 1)
        for seat in range(1, reading.later + 1):
            reading.pools[seat] = reading.unseen & ~ruled_out(voids, seat)
    else:
        for seat in range(1, seen.players):
            reading.pools[seat] = read_row(seen.open_hands, seat - 1)
            reading.unseen |= reading.pools[seat]
        # With open hands a higher card is surely held, and the fewer tricks are left, the likelier it meets ours.
        reading.density = 1 + 3 / max(seen.tricks_left * seen.tricks_left, 1)
    reading.unseen_count = count(reading.unseen)
    for seat in range(1, reading.later + 1):
        reading.pool_counts[seat] = count(reading.pools[seat])


@rule
def void_chance(reading: Reading, suit: int, tricks: int) -> float:
    """The chance that another hand, of `tricks` cards, has none of the suit."""
    return lacks(tricks, reading.unseen_count, count(reading.unseen & whole_suit(suit)))


@rule
def fair_share(seen: Observation, reading: Reading, worth: float) -> float:
    """How far above its worth each remaining hand would have to bid, if the later hands are average."""
    later_worth = reading.later * (seen.deal_size - worth) / (seen.players - 1)
    return (seen.unbid - worth - later_worth) / (reading.later + 1)


@rule
def trick_chances(
    seen: Observation,
    reading: Reading,
    best: int,
    led_suit: int,
    holder_need: int,
    eagerness: float,
    rescue: float,
    trapped: float,
) -> tuple[float, float]:
    """The chances that the card `best` holds the trick, and that a later seat who needs the trick takes it instead.

    A seat that needs tricks overtakes a holder who does not, and others by its `eagerness`. `rescue` is how often a
    seat that could beat `best` can also beat what has overtaken it. `trapped` scales the chance that a seat which
    needs no trick has to overtake, since such a seat has bid or kept low cards.
    """
    led, winners, held = whole_suit(led_suit), beating(best, reading.trump), seen.tricks_left
    holds, needed = 1.0, 0.0
    for seat in range(1, reading.later + 1):
        pool, size, need = reading.pools[seat], reading.pool_counts[seat], need_of(seen, seat)
        following, higher, ruffs = count(pool & led), count(pool & led & winners), count(pool & winners & ~led)
        void = lacks(held, size, following)
        must = lacks(held, size, following - higher) - void + lacks(held, size, size - ruffs)
        can = 1 - lacks(held, size, higher) + void - lacks(held, size, following + ruffs)
        if need > 0:
            keen = eagerness * need
            takes = must + (can - must) * keen / (keen + holder_need + 1e-9)
            needed += holds * takes + (1 - holds - needed) * can * rescue
        else:
            takes = must * trapped
            needed -= needed * takes * rescue
        holds -= holds * takes
    return holds, needed


@rule
def power_of(reading: Reading, card: int, tricks: int, leads: bool) -> float:
    """A rough chance that the card takes one of the last `tricks` tricks."""
    higher = reading.density * count(reading.unseen & higher_than(card))
    if suit_of(card) == reading.trump:
        return fade(2 * higher / (1 + tricks))
    void, trumps = void_chance(reading, suit_of(card), tricks), count(reading.unseen & whole_suit(reading.trump))
    return fade(higher + reading.density * trumps * void) * (1 - void * (1 - leads / tricks))


@rule
def describe_bids(seen: Observation, reading: Reading, bids: int, facts: ByAction[Facts]) -> None:
    worth = 0.0
    for card in members(reading.hand):
        worth += power_of(reading, card, max(seen.tricks_left, 1), seen.leader == 0)
    fitted = worth + fair_share(seen, reading, worth)
    for bid in members(bids):
        move = facts[BID + bid]
        move.bids, move.bid_share = 1, bid / max(seen.deal_size, 1)
        move.over_estimate, move.off_estimate = bid - worth, abs(bid - worth)
        move.over_fair_share, move.off_fair_share = bid - fitted, abs(bid - fitted)
        move.off_fair_share_squared = min((bid - fitted) ** 2, 4.0)


@rule
def describe_cards(seen: Observation, reading: Reading, cards: int, facts: ByAction[Facts]) -> None:
    need, tricks, leads = need_of(seen, 0), max(seen.tricks_left - 1, 1), seen.winning_seat == NOBODY
    winner_need = 0 if leads else need_of(seen, seen.winning_seat)
    best = 0 if leads else max(seen.trick[seen.winning_seat], 0)
    on_lead = off_lead = later_need = 0.0
    for card in members(reading.hand):
        on_lead += power_of(reading, card, tricks, True)
        off_lead += power_of(reading, card, tricks, False)
    for seat in range(1, reading.later + 1):
        later_need += need_of(seen, seat)
    for card in members(cards):
        move, suit = facts[CARD + card], whole_suit(suit_of(card))
        led_suit = suit_of(card) if leads else lowest(read_bits(seen.led_suit)) & 3
        overtakes = leads or has(beating(best, reading.trump), card)
        holder_need = max(need if overtakes else winner_need, 0)
        holds, needed = trick_chances(seen, reading, card if overtakes else best, led_suit, holder_need, 1.0, 0.6, 0.8)
        kept = holds if holder_need else 0.0
        move.is_trump, move.overtakes = suit_of(card) == reading.trump, overtakes
        move.power = power_of(reading, card, tricks, False)
        move.height = count(reading.unseen & suit & ~higher_than(card)) / max(count(reading.unseen & suit), 1)
        move.suit_length = count(reading.hand & suit)
        move.takes_trick = holds * overtakes
        move.partner_takes_trick = needed + (0.0 if overtakes else kept)
        move.misses_deal = 1 - kept - needed
        move.surplus_if_taken = on_lead - power_of(reading, card, tricks, True) - (need - 1)
        move.surplus_if_not = off_lead - move.power - need
        move.expected_gap = move.takes_trick * abs(move.surplus_if_taken)
        move.expected_gap += (1 - move.takes_trick) * abs(move.surplus_if_not)
        move.need, move.needs_none, move.winner_need, move.later_need = need, need == 0, winner_need, later_need


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    reading = local_record(READING)
    read_deal(seen, reading)
    if seen.unbid:
        describe_bids(seen, reading, legal_among(legal, BID, MAX_HAND + 1), facts)
    else:
        describe_cards(seen, reading, legal_among(legal, CARD, 52), facts)
    for action in members(legal[0]):
        move = facts[action]
        move.later_seats, move.leads, move.tricks_left = reading.later, seen.leader == 0, seen.tricks_left
        move.trumps_held, move.players = count(reading.hand & whole_suit(reading.trump)), seen.players
