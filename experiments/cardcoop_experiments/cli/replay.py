"""`cardcoop replay`."""

import io
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from cardcoop_env import files
from cardcoop_env.authoring import player_name
from cardcoop_env.present.text import news
from cardcoop_experiments.cli.arguments import Overwrite, game_named

MAX_FRAMES = 3000


def replay(
    file: Annotated[Path, typer.Argument(help="A saved game.", show_default=False)],
    seat: Annotated[int | None, typer.Option(help="Show this seat's view. Default: a spectator's.")] = None,
    gif: Annotated[Path | None, typer.Option(help="Write an animation here instead.", show_default=False)] = None,
    seconds: Annotated[float, typer.Option(min=0.02, max=60, help="How long the GIF shows each move.")] = 0.8,
    game: Annotated[str | None, typer.Option(help="Your own game, if it is not installed: module:SPEC.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Step through a saved game, or write it as a GIF."""
    from cardcoop_env.replay import Replay
    from cardcoop_experiments.play.terminal.screen import QUIT, show, table_text

    if game:
        game_named(game)
    saved = Replay.load(file)
    if seat is not None and not 0 <= seat < saved.players:
        raise ValueError(f"--seat must be from 0 to {saved.players - 1}, not {seat}")
    viewer = None if seat is None else player_name(seat)
    if gif:
        from cardcoop_env.present.drawing.fonts import lacking

        files.require_free(gif, overwrite, "--overwrite")
        if len(saved.moves) >= MAX_FRAMES:
            raise ValueError(f"a GIF holds at most {MAX_FRAMES} frames, and this game has {len(saved.moves)} moves")
        frames = (env.picture(viewer).quantize(128, method=2) for env in saved.positions())
        animation = io.BytesIO()
        next(frames).save(animation, "GIF", save_all=True, append_images=frames, duration=1000 * seconds, loop=0)
        files.save(gif, animation.getvalue(), overwrite, "--overwrite")
        show(f"Wrote {len(saved.moves)} moves to {gif}")
        if missing := lacking("".join([*saved.narration.values(), str(saved.options)])):
            examples = ", ".join(f"U+{ord(letter):04X}" for letter in missing[:3])
            print(f"No installed font has some characters, such as {examples}, so each is a box with its code.")
        return
    before = None
    for number, env in enumerate(saved.positions()):
        spec, view = env.setup.spec, env.view(viewer)
        # A move's full name may hold a card that only its mover saw.
        name = f": {saved.moves[number - 1]}" if number and viewer is None else ""
        told = news(spec, before, view) if before else filter(None, [view["last_move"]])
        heading = f"\n--- Move {number} of {len(saved.moves)}{name}"
        show("\n".join([heading, *(f"  {line}" for line in told), table_text(spec, view)]))
        before = view
        if sys.stdin.isatty() and number < len(saved.moves):
            with suppress(EOFError):
                if input("Enter for the next move, q to stop: ").strip().lower() in QUIT:
                    return
