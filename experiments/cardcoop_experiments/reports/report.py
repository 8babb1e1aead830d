"""Results for people: a self-contained HTML page, and tables for the terminal."""

import base64
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from rich import box
from rich.table import Column, Table
from rich.text import Text

from cardcoop_experiments.difficulty.tables import Record, Tables

VERDICT_STYLES = {"confirmed": "green", "reversed": "bold red", "inconclusive": "dim", "saturated": "dim"}


def win_rate(row: Record) -> str:
    return f"{100 * row['win_rate']:.1f} [{100 * row['ci_low']:.1f}, {100 * row['ci_high']:.1f}]"


def difference(row: Record) -> str:
    return f"{100 * row['difference']:+.1f} [{100 * row['ci_low']:+.1f}, {100 * row['ci_high']:+.1f}]"


def measure(row: Record) -> str:
    if row["measure_mean"] is None:
        return ""
    return f"{row['measure_mean']:.2f} ±{row['measure_ci_high'] - row['measure_mean']:.2f}"


def _of_cell(result: Record, rows: Sequence[Record]) -> list[Record]:
    keys = ("game", "players", "variant", "agent", "options")
    return [row for row in rows if all(row[key] == result[key] for key in keys)]


def endings(result: Record, rows: Sequence[Record]) -> str:
    return ", ".join(f"{row['ending']} {row['share']:.1%}" for row in _of_cell(result, rows))


def page(template: str, run: Record, plot: bytes | None, **content: Any) -> str:
    pages = Environment(loader=PackageLoader("cardcoop_experiments"), autoescape=True, undefined=StrictUndefined)
    pages.globals.update(win_rate=win_rate, difference=difference, measure=measure, endings=endings)
    return pages.get_template(template).render(run=run, plot=base64.b64encode(plot or b"").decode(), **content)


def plain_table(title: str, *headers: str) -> Table:
    """Folds what does not fit, so that no name or figure is cut short."""
    columns = (Column(header, overflow="fold") for header in headers)
    return Table(*columns, title=Text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0))


def terminal_tables(tables: Tables) -> Iterator[Table | Text]:
    for (game, players, agent), group in groupby(
        tables.results, lambda row: (row["game"], row["players"], row["agent"])
    ):
        rows = list(group)
        title = f"{game}, {players} players, {agent}, {rows[0]['games']:,} games {rows[0]['options']}".strip()
        table = plain_table(title, "Variant", "Label", "Win % [95%]", "Minus base", "Verdict")
        for row in rows:
            judged = _of_cell(row, tables.verdicts)
            label, change, verdict = (
                (judged[0]["label"], difference(judged[0]), judged[0]["verdict"]) if judged else ("", "", "")
            )
            table.add_row(
                row["variant"], label, Text(win_rate(row)), Text(change), Text(verdict, VERDICT_STYLES.get(verdict, ""))
            )
        yield table
        base = rows[0]
        remarks = [
            f"Base game: {endings(base, tables.endings)}"
            + (f"; {base['measure']} {measure(base)}" if measure(base) else "")
        ]
        for column in "truncated", "invalid_replies":
            if total := sum(row[column] for row in rows):
                remarks.append(f"{column.replace('_', ' ')}: {total:,}")
        yield Text(" " + "; ".join(remarks) + "\n", "dim")
