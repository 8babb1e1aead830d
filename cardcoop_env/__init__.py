"""Cooperative card games as reinforcement-learning environments."""

from cardcoop_env.adapters.aec import CardEnv, make
from cardcoop_env.compiler.errors import RulesError
from cardcoop_env.core.batch import Batch, Step, make_batch
from cardcoop_env.core.position import IllegalActionError
from cardcoop_env.core.setup import Setup
from cardcoop_env.registry import games, register, register_installed, spec, tasks

__all__ = [
    "Batch",
    "CardEnv",
    "IllegalActionError",
    "RulesError",
    "Setup",
    "Step",
    "games",
    "make",
    "make_batch",
    "register",
    "spec",
    "tasks",
]

register_installed()
