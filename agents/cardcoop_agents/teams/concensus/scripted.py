"""A Concensus team: bid the hand's worth, then play the card that best keeps every bid within reach."""

from math import sqrt
from typing import Annotated

from cardcoop_agents.mistakes import MIND, Mind, misjudgement
from cardcoop_agents.teams.concensus.facts import (
    READING,
    Reading,
    fade,
    fair_share,
    lacks,
    need_of,
    read_deal,
    trick_chances,
    void_chance,
)
from cardcoop_env.authoring import (
    DECK,
    Float,
    Row,
    count,
    dtype_of,
    has,
    highest,
    local_record,
    lowest,
    members,
    read_bits,
    read_row,
    rule,
    suit_of,
    whole_suit,
)
from cardcoop_env.games.concensus.observation import Observation
from cardcoop_env.games.concensus.rules import BID, CARD, NOBODY, Table, beating, higher_than

# A casual seat's largest errors, at a skill of 0: in tricks for a one-card hand, and as a share of a card's score.
BID_ERROR, CARD_ERROR = 0.5, 1.0


class Weights:
    """The code scales some of these by a constant, so that `cardcoop tune` takes first steps of a useful size."""

    # How a card's chance of a later trick falls with the higher cards that are out, and how long hands soften that.
    trump_fall: Float = 1.5
    trump_softening: Float = 0.5
    side_fall: Float = 1.5
    side_softening: Float = 0.1
    ruffed: Float = 1.0
    unled: Float = 0.9
    fall_per_full_seat: Float = 0.0
    # How much of a card's chance is a trick that cannot be avoided.
    trump_forced: Float = 0.9
    side_forced: Float = 1.5
    side_shedding: Float = 0.1
    forced_when_low: Float = 1.0
    # How a hand's chances become the odds of taking no more, and no fewer, tricks than it needs.
    over_margin: Float = 0.5
    over_sharpness: Float = 1.0
    under_margin: Float = 0.5
    under_margin_per_trick: Float = 0.05
    under_sharpness: Float = 2.5
    softening: Float = 0.2
    # What the partners will do.
    eagerness: Float = 1.0
    rescue: Float = 1.0
    trapped: Float = 0.8
    own_trick: Float = 1.0
    own_trick_per_need: Float = 0.0
    winner_trick: Float = 1.5
    winner_trick_per_need: Float = 0.0
    # Preferences, as shares of a card's score.
    shorten_to_ruff: Float = 0.2
    shorten_to_shed: Float = 0.0
    lead_trump: Float = 0.0
    lead_trump_per_need: Float = 0.0
    spend_trump: Float = 0.0
    lead_plentiful_suit: Float = 0.0
    # Bidding.
    bid_trump_fall: Float = 1.0
    bid_side_fall: Float = 1.0
    bid_trump_power: Float = 1.0
    bid_side_power: Float = 1.0
    bid_side_power_when_short: Float = 0.0
    bid_per_trump: Float = 0.0
    bid_per_average: Float = 0.0
    bid_offset: Float = 0.0
    bid_offset_when_short: Float = 0.0
    bid_fair_share: Float = 1.0
    bid_last_card: Float = 0.5


Real = Annotated[float, "f8"]


class Prospects:
    """The tricks that some cards could take and would have to take, with the next lead and without it."""

    able: Real
    forced: Real
    able_on_lead: Real
    forced_on_lead: Real


class Outlook:
    """The terms of `Prospects` that all cards share."""

    tricks: Annotated[int, "i8"]
    trump_fall: Real
    side_fall: Real
    ruffs: Real
    side_forced: Real
    unled_on_lead: Real


PROSPECTS, OUTLOOK = dtype_of(Prospects), dtype_of(Outlook)


