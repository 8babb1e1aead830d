"""What each move of 4x4 Rummy would do.

A *window* is three cells side by side, where a series could come to lie. Sets of windows are bit sets: a window along a
row has the number of its first cell, and one down a column has 16 more. A *pair* is a window that is one card short of
a series, and a *loose* card is one in no pair. Sets of ranks use the observation's numbers, 1 to 14.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from cardcoop_agents.teams.facts import ByAction
from cardcoop_env.authoring import Array, Float, Row, has, legal_among, local_ints, lowest, members, read_bits, rule
from cardcoop_env.games.rummy_4x4.grid import (
    CELLS,
    CORNERS,
    EMPTY,
    REMOVALS,
    WHOLE_GRID,
    WILD,
    cells_taken,
    every_series,
    open_cells,
)
from cardcoop_env.games.rummy_4x4.observation import Observation
from cardcoop_env.games.rummy_4x4.rules import MAX_HAND, PLACE, REMOVE

ROWS, WINDOWS = 4, 24  # the numbers of windows have gaps
ROW_STARTS, COLUMN_STARTS = 0x3333, 0x00FF
NATURAL = (1 << WILD) - 2  # every rank but the joker


def _fitting_ranks() -> Array:
    fitting = np.zeros((16, 16, 16, 4), np.int16)
    for series in every_series(3):
        for place, other in product(range(3), repeat=2):
            ranks = [EMPTY if at in (place, other) else series[at] for at in range(3)]
            fitting[(*ranks, place)] |= 1 << series[place]
    return fitting.reshape(-1, 4)


# `FITTING[a window's ranks, an empty place in it]` is the set of ranks that keep a series possible there.
FITTING = _fitting_ranks()
# The same for windows with one card and with two, the places of a window being 16 bits each of one word.
_CARDS_IN_WINDOW = (np.indices((16, 16, 16)) != EMPTY).sum(0).ravel()
PAIRING, COMPLETING = ((FITTING.astype(np.int64) << [0, 16, 32, 48]).sum(1) * (n == _CARDS_IN_WINDOW) for n in (1, 2))
_WANTED = (np.bitwise_or.reduce(FITTING, 1) & NATURAL).astype(np.uint16)
_SIZES = np.unpackbits(np.arange(1 << 16, dtype=np.uint16).view(np.uint8)).reshape(-1, 16).sum(1, dtype=np.uint8)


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


@rule
def size(bits: int) -> int:
    """How many cells or ranks a set has. A move takes a dozen counts, and looking them up is faster."""
    return int(_SIZES[bits & 0xFFFF])


@rule
def count_windows(windows: int) -> int:
    return size(windows) + size(windows >> CELLS)


@rule
def cells_in(windows: int) -> int:
    across, down = windows & ROW_STARTS, windows >> CELLS
    return across | across << 1 | across << 2 | down | down << 4 | down << 8


@rule
def windows_by_place(cells: int) -> tuple[int, int, int]:
    """The windows whose first, second and third cell is one of these."""
    return (
        cells & ROW_STARTS | (cells & COLUMN_STARTS) << CELLS,
        cells >> 1 & ROW_STARTS | (cells >> 4 & COLUMN_STARTS) << CELLS,
        cells >> 2 & ROW_STARTS | (cells >> 8) << CELLS,
    )


@rule
def windows_meeting(cells: int) -> int:
    first, second, third = windows_by_place(cells)
    return first | second | third


@rule
def windows_with_one(cells: int) -> int:
    first, second, third = windows_by_place(cells)
    return (first ^ second ^ third) & ~(first & second)


@rule
def windows_with_two(cells: int) -> int:
    first, second, third = windows_by_place(cells)
    return (first | second) & ~(first ^ second ^ third)


THROUGH = np.array([windows_meeting(1 << cell) for cell in range(CELLS)])
_EVERY_SET: Any = np.arange(1 << CELLS)
_TANGLED = _SIZES[_EVERY_SET & ~cells_in(windows_with_one(_EVERY_SET))]  # by the set of loose cards


@rule
def ranks_along(seen: Observation, window: int, table: int) -> int:
    """A window's three ranks as an index of FITTING. Cells outside `table` count as empty."""
    first, stride = window & 15, 4 if window >= CELLS else 1
    second, third = first + stride, first + 2 * stride
    return (
        seen.grid[first] * (table >> first & 1) << 8
        | seen.grid[second] * (table >> second & 1) << 4
        | seen.grid[third] * (table >> third & 1)
    )


