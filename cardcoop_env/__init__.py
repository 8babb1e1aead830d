"""Cooperative card games as reinforcement-learning environments."""

from cardcoop_env.adapters.pettingzoo import CardEnv, make
from cardcoop_env.compiler.errors import RulesError
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.batch import Batch, Step, make_batch
from cardcoop_env.core.position import IllegalActionError
from cardcoop_env.core.setup import Setup, UnplayableError
from cardcoop_env.declare.spec import GameSpec
from cardcoop_env.registry import games, register, register_installed, spec, tasks

__all__ = [
    "Array",
    "Batch",
    "CardEnv",
    "GameSpec",
    "IllegalActionError",
    "RulesError",
    "Setup",
    "Step",
    "UnplayableError",
    "games",
    "make",
    "make_batch",
    "register",
    "spec",
    "tasks",
]

register_installed()
