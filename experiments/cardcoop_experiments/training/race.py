"""How fast the networks learn by the clock: each has so much CPU time on one core, and as many steps as fit in it."""

import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from stable_baselines3.common.logger import configure

from cardcoop_agents.networks import torch_settings
from cardcoop_env import files
from cardcoop_experiments import plots, statistics
from cardcoop_experiments.evaluation import evaluate
from cardcoop_experiments.pool import in_order
from cardcoop_experiments.store.folder import Kind, open_store
from cardcoop_experiments.store.migrations import migrate_race
from cardcoop_experiments.store.records import Record, identity_of, new_record
from cardcoop_experiments.store.sheets import as_csv, read_csv
from cardcoop_experiments.training.curve import LEARNING, seed_for
from cardcoop_experiments.training.recipe import Recipe, recipe_for
from cardcoop_experiments.training.train import LEARNERS, compile_for

RACE, FORMAT = Kind("race", "race.json"), 2
SHARES = (0.025, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)  # of a run's time, at which it is scored
DEALS, DEAL_SEED = 1000, 0
WITHOUT_CONVENTIONS = {"magic_rabbit": {"hide_claims": True}}


@torch_settings.training()
def timed_curve(recipe: Recipe, seconds: float) -> list[Record]:
    """The clock counts building the learner and learning. It leaves out compiling and scoring."""
    compile_for(recipe, "cpu")
    started, timed = time.process_time(), replace(recipe, minutes=seconds / 60)
    learner = LEARNERS[recipe.network](recipe, seed_for(recipe, LEARNING), "cpu")
    learner.set_logger(configure(None, []))
    spent, rollout, curve = time.process_time() - started, 0.0, []
    for share in SHARES:
        while spent + rollout < share * seconds:
            started = time.process_time()
            learner.learn_from_one_rollout()
            spent += (rollout := time.process_time() - started)
            learner.recipe = timed.paced(learner.num_timesteps, spent)
        wins = int(evaluate(recipe.setups()[0], learner.agent, DEALS, DEAL_SEED).won.sum())
        point = {"steps": learner.num_timesteps, "cpu_seconds": round(spent, 1)}
        rate = statistics.rate(wins, DEALS).columns("win_rate")
        curve.append({"game": recipe.game, "network": recipe.network, **point, **rate})
    return curve


def _save_curve(folder: Path, seconds: Mapping[str, float], named: tuple[str, Recipe]) -> None:
    name, recipe = named
    files.replace({folder / name: as_csv(timed_curve(recipe, seconds[recipe.network]))})


def race(
    games: Sequence[str],
    seconds: Mapping[str, float],
    folder: Path,
    seed: int,
    workers: int = 1,
    overwrite: bool = False,
) -> list[Record]:
    """Gives each network its `seconds` on each game, and returns the curves' points. A finished run is not repeated."""
    recipes = [
        recipe_for(game, network=network, seed=seed, options=WITHOUT_CONVENTIONS.get(game))
        for game in dict.fromkeys(games)
        for network in seconds
    ]
    curves = {f"runs/{recipe.network}-{recipe.identity()}.csv": recipe for recipe in recipes}
    record = new_record(FORMAT, identity_of(seconds, list(curves)))
    with open_store(folder, RACE, record, overwrite, migrate_race) as store:
        if store.is_finished:
            store.require_unchanged(".csv")
            print(f"{folder} already holds this race; --overwrite runs it again.", file=sys.stderr)
            return read_csv(folder / "race.csv")
        store.own(list(curves))
        missing = [(name, recipe) for name, recipe in curves.items() if not (store.work / name).exists()]
        list(in_order(partial(_save_curve, store.work, seconds), missing, workers))
        points = [point for name in curves for point in read_csv(store.work / name)]
        store.finish({"race.csv": as_csv(points), "race.png": plots.as_png(plots.races(points))})
    return points
