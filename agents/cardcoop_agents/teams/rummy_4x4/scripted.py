"""A 4x4 Rummy team: make the move that leaves the most promising table and hand."""

import numpy as np

from cardcoop_agents.mistakes import MIND, Mind, misjudgement
from cardcoop_agents.teams.rummy_4x4.facts import (
    COMPLETING,
    NATURAL,
    PAIRING,
    ROWS,
    WINDOWS,
    Facts,
    Knowledge,
    Prospects,
    after_completing,
    after_filling,
    after_pairing,
    count_windows,
    describe_hand,
    describe_table,
    find_fitting,
    fitting_at,
    kept_after,
    knowledge_of,
    read_windows,
    size,
    survey,
    thirds_of,
    windows_with_one,
)
from cardcoop_env.authoring import (
    Float,
    Row,
    dtype_of,
    has,
    legal_among,
    local_floats,
    local_ints,
    local_record,
    lowest,
    members,
    read_bits,
    rule,
)
from cardcoop_env.games.rummy_4x4.grid import CELLS, REMOVALS, WILD, cells_taken, open_cells
from cardcoop_env.games.rummy_4x4.observation import Observation
from cardcoop_env.games.rummy_4x4.rules import MAX_HAND, PLACE, REMOVE

RANKS = WILD + 1
# Multiplying a set of ranks by `IN_COLUMNS[columns]` copies it to those columns of a row of `find_fitting`.
IN_COLUMNS = np.array([sum(1 << 16 * column for column in members(columns)) for columns in range(16)])
FACTS = dtype_of(Facts)
WIN, WORST = 1000.0, -1e300
MOST_NEW_OPENINGS = 4  # the windows through one cell
ROUNDING = 0.01  # keeps a bound above the sums that it is compared with
# How far a seat with no skill misjudges playing a rank, and playing on a cell. The cells' topics follow the ranks'.
RANK_ERROR = CELL_ERROR = 6.0


class Weights:
    """Each weighs the fact of its name. Those that end in `_alone` are added when there is no teammate.

    Those that end in `_open` count only under `open_hands`, and weigh the same fact of all the team's cards.
    """

    cards: Float = -6.0
    corner_cards: Float = -1.0
    jokers: Float = -0.5
    paired_cards: Float = 2.5
    shared_cards: Float = -2.5
    likely_cards: Float = 1.0
    ready_cards: Float = 1.5
    ready_cards_alone: Float = 1.0
    blocked_cards: Float = -1.5
    tangled_cards: Float = -1.5
    pairs: Float = 1.0
    fresh_outs: Float = 0.7
    fresh_outs_alone: Float = -0.3
    crowding: Float = -1.0  # on the square of `cards`
    openings: Float = 0.5
    spends_joker: Float = -4.0
    spends_needed: Float = -6.0
    spends_double: Float = 1.5
    copies: Float = 0.3
    reach: Float = 0.3
    third_ranks: Float = -0.6
    lone_served: Float = 1.5
    lone_near: Float = 0.5
    lone_company: Float = 0.3
    removes: Float = 2.0
    spends_double_open: Float = -1.2
    third_ranks_open: Float = -0.55
    lone_served_open: Float = 2.7


@rule
def worth_of_number(cards: int, weights: Weights) -> float:
    """The part of a table's worth that is the same for every placement that removes nothing."""
    number = np.float32(cards)
    return float((weights.cards + weights.crowding * number / 8) * number + WIN * (cards == 0))


@rule
def worth_of_layout(seen: Observation, after: Prospects, wild_cells: int, weights: Weights) -> float:
    facts: Facts = local_record(FACTS)
    describe_table(after, wild_cells, facts)
    alone = seen.players == 1
    return float(  # summed as float64, so that rounding breaks no tie
        np.float64((weights.fresh_outs + weights.fresh_outs_alone * alone) * facts.fresh_outs)
        + weights.corner_cards * facts.corner_cards
        + weights.jokers * facts.jokers
        + weights.paired_cards * facts.paired_cards
        + weights.shared_cards * facts.shared_cards
        + weights.likely_cards * facts.likely_cards
        + (weights.ready_cards + weights.ready_cards_alone * alone) * facts.ready_cards
        + weights.blocked_cards * facts.blocked_cards
        + weights.tangled_cards * facts.tangled_cards
        + weights.pairs * facts.pairs
        + weights.openings * facts.openings
    )


