"""Agents for cardcoop's games: random, scripted, search, learned, and your own."""

from cardcoop_agents.lookup import agent_factory, make_agent
from cardcoop_agents.teams import register_team
from cardcoop_agents.text import TextAgent
from cardcoop_env.engine import Agent, AgentFactory, Turn, turn_in

__all__ = ["Agent", "AgentFactory", "TextAgent", "Turn", "agent_factory", "make_agent", "register_team", "turn_in"]
