"""`cardcoop tune`."""

from pathlib import Path
from typing import Annotated

import typer

from cardcoop_env import Setup, files
from cardcoop_experiments.cli.arguments import Game, game_named


def tune(
    game: Game,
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
    from cardcoop_experiments import tuning
    from cardcoop_experiments.plan import require_winnable
    from cardcoop_experiments.store.records import as_json, command_line

    game = require_winnable(game_named(game)).full_name
    counts: list[int | None] = [*players] if players else [None]
    setups = [Setup(game, count, name) for count in counts for name in variant or ["base"]]
    out = files.require_free(out, overwrite, "--overwrite")
    out.parent.mkdir(parents=True, exist_ok=True)
    search = tuning.tune(setups, generations, population, games, spread, measure_weight, seed)
    for generation in range(1, generations + 1):
        win_rate, weights = next(search)
        print(f"generation {generation}: {win_rate:.1%} on the tuning deals", flush=True)
    # Written only now, since in a competitive game the opponents may be reading this very file.
    files.save(out, as_json({"format": 1, "command": command_line(), "weights": weights}), overwrite, "--overwrite")
