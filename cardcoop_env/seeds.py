"""How one seed becomes the keys of unrelated random streams."""

from enum import IntEnum
from numbers import Integral

import numpy as np


class Purpose(IntEnum):
    """One seed gives each purpose a stream that is unrelated to the others."""

    DEALS = 0
    RANDOM_ACTIONS = 1
    RESAMPLING = 2
    DEALS_AFTER_RESAMPLING = 3
    AGENTS = 4
    TRAINING = 5
    PERMUTATIONS = 6
    SEATING = 7


def key_for(seed: int | None, purpose: Purpose, *branches: int) -> int:
    """The key of the random streams for one purpose. A seed of None takes fresh entropy from the system."""
    if seed is not None and (isinstance(seed, bool) or not isinstance(seed, Integral) or seed < 0):
        raise ValueError(f"seed must be a whole number of 0 or more, or None, not {seed!r}")
    sequence = np.random.SeedSequence(seed, spawn_key=(int(purpose), *branches))
    return int(sequence.generate_state(1, np.uint64).view(np.int64)[0])


def seed_or_random(seed: int | None) -> int:
    """The seed or, for None, a random one that is small enough for JSON to hold exactly."""
    return int(np.random.default_rng().integers(2**53)) if seed is None else seed
