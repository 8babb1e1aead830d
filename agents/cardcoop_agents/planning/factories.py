"""Which search goes over which agent, and the expert's budget."""

import json
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from cardcoop_agents.planning.policy_search import PolicySearchAgent
from cardcoop_agents.planning.search import ScriptedSearchAgent
from cardcoop_agents.planning.value_search import HORIZON, ValueSearchAgent, ValuingPolicy
from cardcoop_agents.policy import policy_folder, shipped_agent, trained_agent
from cardcoop_agents.teams.scripted import ScriptedAgent
from cardcoop_env import Batch, Setup, files
from cardcoop_env.engine import Agent, AgentFactory

SECONDS_A_DECISION, SECONDS_A_GAME = 0.025, 3.5  # at the pace of training, which is slower than that of play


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


@cache
def expert_budget(game: str, players: int, folder: Path) -> int:
    """The rollouts that fit in a decision's time, at the speed at which the policy was trained.

    A step costs three times as much in one game as in another, and this evens out the time for a decision. A long game
    gets less for each, so that a whole one still takes seconds.
    """
    header, batch = json.loads(files.read(folder / "policy.json")), Batch(Setup(game, players), 8, seed=0)
    batch.reset()
    length = batch.play_out(partial(trained_agent, folder=folder)).steps.mean()
    seconds = min(SECONDS_A_DECISION, SECONDS_A_GAME / length)
    return int(seconds * header["steps"] / header["cpu_seconds"] / HORIZON)


class Expert:
    """The factory of `expert`, which is a search over the shipped lookahead policy."""

    imagines = True

    def __call__(self, setup: Setup, seed: int = 0) -> Agent:
        budget = expert_budget(setup.name, setup.players, policy_folder(setup, "lookahead"))
        return search_over(partial(shipped_agent, agent="lookahead"), budget, "lookahead")(setup, seed)
