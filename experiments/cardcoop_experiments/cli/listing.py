"""`cardcoop list`."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

import cardcoop_env as cc
from cardcoop_env.games.tasks import TASKS
from cardcoop_experiments.plan.variants import as_text


def list_games() -> None:
    """Show every game with its players, variants and options, and the standard tasks."""
    console = Console(highlight=False)
    for name in cc.games():
        try:
            spec = cc.spec(name)
        except ValueError as error:  # one broken package must not hide the other games
            console.print(Text(f"{name}  {error}\n"))
            continue
        players = ", ".join(map(str, spec.players))
        console.print(f"[bold]{name}[/]  {spec.kind}; players {players} (default {spec.default_players})")
        table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        for variant_name, variant in spec.variants.items():
            table.add_row(
                "variant", variant_name, Text(f"{(variant.label or 'unlabelled').capitalize()}. {variant.meaning}")
            )
        for option_name, option in spec.all_options.items():
            default = option.default_text.replace("`", "") or option.default
            kind = (
                "dial" if spec.dial and spec.dial.option == option_name else "reading" if option.reading else "option"
            )
            table.add_row(kind, option_name, Text(f"{option.meaning} It is {option.allowed}; default {default}."))
        console.print(table, "")
    console.print("[bold]Tasks[/], which are taken wherever a game is:")
    table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    for task, presets in TASKS.items():
        table.add_row(task, as_text(presets) or "the game as it stands")
    console.print(table)
