"""`cardcoop play`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from cardcoop_env import Setup
from cardcoop_env.adapters.aec import make_from
from cardcoop_experiments.cli.arguments import AGENTS, Game, Options, Overwrite, Players, Variant, parse_options


def play(
    game: Game,
    players: Players = None,
    variant: Variant = "base",
    option: Options = None,
    human: Annotated[list[int] | None, typer.Option(help="A seat that a person plays. Repeatable. Default: 0.")] = None,
    agent: Annotated[str, typer.Option(help=f"Who plays the other seats: {AGENTS}.")] = "scripted",
    seed: Annotated[int | None, typer.Option(min=0, help="Default: a new deal.", show_default=False)] = None,
    save: Annotated[Path | None, typer.Option(help="Where the replay goes. Default: a new file here.")] = None,
    resume: Annotated[Path | None, typer.Option(help="A saved game to play on, with its own settings.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Play at the terminal, with other people or with agents."""
    from cardcoop_env.replay import Replay
    from cardcoop_experiments.play.terminal import TerminalGame

    if resume:
        env = Replay.load(resume).final_position()
        if env.setup.name != game or players or variant != "base" or option or seed is not None:
            raise ValueError(
                f"{resume} fixes the game ({env.setup.name}), players, variants, options and seed; give no others"
            )
    else:
        env = make_from(Setup(game, players, variant, **parse_options(option)))
        env.reset(seed=seed)
    path = save or resume or Path(f"{game}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3] + ".json")
    story = path.with_suffix(".md") if env.setup.spec.kind == "story" else None
    if story == path:
        raise ValueError(f"the chronicle goes to {story}, so --save needs another ending, such as .json")
    for target in filter(None, (path, story)):
        ours = path == resume and (
            target == path or not target.exists() or target.read_bytes() == env.chronicle().encode()
        )
        if target.exists() and not ours and not overwrite:
            raise ValueError(f"{target} exists and would be replaced; choose another --save, or pass --overwrite")
    table = TerminalGame(env, set(human or [0]), agent, path, story)
    path.parent.mkdir(parents=True, exist_ok=True)
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    table.run()