@rule
def place_in(window: int, cell: int) -> int:
    return (cell - (window & 15)) >> (2 if window >= CELLS else 0)


@rule
def wanted_by(ranks: int) -> int:
    """The natural ranks that complete a window with two cards."""
    return int(_WANTED[ranks & 0xFFF])


@rule
def read_windows(seen: Observation, window_ranks: Row) -> None:
    """`ranks_along` for every window of the table as it lies."""
    grid = seen.grid
    for line in range(4):
        for start in range(2):
            left, top = 4 * line + start, 4 * start + line
            window_ranks[left] = grid[left] << 8 | grid[left + 1] << 4 | grid[left + 2]
            window_ranks[CELLS + top] = grid[top] << 8 | grid[top + 4] << 4 | grid[top + 8]


@rule
def find_fitting(window_ranks: Row, fitting: Array, by_row: Row) -> None:
    """Adds to each row what PAIRING or COMPLETING gives its cells: the bit 16 * column + rank."""
    for line in range(4):
        left, top = 4 * line, CELLS + line
        by_row[line] |= fitting[window_ranks[left] & 0xFFF] | fitting[window_ranks[left + 1] & 0xFFF] << 16
        down = fitting[window_ranks[top] & 0xFFF] | fitting[window_ranks[top + 4] & 0xFFF] << 16
        for row in range(ROWS):
            by_row[row] |= (down >> 16 * row & 0xFFFF) << 16 * line


@rule
def fitting_at(by_row: Row, cell: int) -> int:
    """The ranks that fit an empty cell."""
    return by_row[cell >> 2 & 3] >> 16 * (cell & 3) & 0xFFFF


def _near_and_thirds() -> tuple[Array, Array]:
    ranks = np.arange(0, NATURAL + 1, 2)
    ladder = ranks | (ranks & 2) << 13  # the ace is repeated above the king
    close = ladder | ladder << 1 | ladder << 2 | ladder >> 1 | ladder >> 2
    thirds = ladder << 1 & ladder << 2 | ladder << 1 & ladder >> 1 | ladder >> 1 & ladder >> 2
    near_ranks, third_ranks = ((found & NATURAL | found >> 13 & 2).astype(np.uint16) for found in (close, thirds))
    return near_ranks, third_ranks


_NEAR, _THIRDS = _near_and_thirds()


@rule
def near(ranks: int) -> int:
    """The ranks that share a series with one of these."""
    return int(_NEAR[(ranks & NATURAL) >> 1])


@rule
def thirds_of(ranks: int) -> int:
    """The ranks that make a run with two of these."""
    return int(_THIRDS[(ranks & NATURAL) >> 1])


@rule
def knowledge_of(seen: Observation) -> Knowledge:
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


@rule
def kept_after(known: Knowledge, rank: int) -> int:
    return known.held & ~(1 << rank & ~known.doubled)


@rule
def with_pair(seen: Observation, known: Knowledge, kept: int, before: Prospects, window: int, ranks: int) -> Prospects:
    """Adds a window with two cards, if any card that is left would complete it."""
    wanted = wanted_by(ranks)
    # Only a pair with a joker wants more than one rank, so the loop is easy to predict once the first is left out.
    outs = seen.unseen[lowest(wanted | 1 << WILD) - 1] * (wanted != 0)
    for rank in members(wanted & wanted - 1):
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


@rule
def after_filling(now: Prospects, cell: int) -> Prospects:
    """What is left once a card that fits nothing lies on the cell."""
    spared = ~int(THROUGH[cell])
    return Prospects(now.table | 1 << cell, now.pairs & spared, now.likely & spared, now.ready & spared, now.wanted, 0)


@rule
def after_pairing(
    seen: Observation, known: Knowledge, window_ranks: Row, now: Prospects, cell: int, rank: int
) -> Prospects:
    after = after_filling(now, cell)
    for window in members(windows_with_one(now.table) & THROUGH[cell]):
        ranks = window_ranks[window] | rank << 8 - 4 * place_in(window, cell)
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


