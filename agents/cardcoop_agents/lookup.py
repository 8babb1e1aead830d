"""Agents by name: a built-in one, a training folder, or `module:factory`."""

import hashlib
import inspect
import os
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

from cardcoop_agents.facts import facts_of
from cardcoop_agents.interface import Agent, AgentFactory
from cardcoop_agents.policy import PolicyAgent, policy_folder, shipped_agent
from cardcoop_agents.random import RandomAgent
from cardcoop_agents.scripted import ScriptedAgent, team_of, weights_of
from cardcoop_agents.search import SearchAgent
from cardcoop_env import Setup
from cardcoop_env.core.sources import source_digest

BUILT_IN: dict[str, AgentFactory] = {
    "random": RandomAgent,
    "scripted": ScriptedAgent,
    "search": SearchAgent,
    "ppo": shipped_agent,
}


def agent_factory(name: str) -> AgentFactory:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name.startswith("search:"):
        if not name.removeprefix("search:").isdecimal():
            raise ValueError(f"a search budget is a whole number, as in search:100, not {name!r}")
        return partial(SearchAgent, budget=int(name.removeprefix("search:")))
    if Path(name).is_dir():
        return partial(PolicyAgent, folder=name)
    module, _, attribute = name.partition(":")
    if not attribute.isidentifier() or not all(part.isidentifier() for part in module.split(".")):
        choices = ", ".join([*BUILT_IN, "search:BUDGET", "a training folder"])
        raise ValueError(f"unknown agent {name!r}; choose from {choices}, or module:factory")
    factory: AgentFactory | None = getattr(_users_module(module), attribute, None)
    if not callable(factory):
        raise ValueError(f"agent {name!r}: the module {module} has no function or class called {attribute}")
    try:
        inspect.signature(factory).bind("setup", "seed")
    except TypeError as error:
        raise ValueError(f"agent {name!r} is called as {attribute}(setup, seed): {error}") from None
    return factory


def _users_module(name: str) -> ModuleType:
    # An installed command does not look in the working folder, where people keep their own agents.
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return import_module(name)
    except (ImportError, SyntaxError) as error:
        raise ValueError(f"cannot import the agent's module {name}: {error}") from None


def make_agent(name: str | AgentFactory, setup: Setup, seed: int = 0) -> Agent:
    agent = (agent_factory(name) if isinstance(name, str) else name)(setup, seed)
    if not callable(getattr(agent, "act", None)):
        raise ValueError(f"agent {name!r}: factory(setup, seed) must return an object with an act(turn) method")
    return agent


def fingerprint(name: str, setup: Setup) -> str:
    """Changes when the agent's code or weights do, so that results of two different agents are not mixed."""
    factory = agent_factory(name)
    maker = getattr(factory, "func", factory)
    modules = [sys.modules[maker.__module__], team_of(setup.name), facts_of(setup.name)]
    if ":" in name and name.partition(":")[0] in sys.modules:
        modules.append(sys.modules[name.partition(":")[0]])
    parts = [*map(source_digest, modules), repr(weights_of(setup.name))]
    if maker in (shipped_agent, PolicyAgent):
        folder = getattr(factory, "keywords", {}).get("folder") or policy_folder(setup)
        parts.append(hashlib.sha256(Path(folder, "policy.safetensors").read_bytes()).hexdigest())
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
