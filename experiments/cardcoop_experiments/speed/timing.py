"""The stopwatch, and the one loop that drives every PettingZoo environment, ours or a peer's."""

import random
import time
from collections.abc import Callable
from statistics import median
from typing import Any

ROUNDS = 5


def rate(work: Callable[[], int], seconds: float, clock: Callable[[], float] = time.process_time) -> float:
    """Steps per second, the median of a few rounds. `work` does a little and says how many steps that was."""
    work()  # compiles
    rates = []
    for _ in range(ROUNDS):
        steps, start = 0, clock()
        while (elapsed := clock() - start) < seconds / ROUNDS or not steps:
            steps += work()
        rates.append(steps / elapsed)
    return median(rates)


def aec_game(env: Any) -> int:
    """Resets, and plays one game at random. The steps that only retire a seat take time and are not counted."""
    env.reset()
    steps = 0
    for _ in env.agent_iter():
        seen, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.step(None)
        else:
            legal = seen["action_mask"].nonzero()[0]
            env.step(int(legal[int(random.random() * len(legal))]))
            steps += 1
    return steps