@rule
def describe_table(after: Prospects, wild_cells: int, facts: Facts) -> None:
    table = after.table
    loose = table & ~cells_in(after.pairs)
    openings = windows_with_one(table) & windows_meeting(loose)
    facts.cards = size(table)
    facts.corner_cards = size(table & CORNERS)
    facts.jokers = size(table & wild_cells)
    facts.paired_cards = size(table ^ loose)
    facts.shared_cards = size(table & cells_in(after.pairs & ROW_STARTS) & cells_in(after.pairs & ~ROW_STARTS))
    facts.likely_cards = size(table & cells_in(after.likely))
    facts.ready_cards = size(table & cells_in(after.ready))
    facts.blocked_cards = size(loose & ~cells_in(openings))
    facts.tangled_cards = _TANGLED[loose & WHOLE_GRID]
    facts.pairs = count_windows(after.pairs)
    facts.fresh_outs = after.fresh_outs
    facts.openings = count_windows(openings)
    facts.last_card = size(table) == 1
    facts.last_pair = (size(table) == 2) & (loose == 0)
    facts.wins = table == 0


@rule
def loose_ranks(seen: Observation, now: Prospects) -> int:
    loose = 0
    for cell in members(now.table & ~cells_in(now.pairs)):
        loose |= 1 << seen.grid[cell]
    return loose


@rule
def describe_hand(seen: Observation, known: Knowledge, rank: int, loose: int, wanted: int, facts: Facts) -> None:
    """Describes playing a rank as if it paired with nothing. The caller clears what does not apply."""
    kept = kept_after(known, rank)
    thirds = thirds_of(kept) | known.doubled & NATURAL & ~(1 << rank)
    facts.spends_joker = rank == WILD
    facts.spends_needed = has(wanted & ~kept, rank)
    facts.spends_double = has(kept, rank)
    facts.copies = seen.unseen[rank - 1]
    facts.served_ranks = size(thirds & loose)
    facts.near_ranks = size(near(kept) & loose)
    facts.reach = size(near(kept))
    facts.third_ranks = size(thirds)
    facts.lone_served = has(thirds, rank)
    facts.lone_near = size(kept & near(1 << rank))
    facts.lone_company = seen.unseen[max(rank - 2, 0)] + seen.unseen[rank - 1] + seen.unseen[min(rank, 12)]


@rule
def describe_placements(seen: Observation, known: Knowledge, table: int, facts: ByAction[Facts]) -> None:
    now = survey(seen, known, known.held, table)
    loose = loose_ranks(seen, now)
    window_ranks, completing, pairing = local_ints(WINDOWS), local_ints(ROWS), local_ints(ROWS)
    read_windows(seen, window_ranks)
    find_fitting(window_ranks, COMPLETING, completing)
    find_fitting(window_ranks, PAIRING, pairing)
    for cell in members(open_cells(table)):
        completes, pairs = fitting_at(completing, cell), fitting_at(pairing, cell)
        for index in range(seen.hand_sizes[0]):
            move, rank = facts[PLACE + CELLS * index + cell], seen.hand[index]
            describe_hand(seen, known, rank, loose, now.wanted, move)
            if has(completes, rank):
                after = after_completing(seen, known, table, cell, rank)
                move.removes, move.spends_needed = 1, 0
            elif has(pairs, rank):
                after = after_pairing(seen, known, window_ranks, now, cell, rank)
                move.makes_pair = 1
            else:
                after = after_filling(now, cell)
            if has(completes | pairs, rank):
                move.lone_served = move.lone_near = move.lone_company = 0
            describe_table(after, known.wild_cells | (rank == WILD) << cell, move)
            describe_position(seen, table, move)


@rule
def describe_position(seen: Observation, table: int, facts: Facts) -> None:
    facts.cards_before, facts.deck_cards, facts.players = size(table), seen.deck_size, seen.players


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    table = read_bits(seen.occupied)
    known = knowledge_of(seen)
    if not seen.removing:
        describe_placements(seen, known, table, facts)
    for removal in members(legal_among(legal, REMOVE, REMOVALS)):
        move, left = facts[REMOVE + removal], table & ~cells_taken(seen.last_cells[0], removal)
        move.removes = removal != 0
        describe_table(survey(seen, known, known.held, left), known.wild_cells, move)
        describe_position(seen, table, move)
