"""Tunes a scripted team's weights by the cross-entropy method, over simulated games."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from cardcoop_agents.teams.scripted import ScriptedAgent, required_script
from cardcoop_env import Array, Setup
from cardcoop_env.kernels import annotations_of
from cardcoop_experiments.evaluation import evaluate

FIRST_TUNING_SEED = 1_000_000  # far from the seeds of published figures


def tune(
    setups: Sequence[Setup],
    generations: int,
    population: int,
    games: int,
    spread: float,
    measure_weight: float,
    seed: int,
) -> Iterator[tuple[float, dict[str, float]]]:
    """Starts from the `Weights` class's defaults, and yields each generation's win rate and mean weights.

    A candidate's fitness is its win rate plus `measure_weight` times the game's mean measure, which gives a slope
    where wins are rare or nearly certain. All candidates of a generation play the same deals.
    """
    declared = getattr(required_script(setups[0].name), "Weights", None)
    if declared is None:
        raise ValueError(f"the team of {setups[0].name} has no `Weights` to tune")
    names = list(annotations_of(declared))
    mean = np.array([float(getattr(declared, name)) for name in names])
    deviation = spread * np.maximum(np.abs(mean), 0.5)
    random = np.random.default_rng(seed)

    def named(weights: Array) -> dict[str, float]:
        return dict(zip(names, weights.round(3).tolist(), strict=True))

    def trial(weights: Array, deal_seed: int) -> tuple[float, float]:
        team = partial(ScriptedAgent, weights=named(weights))
        results = [evaluate(setup, team, games, deal_seed) for setup in setups]
        win_rate = float(np.mean([result.win_rate for result in results]))
        return win_rate + measure_weight * float(np.mean([result.measure.mean() for result in results])), win_rate

    for generation in range(generations):
        deal_seed = FIRST_TUNING_SEED * (seed + 1) + generation
        candidates = mean + deviation * random.standard_normal((population, len(names)))
        fitness = [trial(candidate, deal_seed)[0] for candidate in candidates]
        elite = candidates[np.argsort(fitness, kind="stable")[-max(population // 4, 2) :]]
        # Measuring the spread about the old mean keeps it from collapsing while the mean is still on the move.
        deviation = 0.7 * deviation + 0.3 * np.sqrt(((elite - mean) ** 2).mean(axis=0))
        mean = elite.mean(axis=0)
        yield trial(mean, deal_seed)[1], named(mean)
