"""A Controlled Infection team: dodge infections, keep hands small, and wear the decks down evenly."""

from cardcoop_agents.teams.controlled_infection.facts import MOVES, forecast, hospitals_lost, ranked_decks, table_of
from cardcoop_env.authoring import Float, Row, count, legal_among, lowest, members, rule
from cardcoop_env.games.controlled_infection.observation import Observation
from cardcoop_env.games.controlled_infection.rules import CARD, DOCTOR_TO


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
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    actions = legal_among(legal, CARD, MOVES)
    least, choice = 1e9, lowest(actions)
    if count(actions) == 1:
        return choice
    table = table_of(seen)
    for action in members(actions):
        after = forecast(seen, table, action)
        if after.stocked == 0:
            return action
        longest, second, shortest = ranked_decks(after.sizes)
        cost = (
            weights.infection * count(after.infected)
            + (weights.infection_while_recovering if seen.face_down else weights.first_infection)
            * (after.infected != 0)
            + weights.hospital_lost * hospitals_lost(seen, after.infected)
            + weights.suit_kept * after.suits_kept
            + weights.doctor * (action >= DOCTOR_TO)
            + weights.lead * (longest - second)
            + weights.unevenness * (longest - shortest)
            + weights.draw * after.draws
            + weights.waiting_there * after.waiting_there
        )
        if cost < least:
            least, choice = cost, action
    return choice
