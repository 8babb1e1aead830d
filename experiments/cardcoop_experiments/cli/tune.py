"""`cardcoop tune`."""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from cardcoop_env import Setup
from cardcoop_experiments import tuning


def tune(
    game: str,
    out: Annotated[Path, typer.Option(help="The JSON file for the weights.")],
    players: Annotated[list[int] | None, typer.Option(help="A player count to tune for. Repeatable.")] = None,
    variant: Annotated[list[str] | None, typer.Option(help="A variant to tune for, or base. Repeatable.")] = None,
    generations: Annotated[int, typer.Option(min=1)] = 20,
    population: Annotated[int, typer.Option(min=4)] = 24,
    games: Annotated[int, typer.Option(min=1, help="Deals for each candidate and setup.")] = 500,
    spread: Annotated[float, typer.Option(min=0, help="The first steps' size, relative to each weight.")] = 0.5,
    measure_weight: Annotated[float, typer.Option(help="Adds this times the game's measure to the win rate.")] = 0.0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Tune the weights of a game's scripted team."""
    counts: list[int | None] = [*players] if players else [None]
    setups = [Setup(game, count, name) for count in counts for name in variant or ["base"]]
    if out.exists() and not overwrite:
        raise ValueError(f"{out} exists; choose another --out, or pass --overwrite")
    out.parent.mkdir(parents=True, exist_ok=True)
    search = tuning.tune(setups, generations, population, games, spread, measure_weight, seed)
    for generation, (win_rate, weights) in enumerate(search, 1):
        print(f"generation {generation}: {win_rate:.1%} on the tuning deals", flush=True)
        record = {"format": 1, "command": shlex.join(["cardcoop", *sys.argv[1:]]), "weights": weights}
        out.write_text(json.dumps(record, indent=2) + "\n", "utf-8")
