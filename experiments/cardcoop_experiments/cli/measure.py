"""`cardcoop benchmark`, `dial`, `crossplay` and `study`."""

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
    Resume,
    Scheduler,
    Seed,
    Variant,
    Workers,
    game_named,
    parse_options,
    parse_seeds,
)
from cardcoop_experiments.plan.training import USUAL_MINUTES

Agents = Annotated[list[str] | None, typer.Option("--agent", help=f"Repeatable: {AGENTS}.", show_default=False)]
Variants = Annotated[
    list[str] | None,
    typer.Option(
        "--variant",
        help="Repeatable: a variant, a+b, base, all, or your own, as max_turns=22 or harder:max_turns=22.",
        show_default="each",
    ),
]
Sweeps = Annotated[
    list[str] | None, typer.Option("--option", help="Repeatable: name=value, or a sweep, as name=18..24 or 18,20,22.")
]
Train = Annotated[
    float | None,
    typer.Option(
        min=0.01,
        max=100_000,
        metavar="MINUTES",
        help="Train a team for each variant, in this CPU time for each seed, all variants together.",
        show_default=f"{USUAL_MINUTES}, for a game with no team",
    ),
]


def benchmark(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[GAME]...", help="Default: the eight cooperative games.")
    ] = None,
    players: Annotated[list[int] | None, typer.Option(help="Repeatable. Default: each game's own count.")] = None,
    variants: Variants = None,
    agents: Agents = None,
    option: Sweeps = None,
    train: Train = None,
    seeds: Annotated[str | None, typer.Option(help="Training seeds, as 1..6 or 1,4,7.", show_default="1..4")] = None,
    games: Annotated[
        int | None,
        typer.Option(min=1, max=100_000_000, help="Deals for each cell.", show_default="20000, or 2000 under `all`"),
    ] = None,
    max_games: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=100_000_000,
            help="The most deals for a cell whose label is not settled.",
            show_default="32 times as many, or --games if given",
        ),
    ] = None,
    seed: Seed = 0,
    out: Out = None,
    save_losses: Annotated[int, typer.Option(min=0, max=100, help="Save replays of this many lost games a cell.")] = 0,
    workers: Annotated[
        int | None,
        typer.Option(min=1, max=256, help="Local processes to play in.", show_default="1, or up to 4 for a long run"),
    ] = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Judge each Easier or Harder label across skills, settings and readings, or for the agents and options named."""
    from cardcoop_experiments.plan import MANY_VARIANTS, benchmark_plan
    from cardcoop_experiments.pool import usual_workers

    with Console(stderr=True).status("Planning"):
        chosen = [*map(game_named, names or ())], players or (), variants or (), agents or ()
        plan = benchmark_plan(
            *chosen,
            games,
            seed,
            parse_options(option),
            workers or usual_workers(),
            max_games,
            train,
            parse_seeds(seeds),
        )
    plan.losses_kept = save_losses

    from cardcoop_experiments.benchmark import run_benchmark
    from cardcoop_experiments.plan.conditions import TRAINED
    from cardcoop_experiments.reports import terminal
    from cardcoop_experiments.runs.run import default_folder
    from cardcoop_experiments.runs.workers import workers_for

    folder, console = out or default_folder("benchmark", plan), Console()
    tables = run_benchmark(plan, folder, workers or workers_for(plan), scheduler, overwrite, resume)
    if not tables.summary or ((agents or (option and not plan.trainings)) and len(tables.summary) <= MANY_VARIANTS):
        console.print(*terminal.cell_tables(tables), sep="")
    else:
        if plan.trainings:
            console.print(*terminal.cell_tables(tables, only=TRAINED), sep="")
        if not option and (untrained := terminal.without_trained_games(tables)):
            console.print(terminal.base_rates(untrained), "")
        plan.notes += terminal.troubles(tables.results)
    rows = [row for row in tables.summary if row["label"] or names or variants]
    for note in *plan.notes, *terminal.advice(rows):
        print(f"Note: {note}.")
    print(f"The tables and report.html are in {folder}")
    if rows:
        console.print("", terminal.summary_table(rows))


def dial(
    game: Game,
    target: Annotated[float, typer.Option(help="The win rate wanted, from 0 to 1.")] = 0.5,
    agent: Annotated[
        str | None, typer.Option(help=f"Who is to win that often: {AGENTS}.", show_default="scripted, if it has a team")
    ] = None,
    players: Players = None,
    variants: Variants = None,
    option: Sweeps = None,
    train: Train = None,
    tolerance: Annotated[float, typer.Option(min=0, max=1, help="How near the target counts as meeting it.")] = 0.05,
    games: Annotated[
        int | None, typer.Option(min=1, max=100_000_000, help="Deals that confirm a setting.", show_default="10000")
    ] = None,
    seed: Seed = 0,
    out: Out = None,
    workers: Workers = 1,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Find the settings and variants at which an agent wins a chosen share of games."""
    from cardcoop_experiments.difficulty.dial import dial_plan, run_dial
    from cardcoop_experiments.reports.terminal import dial_table
    from cardcoop_experiments.runs.run import RunOptions, default_folder

    plan = dial_plan(
        game_named(game), target, agent, players, variants or (), games, seed, parse_options(option), train
    )
    folder = out or default_folder("dial", plan)
    rows = run_dial(plan, folder, RunOptions(workers, scheduler, overwrite, resume))
    Console().print(dial_table(rows), "")
    for note in plan.notes:
        print(f"Note: {note}.")
    print(f"All {len(rows)} are in {folder / 'dial.csv'}")
    nearest = f"{rows[0]['variant']} {rows[0]['options']}".strip() + f", at {rows[0]['win_rate']:.1%}"
    within = f"within {100 * tolerance:g} points of {100 * target:g}%"
    if met := sum(abs(row["win_rate"] - target) <= tolerance for row in rows):
        print(f"Settings {within}: {met}. The nearest is {nearest}.")
    else:
        print(f"No setting comes {within}. The nearest is {nearest}.")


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
    resume: Resume = False,
) -> None:
    """Play every pairing of the agents, in every seating."""
    from cardcoop_experiments.crossplay import crossplay_plan, run_crossplay
    from cardcoop_experiments.reports.terminal import plain_table
    from cardcoop_experiments.reports.wording import gap, measure, score
    from cardcoop_experiments.runs.run import RunOptions, default_folder

    game = game_named(game)
    plan = crossplay_plan(Setup(game, players, variant, **parse_options(option)), agents or (), games, seed)
    folder = out or default_folder("crossplay", plan)
    pairs = run_crossplay(plan, folder, RunOptions(workers, scheduler, overwrite, resume))
    named = pairs[0]["measure"].capitalize()
    alone = plain_table(f"{game}, self-play", "Agent", "Win % [95%]", named)
    mixed = plain_table(f"{game}, cross-play", "Seat 0", "The other agent", "Win % [95%]", "Gap to self-play", named)
    for row in pairs:
        if row["kind"] == "self-play":
            alone.add_row(Text(row["first"]), Text(score(row)), Text(measure(row)))
        else:
            mixed.add_row(*map(Text, [row["first"], row["second"], score(row), gap(row), measure(row)]))
    Console().print(alone, "", mixed, "")
    print(f"The tables, the heat map and report.html are in {folder}")


def study(
    out: Annotated[Path, typer.Option(help="The output folder, with a run for each part inside it.")],
    part: Annotated[
        list[str] | None, typer.Option(help="Repeatable: labels, trained, players, agents, selfplay or open_hands.")
    ] = None,
    scale: Annotated[
        float, typer.Option(min=0.001, max=100, help="Multiplies the deals and the minutes of training.")
    ] = 1.0,
    seed: Seed = 0,
    workers: Workers = 1,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Run the published study of all labels, at every player count and with every agent."""
    from cardcoop_experiments.benchmark import run_benchmark
    from cardcoop_experiments.study import PARTS

    for unknown in set(part or ()) - set(PARTS):
        raise ValueError(f"the study has no part {unknown!r}; choose from {', '.join(PARTS)}")
    for name in dict.fromkeys(part or PARTS):
        run_benchmark(PARTS[name](seed, scale), out / name, workers, scheduler, overwrite)
    print(f"The tables and reports are in {out}")
