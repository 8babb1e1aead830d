"""The agent interface, and using an agent with a PettingZoo environment."""

import numpy as np

from cardcoop_env import CardEnv
from cardcoop_env.core.turn import Agent, AgentFactory, Turn

__all__ = ["Agent", "AgentFactory", "Turn", "turn_in"]


def turn_in(env: CardEnv, agent: Agent, first: bool = False, seed: int = 0) -> Turn:
    """The decision now before a PettingZoo environment's seat to move, as a batch of one for this agent."""
    mover = env.agent_selection
    seen = env.observe(mover)
    imagined = None
    if getattr(agent, "imagines", False):
        imagined = env.resample(mover, seed << 32 | len(env.history)).records()
    slot, seat = np.zeros(1, np.int64), np.array([env.possible_agents.index(mover)])
    return Turn(seen["observation"][None], seen["action_mask"][None], slot, seat, np.array([first]), imagined)
