"""The `cardcoop` command. Subcommands import what is slow to load only when they run."""

import sys
import traceback
from collections.abc import Callable

import typer

from cardcoop_experiments.cli import listing, measure, play, replay, speed, train, tune

app = typer.Typer(
    help="Cooperative card games as reinforcement-learning environments.",
    add_completion=False,
    pretty_exceptions_enable=False,
    invoke_without_command=True,
)
COMMANDS: dict[str, Callable[..., None]] = {
    "list": listing.list_games,
    "benchmark": measure.benchmark,
    "train": train.train,
    "crossplay": measure.crossplay,
    "study": measure.study,
    "play": play.play,
    "replay": replay.replay,
    "speed": speed.speed,
    "tune": tune.tune,
}
for name, command in COMMANDS.items():
    app.command(name)(command)


@app.callback()
def _without_a_command(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    """Runs the command, turning a user's mistake into one line and a non-zero exit."""
    try:
        sys.exit(app(standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        _fail(f"{error.format_message()} {_choices(error)}")
    except (ValueError, OSError) as error:
        _fail(f"{error}{_place_in_users_agent(error)}")


def _choices(error: Exception) -> str:
    context = getattr(error, "ctx", None)
    if context is None or context.parent is None:
        return f"The commands are {', '.join(COMMANDS)}." if context else ""
    return f"See `cardcoop {context.info_name} --help`."


def _place_in_users_agent(error: Exception) -> str:
    modules = {argument.removeprefix("--agent=").partition(":")[0] for argument in sys.argv if ":" in argument}
    places = [
        f" (raised in your agent, at {frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") in modules
    ]
    return places[-1] if places else ""


def _fail(message: str) -> None:
    print("cardcoop:", " ".join(message.split()), file=sys.stderr)
    sys.exit(2)
