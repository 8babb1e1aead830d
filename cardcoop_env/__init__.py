"""Cooperative card games as reinforcement-learning environments."""

import sys

from cardcoop_env.adapters.aec import CardEnv
from cardcoop_env.adapters.registry import make, register_games
from cardcoop_env.core.batch import Batch, Step, make_batch
from cardcoop_env.core.catalogue import games, spec
from cardcoop_env.core.position import IllegalActionError
from cardcoop_env.core.setup import Setup

__all__ = ["Batch", "CardEnv", "IllegalActionError", "Setup", "Step", "games", "make", "make_batch", "spec"]

register_games(sys.modules[__name__])
