"""Applying a game's symmetries to observations and moves, from what the fields and moves say that they are."""

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np

from cardcoop_env.compiler.buffers import local_ints
from cardcoop_env.compiler.jit import driver, rule
from cardcoop_env.compiler.records import Array, Row
from cardcoop_env.declare.axes import Axis
from cardcoop_env.declare.fields import MAX_IN_ORDER, Layout, Part
from cardcoop_env.declare.moves import Move

MAX_RELABELLINGS = 5040
Relabelling = Mapping[str, tuple[int, ...]]
"""By an axis's name, the new number of each thing. Other axes stay as they are."""


def _key(relabelling: Relabelling) -> tuple[tuple[str, tuple[int, ...]], ...]:
    return tuple(sorted((name, new) for name, new in relabelling.items() if new != tuple(range(len(new)))))


def generated_by(generators: Sequence[Relabelling]) -> list[Relabelling]:
    """All that applying them in turn can give, starting with the one that changes nothing."""
    found: list[Relabelling] = [{}]
    known = {_key({})}
    for earlier in found:
        for generator in generators:
            product = {**earlier}
            for name, new in generator.items():
                product[name] = tuple(new[number] for number in earlier.get(name, range(len(new))))
            if _key(product) not in known:
                known.add(_key(product))
                found.append(product)
        if len(found) > MAX_RELABELLINGS:
            raise ValueError(f"gives more than {MAX_RELABELLINGS:,} relabellings")
    return found


def _places_along(axis: Axis, relabelling: Relabelling) -> list[int]:
    """The new place of each of the axis's things."""
    if axis.name not in relabelling:
        return list(range(len(axis)))
    new, place_of = relabelling[axis.name], {number: place for place, number in enumerate(axis.numbers)}
    if any(number >= len(new) or new[number] not in place_of for number in axis.numbers):
        raise ValueError(f"takes a {axis.name} off an axis of {len(axis)} that a field has")
    return [place_of[new[number]] for number in axis.numbers]


def _new_places(part: Part, relabelling: Relabelling) -> Array:
    if not part.axes:
        return np.arange(part.start, part.stop)
    places = np.arange(part.start, part.stop).reshape([len(axis) for axis in part.axes])
    return places[np.ix_(*(_places_along(axis, relabelling) for axis in part.axes))].ravel()


def _new_values(part: Part, relabelling: Relabelling) -> Array:
    """By the byte that holds a value."""
    values, field = np.arange(256).astype(np.int8), part.field
    if field.of:
        named = np.arange(field.first, field.first + len(field.of))
        values[named] = named[_places_along(field.of, relabelling)]
    return values


def _new_actions(moves: Sequence[Move], relabelling: Relabelling) -> list[int]:
    def meaning(move: Move, changes: Relabelling) -> tuple[object, ...]:
        things = [(kind, changes[kind][number] if kind in changes else number) for kind, number, _ in move.things]
        return move.verb, *(things if move.ordered else sorted(things))

    actions = {meaning(move, {}): action for action, move in enumerate(moves)}
    if len(actions) < len(moves):
        raise ValueError("cannot tell two moves apart that have the same verb and things")
    for move in moves:
        if meaning(move, relabelling) not in actions:
            raise ValueError(f"turns {move.name!r} into a move that the game does not have")
    return [actions[meaning(move, relabelling)] for move in moves]


@rule
def _sort_run(seen: Array, start: int, length: int, none: int) -> int:
    """Puts a run back in order, and returns the index among `permutations` of where each place went."""
    values, order = local_ints(MAX_IN_ORDER), 0
    for place in range(length):
        values[place] = 128 if seen[start + place] == none else seen[start + place]
    for place in range(length):
        order = order * (length - place) + _lower(values, place, place, length)
        seen[start + _lower(values, place, 0, length)] = none if values[place] == 128 else values[place]
    return order


@rule
def _lower(values: Row, place: int, start: int, stop: int) -> int:
    lower = 0
    for other in range(start, stop):
        lower += values[other] < values[place] or (values[other] == values[place] and other < place)
    return lower


@driver()
def _relabel(
    observations: Array,
    labels: Array,
    places: Array,
    values: Array,
    part_at: Array,
    runs: Array,
    was: Array,
    orders: Array,
) -> None:
    for row in range(len(observations)):
        seen, new_places, new_values = observations[row], places[labels[row]], values[labels[row]]
        for element in range(len(seen)):
            was[element] = seen[element]
        for element in range(len(seen)):
            seen[new_places[element]] = new_values[part_at[element], was[element] & 255]
        for run in range(len(runs) - 1, -1, -1):
            orders[row] = _sort_run(seen, runs[run, 0], runs[run, 1], runs[run, 2])


@driver()
def _renumber(
    masks: Array, labels: Array, orders: Array, actions: Array, reordered: Array, was: Array, true_actions: Array
) -> None:
    for row in range(len(masks)):
        for action in range(masks.shape[1]):
            was[action] = masks[row, action]
        for action in range(masks.shape[1]):
            shown = reordered[orders[row], actions[labels[row], action]]
            masks[row, shown], true_actions[row, shown] = was[action], action


class Group:
    """Relabellings as tables. Each is known by its index, its label."""

    def __init__(self, layout: Layout, moves: Sequence[Move], relabellings: Sequence[Relabelling]) -> None:
        self._labels = {_key(relabelling): label for label, relabelling in enumerate(relabellings)}
        self._part_at, parts = layout.part_at, layout.parts
        self._places = np.array([np.concatenate([_new_places(part, one) for part in parts]) for one in relabellings])
        self._values = np.array([[_new_values(part, one) for part in parts] for one in relabellings])
        self._actions = np.array([_new_actions(moves, one) for one in relabellings])
        runs: list[tuple[int, int, int]] = []
        orders: list[Relabelling] = [{}]
        for part in reversed([part for part in parts if part.field.in_order]):
            axis, none = part.axes[-1], 128 if part.field.none is None else part.field.none
            runs[:0] = [(start, len(axis), none) for start in range(part.start, part.stop, len(axis))]
            orders = [{axis.name: order} for order in permutations(range(len(axis)))]
        self._runs = np.array(runs, np.int64).reshape(-1, 3)
        self._reordered = np.array([_new_actions(moves, order) for order in orders])

    def label_of(self, relabelling: Relabelling) -> int:
        return self._labels[_key(relabelling)]

    def relabel(self, observations: Array, labels: Array) -> Array:
        """Changes the rows in place. Returns, for `renumber`, how each one's first `in_order` run was reordered."""
        orders, was = np.zeros(len(labels), np.int64), np.empty(len(self._part_at), np.int8)
        _relabel(observations, labels, self._places, self._values, self._part_at, self._runs, was, orders)
        return orders

    def renumber(self, observations: Array, masks: Array, labels: Array) -> Array:
        """Relabels both in place, and returns for each row the true action behind each action of its mask."""
        orders, true_actions = self.relabel(observations, labels), np.empty(masks.shape, np.uint8)
        _renumber(
            masks, labels, orders, self._actions, self._reordered, np.empty(masks.shape[1], np.int8), true_actions
        )
        return true_actions
