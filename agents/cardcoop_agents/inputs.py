"""Checks on what is about to reach compiled code, which indexes by the values that it reads."""

from collections.abc import Callable
from functools import cache

import numpy as np

from cardcoop_env import Array, Setup
from cardcoop_env.authoring import local_ints
from cardcoop_env.declare.game import MOVE_WORDS
from cardcoop_env.kernels import driver, load_mask


@cache
def _checker_for(size: int, moves: int) -> Callable[..., int]:
    """With constant widths, a row's check is a few vector instructions."""

    @driver()
    def first_unfit(observations: Array, masks: Array, low: Array, high: Array) -> int:
        for row in range(len(observations)):
            outside = offered = False
            for index in range(size):
                outside |= (observations[row, index] < low[index]) | (observations[row, index] > high[index])
            legal = local_ints(MOVE_WORDS)
            load_mask(legal, masks, row, moves)
            for word in range(MOVE_WORDS):
                offered |= legal[word] != 0
            if outside or not offered:
                return row
        return -1

    return first_unfit


def checked_inputs(setup: Setup, observation: Array, mask: Array) -> tuple[Array, Array]:
    """Observations and masks as contiguous int8 arrays, each row within its bounds and with a legal action."""
    rows = len(observation)
    expected = (rows, setup.layout.size), (rows, setup.num_actions)
    if (observation.shape, mask.shape) != expected:
        raise ValueError(f"expected observations and masks of shapes {expected}, not {observation.shape, mask.shape}")
    observation, mask = setup.layout.checked(observation), np.ascontiguousarray(mask, np.int8)
    first_unfit = _checker_for(setup.layout.size, setup.num_actions)
    if (row := first_unfit(observation, mask, setup.layout.low, setup.layout.high)) >= 0:
        raise ValueError(f"row {row} is not a decision in {setup.name}: it has no legal action, or is out of bounds")
    return observation, mask
