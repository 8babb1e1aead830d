"""Checks on what is about to reach compiled code, which indexes by the values that it reads."""

import numpy as np

from cardcoop_env import Setup
from cardcoop_env.core.jit import driver
from cardcoop_env.core.records import Array


@driver()
def _first_unfit(observations: Array, masks: Array, low: Array, high: Array) -> int:
    for row in range(len(observations)):
        outside = offered = False
        for index in range(len(low)):
            outside |= (observations[row, index] < low[index]) | (observations[row, index] > high[index])
        for action in range(masks.shape[1]):
            offered |= masks[row, action] != 0
        if outside or not offered:
            return row
    return -1


def checked_inputs(setup: Setup, observation: Array, mask: Array) -> tuple[Array, Array]:
    """Observations and masks as contiguous int8 arrays, each row within its bounds and with a legal action."""
    rows = len(observation)
    expected = (rows, setup.layout.size), (rows, setup.num_actions)
    if (observation.shape, mask.shape) != expected:
        raise ValueError(f"expected observations and masks of shapes {expected}, not {observation.shape, mask.shape}")
    observation, mask = np.ascontiguousarray(observation, np.int8), np.ascontiguousarray(mask, np.int8)
    if (row := _first_unfit(observation, mask, setup.layout.low, setup.layout.high)) >= 0:
        raise ValueError(f"row {row} is not a decision in {setup.name}: it has no legal action, or is out of bounds")
    return observation, mask