@rule
def look_ahead(reading: Reading, tricks: int, weights: Weights, outlook: Outlook) -> None:
    outlook.tricks = tricks
    outlook.trump_fall = reading.density * weights.trump_fall / (1 + abs(weights.trump_softening) * (tricks - 1))
    outlook.side_fall = reading.density * weights.side_fall / (1 + abs(weights.side_softening) * (tricks - 1))
    outlook.ruffs = reading.density * weights.ruffed * count(reading.unseen & whole_suit(reading.trump))
    outlook.side_forced = weights.side_forced / (1 + abs(weights.side_shedding) * (tricks - 1))
    outlook.unled_on_lead = weights.unled * (1 - 1 / tricks)


@rule
def add_card(reading: Reading, outlook: Outlook, card: int, weights: Weights, prospects: Prospects) -> None:
    higher, is_trump = count(reading.unseen & higher_than(card)), suit_of(card) == reading.trump
    void = 0.0 if is_trump else void_chance(reading, suit_of(card), outlook.tricks)
    able = fade(higher * (outlook.trump_fall if is_trump else outlook.side_fall) + void * outlook.ruffs)
    forced = able * (weights.trump_forced if is_trump else outlook.side_forced)
    forced *= able + (1 - able) * weights.forced_when_low
    led, led_on_lead = 1 - void * weights.unled, 1 - void * outlook.unled_on_lead
    prospects.able += able * led
    prospects.forced += forced * led
    prospects.able_on_lead += able * led_on_lead
    prospects.forced_on_lead += forced * led_on_lead


@rule
def claims_only_trick(seen: Observation, reading: Reading, weights: Weights, error: float) -> bool:
    """Whether to bid 1 in the one-card deal. Earlier seats have bid 0, so the later ones are the threat."""
    card = lowest(reading.hand) % 52
    contends = seen.leader == 0 or suit_of(card) == reading.trump
    threats = count(reading.unseen & beating(card, reading.trump))
    if read_row(seen.open_hands, 0):
        return threats == 0 and (
            contends or read_row(seen.open_hands, seen.leader - 1) & whole_suit(suit_of(card)) != 0
        )
    return contends and lacks(reading.later, reading.unseen_count, threats) + error > weights.bid_last_card


@rule
def choose_bid(seen: Observation, reading: Reading, weights: Weights, mind: Mind) -> int:
    error = misjudgement(mind, BID, BID_ERROR * sqrt(seen.deal_size))  # as if each card's worth were a little off
    if seen.deal_size <= 1:
        return 1 if claims_only_trick(seen, reading, weights, error) else 0
    outlook, trumps, sides = local_record(OUTLOOK), local_record(PROSPECTS), local_record(PROSPECTS)
    size = seen.deal_size
    look_ahead(reading, size, weights, outlook)
    outlook.trump_fall *= weights.bid_trump_fall
    outlook.side_fall *= weights.bid_side_fall
    for card in members(reading.hand):
        add_card(reading, outlook, card, weights, trumps if suit_of(card) == reading.trump else sides)
    side_power = weights.bid_side_power + weights.bid_side_power_when_short / size
    worth = (
        weights.bid_trump_power * trumps.able
        + side_power * (sides.able_on_lead if seen.leader == 0 else sides.able)
        + 0.2 * weights.bid_per_trump * count(reading.hand & whole_suit(reading.trump))
        + 0.2 * weights.bid_per_average * size / seen.players
        + 0.2 * (weights.bid_offset + weights.bid_offset_when_short / size)
        + error
    )
    return int(max(worth + weights.bid_fair_share * fair_share(seen, reading, worth) + 0.5, 0.0))


@rule
def squash(margin: float) -> float:
    return 0.5 + 0.5 * margin / sqrt(1 + margin * margin)


@rule
def odds_of_exact(able: float, forced: float, need: int, tricks: int, sharpness: float, weights: Weights) -> float:
    not_over = squash((need + weights.over_margin - forced) * weights.over_sharpness * sharpness)
    reach = able + weights.under_margin + weights.under_margin_per_trick * tricks
    not_under = squash((reach - need) * weights.under_sharpness * sharpness)
    return (not_over if need < tricks else 1.0) * (not_under if need > 0 else 1.0)


