"""Agents for cardcoop's games: random, scripted, search, learned, and your own."""

from cardcoop_agents.interface import Agent, AgentFactory, Turn
from cardcoop_agents.lookup import agent_factory, make_agent

__all__ = ["Agent", "AgentFactory", "Turn", "agent_factory", "make_agent"]
