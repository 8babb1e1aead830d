"""Successive halving for a whole batch of decisions at once, so that each round's rollouts make one large batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cardcoop_agents.planning import halving
from cardcoop_env import Array

ROLLOUTS_AT_ONCE = 4096  # an agent may count on slots below this


class Round(NamedTuple):
    """The rollouts that are asked for. Each candidate of a decision is played on each of that decision's samples."""

    rows: Array  # for each new sample, the decision that it is to be drawn for
    samples: Array  # for each rollout, its sample
    moves: Array  # for each rollout, its first move

    def pieces(self) -> list[tuple[Array, Array]]:
        starts = range(0, len(self.moves), ROLLOUTS_AT_ONCE)
        return [(self.samples[at : at + ROLLOUTS_AT_ONCE], self.moves[at : at + ROLLOUTS_AT_ONCE]) for at in starts]


@dataclass
class _Decision:
    row: int
    candidates: Any  # a list of actions, with the agent's own first
    values: Array  # by action and sample
    spent: int = 0

    @property
    def samples(self) -> int:
        return int(self.values.shape[1])

    def next_round(self, budget: int) -> int:
        return halving.next_round(budget, self.spent, len(self.candidates), self.samples)

    def take_in(self, values: Array) -> None:
        """Adds a round's values, by candidate and sample, and drops the weaker candidates."""
        by_action = np.zeros((len(self.values), values.shape[1]))
        by_action[self.candidates] = values
        self.values, self.spent = np.hstack([self.values, by_action]), self.spent + values.size
        del self.candidates[halving.keep_best(self.candidates, len(self.candidates), self.values, self.samples) :]

    def choice(self, clear_gains: Array) -> int:
        clear_gain = float(clear_gains[self.candidates[:2][-1]])  # that of the best challenger, if one is left
        return halving.final_choice(self.candidates, len(self.candidates), self.values, self.samples, clear_gain)


def choose_moves(candidates: list[list[int]], play: Callable[[Round], Array], budget: int, clear_gains: Array) -> Array:
    """One of each decision's candidates. `play` gives the worth of each rollout of a round.

    A challenger must lead the first candidate by `clear_gains[decision, action]` standard errors.
    """
    decisions = [_Decision(row, own, np.zeros((max(own) + 1, 0))) for row, own in enumerate(candidates)]
    together = max(2 * ROLLOUTS_AT_ONCE // budget, 1)
    for start in range(0, len(decisions), together):
        while going_on := [one for one in decisions[start : start + together] if one.next_round(budget)]:
            rows = np.repeat([one.row for one in going_on], [one.next_round(budget) for one in going_on])
            grids = [np.meshgrid(np.flatnonzero(rows == one.row), one.candidates) for one in going_on]
            samples, moves = (np.concatenate([grid.ravel() for grid in part]) for part in zip(*grids, strict=True))
            values = play(Round(rows, samples, moves))
            for one, (grid, _) in zip(going_on, grids, strict=True):
                own, values = np.split(values, [grid.size])
                one.take_in(own.reshape(grid.shape))
    return np.array([one.choice(clear_gains[one.row]) for one in decisions])
