"""The grid of 4x4 Rummy, and the series that can lie on it.

Cells count from 0 in reading order, and sets of cells are bit sets. Suits play no part, so a cell is described by its
rank alone: 0 if it is empty, 1 for an ace up to 13 for a king, and 14 for a joker.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from cardcoop_env.authoring import JOKER, Array, Row, members, rank_of, rule

CELLS = 16
WHOLE_GRID = (1 << CELLS) - 1
LEFT_EDGE, RIGHT_EDGE, CORNERS = 0x1111, 0x8888, 0x9009
EMPTY, WILD = 0, 14

# What a removal takes from one line. A removal is numbered (its part of the row) + 4 * (its part of the column).
NOTHING, FIRST_THREE, LAST_THREE, ALL_FOUR = range(4)
PLACES = ((), (0, 1, 2), (1, 2, 3), (0, 1, 2, 3))
REMOVALS = 16


def every_series(length: int) -> Iterator[tuple[int, ...]]:
    """The ranks of each series in order, with jokers standing in for any of them."""
    ladder = (*range(1, 14), 1)  # the ace is at both ends, and nothing goes round the corner
    runs = [ladder[start : start + length] for start in range(len(ladder) - length + 1)]
    for ranks in [(rank,) * length for rank in range(1, 14)] + runs + [run[::-1] for run in runs]:
        yield from product(*((rank, WILD) for rank in ranks))


def _series_in_lines() -> Array:
    parts = np.full((16, 16, 16, 16), 1 << NOTHING, np.int8)
    for first, second, third in every_series(3):
        parts[first, second, third, :] |= 1 << FIRST_THREE
        parts[:, first, second, third] |= 1 << LAST_THREE
    for ranks in every_series(4):
        parts[ranks] |= 1 << ALL_FOUR
    return parts


def _cells_taken(cell: int, removal: int) -> int:
    row, column = divmod(cell, 4)
    in_row = sum(1 << 4 * row + place for place in PLACES[removal % 4])
    return in_row | sum(1 << 4 * place + column for place in PLACES[removal // 4])


def _pairings(in_row: int, in_column: int) -> int:
    return sum(1 << across + 4 * down for across, down in product(members(in_row), members(in_column)))


RANK_NUMBERS = np.array([*(rank_of(card) + 1 for card in range(JOKER)), WILD, WILD], np.uint8)  # by card
SERIES = _series_in_lines()  # by a line's four ranks: the set of its parts that could be removed
TAKEN = np.array([[_cells_taken(cell, removal) for removal in range(REMOVALS)] for cell in range(CELLS)])
# By a place in a line: the set of the parts that a card placed there may take.
OPEN_TO = np.array([sum(1 << part for part in range(4) if not part or place in PLACES[part]) for place in range(4)])
# By the sets of parts open in a row and in a column: the set of the removals that take one of each.
PAIRINGS = np.array([[_pairings(in_row, in_column) for in_column in range(16)] for in_row in range(16)], np.uint16)


@rule
def rank_number(card: int) -> int:
    return int(RANK_NUMBERS[card])


@rule
def open_cells(table: int) -> int:
    """The empty cells that share a side with an occupied one."""
    beside = (table & ~RIGHT_EDGE) << 1 | (table & ~LEFT_EDGE) >> 1 | table << 4 | table >> 4
    return beside & WHOLE_GRID & ~table


@rule
def cells_taken(cell: int, removal: int) -> int:
    return int(TAKEN[cell, removal])


@rule
def removals_after(ranks: Row, table: int, cell: int, joker_on_table: bool) -> int:
    """The set of removals open to whoever has just filled this cell. It always holds 0, which takes nothing."""
    row, column = cell // 4, cell % 4
    left, top = 4 * row, column
    in_row = int(SERIES[ranks[left], ranks[left + 1], ranks[left + 2], ranks[left + 3]] & OPEN_TO[column])
    in_column = int(SERIES[ranks[top], ranks[top + 4], ranks[top + 8], ranks[top + 12]] & OPEN_TO[row])
    removals = int(PAIRINGS[in_row, in_column])
    if joker_on_table:
        for removal in members(removals):
            if cells_taken(cell, removal) == table:
                removals ^= 1 << removal
    return removals
