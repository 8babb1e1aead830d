"""A run's outcomes as rows: results, endings and verdicts."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cardcoop_env.core.game import TRUNCATED
from cardcoop_env.core.position import outcome_name
from cardcoop_experiments import statistics
from cardcoop_experiments.evaluation import Outcomes
from cardcoop_experiments.plan import Cell, Plan

Record = dict[str, Any]

TEXT_COLUMNS = {
    "game",
    "variant",
    "agent",
    "label",
    "verdict",
    "measure",
    "ending",
    "options",
    "first",
    "second",
    "kind",
}
VERDICT_COLUMNS = (
    *("game", "players", "variant", "label", "agent", "difference", "ci_low", "ci_high", "p_adjusted", "verdict"),
    *("base_rate", "variant_rate", "games", "p", "options"),
)


@dataclass(frozen=True)
class Tables:
    results: list[Record]
    endings: list[Record]
    verdicts: list[Record]

    def as_files(self) -> dict[str, str | bytes]:
        return {
            "results.csv": as_csv(self.results),
            "endings.csv": as_csv(self.endings),
            "verdicts.csv": as_csv(self.verdicts, VERDICT_COLUMNS),
        }


def tabulate(plan: Plan, outcomes_of: Callable[[Cell], Outcomes]) -> Tables:
    """Holds one cell's outcomes at a time, and its base's."""
    results, endings, compared = [], [], []
    for cell in plan.cells:
        outcomes = outcomes_of(cell)
        results.append(result_row(cell, outcomes))
        endings += _ending_rows(cell, outcomes)
        if cell.base:
            base = outcomes_of(cell.base).won
            compared.append(
                (cell, int(base.sum()), int((outcomes.won & ~base).sum()), int((base & ~outcomes.won).sum()))
            )
    p_values = [statistics.mcnemar(gained, lost) for *_, gained, lost in compared]
    tests = zip(compared, p_values, statistics.holm(p_values), strict=True)
    return Tables(results, endings, [_verdict_row(*counts, p, p_adjusted) for counts, p, p_adjusted in tests])


def _names(cell: Cell) -> Record:
    return {"game": cell.setup.name, "players": cell.setup.players, "variant": cell.variant, "agent": cell.agent}


def result_row(cell: Cell, outcomes: Outcomes) -> Record:
    wins, measure = int(outcomes.won.sum()), cell.setup.spec.measure
    rate = statistics.rate(wins, cell.games)
    secondary = statistics.mean(outcomes.measure[outcomes.won] if measure.wins_only else outcomes.measure)
    return {
        **_names(cell),
        "games": cell.games,
        "wins": wins,
        **rate.columns("win_rate"),
        "truncated": int((outcomes.outcome == TRUNCATED).sum()),
        "mean_steps": float(outcomes.steps.mean()),
        "measure": measure.name,
        **dict(zip(("measure_mean", "measure_ci_low", "measure_ci_high"), secondary or [None] * 3, strict=True)),
        "invalid_replies": int(outcomes.invalid_replies.sum()),
        "options": cell.changed_options,
    }


def _ending_rows(cell: Cell, outcomes: Outcomes) -> list[Record]:
    return [
        {
            **_names(cell),
            "ending": outcome_name(cell.setup.spec, int(code)),
            "count": int(count),
            "wins": int(outcomes.won[outcomes.outcome == code].sum()),
            **statistics.rate(int(count), cell.games).columns("share"),
            "options": cell.changed_options,
        }
        for code, count in zip(*np.unique(outcomes.outcome, return_counts=True), strict=True)
    ]


def _verdict_row(cell: Cell, base_wins: int, gained: int, lost: int, p: float, p_adjusted: float) -> Record:
    base, variant = statistics.rate(base_wins, cell.games), statistics.rate(base_wins + gained - lost, cell.games)
    difference = statistics.paired_difference(gained, lost, cell.games)
    return {
        **_names(cell),
        "label": cell.label,
        **difference.columns("difference"),
        "p_adjusted": p_adjusted,
        "verdict": statistics.verdict(base, variant, difference, p_adjusted, cell.label),
        "base_rate": base.value,
        "variant_rate": variant.value,
        "games": cell.games,
        "p": p,
        "options": cell.changed_options,
    }


def _field(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.10g}"
    # A spreadsheet would run an agent's name such as "=cmd" as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def as_csv(rows: Sequence[Record], columns: Sequence[str] = ()) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns or list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _field(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def read_csv(path: Path) -> list[Record]:
    """Reads back a table that `as_csv` wrote, with its numbers as numbers."""

    def typed(column: str, text: str) -> Any:
        if column in TEXT_COLUMNS:
            return text
        return None if not text else int(text) if text.isdecimal() else float(text)

    rows = csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))
    return [{column: typed(column, text) for column, text in row.items()} for row in rows]
