"""Rows as CSV files."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cardcoop_experiments.store.records import Record

TEXT_COLUMNS = {
    *("game", "variant", "agent", "label", "verdict", "depends_on", "fades", "unsettled", "cause", "advice"),
    *("measure", "ending", "options", "quantity", "first", "second", "kind", "track", "task", "tasks", "partner"),
    *("against", "network"),
}
_FORMULA = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run an agent's name such as "=cmd"


def _field(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.10g}"
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA) else value


def as_csv(rows: Sequence[Record], columns: Sequence[str] = ()) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns or list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _field(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _typed(column: str, text: str) -> Any:
    if column == "label":
        return text or None
    if column in TEXT_COLUMNS:
        return text.removeprefix("'") if text[1:].startswith(_FORMULA) else text
    return None if not text else int(text) if text.isdecimal() else float(text)


def read_csv(path: Path) -> list[Record]:
    """Reads back a table that `as_csv` wrote, with its numbers as numbers."""
    rows = csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))
    return [{column: _typed(column, text) for column, text in row.items()} for row in rows]
