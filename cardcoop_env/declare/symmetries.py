"""Applies a game's symmetries to observations, masks and actions.

A permutation gives new numbers to the things of some axes. If it swaps clubs and spades, then in a field along the
cards the flags of 7C and 7S change places, a field that holds 7C comes to hold 7S, and the action "play 7C" becomes
"play 7S". All three follow from the axes that fields and moves declare, and are worked out once as lookup tables.

An `in_order` field is sorted again afterwards, which also renumbers the moves that name its entries.
"""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from cardcoop_env.compiler.buffers import local_ints
from cardcoop_env.compiler.jit import driver, rule
from cardcoop_env.compiler.records import Array, Row
from cardcoop_env.declare.axes import Axis
from cardcoop_env.declare.fields import MAX_IN_ORDER, Layout, Part
from cardcoop_env.declare.moves import Move, action_dtype

MAX_PERMUTATIONS = 5040  # every order of seven things
Permutation = Mapping[str, tuple[int, ...]]
"""By an axis's name, the new number of each thing. Other axes stay as they are."""


def _key(permutation: Permutation) -> tuple[tuple[str, tuple[int, ...]], ...]:
    return tuple(sorted((name, new) for name, new in permutation.items() if new != tuple(range(len(new)))))


def generated_by(generators: Sequence[Permutation]) -> list[Permutation]:
    """The group that these permutations generate, starting with the identity."""
    found: list[Permutation] = [{}]
    known = {_key({})}
    for earlier in found:
        for generator in generators:
            product = {**earlier}
            for name, new in generator.items():
                product[name] = tuple(new[number] for number in earlier.get(name, range(len(new))))
            if _key(product) not in known:
                known.add(_key(product))
                found.append(product)
        if len(found) > MAX_PERMUTATIONS:
            raise ValueError(f"gives more than {MAX_PERMUTATIONS:,} relabellings")
    return found


def _indices_along(axis: Axis, permutation: Permutation) -> list[int]:
    """The new index along the axis of each of its things."""
    if axis.name not in permutation:
        return list(range(len(axis)))
    new, index_of = permutation[axis.name], {number: index for index, number in enumerate(axis.numbers)}
    if any(number >= len(new) or new[number] not in index_of for number in axis.numbers):
        raise ValueError(f"takes a {axis.name} off an axis of {len(axis)} that a field has")
    return [index_of[new[number]] for number in axis.numbers]


def _new_indices(part: Part, permutation: Permutation) -> Array:
    """Where each element of a field goes in the observation vector."""
    if not part.axes:
        return np.arange(part.start, part.stop)
    indices = np.arange(part.start, part.stop).reshape([len(axis) for axis in part.axes])
    return indices[np.ix_(*(_indices_along(axis, permutation) for axis in part.axes))].ravel()


def _new_values(part: Part, permutation: Permutation) -> Array:
    """What each value of a field becomes, indexed by the value as an unsigned byte."""
    values, field = np.arange(256).astype(np.int8), part.field
    if field.of:
        named = np.arange(field.first, field.first + len(field.of))
        values[named] = named[_indices_along(field.of, permutation)]
    return values


def _new_actions(moves: Sequence[Move], permutation: Permutation) -> list[int]:
    def meaning(move: Move, changes: Permutation) -> tuple[object, ...]:
        things = [(kind, changes[kind][number] if kind in changes else number) for kind, number, _ in move.things]
        return move.verb, *(things if move.ordered else sorted(things))

    actions = {meaning(move, {}): action for action, move in enumerate(moves)}
    if len(actions) < len(moves):
        raise ValueError("cannot tell two moves apart that have the same verb and things")
    for move in moves:
        if meaning(move, permutation) not in actions:
            raise ValueError(f"turns {move.name!r} into a move that the game does not have")
    return [actions[meaning(move, permutation)] for move in moves]