@rule
def worth_of_table(seen: Observation, after: Prospects, wild_cells: int, weights: Weights) -> float:
    return worth_of_number(size(after.table), weights) + worth_of_layout(seen, after, wild_cells, weights)


@rule
def most_after_filling(seen: Observation, now: Prospects, wild_cells: int, weights: Weights) -> float:
    """A bound on `worth_of_layout` after a card that fits nothing, whatever the weights. Such a card adds no pair."""
    facts: Facts = local_record(FACTS)
    describe_table(now, wild_cells, facts)
    cards = facts.cards + 1
    return (
        max(weights.corner_cards * facts.corner_cards, weights.corner_cards * (facts.corner_cards + 1))
        + weights.jokers * facts.jokers
        + max(weights.paired_cards * facts.paired_cards, 0)
        + max(weights.shared_cards * facts.shared_cards, 0)
        + max(weights.likely_cards * facts.likely_cards, 0)
        + max((weights.ready_cards + weights.ready_cards_alone * (seen.players == 1)) * facts.ready_cards, 0)
        + max(weights.blocked_cards * cards, 0)
        + max(weights.tangled_cards * cards, 0)
        + max(weights.pairs * facts.pairs, 0)
        + max(weights.openings * (count_windows(windows_with_one(now.table)) + MOST_NEW_OPENINGS), 0)
        + ROUNDING
    )


@rule
def better(best: float, choice: int, score: float, action: int) -> tuple[float, int]:
    """The higher score and its action. The lower action wins a tie."""
    ahead = (score > best) | (score == best) & (action < choice)
    return max(best, score), action if ahead else choice


@rule
def worth_to_team(known: Knowledge, rank: int, weights: Weights) -> tuple[float, float]:
    """What open hands add to playing this rank: anywhere, and further where it pairs with nothing."""
    if not known.shown:
        return 0.0, 0.0
    kept = kept_after(known, rank)
    thirds = thirds_of(kept | known.shown) | kept & known.shown & NATURAL
    anywhere = weights.spends_double_open * has(known.shown, rank) + weights.third_ranks_open * size(thirds)
    return anywhere, weights.lone_served_open * has(thirds, rank)


@rule
def moves_in_row(ranks: int, cells: int, row: int) -> int:
    """Each of these ranks on each of these cells, as in a row of `find_fitting`."""
    return int(ranks * IN_COLUMNS[cells >> 4 * row & 15])


@rule
def cell_error(mind: Mind, cell: int) -> float:
    return misjudgement(mind, RANKS + cell, CELL_ERROR)


