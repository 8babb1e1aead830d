"""Observations as plain float32 vectors, since libraries store what their wrappers compute in the type of the space."""

import numpy as np
from gymnasium import spaces

from cardcoop_env.compiler.records import Array
from cardcoop_env.core.batch import checked_switch
from cardcoop_env.core.setup import Setup


class Inputs:
    """Makes them from the game's own observations: from 0 to 1 with `scale`, or else with the same numbers."""

    def __init__(self, setup: Setup, scale: bool) -> None:
        self._setup, self._scale = setup, checked_switch("scale", scale)

    def __call__(self, observations: Array) -> Array:
        return self._setup.layout.scaled(observations) if self._scale else np.asarray(observations).astype(np.float32)

    def space(self) -> spaces.Box:
        return spaces.Box(self(self._setup.layout.low), self(self._setup.layout.high), dtype=np.float32)
