"""`cardcoop speed`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

import cardcoop_env as cc
from cardcoop_env import files
from cardcoop_experiments.cli.arguments import Overwrite, game_named


def speed(
    names: Annotated[list[str] | None, typer.Argument(metavar="[GAME]...", help="Default: all games.")] = None,
    seconds: Annotated[float, typer.Option(min=0.01, max=600, help="CPU time for each figure.")] = 0.5,
    full: Annotated[bool, typer.Option("--full", help="Also threads, start-up, scaling and the VecEnv.")] = False,
    out: Annotated[Path | None, typer.Option(help="A JSON file for all that is measured.", show_default=False)] = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure steps, samples and rollouts per CPU-second, beside OpenSpiel and PettingZoo if they are installed."""
    from cardcoop_experiments.reports.terminal import plain_table
    from cardcoop_experiments.speed import tables
    from cardcoop_experiments.speed.run import measure
    from cardcoop_experiments.store.records import as_json

    specs = [cc.spec(game_named(name)) for name in names or cc.games()]
    if out:
        files.require_free(out, overwrite, "--overwrite")
    console = Console(highlight=False, markup=False)
    with console.status("Measuring"):
        record = measure(specs, seconds, full)
    console.print("{processor}, {cores} cores, Python {python}".format(**record["machine"], **record["versions"]))
    for title, headers, rows in tables.all_of(record):
        table = plain_table(title, *headers)
        for row in rows:
            table.add_row(*row)
        console.print("", table)
    console.print()
    if mean := tables.mean_rate(record):
        ratio = tables.against(record, mean, "oh_hell")
        console.print(
            f"The batch's geometric mean in the built-in games that can be won: {tables.short(mean)}, {ratio}"
        )
    if "vec_env_overhead" in record.get("scaling", {}):
        line = "The VecEnv of {game} adds {vec_env_overhead:.1%} to MaskablePPO on a do-nothing environment"
        console.print(line.format(**record["scaling"]))
    if not {"oh_hell", "hanabi_v5"} <= record["peers"].keys():
        console.print("Some peers are not installed; pip install '.[peers]'")
    if not names and "hanabi" not in cc.games():
        console.print("For a comparison on the very same game, in a clone: pip install ./examples/hanabi")
    if out:
        files.save(out, as_json(record), overwrite, "--overwrite")
