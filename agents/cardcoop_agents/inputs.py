"""How observations and masks reach an agent's compiled code. They are checked first, since it indexes by them."""

from collections.abc import Callable
from functools import cache

import numpy as np

from cardcoop_env import Array, GameSpec, Setup
from cardcoop_env.authoring import dtype_of, local_ints, local_record
from cardcoop_env.declare.fields import Layout
from cardcoop_env.declare.game import words_for
from cardcoop_env.kernels import assume_no_aliasing, driver, load_mask, load_record


@cache
def _checker_for(size: int, moves: int) -> Callable[..., int]:
    """With constant widths, a row's check is a few vector instructions."""
    words = words_for(moves)

    @driver()
    def first_invalid(observations: Array, masks: Array, low: Array, high: Array) -> int:
        for row in range(len(observations)):
            outside = any_legal = False
            for index in range(size):
                outside |= (observations[row, index] < low[index]) | (observations[row, index] > high[index])
            legal = local_ints(words)
            load_mask(legal, masks, row, moves)
            for word in range(words):
                any_legal |= legal[word] != 0
            if outside or not any_legal:
                return row
        return -1

    return first_invalid


def checked_inputs(setup: Setup, observation: Array, mask: Array) -> tuple[Array, Array]:
    """Observations and masks as contiguous int8 arrays, each row within its bounds and with a legal action."""
    rows = len(observation)
    expected = (rows, setup.layout.size), (rows, setup.num_actions)
    if (observation.shape, mask.shape) != expected:
        raise ValueError(f"expected observations and masks of shapes {expected}, not {observation.shape, mask.shape}")
    observation, mask = setup.layout.checked(observation), np.ascontiguousarray(mask, np.int8)
    first_invalid = _checker_for(setup.layout.size, setup.num_actions)
    if (row := first_invalid(observation, mask, setup.layout.low, setup.layout.high)) >= 0:
        raise ValueError(f"row {row} is not a decision in {setup.name}: it has no legal action, or is out of bounds")
    return observation, mask


def loop_over_rows(spec: GameSpec, decide: Callable[..., None]) -> Callable[..., None]:
    """Compiles a loop that calls the rule `decide(seen, legal, row, *arguments)` for each row of checked inputs.

    `seen` is a copy of the row's observation, and `legal` is its mask as a bit set. No two arrays may overlap.
    """
    observation, size, moves = dtype_of(spec.observation), Layout(spec.observation).size, len(spec.moves)
    words = words_for(moves)

    @driver(spec.checked)
    def loop(observations: Array, masks: Array, *arguments: object) -> None:
        assume_no_aliasing()
        for row in range(len(observations)):
            seen, legal = local_record(observation), local_ints(words)
            load_record(seen, observations, row, size)
            load_mask(legal, masks, row, moves)
            decide(seen, legal, row, *arguments)

    return loop
