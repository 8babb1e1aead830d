"""The agent that takes any legal action with equal chance."""

import numpy as np

from cardcoop_env import Array, Setup
from cardcoop_env.declare.game import scale
from cardcoop_env.declare.streams import branch
from cardcoop_env.engine import Turn
from cardcoop_env.kernels import driver
from cardcoop_env.seeds import Purpose, key_for


@driver()
def _choose(masks: Array, slots: Array, decisions: Array, key: int, actions: Array) -> int:
    for row in range(len(masks)):
        total = 0
        for action in range(masks.shape[1]):
            total += 1 if masks[row, action] else 0
        if total == 0:
            return row
        decisions[slots[row]] += 1
        index = scale(branch(branch(key, slots[row]), decisions[slots[row]]), total)
        action = -1
        while index >= 0:
            action += 1
            index -= 1 if masks[row, action] else 0
        actions[row] = action
    return -1


class RandomAgent:
    """Each slot has a stream of its own, so a game's moves do not depend on which games are played beside it."""

    has_memory = False

    def __init__(self, setup: Setup, seed: int = 0) -> None:
        self._key = key_for(seed, Purpose.AGENTS)
        self._decisions = np.zeros(0, np.int64)

    def act(self, turn: Turn) -> Array:
        masks, slots = np.ascontiguousarray(turn.action_mask, np.int8), np.ascontiguousarray(turn.slot, np.int64)
        if masks.ndim != 2 or slots.shape != masks.shape[:1] or slots.min(initial=0) < 0:
            raise ValueError("expected one mask and one slot, of 0 or more, for each row")
        if (missing := slots.max(initial=-1) + 1 - len(self._decisions)) > 0:
            self._decisions = np.pad(self._decisions, (0, missing))
        actions = np.empty(len(masks), np.int64)
        if (row := _choose(masks, slots, self._decisions, self._key, actions)) >= 0:
            raise ValueError(f"row {row} has no legal action")
        return actions
