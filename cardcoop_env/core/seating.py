"""Seats agents at games, and tells each only what its seat may know."""

from collections.abc import Callable, Sequence

import numpy as np

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.batch import checked_actions
from cardcoop_env.core.deals import observed, rows_of
from cardcoop_env.core.drivers import MOVER, drivers_for
from cardcoop_env.core.game import PLAYING
from cardcoop_env.core.position import Position
from cardcoop_env.core.setup import Setup
from cardcoop_env.core.turn import Agent, Turn


class Seating:
    """`holders[slot, seat]` is the index of the agent that plays there.

    `numbers` tells the slots' games apart, in the samples that `key` draws for agents that imagine.
    """

    def __init__(self, setup: Setup, agents: Sequence[Agent], holders: Array, numbers: Array, key: int) -> None:
        self.setup, self.agents, self.holders, self.numbers, self.key = setup, agents, holders, numbers, key
        self.first = np.ones((len(agents), len(holders)), bool)

    def start_anew(self, slots: Array, holders: Array, numbers: Array) -> None:
        self.holders[slots], self.numbers[slots], self.first[:, slots] = holders, numbers, True

    def turn(self, index: int, games: Array, slots: Array) -> Turn:
        """These games' decisions, as one of the agents is given them."""
        imagined = None
        if getattr(self.agents[index], "imagines", False):
            imagined = games.copy()
            drivers_for(self.setup.spec).resample(imagined, MOVER, self.key, self.numbers[slots] << 32 | games["steps"])
        first, self.first[index, slots] = self.first[index, slots], False
        return Turn(*observed(self.setup, games), slots.copy(), games["seat"].copy(), first, imagined)

    def decide(self, games: Array, slots: Array) -> Array:
        """Each game's next action, from the agent in the seat to move."""
        if len(self.agents) == 1:
            return self._ask(0, games, slots)
        actions, movers = np.empty(len(games), np.int64), self.holders[slots, games["seat"]]
        for index in np.unique(movers):
            rows = np.flatnonzero(movers == index)
            actions[rows] = self._ask(index, rows_of(games, rows), slots[rows])
        return actions

    def _ask(self, index: int, games: Array, slots: Array) -> Array:
        return checked_actions(self.setup, games, self.agents[index].act(self.turn(index, games, slots)))

    def play_out(self, block: Array, slots: Array, on_moves: Callable[[Array, Array], None] | None = None) -> None:
        """Plays these rows of the block to their end. `on_moves` is told the numbers and the actions of each step."""
        games, step = rows_of(block, slots), drivers_for(self.setup.spec).step
        raw = np.dtype((np.void, block.itemsize))
        while len(slots):
            actions = self.decide(games, slots)
            if (row := step(games, actions)) >= 0:
                raise Position(self.setup, games, row).refusal(int(actions[row]), f"deal {self.numbers[slots[row]]}: ")
            if on_moves:
                on_moves(self.numbers[slots], actions)
            over = games["outcome"] != PLAYING
            if over.any():
                block.view(raw)[slots[over]] = games.view(raw)[over]
                games, slots = rows_of(games, ~over), slots[~over]
