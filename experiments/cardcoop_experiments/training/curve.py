"""The points of a learning curve, and the seeds that keep their deals apart from training's."""

from math import ceil

from cardcoop_env import spec
from cardcoop_env.seeds import Purpose, key_for
from cardcoop_experiments import plots, statistics
from cardcoop_experiments.evaluation import Outcomes, evaluate
from cardcoop_experiments.store.records import Record
from cardcoop_experiments.training.learner import Learner
from cardcoop_experiments.training.recipe import Recipe

CURVE_COLUMNS = "steps", "win_rate", "ci_low", "ci_high", "cpu_seconds", *plots.MEASURE_COLUMNS
LEARNING, EVALUATING, STANDARDISING = range(3)


def seed_for(recipe: Recipe, use: int, steps: int = 0) -> int:
    """Far from the small seeds that people evaluate on, and apart for each use."""
    return 2**31 + key_for(recipe.seed, Purpose.TRAINING, use, steps) % 2**31


def point_of(recipe: Recipe, learner: Learner) -> Record:
    """The win rate and the mean measure over the trained variants, always on deals that training never sees."""
    setups, seed = recipe.setups(), seed_for(recipe, EVALUATING)
    games = ceil(recipe.evaluation_games / len(setups))
    played = Outcomes.joined([evaluate(one, learner.agent, games, seed + index) for index, one in enumerate(setups)])
    rate = statistics.rate(int(played.won.sum()), len(played.won))
    measures = played.measure[played.won] if setups[0].spec.measure.wins_only else played.measure
    measure = dict(zip(plots.MEASURE_COLUMNS, statistics.Moments().add(measures).mean() or [None] * 3, strict=True))
    return {"steps": learner.num_timesteps, **rate.columns("win_rate"), **measure}


def summary_of(recipe: Recipe, point: Record) -> str:
    """A point of the curve in words, such as "wins 3.5%, score 21.2"."""
    name, mean = spec(recipe.game).measure.name, point.get("measure_mean")
    return f"wins {point['win_rate']:.1%}" + ("" if mean is None else f", {name} {mean:.1f}")


def kept_point(recipe: Recipe, curve: list[Record]) -> Record:
    """The point whose weights are kept: the last or, since PPO may unlearn what was imitated, for facts the best."""
    return max(reversed(curve), key=lambda point: point["win_rate"]) if recipe.network == "facts" else curve[-1]
