"""What each move of 4x4 Rummy would do.

A *window* is three cells side by side, where a series could come to lie. Sets of windows are bit sets: a window along a
row has the number of its first cell, and one down a column has 16 more. A *pair* is a window that is one card short of
a series, and a *loose* card is one in no pair. Sets of ranks use the observation's numbers, 1 to 14.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from cardcoop_agents.facts import ByAction
from cardcoop_env.core.bits import count, has, members
from cardcoop_env.core.buffers import local_ints, read_bits
from cardcoop_env.core.game import legal_among
from cardcoop_env.core.jit import inline, rule
from cardcoop_env.core.records import Array, Float, Row
from cardcoop_env.games.rummy_4x4.grid import (
    CELLS,
    CORNERS,
    EMPTY,
    REMOVALS,
    WILD,
    cells_taken,
    every_series,
    open_cells,
)
from cardcoop_env.games.rummy_4x4.observation import Observation
from cardcoop_env.games.rummy_4x4.rules import MAX_HAND, PLACE, REMOVE

ROW_STARTS, COLUMN_STARTS = 0x3333, 0x00FF
NATURAL = (1 << WILD) - 2  # every rank but the joker


def _fitting_ranks() -> Array:
    fitting = np.zeros((16, 16, 16, 4), np.int16)
    for series in every_series(3):
        for place, other in product(range(3), repeat=2):
            ranks = [EMPTY if at in (place, other) else series[at] for at in range(3)]
            fitting[(*ranks, place)] |= 1 << series[place]
    return fitting.reshape(-1, 4)


FITTING = _fitting_ranks()  # by a window's ranks and an empty place in it: the ranks that keep a series possible there


class Facts:
    # The table that the move leaves, less every series that a placement completes.
    cards: Float
    corner_cards: Float
    jokers: Float
    paired_cards: Float
    shared_cards: Float  # in a pair along its row and in one down its column
    likely_cards: Float  # in a pair that is ready, or that three or more unseen cards would complete
    ready_cards: Float  # in a pair that a card in sight would complete
    blocked_cards: Float  # with no room for a series
    tangled_cards: Float  # loose, and blocked even once every pair is gone
    pairs: Float
    fresh_outs: Float  # unseen cards that would complete a new pair, and no old one
    openings: Float  # windows that hold a loose card and nothing else
    last_card: Float  # the table is one card
    last_pair: Float  # the table is one pair
    # The hand that the move leaves.
    spends_joker: Float
    spends_needed: Float  # a pair wants this card, which goes elsewhere
    spends_double: Float  # another card of its rank is kept
    copies: Float  # unseen cards of its rank
    served_ranks: Float  # loose ranks that two kept cards make a series with
    near_ranks: Float  # loose ranks that one kept card could pair with
    reach: Float  # all ranks that one kept card could pair with
    third_ranks: Float  # all ranks that two kept cards make a series with
    lone_served: Float  # the card pairs with nothing, and two kept cards make a series with it
    lone_near: Float  # the card pairs with nothing: the kept ranks that could pair with it
    lone_company: Float  # the card pairs with nothing: the unseen cards within one rank of it
    # The kind of move, and the position.
    removes: Float
    makes_pair: Float
    wins: Float
    cards_before: Float
    deck_cards: Float
    players: Float


class Prospects(NamedTuple):
    """A table's occupied cells, its pairs as sets of windows, and the ranks that they want. See `Facts`."""

    table: int
    pairs: int
    likely: int
    ready: int
    wanted: int
    fresh_outs: int


class Knowledge(NamedTuple):
    """Sets of ranks, and the jokers' cells."""

    held: int
    doubled: int  # held more than once
    shown: int  # in teammates' open hands
    wild_cells: int


@inline
def cells_in(windows: int) -> int:
    across, down = windows & ROW_STARTS, windows >> CELLS
    return across | across << 1 | across << 2 | down | down << 4 | down << 8


@inline
def windows_by_place(cells: int) -> tuple[int, int, int]:
    """The windows whose first, second and third cell is one of these."""
    return (
        cells & ROW_STARTS | (cells & COLUMN_STARTS) << CELLS,
        cells >> 1 & ROW_STARTS | (cells >> 4 & COLUMN_STARTS) << CELLS,
        cells >> 2 & ROW_STARTS | (cells >> 8) << CELLS,
    )


@inline
def windows_meeting(cells: int) -> int:
    first, second, third = windows_by_place(cells)
    return first | second | third


@inline
def windows_with_one(cells: int) -> int:
    first, second, third = windows_by_place(cells)
    return (first ^ second ^ third) & ~(first & second)


@inline
def windows_with_two(cells: int) -> int:
    first, second, third = windows_by_place(cells)
    return (first | second) & ~(first ^ second ^ third)


THROUGH = np.array([windows_meeting(1 << cell) for cell in range(CELLS)])


