"""`relabel=True`: each seat sees each game through a permutation of its own, which is drawn with the deal."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from cardcoop_env.compiler.jit import driver
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.setup import Setup
from cardcoop_env.declare.axes import Symmetry
from cardcoop_env.declare.fields import Layout
from cardcoop_env.declare.game import scale
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.declare.streams import branch
from cardcoop_env.declare.symmetries import Permutation, SymmetryGroup, generated_by


def _permutations_of(symmetries: Sequence[Symmetry]) -> list[Permutation]:
    return generated_by([symmetry.by_name for symmetry in symmetries])


@cache
def _group_of(spec: GameSpec, open_seats: int) -> SymmetryGroup:
    return SymmetryGroup(Layout(spec.observation, open_seats), spec.moves, _permutations_of(spec.symmetries))


def group_of(setup: Setup) -> SymmetryGroup:
    """All of the game's permutations, whether or not they hold under these settings."""
    return _group_of(setup.spec, setup.open_seats)


@driver()
def _draw(key: int, slots: Array, numbers: Array, choices: Array, permutations: Array) -> None:
    for row in range(len(permutations)):
        stream = branch(branch(key, slots[row]), numbers[row])
        choice = choices[(slots[row] + numbers[row]) % len(choices)]
        for seat in range(permutations.shape[1]):
            permutations[row, seat] = choice[1 + scale(branch(stream, seat), choice[0])]


class PermutationSampler:
    """Draws permutations for games whose setups are dealt in rotation, among those that hold for each game's setup."""

    def __init__(self, setups: Sequence[Setup]) -> None:
        rows = [list(map(group_of(setup).index_of, _permutations_of(setup.symmetries))) for setup in setups]
        # A row for each setup: how many permutations hold, then their indices, then padding.
        self._choices = np.array([[len(row), *row] + [0] * (max(map(len, rows)) - len(row)) for row in rows])
        self._players = setups[0].players

    def draw(self, key: int, slots: ArrayLike, numbers: ArrayLike) -> Array:
        """The index of each seat's permutation in these slots' `numbers`-th games, of shape (games, players)."""
        permutations = np.empty((np.size(slots), self._players), np.int64)
        _draw(key, np.atleast_1d(slots), np.atleast_1d(numbers), self._choices, permutations)
        return permutations
