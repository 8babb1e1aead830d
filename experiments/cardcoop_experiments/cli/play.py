"""`cardcoop play`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from cardcoop_env import Setup, files, spec
from cardcoop_env.present.story import Story, new_match
from cardcoop_experiments.cli.arguments import (
    AGENTS,
    Game,
    Options,
    Overwrite,
    Players,
    Variant,
    game_named,
    parse_options,
)


def play(
    game: Game,
    players: Players = None,
    variant: Variant = "base",
    option: Options = None,
    human: Annotated[list[int] | None, typer.Option(help="A seat that a person plays. Repeatable. Default: 0.")] = None,
    agent: Annotated[
        str | None, typer.Option(help=f"Who plays the other seats: {AGENTS}.", show_default="scripted")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: a new deal.", show_default=False)] = None,
    save: Annotated[Path | None, typer.Option(help="Where the replay goes. Default: a new file here.")] = None,
    resume: Annotated[
        Path | None, typer.Option(help="A saved game to play on, with its own settings and seats.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Play at the terminal, with other people or with agents."""
    from cardcoop_env.replay import Replay
    from cardcoop_experiments.play.terminal.seats import ask_who_plays, seats_for
    from cardcoop_experiments.play.terminal.session import Session

    game, seated = game_named(game), []
    path = (save or resume or Path(f"{game}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3] + ".json")).expanduser()
    resumed_here = resume is not None and path.resolve() == resume.expanduser().resolve()
    replay = files.KeptFile(files.require_free(path, overwrite or resumed_here, "--overwrite"))
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    if resume:
        saved = Replay.load(resume)
        match, seated = saved.final_position(), saved.seats
        if saved.game != spec(game).name or players or variant != "base" or option or seed is not None:
            raise ValueError(
                f"{resume} fixes the game ({saved.game}), players, variants, options and seed; give no others"
            )
    else:
        match = new_match(Setup(game, players, variant, **parse_options(option)))
        match.reset(seed=seed)
    chronicle = None
    if isinstance(match, Story):
        story = path.with_suffix(".md")
        if story == path:
            raise ValueError(f"the chronicle goes to {story}, so --save needs another ending, such as .json")
        ours = resumed_here and files.holds(story, files.digest_of(match.chronicle()))
        chronicle = files.KeptFile(files.require_free(story, overwrite or ours, "--overwrite"))
    if resume and not seated and not human and not (human := ask_who_plays(match)):
        return
    Session(match, seats_for(match.setup, human or [], agent, seated), replay, chronicle).run(resumed_here)
