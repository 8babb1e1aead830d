"""The points of a learning curve, and the seeds that keep their deals apart from training's."""

from itertools import product
from math import ceil

from cardcoop_env import spec
from cardcoop_env.seeds import Purpose, key_for
from cardcoop_experiments import statistics
from cardcoop_experiments.evaluation import Outcomes, Team, evaluate, in_each_seat
from cardcoop_experiments.store.records import MEASURE_COLUMNS, Record, as_columns
from cardcoop_experiments.training.learner import Learner
from cardcoop_experiments.training.recipe import Recipe

CURVE_COLUMNS = "steps", "win_rate", "ci_low", "ci_high", "cpu_seconds", *MEASURE_COLUMNS
LEARNING, EVALUATING, STANDARDISING = range(3)


def seed_for(recipe: Recipe, use: int, steps: int = 0) -> int:
    """Far from the small seeds that people evaluate on, and apart for each use."""
    return 2**31 + key_for(recipe.seed, Purpose.TRAINING, use, steps) % 2**31


def _teams(recipe: Recipe, learner: Learner) -> list[Team]:
    """The learner by itself, or in each seat with each partner. In a competitive game it takes only seat 0."""
    seatings = 1 if spec(recipe.game).kind == "competitive" else recipe.players
    teams: list[Team] = [
        team for partner in recipe.partners for team in in_each_seat(learner.agent, partner, recipe.players)[:seatings]
    ]
    return teams or [learner.agent]


def point_of(recipe: Recipe, learner: Learner) -> Record:
    """The win rate and the mean measure over the trained variants, always on deals that training never sees."""
    setups, seed = recipe.setups(), seed_for(recipe, EVALUATING)
    cells = list(product(setups, _teams(recipe, learner)))
    games = ceil(recipe.evaluation_games / len(cells))
    played = Outcomes.joined([evaluate(*cell, games, seed + index) for index, cell in enumerate(cells)])
    rate = statistics.rate(int(played.won.sum()), len(played.won))
    measures = played.measure[played.won] if setups[0].spec.measure.wins_only else played.measure
    measure = as_columns(MEASURE_COLUMNS, statistics.Moments().add(measures).mean())
    return {"steps": learner.num_timesteps, **rate.columns("win_rate"), **measure}


def summary_of(recipe: Recipe, point: Record) -> str:
    """A point of the curve in words, such as "wins 3.5%, score 21.2"."""
    name, mean = spec(recipe.game).measure.name, point.get("measure_mean")
    return f"wins {point['win_rate']:.1%}" + ("" if mean is None else f", {name} {mean:.1f}")


def kept_point(recipe: Recipe, curve: list[Record]) -> Record:
    """The point whose weights are kept: the last or, since PPO may unlearn what was imitated, for facts the best."""
    return max(reversed(curve), key=lambda point: point["win_rate"]) if recipe.network == "facts" else curve[-1]
