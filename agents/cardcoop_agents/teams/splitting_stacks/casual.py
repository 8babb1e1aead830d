"""A casual Splitting Stacks team: it misjudges, overlooks that a card fits, and forgets covered cards."""

from cardcoop_agents.mistakes import Mind, rethink, slips, slips_among
from cardcoop_agents.teams.splitting_stacks.facts import top_cards
from cardcoop_agents.teams.splitting_stacks.scripted import NOTICING_CARD, RECALLING_CARD, Weights, best_move
from cardcoop_env.authoring import Row, members, read_bits, rule
from cardcoop_env.games.splitting_stacks.observation import Observation
from cardcoop_env.games.splitting_stacks.rules import CHOOSING_GIFT

DEFAULT_SKILL = 0.46
OVERLOOKS, FORGETS = 0.75, 1.0  # the chance for each card at a skill of 0


@rule
def choose_casually(seen: Observation, legal: Row, weights: Weights, mind: Mind) -> int:
    if seen.shown < 0 and not seen.phase[CHOOSING_GIFT]:
        rethink(mind)
    for card in members(read_bits(seen.played) & ~top_cards(seen)):
        if card != seen.shown and slips(mind, RECALLING_CARD + card, FORGETS):
            seen.played[card] = 0
    hand = read_bits(seen.hand)
    noticed = hand & ~slips_among(mind, NOTICING_CARD, hand, OVERLOOKS)
    return best_move(seen, legal, noticed, weights, mind)
