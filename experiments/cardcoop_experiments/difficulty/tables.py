"""A run's outcomes as rows: results, endings, comparisons and the summary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path

import numpy as np

from cardcoop_env.core.game import TRUNCATED
from cardcoop_env.core.position import outcome_name
from cardcoop_experiments import statistics
from cardcoop_experiments.difficulty import summary
from cardcoop_experiments.evaluation import Outcomes
from cardcoop_experiments.plan import Cell, Plan
from cardcoop_experiments.reports.sheets import Record, as_csv, read_csv

_COMPARED = ("game", "players", "variant", "label", "agent")
_DIFFERENCE = ("difference", "ci_low", "ci_high", "p_adjusted")
_VERDICTS = (*_COMPARED, *_DIFFERENCE, "verdict", "base_rate", "variant_rate", "games", "p", "options")
COLUMNS = {
    "verdicts": _VERDICTS,
    "curves": _VERDICTS,
    "measures": (*_COMPARED, "measure", *_DIFFERENCE, "pairs", "p", "options"),
    "summary": summary.COLUMNS,
}


@dataclass(frozen=True)
class Tables:
    """The rows of the files of these names."""

    results: list[Record]
    endings: list[Record]
    verdicts: list[Record]
    measures: list[Record]
    summary: list[Record]
    curves: list[Record]

    def as_files(self) -> dict[str, str]:
        return {f"{name}.csv": as_csv(rows, COLUMNS.get(name, ())) for name, rows in vars(self).items()}

    @classmethod
    def read(cls, folder: str | Path) -> "Tables":
        """Release 0.1 wrote only the first three."""
        paths = [Path(folder, f"{field.name}.csv") for field in fields(cls)]
        return cls(*(read_csv(path) if path.exists() or path in paths[:3] else [] for path in paths))


def comparisons_of(plan: Plan, verdicts: Sequence[Record]) -> list[list[summary.Comparison]]:
    """Each variant's, in the order of the summary."""
    cells = [cell for cell in plan.cells if cell.base and not cell.is_sketch]
    rows = [summary.Comparison(row, cell.setup.spec, cell.factors) for row, cell in zip(verdicts, cells, strict=True)]
    return summary.ranked(summary.by_variant(rows)) if plan.ranked else summary.by_variant(rows)


def tabulate(plan: Plan, outcomes_of: Callable[[Cell], Outcomes]) -> Tables:
    """Holds one cell's outcomes at a time, and its base's."""
    results, endings, measures = [], [], []
    compared: list[tuple[Cell, int, int, int]] = []
    base_outcomes = lru_cache(1)(outcomes_of)
    for cell in plan.cells:
        outcomes, base = outcomes_of(cell) if cell.base else base_outcomes(cell), base_outcomes(cell.base or cell)
        if cell.base:
            gained, lost = int((outcomes.won & ~base.won).sum()), int((base.won & ~outcomes.won).sum())
            compared.append((cell, int(base.won.sum()), gained, lost))
        if not cell.is_sketch:
            results.append(result_row(cell, outcomes))
            endings += _ending_rows(cell, outcomes)
            measures += _measure_rows(cell, outcomes, base) if cell.base else []
    for row, p_adjusted in zip(measures, statistics.holm([row["p"] for row in measures]), strict=True):
        row["p_adjusted"] = p_adjusted
    verdicts, curves = (_judged([one for one in compared if one[0].is_sketch == sketch]) for sketch in (False, True))
    return Tables(results, endings, verdicts, measures, [*map(summary.answer, comparisons_of(plan, verdicts))], curves)


def _judged(compared: Sequence[tuple[Cell, int, int, int]]) -> list[Record]:
    p_values = [statistics.mcnemar(gained, lost) for *_, gained, lost in compared]
    tests = zip(compared, p_values, statistics.holm(p_values), strict=True)
    return [_verdict_row(*counts, p, p_adjusted) for counts, p, p_adjusted in tests]


def _names(cell: Cell) -> Record:
    setup = cell.setup
    return {"game": setup.spec.full_name, "players": setup.players, "variant": cell.variant, "agent": cell.agent}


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


def _measure_rows(cell: Cell, outcomes: Outcomes, base: Outcomes) -> list[Record]:
    """A measure of wins is compared on the deals that both won."""
    measure, changes = cell.setup.spec.measure, outcomes.measure.astype(float) - base.measure
    changes = changes[outcomes.won & base.won] if measure.wins_only else changes
    if not (difference := statistics.mean(changes)):
        return []
    paired = {**difference.columns("difference"), "pairs": len(changes), "p": statistics.paired_t(changes)}
    return [{**_names(cell), "label": cell.label, "measure": measure.name, **paired, "options": cell.changed_options}]