@rule
def _sort_run(seen: Array, start: int, length: int, none: int) -> int:
    """Sorts one row of an `in_order` field. Returns the reordering's index in `itertools.permutations`."""
    values, order = local_ints(MAX_IN_ORDER), 0
    for index in range(length):
        values[index] = 128 if seen[start + index] == none else seen[start + index]
    for index in range(length):
        order = order * (length - index) + _count_lower(values, index, index, length)
        seen[start + _count_lower(values, index, 0, length)] = none if values[index] == 128 else values[index]
    return order


@rule
def _count_lower(values: Row, index: int, start: int, stop: int) -> int:
    lower = 0
    for other in range(start, stop):
        lower += values[other] < values[index] or (values[other] == values[index] and other < index)
    return lower


@driver()
def _relabel(
    observations: Array,
    permutations: Array,
    indices: Array,
    values: Array,
    part_at: Array,
    runs: Array,
    scratch: Array,
    orders: Array,
) -> None:
    for row in range(len(observations)):
        seen, new_indices, new_values = observations[row], indices[permutations[row]], values[permutations[row]]
        for element in range(len(seen)):
            scratch[element] = seen[element]
        for element in range(len(seen)):
            seen[new_indices[element]] = new_values[part_at[element], scratch[element] & 255]
        for run in range(len(runs) - 1, -1, -1):
            orders[row] = _sort_run(seen, runs[run, 0], runs[run, 1], runs[run, 2])


@driver()
def _relabel_masks(
    masks: Array,
    permutations: Array,
    orders: Array,
    actions: Array,
    reordered: Array,
    scratch: Array,
    true_actions: Array,
) -> None:
    for row in range(len(masks)):
        for action in range(masks.shape[1]):
            scratch[action] = masks[row, action]
        for action in range(masks.shape[1]):
            relabelled = reordered[orders[row], actions[permutations[row], action]]
            masks[row, relabelled], true_actions[row, relabelled] = scratch[action], action


class SymmetryGroup:
    """Lookup tables for a list of permutations. Callers name a permutation by its index in that list."""

    def __init__(self, layout: Layout, moves: Sequence[Move], permutations: Sequence[Permutation]) -> None:
        self._indices = {_key(permutation): index for index, permutation in enumerate(permutations)}
        self._part_at, parts = layout.part_at, layout.parts
        self._elements = np.array([np.concatenate([_new_indices(part, one) for part in parts]) for one in permutations])
        self._values = np.array([[_new_values(part, one) for part in parts] for one in permutations])
        self._actions = np.array([_new_actions(moves, one) for one in permutations])
        runs: list[tuple[int, int, int]] = []
        orders: list[Permutation] = [{}]
        for part in reversed([part for part in parts if part.field.in_order]):
            axis, none = part.axes[-1], 128 if part.field.none is None else part.field.none
            runs[:0] = [(start, len(axis), none) for start in range(part.start, part.stop, len(axis))]
            orders = [{axis.name: order} for order in itertools.permutations(range(len(axis)))]
        self._runs = np.array(runs, np.int64).reshape(-1, 3)
        self._reordered = np.array([_new_actions(moves, order) for order in orders])

    def index_of(self, permutation: Permutation) -> int:
        return self._indices[_key(permutation)]

    def relabel(self, observations: Array, permutations: Array) -> Array:
        """Permutes each observation in place. Returns how the first `in_order` row of each was reordered."""
        orders, scratch = np.zeros(len(permutations), np.int64), np.empty(len(self._part_at), np.int8)
        _relabel(observations, permutations, self._elements, self._values, self._part_at, self._runs, scratch, orders)
        return orders

    def relabel_with_masks(self, observations: Array, masks: Array, permutations: Array) -> Array:
        """Permutes both in place. Returns, for each row, the true action behind each action of its mask."""
        orders = self.relabel(observations, permutations)
        true_actions, scratch = np.empty(masks.shape, action_dtype(masks.shape[1])), np.empty(masks.shape[1], np.int8)
        _relabel_masks(masks, permutations, orders, self._actions, self._reordered, scratch, true_actions)
        return true_actions
