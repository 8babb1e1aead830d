"""`cardcoop suite`."""

from typing import Annotated

import typer
from rich.console import Console

from cardcoop_experiments.cli.arguments import (
    AGENTS,
    Games,
    Out,
    Overwrite,
    Resume,
    Scheduler,
    Seed,
    Seeds,
    Workers,
    parse_seeds,
)

PATTERNS = "In a name, {task}, {game} and {seed} stand for each task, its game, and each training seed."
Tasks = Annotated[
    list[str] | None,
    typer.Option("--task", help="Repeatable: a task, a game, easy, hard or partners.", show_default="all"),
]


def suite(
    agents: Annotated[list[str] | None, typer.Option("--agent", help=f"Repeatable: {AGENTS}. {PATTERNS}")] = None,
    tasks: Tasks = None,
    seeds: Seeds = None,
    tracks: Annotated[
        list[str] | None,
        typer.Option("--track", help="Repeatable: self-play, partners or other-seeds.", show_default="all"),
    ] = None,
    games: Games = 1000,
    seed: Seed = 0,
    out: Out = None,
    workers: Workers = 1,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Score agents on the standard tasks, over training seeds, in self-play and with held-out partners."""
    from cardcoop_experiments.reports.terminal import suite_tables
    from cardcoop_experiments.runs.run import RunOptions, default_folder
    from cardcoop_experiments.suite import run_suite, suite_plan

    with Console(stderr=True).status("Planning"):
        plan = suite_plan(agents or (), tasks or (), parse_seeds(seeds), tracks or (), games, seed)
    folder = out or default_folder("suite", plan)
    scores = run_suite(plan, folder, RunOptions(workers, scheduler, overwrite, resume))
    for table in suite_tables(scores.tasks, scores.summary):
        Console().print(table, "")
    for note in plan.notes:
        print(note)
    print(f"summary.csv, tasks.csv, runs.csv and iqm.csv are in {folder}")
