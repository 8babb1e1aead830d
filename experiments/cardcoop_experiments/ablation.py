"""What search adds to a lookahead policy, on the same deals: `python -m cardcoop_experiments.ablation GAME`.

It prints a row of CSV, with the CPU time of a decision.
"""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from cardcoop_agents import Agent
from cardcoop_agents.planning.factories import expert_budget
from cardcoop_agents.planning.value_search import ValueSearchAgent, ValuingPolicy
from cardcoop_agents.policy import policy_folder, trained_agent
from cardcoop_env import Setup
from cardcoop_experiments import statistics
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.store.records import Record, as_columns
from cardcoop_experiments.store.sheets import as_csv


@dataclass(frozen=True)
class _Search:
    folder: Path
    budget: int
    uses_beliefs: bool
    imagines = True

    def __call__(self, setup: Setup, seed: int) -> Agent:
        policy = cast(ValuingPolicy, trained_agent(setup, folder=self.folder))
        return ValueSearchAgent(setup, seed, policy, self.budget, self.uses_beliefs)


def _columns(name: str, estimate: statistics.Estimate | None) -> Record:
    return as_columns((name, f"{name}_low", f"{name}_high"), estimate)


def search_against_policy(setup: Setup, folder: Path, games: int, uses_beliefs: bool, budget: int = 0) -> Record:
    """By default, the search has the budget that `expert` would have with this policy."""
    budget = budget or expert_budget(setup.name, setup.players, folder)
    policy = evaluate(setup, partial(trained_agent, folder=folder), games)
    search = _Search(folder, budget, uses_beliefs)
    brief: dict[str, Any] = setup.keywords | {"max_steps": 8}
    evaluate(Setup(setup.spec, **brief), search, 8)  # compiles it
    started = time.process_time()
    searched = evaluate(setup, search, games)
    seconds = time.process_time() - started
    gained, lost = int((searched.won & ~policy.won).sum()), int((policy.won & ~searched.won).sum())
    return {
        "game": setup.spec.full_name,
        "games": games,
        "budget": budget,
        "beliefs": int(uses_beliefs),
        "milliseconds": 1000 * seconds / int(searched.steps.sum()),
        **_columns("win_rate", statistics.rate(int(searched.won.sum()), games)),
        **_columns("gain", statistics.paired_difference(gained, lost, games)),
        **_columns("measure_mean", statistics.Moments().add(searched.measure).mean()),
        **_columns("measure_gain", statistics.Moments().add(searched.measure - policy.measure).mean()),
    }


def main(
    game: str,
    policy: Annotated[Path | None, typer.Option(help="A training folder.", show_default="the shipped one")] = None,
    games: Annotated[int, typer.Option(min=2)] = 500,
    budget: Annotated[int, typer.Option(min=0, show_default="what `expert` would have")] = 0,
    beliefs: bool = True,
) -> None:
    setup = Setup(game)
    folder = policy or policy_folder(setup, "lookahead")
    print(as_csv([search_against_policy(setup, folder, games, beliefs, budget)]), end="")


if __name__ == "__main__":
    typer.run(main)
