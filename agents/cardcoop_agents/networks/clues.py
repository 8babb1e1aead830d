"""An observation as bags of clues: one bag for the position, and one for each legal move.

A clue is something observed, told relative to what the move names: "a top card of the same colour, one rank lower".
Clues that are alike share a row of weights, so what is learned of one card holds for the others.
"""

import hashlib
from typing import NamedTuple

import numpy as np
from numpy import uint64

from cardcoop_agents.networks.tables import MOST_THINGS, NOTHING, Tables, tables_for
from cardcoop_agents.networks.things import BEARINGS, CLOSE, PLACED
from cardcoop_env import Array, Setup
from cardcoop_env.authoring import rule
from cardcoop_env.kernels import assume_no_aliasing, driver

CLUE_BITS = 18  # a clue is a hash of this size, so about one in a hundred is taken for another
MOST_FOCI = 2
CLUES_AN_ANCHOR = MOST_THINGS * (1 + 2 * MOST_FOCI)
CLUES_A_FEATURE = 1 + MOST_FOCI + 2 * MOST_THINGS
SCRAMBLE = 0x3C79AC492BA7B653


class Bags(NamedTuple):
    """Bag n is `clues[starts[n]:starts[n + 1]]`, each with its weight."""

    clues: Array
    weights: Array
    starts: Array


class Reading(NamedTuple):
    positions: Bags
    moves: Bags
    owners: Array  # each move's position
    actions: Array


class Scratch(NamedTuple):
    active: Array  # the features of one observation
    named: Array  # those of them that a move can bear on
    foci: Array  # how many of them are foci, and then which
    marks: Array  # by thing
    plain: Array  # by thing: its code where a move names nothing of its kind
    code: Array  # by thing: what it is to the move in hand, with its bearing in the lowest bits


@rule
def mixed(key: int) -> int:
    key = (key ^ key >> 29) * SCRAMBLE
    return (key ^ key >> 32) & ~BEARINGS


@rule
def add_clue(bags: Bags, used: int, key: int, weight: float) -> int:
    bags.clues[uint64(used)], bags.weights[uint64(used)] = uint64(key) >> uint64(64 - CLUE_BITS), weight
    return used + 1


@rule
def find_features(tables: Tables, seen: Array, scratch: Scratch) -> tuple[int, int]:
    found = named = scratch.foci[0] = 0
    for thing in range(len(scratch.marks)):
        scratch.marks[thing] = 0
    for element in range(len(seen)):
        value = uint64(tables.by_value[element] + seen[element] - tables.low[element])
        for feature in range(uint64(tables.features[value]), uint64(tables.features[value + uint64(1)])):
            scratch.active[uint64(found)] = scratch.named[uint64(named)] = feature
            found, named = found + 1, named + tables.is_named[feature]
            if tables.mark[feature]:
                scratch.marks[tables.things[feature, 0]] |= tables.mark[feature]
            if tables.is_focus[feature] and scratch.foci[0] < MOST_FOCI:
                scratch.foci[0] += 1
                scratch.foci[scratch.foci[0]] = feature
    for thing in range(len(tables.sort)):
        scratch.code[thing] = scratch.plain[thing] = mixed(1 + tables.sort[thing] + (scratch.marks[thing] << 20))
    return found, named


@rule
def _relate_to(tables: Tables, scratch: Scratch, named: int) -> None:
    """The first thing of a kind that is named is what all others of that kind are told relative to."""
    if scratch.code[named] & BEARINGS == 0:
        for thing in range(uint64(tables.kinds[named, 0]), uint64(tables.kinds[named, 1])):
            scratch.code[thing] = tables.relation[uint64(named), thing] + (scratch.marks[thing] * 0x51ED270B1 << 3)


@rule
def _forget_relations(scratch: Scratch) -> None:
    for thing in range(len(scratch.code)):
        scratch.code[thing] = scratch.plain[thing]


@rule
def _add_sequel(tables: Tables, stem: int, earlier: int, thing: int, bags: Bags, used: int) -> int:
    """How the thing follows on the one of its kind that the feature `earlier` names."""
    for place in range(tables.values[earlier]):
        first = tables.things[earlier, place]
        if tables.kinds[first, 0] == tables.kinds[thing, 0]:
            for way in range(2):
                key = mixed(stem + tables.kinds[thing, 0]) + tables.sequels[first, thing, way]
                used = add_clue(bags, used, mixed(key), 1.0)
    return used


@rule
def _add_anchor(tables: Tables, scratch: Scratch, stem: int, role: int, named: int, bags: Bags, used: int) -> int:
    _relate_to(tables, scratch, named)
    scratch.code[named] = (scratch.code[named] + mixed(role + 1)) & ~BEARINGS | CLOSE
    for index in range(scratch.foci[0]):
        focus = scratch.foci[1 + index]
        used = _add_sequel(tables, stem + role + tables.stem[focus], focus, named, bags, used)
    return add_clue(bags, used, mixed(mixed(stem + role + (tables.kinds[named, 0] << 8)) + scratch.plain[named]), 1.0)


@rule
def _features_at(tables: Tables, seen: Array, element: int) -> tuple[int, int]:
    value = uint64(tables.by_value[element] + seen[element] - tables.low[element])
    return tables.features[value], tables.features[value + uint64(1)]


