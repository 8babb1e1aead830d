"""A batch as a multi-agent environment: every seat acts in every step, and only the mover's action counts."""

import numpy as np

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.batch import Batch, Step
from cardcoop_env.core.setup import Setup


class SeatsBatch:
    """A game that ends stays `over`, and shows its end, until it is reset."""

    def __init__(self, setup: Setup, num_envs: int, seed: int | None, threads: int, reward: str, relabel: bool) -> None:
        self.setup, self.batch = setup, Batch(setup, num_envs, seed, threads, reward=reward, relabel=relabel)
        self.over = np.zeros(num_envs, bool)
        self._step: Step | None = None

    @property
    def _current(self) -> Step:
        if self._step is None:
            raise RuntimeError("call reset() first")
        return self._step

    def reset(self, rows: Array) -> None:
        self._step = self.batch.reset_some(rows, self.batch.next_deal_numbers(self.over)[rows])
        self.over[rows] = False

    def step(self, actions: Array, idle: Array) -> Step:
        """`actions` has a column for each seat. Only the mover's counts, and none in the `idle` slots."""
        moves = actions[np.arange(len(idle)), self._current.seat]
        if (self.over & ~idle).any():
            raise RuntimeError("the game is over; call reset()")
        self._step = step = self.batch.step_some(~idle, moves[~idle]) if idle.any() else self.batch.step(moves)
        self.over |= step.outcome != 0
        return step

    def state(self) -> Array:
        states = self.batch.state()
        if self.over.any():
            states[self.over] = self.batch.last_states(np.flatnonzero(self.over))
        return states

    def to_move(self) -> Array:
        """Whether each seat is to move, of shape (games, players)."""
        moving: Array = (self._current.seat[:, None] == np.arange(self.setup.players)) & ~self.over[:, None]
        return moving

    def action_masks(self) -> Array:
        """Empty for all but the mover, whose legal moves would give away its cards."""
        masks: Array = self._current.action_mask.view(bool)[:, None] & self.to_move()[:, :, None]
        return masks
