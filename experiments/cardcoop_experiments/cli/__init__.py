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
GROUPS: dict[str, dict[str, Callable[..., None]]] = {
    "Explore and play": {
        "list": listing.list_games,
        "play": play.play,
        "replay": replay.replay,
        "serve": serve.serve,
    },
    "Measure difficulty": {
        "benchmark": measure.benchmark,
        "dial": measure.dial,
        "playtests": serve.playtests,
    },
    "Train and evaluate agents": {
        "train": train.train,
        "suite": suite.suite,
        "crossplay": measure.crossplay,
        "dataset": dataset.dataset,
    },
    "Add a game": {
        "new": authoring.new,
        "check": authoring.check,
        "tune": tune.tune,
    },
    "Reproduce the published results": {
        "study": measure.study,
        "baselines": learning.baselines,
        "race": learning.race,
        "speed": speed.speed,
    },
}
for purpose, commands in GROUPS.items():
    for name, command in commands.items():
        app.command(name, rich_help_panel=purpose)(command)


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
        names = ", ".join(name for commands in GROUPS.values() for name in commands)
        return f"The commands are {names}." if context else ""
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
