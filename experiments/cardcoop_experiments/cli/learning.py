"""`cardcoop baselines` and `cardcoop race`, which compare the networks that learn from scratch."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from cardcoop_experiments.cli.arguments import Overwrite, Seed, Seeds, game_named, parse_seeds
from cardcoop_experiments.cli.suite import Tasks

Folder = Annotated[Path, typer.Option(help="The output folder. The same command resumes there.", show_default=False)]
Trainers = Annotated[int, typer.Option(min=1, max=256, help="Runs to train at once, each on a core.")]
Minutes = Annotated[float, typer.Option(min=0.01, max=10_000, help="This network's CPU-minutes on each game.")]


def baselines(
    out: Folder,
    tasks: Tasks = None,
    networks: Annotated[
        list[str] | None,
        typer.Option("--network", help="Repeatable: plain, symmetric or mlp.", show_default="the first two"),
    ] = None,
    seeds: Seeds = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Of each run.", show_default="the protocol's")] = None,
    workers: Trainers = 1,
) -> None:
    """Train the baseline networks on the standard tasks, under the protocol."""
    from cardcoop_experiments.plan.training import require_train_extra

    require_train_extra()
    from cardcoop_experiments.baselines import baseline_recipes, train_baselines
    from cardcoop_experiments.training.curve import summary_of

    recipes, folder = baseline_recipes(tasks or (), networks or (), parse_seeds(seeds), steps), out.expanduser()
    for recipe, point in train_baselines(recipes, folder, workers):
        result = f"{summary_of(recipe, point)} after {point['cpu_seconds']:.0f} CPU-seconds"
        print(f"{recipe.game}, {recipe.network}, seed {recipe.seed}: {result}", flush=True)
    agents = dict.fromkeys(f"--agent={folder / recipe.network}/{{task}}/{{seed}}" for recipe in recipes)
    chosen = [*(f"--task={task}" for task in tasks or ()), *([f"--seeds={seeds}"] if seeds else [])]
    print("Score them:", shlex.join(["cardcoop", "suite", *agents, *chosen]))


def race(
    games: Annotated[list[str], typer.Argument(help="Games or tasks.", show_default=False)],
    out: Folder,
    plain: Minutes = 10,
    symmetric: Minutes = 1,
    seed: Seed = 0,
    workers: Trainers = 1,
    overwrite: Overwrite = False,
) -> None:
    """Train the plain and symmetric networks for so much CPU time each, and plot their win rates against it."""
    from cardcoop_experiments.plan.training import require_train_extra

    require_train_extra()
    from cardcoop_experiments.training.race import race as run_race

    seconds = {"plain": 60.0 * plain, "symmetric": 60.0 * symmetric}
    points = run_race(list(map(game_named, games)), seconds, out.expanduser(), seed, workers, overwrite)
    for (game, network), last in {(point["game"], point["network"]): point for point in points}.items():
        print(f"{game}, {network}: {last['win_rate']:.1%} after {last['cpu_seconds']:.0f} CPU-seconds")
    print(f"race.csv and race.png are in {out}")
