"""Casual players of Controlled Infection: they overlook cards, misjudge regions and forget what the others drew."""

from cardcoop_agents.mistakes import Mind, luck, rethink, slips
from cardcoop_agents.teams.controlled_infection.facts import MOVES
from cardcoop_agents.teams.controlled_infection.scripted import Weights, cheapest
from cardcoop_env.authoring import Row, legal_among, members, read_row, rule
from cardcoop_env.games.controlled_infection.observation import Observation
from cardcoop_env.games.controlled_infection.rules import CARD, DOCTOR_TO
from cardcoop_env.games.controlled_infection.table import MAX_PLAYERS, REGIONS

DEFAULT_SKILL = 0.51
OVERLOOKING, FORGETTING = 0.9, 1.0  # the chances at a skill of 0

# Topics. Those below REGIONS are the regions, which `cheapest` misjudges.
A_DRAW = REGIONS
A_CARD = A_DRAW + MAX_PLAYERS * REGIONS


@rule
def forget_draws(seen: Observation, mind: Mind) -> None:
    for seat in range(1, seen.players):
        if not read_row(seen.open_hands, seat - 1):
            for region in range(REGIONS):
                if slips(mind, A_DRAW + REGIONS * seat + region, FORGETTING):
                    seen.tallies[seat, region] = 0


@rule
def topic_of(action: int) -> int:
    """A doctor is one card, wherever it goes."""
    return A_CARD + min(action, DOCTOR_TO)


@rule
def noticed(actions: int, mind: Mind) -> int:
    """The moves of the card that first catches the eye, and of each other that is not overlooked."""
    first, kept = 0.0, 0
    for action in members(actions):
        first = max(first, luck(mind, topic_of(action)))
    for action in members(actions):
        if luck(mind, topic_of(action)) == first or not slips(mind, topic_of(action), OVERLOOKING):
            kept |= 1 << action
    return kept


@rule
def choose_casually(seen: Observation, legal: Row, weights: Weights, mind: Mind) -> int:
    rethink(mind)
    forget_draws(seen, mind)
    return cheapest(seen, noticed(legal_among(legal, CARD, MOVES), mind), weights, mind)