@rule
def choose_placement(seen: Observation, known: Knowledge, table: int, cells: int, weights: Weights, mind: Mind) -> int:
    """Tries the cards that complete a series, then those that make a pair, then the rest if they could do better."""
    now = survey(seen, known, known.held, table)
    if_completing, if_pairing, if_lone = local_floats(RANKS), local_floats(RANKS), local_floats(RANKS)
    first_action, best_if_lone = local_ints(RANKS), WORST
    for index in range(MAX_HAND - 1, -1, -1):  # a second card of a rank would only tie with the first
        first_action[seen.hand[index]] = CELLS * index
    for rank in members(known.held):
        facts: Facts = local_record(FACTS)
        describe_hand(seen, known, rank, 0, now.wanted, facts)  # no fact about loose ranks has a weight
        kept = (
            weights.spends_joker * facts.spends_joker
            + weights.spends_double * facts.spends_double
            + weights.copies * facts.copies
            + weights.reach * facts.reach
            + weights.third_ranks * facts.third_ranks
        )
        if_completing[rank] = kept + weights.removes
        if_pairing[rank] = kept + weights.spends_needed * facts.spends_needed
        if_lone[rank] = (
            if_pairing[rank]
            + weights.lone_served * facts.lone_served
            + weights.lone_near * facts.lone_near
            + weights.lone_company * facts.lone_company
        )
        if known.shown or mind.carelessness > 0:
            anywhere, lone = worth_to_team(known, rank, weights)
            anywhere += misjudgement(mind, rank, RANK_ERROR)
            if_completing[rank] += anywhere
            if_pairing[rank] += anywhere
            if_lone[rank] += anywhere + lone
        best_if_lone = max(best_if_lone, if_lone[rank])
    window_ranks, completing, pairing = local_ints(WINDOWS), local_ints(ROWS), local_ints(ROWS)
    read_windows(seen, window_ranks)
    find_fitting(window_ranks, COMPLETING, completing)
    find_fitting(window_ranks, PAIRING, pairing)
    best, choice = WORST, 0
    for row in range(ROWS):
        for move in members(completing[row] & moves_in_row(known.held, cells, row)):
            cell, rank = 4 * row + (move >> 4), move & 15
            after = after_completing(seen, known, table, cell, rank)
            worth = worth_of_table(seen, after, known.wild_cells | (rank == WILD) << cell, weights)
            best, choice = better(
                best, choice, worth + if_completing[rank] + cell_error(mind, cell), first_action[rank] + cell
            )
    grown = worth_of_number(size(table) + 1, weights)
    pairing_moves, rows = local_ints(ROWS), 0
    for row in range(ROWS):
        pairing_moves[row] = moves_in_row(known.held, cells, row) & pairing[row] & ~completing[row]
        rows |= (pairing_moves[row] != 0) << row
    while rows:  # one loop, since the end of each row's own loop could not be predicted
        row = lowest(rows) & 3
        moves = pairing_moves[row]
        pairing_moves[row] = moves & moves - 1
        rows ^= (pairing_moves[row] == 0) << row
        cell, rank = 4 * row + (lowest(moves) >> 4), lowest(moves) & 15
        after = after_pairing(seen, known, window_ranks, now, cell, rank)
        worth = grown + worth_of_layout(seen, after, known.wild_cells | (rank == WILD) << cell, weights)
        best, choice = better(
            best, choice, worth + if_pairing[rank] + cell_error(mind, cell), first_action[rank] + cell
        )
    most = grown + most_after_filling(seen, now, known.wild_cells, weights) + CELL_ERROR * mind.carelessness
    if most + best_if_lone < best:
        return choice
    for cell in members(cells):
        filled = (
            grown + worth_of_layout(seen, after_filling(now, cell), known.wild_cells, weights) + cell_error(mind, cell)
        )
        if filled + best_if_lone >= best:
            for rank in members(known.held & ~(fitting_at(completing, cell) | fitting_at(pairing, cell))):
                best, choice = better(best, choice, filled + if_lone[rank], first_action[rank] + cell)
    return choice


@rule
def choose_removal(seen: Observation, known: Knowledge, table: int, removals: int, weights: Weights) -> int:
    best, choice = WORST, 0
    for removal in members(removals):
        after = survey(seen, known, known.held, table & ~cells_taken(seen.last_cells[0], removal))
        worth = worth_of_table(seen, after, known.wild_cells, weights)
        best, choice = better(best, choice, worth + weights.removes * (removal != 0), removal)
    return choice


@rule
def choose_among(seen: Observation, legal: Row, cells: int, weights: Weights, mind: Mind) -> int:
    """`cells` are the open ones that the seat has noticed."""
    table = read_bits(seen.occupied)
    known = knowledge_of(seen)
    if seen.removing:
        return REMOVE + choose_removal(seen, known, table, legal_among(legal, REMOVE, REMOVALS), weights)
    return PLACE + choose_placement(seen, known, table, cells, weights, mind)


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    return choose_among(seen, legal, open_cells(read_bits(seen.occupied)), weights, local_record(MIND))
