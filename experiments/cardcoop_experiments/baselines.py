"""The runs behind the published baselines: each network from scratch, on each task, under the protocol."""

import io
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path

from cardcoop_experiments.plan.training import SEEDS
from cardcoop_experiments.pool import in_order
from cardcoop_experiments.store.records import Record
from cardcoop_experiments.suite.plan import chosen_tasks
from cardcoop_experiments.suite.protocol import STEPS
from cardcoop_experiments.training.recipe import Recipe, recipe_for
from cardcoop_experiments.training.train import train

USUAL_NETWORKS = ("plain", "symmetric")
FROM_SCRATCH = (*USUAL_NETWORKS, "mlp")


def baseline_recipes(
    tasks: Sequence[str] = (), networks: Sequence[str] = (), seeds: Sequence[int] = (), steps: int | None = None
) -> list[Recipe]:
    for other in set(networks) - set(FROM_SCRATCH):
        raise ValueError(f"a baseline's network is {' or '.join(FROM_SCRATCH)}, not {other!r}")
    return [
        recipe_for(task, network=network, seed=seed, steps=steps or STEPS)
        for seed in dict.fromkeys(seeds or SEEDS)
        for task in chosen_tasks(tasks)
        for network in dict.fromkeys(networks or USUAL_NETWORKS)
    ]


def _last_point(folder: Path, recipe: Recipe) -> Record:
    with redirect_stderr(io.StringIO()):  # several workers' progress bars would garble each other
        return train(recipe, folder / recipe.network / recipe.game / str(recipe.seed), points=1)[-1]


def train_baselines(recipes: Sequence[Recipe], folder: Path, workers: int = 1) -> Iterator[tuple[Recipe, Record]]:
    """Trains each into `folder/network/task/seed`, or resumes there, and yields the last point of its curve."""
    return zip(recipes, in_order(partial(_last_point, folder), recipes, workers), strict=True)
