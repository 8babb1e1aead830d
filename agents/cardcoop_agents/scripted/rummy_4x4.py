"""A 4x4 Rummy team: make the move that leaves the most promising table and hand."""

from cardcoop_agents.facts.rummy_4x4 import (
    Facts,
    Knowledge,
    Prospects,
    after_completing,
    after_filling,
    after_pairing,
    describe_hand,
    describe_table,
    find_fitting,
    knowledge_of,
    loose_and_needed,
    survey,
    windows_with_one,
    windows_with_two,
)
from cardcoop_env.core.bits import has, members
from cardcoop_env.core.buffers import local_floats, local_ints, local_record, read_bits
from cardcoop_env.core.game import MOVE_WORDS, legal_among
from cardcoop_env.core.jit import inline, rule
from cardcoop_env.core.records import Array, Float, Row, dtype_of
from cardcoop_env.games.rummy_4x4.grid import CELLS, REMOVALS, WILD, cells_taken, open_cells
from cardcoop_env.games.rummy_4x4.observation import Observation
from cardcoop_env.games.rummy_4x4.rules import MAX_HAND, PLACE, REMOVE

ACTIONS = REMOVE + REMOVALS
FACTS = dtype_of(Facts)
WIN = 1000.0


class Weights:
    """Each weighs the fact of its name. Those that end in `_alone` are added when there is no teammate."""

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


@inline
def worth_of_table(seen: Observation, after: Prospects, wild_cells: int, weights: Weights) -> float:
    facts: Facts = local_record(FACTS)
    describe_table(after, wild_cells, facts)
    alone = seen.players == 1
    return (
        (weights.cards + weights.crowding * facts.cards / 8) * facts.cards
        + (weights.fresh_outs + weights.fresh_outs_alone * alone) * facts.fresh_outs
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
        + WIN * facts.wins
    )


@rule
def score_placements(seen: Observation, known: Knowledge, table: int, weights: Weights, scores: Array) -> None:
    now = survey(seen, known, known.held, table)
    loose, needed = loose_and_needed(seen, now)
    if_completing, if_pairing, if_lone = local_floats(MAX_HAND), local_floats(MAX_HAND), local_floats(MAX_HAND)
    for index in range(seen.hand_sizes[0]):
        facts: Facts = local_record(FACTS)
        describe_hand(seen, known, seen.hand[index], loose, needed, facts)
        kept = (
            weights.spends_joker * facts.spends_joker
            + weights.spends_double * facts.spends_double
            + weights.copies * facts.copies
            + weights.reach * facts.reach
            + weights.third_ranks * facts.third_ranks
        )
        if_completing[index] = kept + weights.removes
        if_pairing[index] = kept + weights.spends_needed * facts.spends_needed
        if_lone[index] = (
            if_pairing[index]
            + weights.lone_served * facts.lone_served
            + weights.lone_near * facts.lone_near
            + weights.lone_company * facts.lone_company
        )
    completing, pairing = local_ints(CELLS), local_ints(CELLS)
    find_fitting(seen, windows_with_two(table), table, completing)
    find_fitting(seen, windows_with_one(table), table, pairing)
    for cell in members(open_cells(table)):
        filled = worth_of_table(seen, after_filling(now, cell), known.wild_cells, weights)
        for index in range(seen.hand_sizes[0]):
            rank = seen.hand[index]
            score = filled + if_lone[index]
            if has(completing[cell] | pairing[cell], rank):
                if has(completing[cell], rank):
                    after, score = after_completing(seen, known, table, cell, rank), if_completing[index]
                else:
                    after, score = after_pairing(seen, known, now, cell, rank), if_pairing[index]
                score += worth_of_table(seen, after, known.wild_cells | (rank == WILD) << cell, weights)
            scores[PLACE + CELLS * index + cell] = score


@rule
def score_moves(seen: Observation, legal: Row, weights: Weights, scores: Array) -> None:
    """Sets `scores[action]` for each legal action. Higher is better."""
    table = read_bits(seen.occupied)
    known = knowledge_of(seen, table)
    if not seen.removing:
        score_placements(seen, known, table, weights, scores)
    for removal in members(legal_among(legal, REMOVE, REMOVALS)):
        after = survey(seen, known, known.held, table & ~cells_taken(seen.last_cells[0], removal))
        worth = worth_of_table(seen, after, known.wild_cells, weights)
        scores[REMOVE + removal] = worth + weights.removes * (removal != 0)


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    scores = local_floats(ACTIONS)
    score_moves(seen, legal, weights, scores)
    best, choice = -1e300, 0
    for word in range(MOVE_WORDS):
        for bit in members(legal[word]):
            if scores[64 * word + bit] > best:
                best, choice = scores[64 * word + bit], 64 * word + bit
    return choice