@rule
def _add_features(tables: Tables, code: Array, features: Array, found: int, stem: int, bags: Bags, used: int) -> int:
    """Under a move's stem, only those that bear on it."""
    for index in range(uint64(found)):
        feature = features[index]
        key, bearing = stem + tables.stem[feature], 0
        for place in range(MOST_THINGS):
            part = code[tables.things[feature, place]]
            key, bearing = (key + part) * SCRAMBLE, bearing | part
        after = add_clue(bags, used, key, tables.weight[feature])
        used = after if (stem == 0) | (bearing & CLOSE != 0) | (bearing & BEARINGS == PLACED) else used
    return used


@rule
def _nth_flag(seen: Array, start: int, index: int) -> int:
    for element in range(start, len(seen)):
        index -= seen[element] != 0
        if index < 0:
            return element
    return start


@rule
def _add_view(tables: Tables, scratch: Scratch, seen: Array, named: int, view: int, bags: Bags, used: int) -> int:
    stem, at = tables.view_stem[view], 0
    used = add_clue(bags, used, mixed(stem), 1.0)
    _forget_relations(scratch)
    while tables.anchors[view, at] != NOTHING:
        role, thing, element = tables.anchors[view, at], tables.anchors[view, at + 1], tables.anchors[view, at + 2]
        if element == NOTHING:
            used = _add_anchor(tables, scratch, stem, role, thing, bags, used)
        else:
            element = element if thing == NOTHING else _nth_flag(seen, element, thing)
            first, last = _features_at(tables, seen, element)
            for feature in range(first, last):
                for place in range(tables.values[feature] if thing == NOTHING else tables.sizes[feature]):
                    used = _add_anchor(tables, scratch, stem, role, int(tables.things[feature, place]), bags, used)
        at += 3
    return _add_features(tables, scratch.code, scratch.named, named if at else 0, stem, bags, used)


@rule
def _add_position(tables: Tables, scratch: Scratch, seen: Array, found: int, named: int, bags: Bags, used: int) -> int:
    used = _add_features(tables, scratch.plain, scratch.active, found, 0, bags, used)
    for index in range(scratch.foci[0]):
        focus = scratch.foci[1 + index]
        _forget_relations(scratch)
        for place in range(tables.sizes[focus]):
            _relate_to(tables, scratch, int(tables.things[focus, place]))
        used = _add_features(tables, scratch.code, scratch.named, named, tables.stem[focus], bags, used)
    for index in range(found):
        feature = scratch.active[index]
        if tables.before[feature] != NOTHING:
            first, last = _features_at(tables, seen, tables.before[feature])
            for place in range(tables.sizes[feature] * (last > first)):
                used = _add_sequel(tables, tables.stem[feature], first, int(tables.things[feature, place]), bags, used)
    return used


@driver()
def _read(tables: Tables, scratch: Scratch, observations: Array, masks: Array, reading: Reading) -> bool:
    """Says whether there was room."""
    assume_no_aliasing()
    positions, moves = reading.positions, reading.moves
    in_positions = in_moves = listed = 0
    for row in range(len(observations)):
        seen = observations[row]
        found, named = find_features(tables, seen, scratch)
        in_positions = _add_position(tables, scratch, seen, found, named, positions, in_positions)
        positions.starts[row + 1] = in_positions
        for action in range(masks.shape[1]):
            if masks[row, action]:
                for view in range(tables.views[action], tables.views[action + 1]):
                    if in_moves + found + tables.anchors.shape[1] * CLUES_AN_ANCHOR > len(moves.clues):
                        return False
                    in_moves = _add_view(tables, scratch, seen, named, view, moves, in_moves)
                reading.owners[listed], reading.actions[listed], moves.starts[listed + 1] = row, action, in_moves
                listed += 1
    return True


def empty_bags(bags: int, room: int) -> Bags:
    return Bags(np.empty(room, np.uint32), np.empty(room, np.float32), np.zeros(bags + 1, np.int64))


def scratch_for(tables: Tables) -> Scratch:
    lists, by_thing = np.zeros((2, 2 * len(tables.low) + 1), np.uint32), np.zeros((3, len(tables.sort) + 1), np.int64)
    return Scratch(lists[0], lists[1], np.zeros(1 + MOST_FOCI, np.int64), *by_thing)


class Reader:
    def __init__(self, setup: Setup) -> None:
        self._tables, self._most = tables_for(setup), 2 * setup.layout.size + 1
        self._scratch = scratch_for(self._tables)
        self._room = 32  # for each move; it grows as needed

    def __call__(self, observations: Array, masks: Array) -> Reading:
        rows, moves = len(masks), int(np.count_nonzero(masks))
        while True:
            for_positions, for_moves = rows * self._most * CLUES_A_FEATURE, moves * self._room + 4 * self._most
            bags = empty_bags(rows, for_positions), empty_bags(moves, for_moves)
            reading = Reading(*bags, *np.empty((2, moves), np.int64))
            if _read(self._tables, self._scratch, observations, masks, reading):
                return reading
            self._room *= 2

    @property
    def digest(self) -> str:
        """Changes whenever a clue would stand for something else."""
        return hashlib.sha256(b"".join(table.tobytes() for table in self._tables)).hexdigest()[:16]
