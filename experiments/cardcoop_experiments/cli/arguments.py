"""Arguments that several subcommands share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

import cardcoop_env as cc
from cardcoop_env import imports
from cardcoop_experiments.plan.variants import parse_value, whole_numbers

AGENTS = (
    "random, casual, casual:SKILL, scripted, search, search:BUDGET[:AGENT], ppo, selfplay, lookahead, expert, "
    "a folder, or module:factory"
)
GAMES = "A game or a task from `cardcoop list`, or your own game as module:SPEC or as its folder."


def game_named(text: str) -> str:
    """The game's name, once it is registered. A package or a file that holds `SPEC` may be given by its path."""
    path = Path(text).expanduser()
    if text not in cc.games() and path.stem.isidentifier():
        if text == path.stem and imports.file_here(text):
            text = f"{text}:SPEC"
        elif (path / "__init__.py").is_file() or (path.suffix == ".py" and path.is_file()):
            sys.path.append(str(path.resolve().parent))
            text = f"{path.stem}:SPEC"
    return cc.spec(text).full_name


Game = Annotated[str, typer.Argument(help=GAMES, show_default=False)]
Players = Annotated[int | None, typer.Option(help="The player count. Default: the game's own.", show_default=False)]
Variant = Annotated[str, typer.Option(help="A variant, or several as a+b.")]
Options = Annotated[list[str] | None, typer.Option("--option", help="A game option, as name=value. Repeatable.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same numbers.")]
Games = Annotated[int, typer.Option("--games", min=1, max=100_000_000, help="How many deals to play, in each setting.")]
Out = Annotated[
    Path | None, typer.Option(help="The output folder. Default: a new one in results/.", show_default=False)
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the earlier output at that path.")]
Resume = Annotated[
    bool,
    typer.Option("--resume", help="Trust saved games that cannot be checked, and a language model's replies."),
]
Workers = Annotated[int, typer.Option(min=1, max=256, help="Local processes to play in.")]
Scheduler = Annotated[str | None, typer.Option(help="The address of a Dask scheduler to play on.", show_default=False)]
Seeds = Annotated[str | None, typer.Option(help="Training seeds, as 1..5 or 1,4,7.", show_default="1..3")]


def parse_seeds(text: str | None) -> list[int]:
    return [] if text is None else whole_numbers("--seeds", text)


def parse_options(pairs: Sequence[str] | None) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for pair in pairs or ():
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or not name or not text:
            raise ValueError(f"--option takes name=value, as in max_turns=22, not {pair!r}")
        if name in ("game", "num_players", "variants"):
            raise ValueError(f"{name} is not a game option; use GAME, --players or --variant")
        if name in options:
            raise ValueError(f"--option {name} is given twice; give it once")
        options[name] = parse_value(text)
    return options
