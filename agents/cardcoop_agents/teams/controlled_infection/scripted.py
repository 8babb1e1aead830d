"""A Controlled Infection team: dodge infections, keep hands small, and wear the decks down evenly."""

from cardcoop_agents.mistakes import MIND, Mind, misjudgement
from cardcoop_agents.teams.controlled_infection.facts import (
    MOVES,
    Table,
    after_play,
    byte,
    forecast,
    hospitals_lost,
    ranked_decks,
    table_of,
)
from cardcoop_env.authoring import (
    JOKERS,
    Float,
    Row,
    count,
    legal_among,
    local_record,
    lowest,
    members,
    read_bits,
    read_row,
    rule,
    whole_suit,
)
from cardcoop_env.games.controlled_infection.observation import Observation
from cardcoop_env.games.controlled_infection.rules import CARD, DOCTOR_TO
from cardcoop_env.games.controlled_infection.table import MAX_PLAYERS, REGIONS

WINNING, NO_MOVE = -1e9, 1e9  # as costs
REGION_ERROR = 12.0  # by how much a casual seat misjudges the cost of going to a region, at worst


class Weights:
    """Each is a cost."""

    infection: Float = 2.0
    infection_while_recovering: Float = 2.0
    first_infection: Float = 1.0
    hospital_lost: Float = 4.0
    suit_kept: Float = 0.7
    doctor: Float = 1.0
    lead: Float = 0.4
    unevenness: Float = 0.2
    draw: Float = 0.0
    waiting_there: Float = 0.0


@rule
def cost_of(seen: Observation, table: Table, doctors: int, weights: Weights) -> float:
    """The cost of the round's end, once the observer has played and `doctors` have been spent."""
    after = forecast(seen, table)
    if after.stocked == 0:
        return WINNING
    longest, second, shortest = ranked_decks(after.sizes)
    return (
        weights.infection * count(after.infected)
        + (weights.infection_while_recovering if seen.face_down else weights.first_infection) * (after.infected != 0)
        + weights.hospital_lost * hospitals_lost(seen, after.infected)
        + weights.suit_kept * after.suits_kept
        + weights.doctor * doctors
        + weights.lead * (longest - second)
        + weights.unevenness * (longest - shortest)
        + weights.draw * after.draws
        + weights.waiting_there * after.waiting_there
    )


@rule
def open_moves(seen: Observation, seat: int) -> int:
    """The moves of another seat whose hand is shown. Between checks a hand has at most one card of a suit."""
    hand, actions = read_row(seen.open_hands, seat - 1), 0
    for suit in range(REGIONS):
        if hand & whole_suit(suit):
            actions |= 1 << CARD + lowest(hand & whole_suit(suit))
    return actions | (read_bits(seen.open_regions) << DOCTOR_TO if hand & JOKERS else 0)


@rule
def after_replies(seen: Observation, table: Table, doctors: int, weights: Weights) -> tuple[Table, int]:
    """Each seat that has yet to play makes, in its turn, the cheapest move of its open hand."""
    for seat in members(table.waiting):
        least, best, spent = NO_MOVE, table, doctors
        for action in members(open_moves(seen, seat)):
            played, spending = after_play(seen, table, seat, action), doctors + (action >= DOCTOR_TO)
            cost = cost_of(seen, played, spending, weights)
            if cost < least:
                least, best, spent = cost, played, spending
        table, doctors = best, spent
    return table, doctors


@rule
def weigh(seen: Observation, table: Table, actions: int, with_replies: bool, weights: Weights, mind: Mind) -> int:
    """The cheapest action. Errors are drawn by region, so a doctor's four moves add no ways to be wrong."""
    least, choice = NO_MOVE, lowest(actions)
    for action in members(actions):
        played, doctors = after_play(seen, table, 0, action), 1 if action >= DOCTOR_TO else 0
        if with_replies:
            played, doctors = after_replies(seen, played, doctors, weights)
        cost = cost_of(seen, played, doctors, weights) + misjudgement(mind, byte(played.regions, 0), REGION_ERROR)
        if cost < least:
            least, choice = cost, action
    return choice


@rule
def cheapest(seen: Observation, actions: int, weights: Weights, mind: Mind) -> int:
    if count(actions) == 1:
        return lowest(actions)
    table, shown = table_of(seen), 0
    for row in range(MAX_PLAYERS - 1):
        shown |= read_row(seen.open_hands, row)
    if shown:  # two calls, so that each is compiled by itself
        return weigh(seen, table, actions, True, weights, mind)
    return weigh(seen, table, actions, False, weights, mind)


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    return cheapest(seen, legal_among(legal, CARD, MOVES), weights, local_record(MIND))
