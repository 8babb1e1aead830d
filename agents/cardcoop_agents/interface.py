"""The agent interface, and using an agent with a PettingZoo environment."""

import numpy as np

from cardcoop_env.core.match import Match
from cardcoop_env.core.seating import Seating
from cardcoop_env.core.streams import Purpose, key_for
from cardcoop_env.core.turn import Agent, AgentFactory, Turn

__all__ = ["Agent", "AgentFactory", "Turn", "turn_in"]


def turn_in(env: Match, agent: Agent, first: bool = False, seed: int = 0) -> Turn:
    """The decision now before a PettingZoo environment's seat to move, as a batch of one for this agent."""
    slot, holders = np.zeros(1, np.int64), np.zeros((1, env.setup.players), np.int64)
    imagining = key_for(seed, Purpose.RESAMPLING) if getattr(agent, "imagines", False) else 0
    turn = Seating(env.setup, [agent], holders, slot, imagining).turn(0, env.records(), slot)
    if env.relabel:
        if turn.imagined is not None:
            raise ValueError("an agent that imagines whole games cannot play under relabel=True")
        seen = env.observe(env.agent_selection)
        turn = turn._replace(observation=seen["observation"][None], action_mask=seen["action_mask"][None])
    return turn._replace(first=np.array([first]))