@inline
def ranks_along(seen: Observation, window: int, table: int) -> int:
    """A window's three ranks as an index of FITTING. Cells outside `table` count as empty."""
    first, stride = window & 15, 4 if window >= CELLS else 1
    second, third = first + stride, first + 2 * stride
    return (
        seen.grid[first] * (table >> first & 1) << 8
        | seen.grid[second] * (table >> second & 1) << 4
        | seen.grid[third] * (table >> third & 1)
    )


@inline
def place_in(window: int, cell: int) -> int:
    return (cell - (window & 15)) >> (2 if window >= CELLS else 0)


@inline
def wanted_by(ranks: int) -> int:
    """The natural ranks that complete a window with two cards."""
    return int(FITTING[ranks, 0] | FITTING[ranks, 1] | FITTING[ranks, 2]) & NATURAL


@inline
def find_fitting(seen: Observation, windows: int, table: int, by_cell: Row) -> None:
    """Adds to each empty cell the ranks that fit there in one of these windows."""
    for window in members(windows):
        ranks, stride = ranks_along(seen, window, table), 4 if window >= CELLS else 1
        for place in range(3):
            by_cell[(window & 15) + place * stride] |= int(FITTING[ranks, place])


@inline
def on_ladder(ranks: int) -> int:
    """Natural ranks, with the ace repeated above the king."""
    return ranks & NATURAL | (ranks & 2) << 13


@inline
def off_ladder(ladder: int) -> int:
    return ladder & NATURAL | ladder >> 13 & 2


@inline
def near(ranks: int) -> int:
    """The ranks that share a series with one of these."""
    ladder = on_ladder(ranks)
    return off_ladder(ladder | ladder << 1 | ladder << 2 | ladder >> 1 | ladder >> 2)


@inline
def thirds_of(ranks: int) -> int:
    """The ranks that make a run with two of these."""
    ladder = on_ladder(ranks)
    return off_ladder(ladder << 1 & ladder << 2 | ladder << 1 & ladder >> 1 | ladder >> 1 & ladder >> 2)


@rule
def knowledge_of(seen: Observation, table: int) -> Knowledge:
    held = doubled = shown = wild_cells = 0
    for index in range(MAX_HAND):
        doubled |= held & 1 << seen.hand[index]
        held |= 1 << seen.hand[index]
    if seen.open_hands[0, 0]:
        for teammate in range(seen.players - 1):
            for index in range(MAX_HAND):
                shown |= 1 << seen.open_hands[teammate, index]
    if seen.jokers:
        for cell in range(CELLS):
            wild_cells |= (seen.grid[cell] == WILD) << cell
    return Knowledge(held & ~1, doubled, shown, wild_cells)


@inline
def kept_after(known: Knowledge, rank: int) -> int:
    return known.held & ~(1 << rank & ~known.doubled)


@inline
def with_pair(seen: Observation, known: Knowledge, kept: int, before: Prospects, window: int, ranks: int) -> Prospects:
    """Adds a window with two cards, if any card that is left would complete it."""
    wanted, outs = wanted_by(ranks), 0
    for rank in members(wanted):
        outs += seen.unseen[rank - 1]
    ready = wanted & (kept | known.shown) != 0
    return Prospects(
        before.table,
        before.pairs | (ready | (outs > 0) | ((wanted != 0) & has(kept, WILD))) << window,
        before.likely | (ready | (outs > 2)) << window,
        before.ready | ready << window,
        before.wanted | wanted,
        before.fresh_outs + outs * (wanted & ~before.wanted != 0),
    )


@rule
def survey(seen: Observation, known: Knowledge, kept: int, table: int) -> Prospects:
    found = Prospects(table, 0, 0, 0, 0, 0)
    for window in members(windows_with_two(table)):
        found = with_pair(seen, known, kept, found, window, ranks_along(seen, window, table))
    return Prospects(table, found.pairs, found.likely, found.ready, found.wanted, 0)


@inline
def after_filling(now: Prospects, cell: int) -> Prospects:
    """What is left once a card that fits nothing lies on the cell."""
    spared = ~int(THROUGH[cell])
    return Prospects(now.table | 1 << cell, now.pairs & spared, now.likely & spared, now.ready & spared, now.wanted, 0)


@inline
def after_pairing(seen: Observation, known: Knowledge, now: Prospects, cell: int, rank: int) -> Prospects:
    after = after_filling(now, cell)
    for window in members(windows_with_one(now.table) & THROUGH[cell]):
        ranks = ranks_along(seen, window, now.table) | rank << 8 - 4 * place_in(window, cell)
        after = with_pair(seen, known, kept_after(known, rank), after, window, ranks)
    return after


