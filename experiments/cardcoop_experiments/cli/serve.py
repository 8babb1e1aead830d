"""`cardcoop serve` and `cardcoop playtests`."""

import sys
from importlib.util import find_spec
from pathlib import Path
from random import SystemRandom
from typing import Annotated

import typer

from cardcoop_experiments.cli.arguments import AGENTS, GAMES, Games, Overwrite, Resume, Seed, game_named, parse_options
from cardcoop_experiments.play.web import limits


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    out: Annotated[Path, typer.Option(help="The folder that keeps the games.")] = Path("playtests"),
    game: Annotated[
        list[str] | None, typer.Option(help=f"A game to offer. Repeatable. {GAMES}", show_default="all")
    ] = None,
    agent: Annotated[
        list[str] | None, typer.Option(help=f"An agent to offer: {AGENTS}. Repeatable.", show_default="the built-in")
    ] = None,
    option: Annotated[
        list[str] | None, typer.Option(help="Fix an option, as name=value, for each game that has it. Repeatable.")
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 or :: lets others in.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(help="Where others reach this server: a name, name:port, or a proxy's URL. Repeatable."),
    ] = None,
    max_tables: Annotated[int, typer.Option(min=1, help="The most games in play at once.")] = limits.TABLES,
) -> None:
    """Start a local site where people play with each other or with agents."""
    if not all(map(find_spec, ("starlette", "uvicorn", "websockets"))):
        raise ValueError(
            "the table in the browser needs the web extra; in a clone of cardcoop, run: pip install '.[web]'"
        )
    from cardcoop_experiments.play.web import server
    from cardcoop_experiments.play.web.addresses import Address
    from cardcoop_experiments.play.web.catalog import Catalog
    from cardcoop_experiments.play.web.lobby import Lobby

    allowed = [Address.parse(text) for text in allow_host or ()]
    catalog = Catalog([game_named(name) for name in game or ()], agent or (), parse_options(option))
    server.serve(Lobby(out.expanduser(), catalog, max_tables, SystemRandom()), host.strip("[]"), port, allowed)


def playtests(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of saved games.", show_default=False)],
    agent: Annotated[
        list[str] | None,
        typer.Option(help=f"An agent to compare with: {AGENTS}. Repeatable.", show_default="scripted and casual"),
    ] = None,
    games: Games = 2000,
    seed: Seed = 0,
    game: Annotated[list[str] | None, typer.Option(help="Your own game, if it is not installed: module:SPEC.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Also write the rows to this file.", show_default=False)] = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Give people's win rates in the saved games, by variant and partner, beside the agents'."""
    from rich.console import Console

    from cardcoop_agents.text.ledger import Ledger
    from cardcoop_env import files
    from cardcoop_experiments.play import played, playtests
    from cardcoop_experiments.store.records import identity_of
    from cardcoop_experiments.store.replies import Replies
    from cardcoop_experiments.store.sheets import as_csv

    for name in game or ():
        game_named(name)
    if csv:
        files.require_free(csv, overwrite, "--overwrite")
    if hasattr(sys.stdout, "reconfigure"):  # a name may be in a script that the output's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(highlight=False)
    saved, remarks = played.read(folder.expanduser())
    if not saved:
        console.out(*remarks, sep="\n")
        raise ValueError(f"{folder} holds no game that a person played")
    replies = Replies(folder.expanduser() / "agents", identity_of(agent, seed))
    if resume:
        replies.reopen()
    replies.settle(resume, overwrite)
    with replies.saying_how_to_resume(), Ledger(replies.unfinished):
        rows = playtests.rows_of(saved, agent or (), games, seed, remarks)
    replies.finish()
    for table in playtests.tables_of(rows):
        console.print(table, "")
    for remark in remarks:
        console.out(remark)
    if csv:
        files.save(csv, as_csv(rows, playtests.COLUMNS), overwrite, "--overwrite")
