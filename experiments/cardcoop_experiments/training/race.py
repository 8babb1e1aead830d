"""How fast the networks learn by the clock: each has so much CPU time on one core, and as many steps as fit in it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from stable_baselines3.common.logger import configure

from cardcoop_env import files
from cardcoop_experiments import plots, statistics
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.reports.sheets import Record, as_csv, read_csv
from cardcoop_experiments.runs.folder import as_json, claimed, new_record
from cardcoop_experiments.runs.pool import in_order
from cardcoop_experiments.training.learner import Learner
from cardcoop_experiments.training.recipe import Recipe, recipe_for
from cardcoop_experiments.training.train import LEARNERS, LEARNING, seed_for

SHARES = (0.025, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)  # of a run's time, at which it is scored
DEALS, DEAL_SEED = 1000, 0
WITHOUT_CONVENTIONS = {"magic_rabbit": {"hide_claims": True}}


def _new_learner(recipe: Recipe) -> Learner:
    learner = LEARNERS[recipe.network](recipe, seed_for(recipe, LEARNING), "cpu")
    learner.set_logger(configure(None, []))
    return learner


def timed_curve(recipe: Recipe, seconds: float) -> list[Record]:
    """The clock counts building the learner and learning. It leaves out compiling and scoring."""
    torch.set_num_threads(1)
    _new_learner(replace(recipe, rollout=2)).learn_from_one_rollout()  # compiles
    started = time.process_time()
    learner = _new_learner(recipe)
    spent, rollout, curve = time.process_time() - started, 0.0, []
    for share in SHARES:
        while spent + rollout < share * seconds:
            started = time.process_time()
            learner.learn_from_one_rollout()
            spent += (rollout := time.process_time() - started)
            # A recipe's schedules run on steps, so its length is kept at what the time will allow.
            learner.recipe = replace(recipe, steps=round(learner.num_timesteps * seconds / spent))
        wins = int(evaluate(recipe.setups()[0], learner.agent, DEALS, DEAL_SEED).won.sum())
        point = {"steps": learner.num_timesteps, "cpu_seconds": round(spent, 1)}
        rate = statistics.rate(wins, DEALS).columns("win_rate")
        curve.append({"game": recipe.game, "network": recipe.network, **point, **rate})
    return curve


def _kept_curve(folder: Path, seconds: Mapping[str, float], recipe: Recipe) -> list[Record]:
    path = folder / "runs" / f"{recipe.network}-{recipe.identity()}.csv"
    if not path.exists():
        files.replace({path: as_csv(timed_curve(recipe, seconds[recipe.network]))})
    return read_csv(path)


def race(games: Sequence[str], seconds: Mapping[str, float], folder: Path, seed: int, workers: int = 1) -> list[Record]:
    """Gives each network its `seconds` on each game, and returns the curves' points. A finished run is not repeated."""
    recipes = [
        recipe_for(game, network=network, seed=seed, options=WITHOUT_CONVENTIONS.get(game))
        for game in dict.fromkeys(games)
        for network in seconds
    ]
    identity = files.digest_of(repr([seconds, seed]))[:16]
    with claimed(folder / "race.json", identity, "race", overwrite=None):
        files.replace({folder / "race.json": as_json(new_record(identity))})
        curves = in_order(partial(_kept_curve, folder, seconds), recipes, workers)
        points = [point for curve in curves for point in curve]
        files.replace({folder / "race.csv": as_csv(points), folder / "race.png": plots.as_png(plots.races(points))})
    return points
