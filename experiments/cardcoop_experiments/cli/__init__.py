"""The `cardcoop` command. Each subcommand has a module here, and imports what is slow only when it runs."""

import sys

import typer

from cardcoop_experiments.cli import tune

app = typer.Typer(
    help="Cooperative card games as reinforcement-learning environments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(tune.tune)


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    """Runs the command, turning a user's mistake into one line and a non-zero exit."""
    try:
        app()
    except (ValueError, OSError) as error:
        print(f"cardcoop: {error}", file=sys.stderr)
        sys.exit(2)