@rule
def choose_card(seen: Observation, reading: Reading, cards: int, weights: Weights, mind: Mind) -> int:
    need, tricks, leads = need_of(seen, 0), max(seen.tricks_left - 1, 1), seen.winning_seat == NOBODY
    outlook, whole = local_record(OUTLOOK), local_record(PROSPECTS)
    look_ahead(reading, tricks, weights, outlook)
    full_seats = 0
    for seat in range(1, seen.players):
        full_seats += need_of(seen, seat) == 0
    competition = 1 + weights.fall_per_full_seat * full_seats / seen.players
    outlook.trump_fall *= competition
    outlook.side_fall *= competition
    for card in members(reading.hand):
        add_card(reading, outlook, card, weights, whole)
    sharpness = 1 / (1 + abs(weights.softening) * (tricks - 1))
    eagerness, rescue, trapped = abs(weights.eagerness), weights.rescue, weights.trapped
    own_trick = (weights.own_trick + weights.own_trick_per_need * need / (tricks + 1)) * (need > 0)
    trumps = whole_suit(reading.trump)
    shorten = weights.shorten_to_ruff if need > 0 and reading.hand & trumps else weights.shorten_to_shed
    lead_trump = weights.lead_trump + weights.lead_trump_per_need * need / (tricks + 1)
    trump_leaning = lead_trump if leads else weights.spend_trump
    plentiful = weights.lead_plentiful_suit * leads / max(reading.unseen_count, 1)

    led_suit, overtaking, if_ducked = lowest(read_bits(seen.led_suit)) & 3, DECK, 0.0
    if not leads:
        best, winner_need = max(seen.trick[seen.winning_seat], 0), need_of(seen, seen.winning_seat)
        overtaking = beating(best, reading.trump)
        holds, needed = trick_chances(seen, reading, best, led_suit, winner_need, eagerness, rescue, trapped)
        winner_trick = weights.winner_trick + weights.winner_trick_per_need * winner_need / (tricks + 1)
        if_ducked = needed + holds * winner_trick * (winner_need > 0)

    top_score, choice = -1e9, lowest(cards)
    for card in members(cards):
        spent, suit = local_record(PROSPECTS), suit_of(card)
        add_card(reading, outlook, card, weights, spent)
        if_not = odds_of_exact(whole.able - spent.able, whole.forced - spent.forced, need, tricks, sharpness, weights)
        if has(overtaking, card):
            led = suit if leads else led_suit
            holds, needed = trick_chances(seen, reading, card, led, need, eagerness, rescue, trapped)
            able, forced = whole.able_on_lead - spent.able_on_lead, whole.forced_on_lead - spent.forced_on_lead
            if_taken = odds_of_exact(able, forced, need - 1, tricks, sharpness, weights)
            score = needed * if_not + holds * own_trick * if_taken
        else:
            score = if_ducked * if_not
        leaning = trump_leaning if suit == reading.trump else shorten / count(reading.hand & whole_suit(suit))
        score *= 1 + 0.5 * leaning + 2 * plentiful * count(reading.unseen & whole_suit(suit))
        score *= 1 + misjudgement(mind, CARD + card, CARD_ERROR)
        if score > top_score:
            top_score, choice = score, card
    return choice


@rule
def choose_among(seen: Observation, moves: int, weights: Weights, mind: Mind) -> int:
    if count(moves) == 1:
        return lowest(moves)
    reading = local_record(READING)
    read_deal(seen, reading)
    if moves >> BID:
        return min(BID + choose_bid(seen, reading, weights, mind), highest(moves))
    return CARD + choose_card(seen, reading, moves >> CARD, weights, mind)


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    return choose_among(seen, legal[0], weights, local_record(MIND))


@rule
def stage(game: Table) -> int:
    """For search: a move has no effect beyond its deal."""
    return game.deals
