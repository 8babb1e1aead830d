"""Cooperative card games as reinforcement-learning environments."""

from typing import TYPE_CHECKING

from cardcoop_env.adapters.pettingzoo import CardEnv, StoryEnv, make
from cardcoop_env.compiler.errors import RulesError
from cardcoop_env.compiler.records import Array
from cardcoop_env.core.batch import Batch, Step, make_batch
from cardcoop_env.core.imagination import imagine
from cardcoop_env.core.position import IllegalActionError, Position
from cardcoop_env.core.rollouts import Rollouts
from cardcoop_env.core.setup import Setup, UnplayableError
from cardcoop_env.declare.fields import Layout
from cardcoop_env.declare.spec import GameSpec, View
from cardcoop_env.registry import games, register, register_installed, spec, tasks

__all__ = [
    "Array",
    "Batch",
    "CardEnv",
    "GameSpec",
    "IllegalActionError",
    "Layout",
    "Position",
    "Replay",
    "Rollouts",
    "RulesError",
    "Setup",
    "Step",
    "StoryEnv",
    "UnplayableError",
    "View",
    "games",
    "imagine",
    "make",
    "make_batch",
    "register",
    "spec",
    "tasks",
]

if TYPE_CHECKING:
    from cardcoop_env.replay import Replay
else:

    def __getattr__(name: str) -> type:
        if name != "Replay":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from cardcoop_env.replay import Replay  # only on use, since Pydantic is slow to import

        return Replay


register_installed()
