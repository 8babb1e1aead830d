"""The `cardcoop` command. Subcommands import what is slow to load only when they run."""

import sys
import sysconfig
import traceback
from collections.abc import Callable
from types import TracebackType

import typer

from cardcoop_experiments.cli import (
    authoring,
    dataset,
    learning,
    listing,
    measure,
    play,
    replay,
    serve,
    speed,
    suite,
    train,
    tune,
)

PACKAGES = ("cardcoop_env", "cardcoop_agents", "cardcoop_experiments")

app = typer.Typer(
    help="Cooperative card games as reinforcement-learning environments.",
    add_completion=False,
    pretty_exceptions_enable=False,
    invoke_without_command=True,
)
COMMANDS: dict[str, Callable[..., None]] = {
    "list": listing.list_games,
    "benchmark": measure.benchmark,
    "dial": measure.dial,
    "train": train.train,
    "crossplay": measure.crossplay,
    "suite": suite.suite,
    "baselines": learning.baselines,
    "race": learning.race,
    "study": measure.study,
    "dataset": dataset.dataset,
    "play": play.play,
    "serve": serve.serve,
    "playtests": serve.playtests,
    "replay": replay.replay,
    "speed": speed.speed,
    "tune": tune.tune,
    "new": authoring.new,
    "check": authoring.check,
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
    except (typer.Abort, KeyboardInterrupt):
        sys.exit(130)
    except typer.TyperException as error:
        _fail(f"{error.format_message()} {_choices(error)}")
    except (ValueError, OSError) as error:
        frames = traceback.extract_tb(_from_users_code(error))
        place = next((frame for frame in reversed(frames) if _is_users(frame.filename)), None)
        _fail(f"{error}" + (f" (raised in your code, at {place.filename}, line {place.lineno})" if place else ""))
    except Exception as error:
        traceback.print_exception(type(error), error, _from_users_code(error) or error.__traceback__)
        sys.exit(1)


def _choices(error: Exception) -> str:
    context = getattr(error, "ctx", None)
    if context is None or context.parent is None:
        return f"The commands are {', '.join(COMMANDS)}." if context else ""
    return f"See `cardcoop {context.info_name} --help`."


def _is_users(file: str) -> bool:
    libraries = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
    ours = tuple(sys.modules[name].__path__[0] for name in PACKAGES if name in sys.modules)
    return not file.startswith(("<", *libraries, *ours))


def _from_users_code(error: Exception) -> TracebackType | None:
    """The traceback from the first call of a user's own agent or game."""
    rest = error.__traceback__
    while rest and not _is_users(rest.tb_frame.f_code.co_filename):
        rest = rest.tb_next
    return rest


def _fail(message: str) -> None:
    print("cardcoop:", " ".join(message.split()), file=sys.stderr)
    sys.exit(2)
