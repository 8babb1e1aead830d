"""Evaluation, benchmarks, training and datasets, from Python or through the `cardcoop` command.

Each name here is imported when it is first used, so importing the package loads neither torch, Minari nor SciPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# No name may be that of a submodule, since importing the submodule would replace it.
__all__ = [
    "Outcomes",
    "Plan",
    "Recipe",
    "RunOptions",
    "Scores",
    "Tables",
    "Written",
    "benchmark_plan",
    "crossplay_plan",
    "dial_plan",
    "evaluate",
    "recipe_for",
    "run_benchmark",
    "run_crossplay",
    "run_dial",
    "run_suite",
    "suite_plan",
    "train",
    "write_dataset",
]

_EXPORTS = {
    "benchmark": ["run_benchmark"],
    "crossplay": ["crossplay_plan", "run_crossplay"],
    "dataset.writing": ["Written", "write_dataset"],
    "difficulty.dial": ["dial_plan", "run_dial"],
    "difficulty.tables": ["Tables"],
    "evaluation": ["Outcomes", "evaluate"],
    "plan": ["benchmark_plan"],
    "plan.cells": ["Plan"],
    "runs.run": ["RunOptions"],
    "suite": ["Scores", "run_suite", "suite_plan"],
    "training.recipe": ["Recipe", "recipe_for"],
    "training.train": ["train"],
}

if TYPE_CHECKING:
    from cardcoop_experiments.benchmark import run_benchmark
    from cardcoop_experiments.crossplay import crossplay_plan, run_crossplay
    from cardcoop_experiments.dataset.writing import Written, write_dataset
    from cardcoop_experiments.difficulty.dial import dial_plan, run_dial
    from cardcoop_experiments.difficulty.tables import Tables
    from cardcoop_experiments.evaluation import Outcomes, evaluate
    from cardcoop_experiments.plan import benchmark_plan
    from cardcoop_experiments.plan.cells import Plan
    from cardcoop_experiments.runs.run import RunOptions
    from cardcoop_experiments.suite import Scores, run_suite, suite_plan
    from cardcoop_experiments.training.recipe import Recipe, recipe_for
    from cardcoop_experiments.training.train import train
else:

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
