"""`relabel=True`: each seat of each game plays under a symmetry of its own, drawn with the deal."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from cardcoop_env.compiler.jit import driver
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.fields import Layout
from cardcoop_env.declare.game import scale
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.declare.streams import branch
from cardcoop_env.declare.symmetries import Group, generated_by


@cache
def _group_of(spec: GameSpec, open_seats: int) -> Group:
    everything = generated_by([symmetry.by_name for symmetry in spec.symmetries])
    return Group(Layout(spec.observation, open_seats), spec.moves, everything)


def group_of(setup: Setup) -> Group:
    return _group_of(setup.spec, setup.open_seats)


def true_labels(setups: Sequence[Setup]) -> Array:
    """A row for each setup: how many of the game's relabellings are true of it, and then their labels."""
    rows = [
        [group_of(setup).label_of(one) for one in generated_by([symmetry.by_name for symmetry in setup.symmetries])]
        for setup in setups
    ]
    return np.array([[len(row), *row] + [0] * (max(map(len, rows)) - len(row)) for row in rows])


@driver()
def _draw(key: int, slots: Array, numbers: Array, choices: Array, labels: Array) -> None:
    for row in range(len(labels)):
        stream = branch(branch(key, slots[row]), numbers[row])
        choice = choices[(slots[row] + numbers[row]) % len(choices)]
        for seat in range(labels.shape[1]):
            labels[row, seat] = choice[1 + scale(branch(stream, seat), choice[0])]


def draw_labels(key: int, slots: Array, numbers: Array, choices: Array, players: int) -> Array:
    """Each seat's label in these slots' `numbers`-th games, whose setups are dealt in rotation."""
    labels = np.empty((len(slots), players), np.int64)
    _draw(key, slots, numbers, choices, labels)
    return labels
