"""`cardcoop benchmark`, `crossplay` and `study`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from cardcoop_env import Setup
from cardcoop_experiments.cli.arguments import (
    AGENTS,
    Game,
    Games,
    Options,
    Out,
    Overwrite,
    Players,
    Scheduler,
    Seed,
    Variant,
    Workers,
    parse_options,
)

Agents = Annotated[list[str] | None, typer.Option("--agent", help=f"Repeatable: {AGENTS}.", show_default=False)]


def benchmark(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[GAME]...", help="Default: all cooperative games.")
    ] = None,
    players: Annotated[list[int] | None, typer.Option(help="Repeatable. Default: each game's own count.")] = None,
    variant: Annotated[
        list[str] | None, typer.Option(help="Repeatable: a variant, a+b, or base. Default: each.")
    ] = None,
    agents: Agents = None,
    option: Options = None,
    games: Games = 20_000,
    seed: Seed = 0,
    out: Out = None,
    save_losses: Annotated[int, typer.Option(min=0, max=100, help="Save replays of this many lost games a cell.")] = 0,
    workers: Workers = 1,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure win rates, by default of the random and scripted teams, and judge each Easier or Harder label."""
    from cardcoop_experiments.plan import benchmark_plan

    team = agents or ["random", "scripted"]
    plan = benchmark_plan(names or (), players or (), variant or (), team, games, seed, parse_options(option))
    plan.losses_kept = save_losses

    from cardcoop_experiments.benchmark import run_benchmark
    from cardcoop_experiments.reports.report import terminal_tables
    from cardcoop_experiments.runs.run import default_folder

    folder = out or default_folder("benchmark", plan)
    tables = run_benchmark(plan, folder, workers, scheduler, overwrite)
    console = Console()
    for part in terminal_tables(tables):
        console.print(part)
    for note in plan.notes:
        print(f"Note: {note}.")
    print(f"The tables and report.html are in {folder}")


def crossplay(
    game: Game,
    agents: Agents = None,
    players: Players = None,
    variant: Variant = "base",
    option: Options = None,
    games: Games = 2_000,
    seed: Seed = 0,
    out: Out = None,
    workers: Workers = 1,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Play every pairing of the agents, in every seating."""
    from cardcoop_experiments.crossplay import crossplay_plan, run_crossplay
    from cardcoop_experiments.reports.report import plain_table, win_rate
    from cardcoop_experiments.runs.run import default_folder

    plan = crossplay_plan(Setup(game, players, variant, **parse_options(option)), agents or (), games, seed)
    folder = out or default_folder("crossplay", plan)
    pairs = run_crossplay(plan, folder, workers, scheduler, overwrite)
    for kind in "self-play", "cross-play":
        table = plain_table(f"{game}, {kind}", "Seat 0", "The other agent", "Seatings", "Win % [95%]")
        for row in pairs:
            if row["kind"] == kind:
                table.add_row(*map(Text, [row["first"], row["second"], str(row["seatings"]), win_rate(row)]))
        Console().print(table)
    print(f"The tables, the heat map and report.html are in {folder}")


def study(
    out: Annotated[Path, typer.Option(help="The output folder, with a run for each part inside it.")],
    part: Annotated[
        list[str] | None, typer.Option(help="Repeatable: labels, open_hands, turn_budget, tight_clock.")
    ] = None,
    scale: Annotated[float, typer.Option(min=0, max=100, help="Multiplies the number of games in every cell.")] = 1.0,
    seed: Seed = 0,
    workers: Workers = 1,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Run the published study of all labels, with every agent."""
    from cardcoop_experiments.difficulty.study import run_study, study_plans

    plans = study_plans(seed, scale)
    for unknown in set(part or ()) - set(plans):
        raise ValueError(f"the study has no part {unknown!r}; choose from {', '.join(plans)}")
    run_study({name: plans[name] for name in part or plans}, out, workers, scheduler, overwrite)
    print(f"The tables, plots and reports are in {out}")
