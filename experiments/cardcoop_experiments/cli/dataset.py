"""`cardcoop dataset`."""

import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from cardcoop_env import Setup
from cardcoop_experiments.cli.arguments import (
    AGENTS,
    Game,
    Options,
    Overwrite,
    Players,
    Resume,
    Seed,
    game_named,
    parse_options,
)


def dataset(
    game: Game,
    out: Annotated[Path, typer.Option(help="A folder of Minari datasets, new or not.", show_default=False)],
    agents: Annotated[
        list[str] | None,
        typer.Option("--agent", help=f"One for all seats, or one for each: {AGENTS}.", show_default="scripted"),
    ] = None,
    folder: Annotated[
        Path | None, typer.Option("--from", help="A folder of saved games, in place of agents.", show_default=False)
    ] = None,
    games: Annotated[
        int | None, typer.Option(min=1, max=100_000_000, help="How many deals to play.", show_default="1000")
    ] = None,
    players: Players = None,
    variant: Annotated[str | None, typer.Option(help="A variant, or several as a+b.", show_default="base")] = None,
    option: Options = None,
    seed: Seed = 0,
    reward: Annotated[str, typer.Option(help="sparse or shaped.")] = "sparse",
    raw: Annotated[
        bool, typer.Option("--raw", help="Store the game's own int8 numbers, not float32 from 0 to 1.")
    ] = False,
    dataset_id: Annotated[
        str | None, typer.Option("--id", help="Minari's id for it, such as expert-v0.", show_default="GAME-AGENT-v0")
    ] = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Write agents' games, or saved ones, as a Minari dataset, with an episode for each seat's view of each game."""
    if not all(map(find_spec, ("minari", "h5py"))):
        raise ValueError("datasets need the datasets extra; in a clone of cardcoop, run: pip install '.[datasets]'")
    from cardcoop_agents.lookup import default_agent
    from cardcoop_experiments.dataset.ids import default_id
    from cardcoop_experiments.dataset.saved_games import read_games
    from cardcoop_experiments.dataset.writing import SAVED, write_dataset, write_saved_games

    game = game_named(game)
    given = {"num_players": players, "variants": variant, **parse_options(option)}
    settings = {name: value for name, value in given.items() if value is not None}
    if folder:
        if agents or games or resume:
            raise ValueError("--from takes games that were played already, so leave out --agent, --games and --resume")
        saved = read_games(folder.expanduser(), game, settings)
        setup, team = saved[0].setup, [SAVED]
        dataset_id = default_id(setup, team, game) if dataset_id is None else dataset_id
        written = write_saved_games(saved, out, dataset_id, reward, raw, overwrite)
    else:
        setup, total = Setup(game, **settings), games or 1000
        team = agents or [default_agent(setup.name)]
        with Console(stderr=True).status("Playing") as status:
            written = write_dataset(
                setup,
                team,
                total,
                out,
                seed,
                dataset_id=default_id(setup, team, game) if dataset_id is None else dataset_id,
                reward=reward,
                raw=raw,
                overwrite=overwrite,
                resume=resume,
                on_games=lambda done: status.update(f"{done:,} of {total:,} games"),
            )
    print(
        f"Wrote {written.games:,} games as {written.episodes:,} episodes, each one seat's view of one game: "
        f"{written.steps:,} steps in {written.size / 1e6:,.1f} MB."
    )
    if setup.spec.kind != "story":
        winner = "Seat 0" if setup.spec.kind == "competitive" and (folder or len(team) > 1) else "The agent"
        print(f"{'The team' if setup.spec.kind == 'cooperative' else winner} won {written.wins / written.games:.1%}.")
    if written.invalid_replies:
        print(f"{written.invalid_replies:,} replies were invalid; a move is random where none was valid.")
    if setup.players > 1:
        print(f"In its recover_environment(), {written.partners} plays the other seats.")
    print(f"Open it with\n  minari.MinariDataset({str(written.path)!r})")
    root = shlex.quote(str(out.expanduser().absolute()))
    print(f"or, under MINARI_DATASETS_PATH={root}, with\n  minari.load_dataset({written.id!r})")
