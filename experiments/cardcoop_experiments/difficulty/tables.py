"""A benchmark's games as rows: results, endings, comparisons and the summary."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

from cardcoop_env.declare.game import TRUNCATED
from cardcoop_env.engine import outcome_name
from cardcoop_experiments import statistics
from cardcoop_experiments.difficulty import summary
from cardcoop_experiments.difficulty.tallies import Pairs, Tally, pairs, tally
from cardcoop_experiments.difficulty.verdicts import Comparison, by_variant, compare
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.runs.run import Run
from cardcoop_experiments.store.records import Record
from cardcoop_experiments.store.sheets import as_csv, read_csv

_COMPARED = ("game", "players", "variant", "label", "agent")
_DIFFERENCE = ("difference", "ci_low", "ci_high", "p_adjusted")
_RATES = ("base_rate", "variant_rate", "games")
_VERDICTS = (*_COMPARED, *_DIFFERENCE, "verdict", *_RATES, "p", "options", "sure_low", "sure_high")
COLUMNS = {
    "verdicts": _VERDICTS,
    "curves": _VERDICTS,
    "measures": (*_COMPARED, "measure", *_DIFFERENCE, "pairs", "p", "options"),
    "summary": summary.COLUMNS,
}


@dataclass(frozen=True)
class Tables:
    """What `run_benchmark` returns: the rows of the CSV files of these names, each row a dict.

    Attributes:
        results: Each cell's `win_rate` with its interval, and the mean of the game's measure.
        endings: How often each ending came in each cell.
        verdicts: Each variant against its base game under one condition: the `difference` in win rate, and its
            `verdict`.
        measures: The same comparisons in the game's measure.
        summary: A row for each variant and player count, with its `verdict` over all conditions.
        curves: Like `verdicts`, on fewer deals, for further skills and values of the dial. They serve the plots.
    """

    results: list[Record]
    endings: list[Record]
    verdicts: list[Record]
    measures: list[Record]
    summary: list[Record]
    curves: list[Record]

    def as_files(self) -> dict[str, str]:
        """The text of each CSV file, by its name."""
        return {f"{name}.csv": as_csv(rows, COLUMNS.get(name, ())) for name, rows in vars(self).items()}

    @classmethod
    def read(cls, folder: str | Path) -> "Tables":
        """Reads the folder of a benchmark of any release. A table that it lacks, other than the results, is empty."""
        results, *others = (Path(folder, f"{field.name}.csv") for field in fields(cls))
        return cls(read_csv(results), *(read_csv(path) if path.exists() else [] for path in others))


class Judged(NamedTuple):
    tables: Tables
    cells: list[Cell]  # of `tables.results`
    variants: list[list[Comparison]]  # of `tables.summary`
    rows: dict[Comparison, Record]  # of `tables.verdicts` and `tables.curves`


def judge(run: Run) -> Judged:
    """Plays the run's plan, with more deals wherever a label needs them."""
    plan = run.plan

    def play(cells: Sequence[Cell]) -> list[Pairs]:
        bases = {cell: cell.base for cell in cells if cell.base}
        run.play([*bases.values(), *bases])
        return [pairs(cell, run.outcomes(cell), run.outcomes(base)) for cell, base in bases.items()]

    run.play(plan.cells)
    compared = [cell for cell in plan.cells if cell.base]
    comparisons = compare(compared, play)
    deals = {cell: cell.games for cell in plan.cells}
    for cell, one in zip(compared, comparisons, strict=True):
        assert cell.base is not None
        deals[cell], deals[cell.base] = one.cell.games, max(deals[cell.base], one.cell.games)
    cells = [cell.on_deals(games) for cell, games in deals.items() if not cell.is_sketch]
    tallies = [tally(cell, run.outcomes(cell)) for cell in cells]
    proper, sketches = ([one for one in comparisons if one.cell.is_sketch == sketch] for sketch in (False, True))
    verdicts, curves = _verdict_rows(proper), _verdict_rows(sketches)
    variants = summary.ranked(by_variant(proper)) if plan.ranked else by_variant(proper)
    tables = Tables(
        results=list(map(result_row, cells, tallies)),
        endings=[row for rows in map(_ending_rows, cells, tallies) for row in rows],
        verdicts=verdicts,
        measures=_measure_rows(proper),
        summary=list(map(summary.summary_row, variants)),
        curves=curves,
    )
    return Judged(tables, cells, variants, dict(zip([*proper, *sketches], [*verdicts, *curves], strict=True)))


def _names(cell: Cell) -> Record:
    setup = cell.setup
    return {"game": setup.spec.full_name, "players": setup.players, "variant": cell.variant, "agent": cell.agent}


def result_row(cell: Cell, counted: Tally) -> Record:
    measure = counted.measure.mean() or [None] * 3
    return {
        **_names(cell),
        "games": cell.games,
        "wins": counted.wins,
        **statistics.rate(counted.wins, cell.games).columns("win_rate"),
        "truncated": counted.endings[TRUNCATED],
        "mean_steps": counted.steps / cell.games,
        "measure": cell.setup.spec.measure.name,
        **dict(zip(("measure_mean", "measure_ci_low", "measure_ci_high"), measure, strict=True)),
        "invalid_replies": counted.invalid_replies,
        "options": cell.changed_options,
    }


def _ending_rows(cell: Cell, counted: Tally) -> list[Record]:
    return [
        {
            **_names(cell),
            "ending": outcome_name(cell.setup.spec, code),
            "count": count,
            "wins": counted.wins_by_ending[code],
            **statistics.rate(count, cell.games).columns("share"),
            "options": cell.changed_options,
        }
        for code, count in sorted(counted.endings.items())
    ]


def _adjusted(comparisons: Sequence[Comparison], p_values: Sequence[float]) -> list[Record]:
    """The columns that all comparisons have. A p-value is adjusted for its looks, and then over the run (Holm)."""
    adjusted = statistics.holm([min(p * one.looks, 1) for one, p in zip(comparisons, p_values, strict=True)])
    return [
        {**_names(one.cell), "label": one.cell.label, "p": p, "p_adjusted": holm, "options": one.cell.changed_options}
        for one, p, holm in zip(comparisons, p_values, adjusted, strict=True)
    ]


def _verdict_rows(comparisons: Sequence[Comparison]) -> list[Record]:
    rows = _adjusted(comparisons, [statistics.mcnemar(one.pairs.gained, one.pairs.lost) for one in comparisons])
    for row, one in zip(rows, comparisons, strict=True):
        row |= statistics.paired_difference(one.pairs.gained, one.pairs.lost, one.cell.games).columns("difference")
        row |= dict(zip(_RATES, (*one.rates, one.cell.games), strict=True))
        row |= {"verdict": one.verdict, "sure_low": one.sure.low, "sure_high": one.sure.high}
    return rows


def _measure_rows(comparisons: Sequence[Comparison]) -> list[Record]:
    changes = {one: change for one in comparisons if (change := one.pairs.measure_change.mean())}
    rows = _adjusted(list(changes), [one.pairs.measure_change.p_value() for one in changes])
    for row, (one, change) in zip(rows, changes.items(), strict=True):
        row |= change.columns("difference")
        row |= {"measure": one.cell.setup.spec.measure.name, "pairs": one.pairs.measure_change.count}
    return rows
