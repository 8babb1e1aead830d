"""Agents by name."""

from cardcoop_agents.interface import Agent, AgentFactory
from cardcoop_agents.random import RandomAgent
from cardcoop_agents.scripted import ScriptedAgent
from cardcoop_env import Setup


def agent_factory(name: str) -> AgentFactory:
    return {"random": RandomAgent, "scripted": ScriptedAgent}[name]


def make_agent(name: str, setup: Setup, seed: int = 0) -> Agent:
    return agent_factory(name)(setup, seed)
