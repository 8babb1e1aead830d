"""A casual Card Combat player: it misjudges cards and targets, and overlooks cards in its hand."""

from cardcoop_agents.mistakes import Mind, rethink, slips_among
from cardcoop_agents.teams.card_combat.scripted import NOTICING_CARD, Weights, best_move
from cardcoop_env.authoring import Row, legal_among, rule
from cardcoop_env.games.card_combat.observation import Observation
from cardcoop_env.games.card_combat.rules import CARD, TARGET

DEFAULT_SKILL = 0.44
OVERLOOKS = 0.6  # the chance for each card at a skill of 0


@rule
def choose_casually(seen: Observation, legal: Row, weights: Weights, mind: Mind) -> int:
    if not seen.aiming:
        rethink(mind)
    cards = legal_among(legal, CARD, TARGET)
    noticed = cards & ~slips_among(mind, NOTICING_CARD, cards, OVERLOOKS)
    return best_move(seen, legal, noticed, weights, mind)