@rule
def after_completing(seen: Observation, known: Knowledge, table: int, cell: int, rank: int) -> Prospects:
    """The table less every series of three that the card completes, or as it lies if a joker bars that."""
    completed = 0
    for window in members(windows_with_two(table) & THROUGH[cell]):
        completed |= (int(FITTING[ranks_along(seen, window, table), place_in(window, cell)]) >> rank & 1) << window
    left = table & ~cells_in(completed)
    if left == 0 and (known.wild_cells or rank == WILD):
        return Prospects(table | 1 << cell, 0, 0, 0, 0, 0)
    return survey(seen, known, kept_after(known, rank), left)


@inline
def describe_table(after: Prospects, wild_cells: int, facts: Facts) -> None:
    table = after.table
    loose = table & ~cells_in(after.pairs)
    openings = windows_with_one(table) & windows_meeting(loose)
    facts.cards = count(table)
    facts.corner_cards = count(table & CORNERS)
    facts.jokers = count(table & wild_cells)
    facts.paired_cards = count(table ^ loose)
    facts.shared_cards = count(table & cells_in(after.pairs & ROW_STARTS) & cells_in(after.pairs & ~ROW_STARTS))
    facts.likely_cards = count(table & cells_in(after.likely))
    facts.ready_cards = count(table & cells_in(after.ready))
    facts.blocked_cards = count(loose & ~cells_in(openings))
    facts.tangled_cards = count(loose & ~cells_in(windows_with_one(loose)))
    facts.pairs = count(after.pairs)
    facts.fresh_outs = after.fresh_outs
    facts.openings = count(openings)
    facts.last_card = count(table) == 1
    facts.last_pair = (count(table) == 2) & (loose == 0)
    facts.wins = table == 0


@inline
def loose_and_needed(seen: Observation, now: Prospects) -> tuple[int, int]:
    """The ranks of the loose cards, and those that ready pairs want."""
    loose = needed = 0
    for cell in members(now.table & ~cells_in(now.pairs)):
        loose |= 1 << seen.grid[cell]
    for window in members(now.ready):
        needed |= wanted_by(ranks_along(seen, window, now.table))
    return loose, needed


@inline
def describe_hand(seen: Observation, known: Knowledge, rank: int, loose: int, needed: int, facts: Facts) -> None:
    """As if the card paired with nothing. The caller clears what does not apply."""
    kept = kept_after(known, rank)
    thirds = thirds_of(kept) | known.doubled & NATURAL & ~(1 << rank)
    facts.spends_joker = rank == WILD
    facts.spends_needed = has(needed & ~kept, rank)
    facts.spends_double = has(kept, rank)
    facts.copies = seen.unseen[rank - 1]
    facts.served_ranks = count(thirds & loose)
    facts.near_ranks = count(near(kept) & loose)
    facts.reach = count(near(kept))
    facts.third_ranks = count(thirds)
    facts.lone_served = has(thirds, rank)
    facts.lone_near = count(kept & near(1 << rank))
    facts.lone_company = seen.unseen[max(rank - 2, 0)] + seen.unseen[rank - 1] + seen.unseen[min(rank, 12)]


@rule
def describe_placements(seen: Observation, known: Knowledge, table: int, facts: ByAction[Facts]) -> None:
    now = survey(seen, known, known.held, table)
    loose, needed = loose_and_needed(seen, now)
    completing, pairing = local_ints(CELLS), local_ints(CELLS)
    find_fitting(seen, windows_with_two(table), table, completing)
    find_fitting(seen, windows_with_one(table), table, pairing)
    for cell in members(open_cells(table)):
        for index in range(seen.hand_sizes[0]):
            move, rank = facts[PLACE + CELLS * index + cell], seen.hand[index]
            describe_hand(seen, known, rank, loose, needed, move)
            if has(completing[cell], rank):
                after = after_completing(seen, known, table, cell, rank)
                move.removes, move.spends_needed = 1, 0
            elif has(pairing[cell], rank):
                after = after_pairing(seen, known, now, cell, rank)
                move.makes_pair = 1
            else:
                after = after_filling(now, cell)
            if has(completing[cell] | pairing[cell], rank):
                move.lone_served = move.lone_near = move.lone_company = 0
            describe_table(after, known.wild_cells | (rank == WILD) << cell, move)
            describe_position(seen, table, move)


@inline
def describe_position(seen: Observation, table: int, facts: Facts) -> None:
    facts.cards_before, facts.deck_cards, facts.players = count(table), seen.deck_size, seen.players


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    table = read_bits(seen.occupied)
    known = knowledge_of(seen, table)
    if not seen.removing:
        describe_placements(seen, known, table, facts)
    for removal in members(legal_among(legal, REMOVE, REMOVALS)):
        move, left = facts[REMOVE + removal], table & ~cells_taken(seen.last_cells[0], removal)
        move.removes = removal != 0
        describe_table(survey(seen, known, known.held, left), known.wild_cells, move)
        describe_position(seen, table, move)
