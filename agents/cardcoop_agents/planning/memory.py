"""Whether an agent remembers earlier turns, which a search must then carry into its rollouts."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from cardcoop_agents.random import RandomAgent
from cardcoop_env import Array, Batch, Setup
from cardcoop_env.engine import Agent, AgentFactory, Turn

PROBE_GAMES, PROBE_STEPS = 16, 12


class _Recorder(RandomAgent):
    def __init__(self, setup: Setup, imagines: bool) -> None:
        super().__init__(setup)
        self.imagines = imagines
        self.turns: list[Turn] = []

    def act(self, turn: Turn) -> Array:
        self.turns.append(turn)
        return super().act(turn)


def _opening_turns(setup: Setup, agent: Agent, seed: int) -> list[Turn]:
    settings = setup.keywords
    settings["max_steps"] = PROBE_STEPS
    batch = Batch(Setup(setup.spec, **settings), PROBE_GAMES, seed)
    batch.reset()
    batch.play_out(recorder := _Recorder(setup, getattr(agent, "imagines", False)))
    return recorder.turns


def has_memory(agent: Agent, factory: AgentFactory, setup: Setup) -> bool:
    """An agent may say so in `has_memory`. Otherwise others from its factory are watched through a few games.

    `turn.first` serves only to clear a memory, so an agent that reads it has one. No memory can be kept without
    `turn.slot`. An agent that reads that has one if its moves change with the turns that came before.
    """
    if hasattr(agent, "has_memory"):
        return bool(agent.has_memory)

    class WatchedTurn(Turn):
        read: ClassVar[set[str]] = set()

        def __getattribute__(self, name: str) -> Any:
            WatchedTurn.read.add(name)
            return super().__getattribute__(name)

        def __iter__(self) -> Iterator[Any]:
            WatchedTurn.read.add("slot")  # a wrapper hands all the fields on
            return super().__iter__()

    def last_moves(turns: list[Turn], count: int) -> list[Any]:
        fresh = factory(setup, 0)
        return [np.asarray(fresh.act(WatchedTurn._make(turn))).tolist() for turn in turns][-count:]

    turns, others = _opening_turns(setup, agent, 0), _opening_turns(setup, agent, 1)
    half = min(len(turns), len(others)) // 2
    moves = last_moves(turns, len(turns) - half)
    if "first" in WatchedTurn.read:
        return True
    return "slot" in WatchedTurn.read and moves != last_moves([*others[:half], *turns[half:]], len(moves))
