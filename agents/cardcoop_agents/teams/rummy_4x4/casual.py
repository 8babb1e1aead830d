"""A 4x4 Rummy team that slips: it misjudges cards and cells, overlooks cells, and forgets what has been removed.

All of that is drawn when a card is placed. The removal that follows is the rest of the same move, and adds no mistake.
"""

from cardcoop_agents.mistakes import Mind, rethink, slips, slips_among
from cardcoop_agents.teams.rummy_4x4.scripted import RANKS, Weights, choose_among
from cardcoop_env.authoring import Row, local_ints, read_bits, rule
from cardcoop_env.games.rummy_4x4.grid import CELLS, WILD, open_cells
from cardcoop_env.games.rummy_4x4.observation import Observation
from cardcoop_env.games.rummy_4x4.rules import MAX_HAND

DEFAULT_SKILL = 0.5

# Chances in each turn, at a skill of 0.
OVERLOOKS_CELL = 0.15
FORGETS_RANK = 1.0

# Topics, after those of the misjudged ranks and cells.
FIRST_OVERLOOKED = RANKS + CELLS
FIRST_FORGOTTEN = FIRST_OVERLOOKED + CELLS


@rule
def forget_removed_cards(seen: Observation, mind: Mind) -> None:
    """A forgotten rank's cards all count as still to come, unless they lie on the grid or in the seat's hand."""
    in_sight = local_ints(RANKS)
    for cell in range(CELLS):
        in_sight[seen.grid[cell]] += 1
    for index in range(MAX_HAND):
        in_sight[seen.hand[index]] += 1
    for rank in range(1, WILD):  # the team does not count on drawing a joker
        if slips(mind, FIRST_FORGOTTEN + rank, FORGETS_RANK):
            seen.unseen[rank - 1] = max(4 - in_sight[rank], 0)


@rule
def noticed_cells(seen: Observation, mind: Mind) -> int:
    cells = open_cells(read_bits(seen.occupied))
    overlooked = slips_among(mind, FIRST_OVERLOOKED, cells, OVERLOOKS_CELL)
    return cells if overlooked == cells else cells ^ overlooked


@rule
def choose_casually(seen: Observation, legal: Row, weights: Weights, mind: Mind) -> int:
    if not seen.removing:
        rethink(mind)
    forget_removed_cards(seen, mind)
    return choose_among(seen, legal, noticed_cells(seen, mind), weights, mind)
