"""`cardcoop speed`."""

import os
import platform
from dataclasses import replace
from importlib.util import find_spec
from statistics import geometric_mean
from typing import Annotated

import typer
from rich.console import Console

import cardcoop_env as cc
from cardcoop_env.games import BUILT_IN
from cardcoop_experiments.cli.arguments import game_named

SIZES = (10_000, 100_000, 1_000_000)


def _against(rate: float, peer: float | None) -> str:
    return f"{rate / peer:.0f}x" if peer else "-"


def speed(
    names: Annotated[list[str] | None, typer.Argument(metavar="[GAME]...", help="Default: all games.")] = None,
    seconds: Annotated[float, typer.Option(min=0.01, max=600, help="CPU time for each figure.")] = 0.5,
    full: Annotated[bool, typer.Option("--full", help="Also threads, start-up, scaling and the VecEnv.")] = False,
) -> None:
    """Measure steps per CPU-second, beside OpenSpiel and PettingZoo's Hanabi if they are installed."""
    from cardcoop_experiments.reports.terminal import plain_table
    from cardcoop_experiments.speed import games, peers

    specs = [cc.spec(game_named(name)) for name in names or cc.games()]
    console = Console(highlight=False)
    console.print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with console.status("Measuring"):
        open_spiel, hanabi = peers.open_spiel_rate(4 * seconds), peers.hanabi_rate(4 * seconds)
        headers = (
            "Game",
            "Batch",
            "against\nOh Hell",
            "Fill\nlimit",
            "AEC",
            "against\nHanabi",
            "Scripted\ncost",
            "State\ncost",
        )
        table = plain_table(f"Steps per CPU-second; the batch is {games.BATCH:,} games on one thread", *headers)
        winnable = []
        for spec in specs:
            batch, aec = games.batch_rate(spec.full_name, seconds), games.aec_rate(spec.full_name, seconds)
            limit, scripted = games.fill_rate(spec.full_name, seconds), games.scripted_rate(spec.full_name, seconds)
            winnable += [batch] if spec.kind != "story" and spec.full_name in BUILT_IN else []
            table.add_row(
                spec.full_name,
                *(f"{batch / 1e6:.1f}M", _against(batch, open_spiel), f"{limit / 1e6:.0f}M"),
                *(f"{aec / 1e3:.0f}k", _against(aec, hanabi), f"{batch / scripted:.1f}x"),
                f"{games.state_cost(spec.full_name, seconds):.1f}x",
            )
    console.print(table)
    if winnable:
        mean = geometric_mean(winnable)
        console.print(
            f"Geometric mean of the built-in games that can be won: {mean / 1e6:.1f}M, {_against(mean, open_spiel)}"
        )
    for peer, rate in (f"OpenSpiel {peers.OH_HELL}", open_spiel), ("PettingZoo hanabi_v5", hanabi):
        print(f"{peer}: {rate:,.0f} steps/s" if rate else f"{peer}: not installed; pip install '.[peers]'")
    for spec in [spec for spec in specs if spec.checked]:
        checked, unchecked = (games.batch_rate(one, seconds) for one in (spec, replace(spec, checked=False)))
        print(f"{spec.full_name}: {unchecked:,.0f} steps/s with its checks off; they cost {unchecked / checked:.2f}x")
        if spec.full_name == "hanabi" and (theirs := peers.open_spiel_hanabi_rate(4 * seconds)):
            print(f"OpenSpiel {peers.HANABI}: {theirs:,.0f} steps/s; unchecked, ours is {_against(unchecked, theirs)}")
    if not names and "hanabi" not in cc.games():
        print("For a comparison on the very same game, in a clone: pip install ./examples/hanabi")
    if full:
        with console.status("Measuring"):
            _more([spec.full_name for spec in specs], seconds, console)


def _more(names: list[str], seconds: float, console: Console) -> None:
    from cardcoop_experiments.reports.terminal import plain_table
    from cardcoop_experiments.speed import games

    headers = "Game", f"2 threads, {games.THREADED_BATCH:,} games", "First step, cold", "From the cache"
    table = plain_table("\nBy the wall clock", *headers)
    for name in names:
        cold, warm = games.first_step_seconds(name)
        table.add_row(name, f"{games.two_thread_gain(name, 2 * seconds):.2f}x", f"{cold:.1f} s", f"{warm:.2f} s")
    console.print(table)
    game = "splitting_stacks" if "splitting_stacks" in names else names[0]
    table = plain_table(f"Scaling of {game}", "Games", "Batch, ns a step", "Batch, bytes a game", "Evaluating, peak")
    for size in SIZES:
        nanoseconds, held = games.cost_at_size(game, size, seconds)
        peak = games.evaluation_peak_bytes(game, size)
        table.add_row(f"{size:,}", f"{nanoseconds:.0f}", f"{held:,.0f}", f"{peak / 1e6:.0f} MB")
    console.print(table)
    if find_spec("sb3_contrib"):
        from cardcoop_experiments.speed.vec_env import overhead

        console.print(f"The VecEnv of {game} adds {overhead(game):.1%} to MaskablePPO on a do-nothing environment")
