"""`python -m cardcoop_experiments.conventions`. Each command works in `OUT/TASK`, and training resumes there."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from cardcoop_env import Setup
from cardcoop_experiments.conventions.gaps import gap_row
from cardcoop_experiments.conventions.teams import partner_recipes, response_recipes
from cardcoop_experiments.store.sheets import as_csv
from cardcoop_experiments.training.curve import summary_of
from cardcoop_experiments.training.recipe import Recipe
from cardcoop_experiments.training.train import train

app = typer.Typer(add_completion=False, no_args_is_help=True)
Out = Annotated[Path, typer.Option()]
Seed = Annotated[int, typer.Option(min=0, help="The first team's. Each further team has the next.")]
Steps = Annotated[int | None, typer.Option(min=1, help="Of each team.", show_default="by task")]


def _train(runs: Iterable[tuple[Recipe, Path]]) -> None:
    for recipe, folder in runs:
        print(f"{folder}: {summary_of(recipe, train(recipe, folder, points=1)[-1])}", flush=True)


@app.command()
def partners(tasks: list[str], out: Out, seed: Seed = 1000, steps: Steps = None) -> None:
    """Train teams that avoid each other's conventions."""
    for task in tasks:
        _train(partner_recipes(task, out / task, seed, steps))


@app.command()
def responses(tasks: list[str], out: Out, seed: Seed = 2000, steps: Steps = None) -> None:
    """Train a best response to each of those teams, and to the scripted one."""
    for task in tasks:
        _train(response_recipes(task, out / task, seed, steps))


@app.command()
def gaps(tasks: list[str], out: Out, games: Annotated[int, typer.Option(min=2)] = 1000) -> None:
    """Print, as CSV, how those teams play by themselves and together."""
    teams = {task: sorted(map(str, (out / task).glob("partner-*"))) for task in tasks}
    for task in (task for task in tasks if len(teams[task]) < 2):
        raise typer.BadParameter(f"{out / task} does not hold two teams; train them with the command `partners`")
    print(as_csv([gap_row(Setup(task), teams[task], games) for task in tasks]), end="")


if __name__ == "__main__":
    try:
        app()
    except ValueError as error:
        raise SystemExit(f"Error: {error}") from None
