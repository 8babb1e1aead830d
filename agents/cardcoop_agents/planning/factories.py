"""Which search goes over which agent, and the expert's budget."""

import json
from dataclasses import dataclass
from functools import partial

from cardcoop_agents.planning.policy_search import PolicySearchAgent
from cardcoop_agents.planning.search import ScriptedSearchAgent
from cardcoop_agents.planning.value_search import ValueSearchAgent, ValuingPolicy
from cardcoop_agents.policy import policy_folder, shipped_agent, trained_agent
from cardcoop_agents.teams.scripted import ScriptedAgent
from cardcoop_env import Setup, files
from cardcoop_env.engine import Agent, AgentFactory

EXPERT_SECONDS = 0.007


@dataclass(frozen=True)
class _SearchOver:
    factory: AgentFactory
    budget: int
    name: str
    imagines = True

    def __call__(self, setup: Setup, seed: int = 0) -> Agent:
        is_policy = getattr(self.factory, "func", None) in (shipped_agent, trained_agent)
        if is_policy and isinstance(policy := self.factory(setup, seed), ValuingPolicy):
            return ValueSearchAgent(setup, seed, policy, self.budget)
        return PolicySearchAgent(setup, seed, factory=self.factory, budget=self.budget, name=self.name)


def search_over(factory: AgentFactory, budget: int, name: str) -> AgentFactory:
    """The factory of a search over another factory's agent. `name` is that agent's, for messages."""
    if factory is ScriptedAgent:
        return partial(ScriptedSearchAgent, budget=budget)
    return _SearchOver(factory, budget, name)


def expert_budget(setup: Setup) -> int:
    """As many rollouts as the shipped policy made steps in `EXPERT_SECONDS` of its training.

    A step costs five times as much in one game as in another, and this evens out the time for a decision.
    """
    card = json.loads(files.read(policy_folder(setup, "lookahead") / "policy.json"))
    return int(EXPERT_SECONDS * card["steps"] / card["cpu_seconds"])


class Expert:
    """The factory of `expert`, which is a search over the shipped lookahead policy."""

    imagines = True

    def __call__(self, setup: Setup, seed: int = 0) -> Agent:
        return search_over(partial(shipped_agent, agent="lookahead"), expert_budget(setup), "lookahead")(setup, seed)
