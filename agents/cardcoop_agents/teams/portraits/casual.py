"""A Portraits team that slips: it misjudges cards, ignores risks, overpays, and overlooks portraits and exchanges.

A turn is one whole move, with all its exchanges and payment steps. Mistakes are drawn for the turn and for the cards on
offer, never for each payment or step, so neither more ways to pay nor more steps give more chances to go wrong.
"""

from cardcoop_agents.mistakes import Mind, rethink, slips, slips_among
from cardcoop_agents.teams.portraits.facts import table_of
from cardcoop_agents.teams.portraits.scripted import RISK, Weights, choose_among, giving_up
from cardcoop_env.authoring import DECK, NO_CARD, Int, Row, legal_among, rule, suit_of, whole_suit
from cardcoop_env.games.portraits.observation import Observation
from cardcoop_env.games.portraits.payments import PORTRAITS, cards_at
from cardcoop_env.games.portraits.rules import BY_PLACES, TAKE

DEFAULT_SKILL = 0.35

# Chances in each turn, at a skill of 0.
OVERLOOKS_PORTRAIT = 0.8
OVERLOOKS_TEAMMATES = 1.0
OVERPAYS = 1.0

TEAMMATES, PAYMENT, FIRST_OVERLOOKED = range(RISK + 1, RISK + 4)  # further topics


class Memory(Mind):
    overlooked: Int  # the set of cards that the seat overlooks in this turn


@rule
def overlooked_cards(seen: Observation, legal: Row, mind: Mind) -> int:
    table = table_of(seen)
    portraits = slips_among(mind, FIRST_OVERLOOKED, table.markets & PORTRAITS, OVERLOOKS_PORTRAIT)
    within_reach = legal_among(legal, TAKE, 52) & table.markets
    if within_reach & ~portraits == 0:  # a seat that may not pass looks again
        portraits &= ~within_reach
    return portraits | (table.teammates if slips(mind, TEAMMATES, OVERLOOKS_TEAMMATES) else 0)


@rule
def overpaid(seen: Observation, action: int) -> int:
    """A payment in the card's suit grows to all that the line holds of it. Any other stays as it is."""
    line, suit = table_of(seen).line, whole_suit(suit_of(int(seen.wanted)))
    return action if cards_at(line, action - BY_PLACES) & ~suit else giving_up(line, line & suit)


@rule
def choose_casually(seen: Observation, legal: Row, weights: Weights, mind: Memory) -> int:
    is_paying = seen.wanted != NO_CARD
    if not is_paying and seen.exchanges == 0:
        rethink(mind)
        mind.overlooked = overlooked_cards(seen, legal, mind)
    action = choose_among(seen, legal, DECK & ~mind.overlooked, weights, mind)
    return overpaid(seen, action) if is_paying and slips(mind, PAYMENT, OVERPAYS) else action
