"""A benchmark's games as rows: results, endings, comparisons and the summary."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cardcoop_env.declare.game import TRUNCATED
from cardcoop_env.engine import outcome_name
from cardcoop_experiments import statistics
from cardcoop_experiments.difficulty import summary
from cardcoop_experiments.difficulty.spreads import Spread, spreads
from cardcoop_experiments.difficulty.tallies import Pairs, Tally, means_of, measure_columns, pairs, tally
from cardcoop_experiments.difficulty.verdicts import Comparison, by_variant, compare
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.plan.conditions import TRAINED_ON_BASE
from cardcoop_experiments.runs.run import Run
from cardcoop_experiments.store.records import MEASURE_COLUMNS, Record
from cardcoop_experiments.store.sheets import as_csv, read_csv

_NAMES = ("game", "players", "variant", "agent")
_COMPARED = ("game", "players", "variant", "label", "agent")
_DIFFERENCE = ("difference", "ci_low", "ci_high", "p_adjusted")
_RATES = ("base_rate", "variant_rate", "games")
_VERDICTS = (*_COMPARED, *_DIFFERENCE, "verdict", *_RATES, "p", "options", "sure_low", "sure_high")
COLUMNS = {
    "verdicts": _VERDICTS,
    "curves": _VERDICTS,
    "measures": (*_COMPARED, "measure", *_DIFFERENCE, "pairs", "p", "options"),
    "summary": summary.COLUMNS,
    "learning": (*_NAMES, "steps", "games", "win_rate", "ci_low", "ci_high", *MEASURE_COLUMNS, "options"),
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
        curves: Like `verdicts`, for further skills, values of the dial and trained teams, which give no evidence.
        learning: Each variant's learning curve: its trained teams' results after so many `steps`.
        spreads: Quantiles of each base game's measure, and of its length in whole moves.
    """

    results: list[Record]
    endings: list[Record]
    verdicts: list[Record]
    measures: list[Record]
    summary: list[Record]
    curves: list[Record]
    learning: list[Record]
    spreads: list[Record]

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
    spreads: list[Spread]  # of `tables.spreads`


def judge(run: Run) -> Judged:
    """Plays the run's cells, with more deals wherever a label needs them."""

    def play(cells: Sequence[Cell]) -> list[Pairs]:
        bases = {cell: cell.base for cell in cells if cell.base}
        run.play([*bases.values(), *bases])
        return [pairs(cell, run.outcomes(cell), run.outcomes(base)) for cell, base in bases.items()]

    run.play(run.cells)
    compared = [cell for cell in run.cells if cell.base]
    comparisons = compare(compared, play)
    deals = {cell: cell.games for cell in run.cells}
    for cell, one in zip(compared, comparisons, strict=True):
        assert cell.base is not None
        deals[cell], deals[cell.base] = one.cell.games, max(deals[cell.base], one.cell.games)
    cells = [cell.on_deals(games) for cell, games in deals.items() if not cell.is_sketch]
    tallies = [tally(cell, run.outcomes(cell)) for cell in cells]
    proper, sketches = ([one for one in comparisons if one.cell.is_sketch == sketch] for sketch in (False, True))
    verdicts, curves = _verdict_rows(proper), _verdict_rows(sketches)
    variants = summary.ranked(by_variant(proper)) if run.plan.ranked else by_variant(proper)
    with_sketches = {one: group for group in by_variant(comparisons) for one in group}
    results = list(map(result_row, cells, tallies))
    spread = list(spreads(run, cells, [row["win_rate"] for row in results]))
    tables = Tables(
        results=results,
        endings=[row for rows in map(_ending_rows, cells, tallies) for row in rows],
        verdicts=verdicts,
        measures=_measure_rows(proper),
        summary=[summary.summary_row(with_sketches[group[0]]) for group in variants],
        curves=curves,
        learning=[_learning_row(run, cell.on_deals(games)) for cell, games in deals.items() if _is_on_curve(cell)],
        spreads=[one.row() for one in spread],
    )
    return Judged(tables, cells, variants, dict(zip([*proper, *sketches], [*verdicts, *curves], strict=True)), spread)


def _names(cell: Cell) -> Record:
    setup = cell.setup
    return {"game": setup.spec.full_name, "players": setup.players, "variant": cell.variant, "agent": cell.agent}


def result_row(cell: Cell, counted: Tally) -> Record:
    seeds, measure = counted.by_seed.values(), counted.measure.mean()
    measure = measure and statistics.across_seeds(measure, means_of(one.measure for one in seeds))
    rates = [one.wins / one.endings.total() for one in seeds]
    return {
        **_names(cell),
        "games": cell.games,
        "wins": counted.wins,
        **statistics.across_seeds(statistics.rate(counted.wins, cell.games), rates).clipped(0, 1).columns("win_rate"),
        "truncated": counted.endings[TRUNCATED],
        "mean_steps": counted.steps / cell.games,
        **measure_columns(cell, measure),
        "invalid_replies": counted.invalid_replies,
        "options": cell.changed_options,
    }


def _is_on_curve(cell: Cell) -> bool:
    return bool(cell.policies) and cell.agent != TRAINED_ON_BASE


def _learning_row(run: Run, cell: Cell) -> Record:
    assert cell.condition is not None
    row = result_row(cell, tally(cell, run.outcomes(cell))) | {"steps": cell.condition.steps_trained}
    return {name: row[name] for name in COLUMNS["learning"]}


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


def _p_value(one: Comparison, in_measure: bool) -> float:
    """Over the deals or, if that is larger, over the training seeds."""
    pairs, seeds = one.pairs, one.pairs.seeds_differences(in_measure)
    over_deals = pairs.measure_change.p_value() if in_measure else statistics.mcnemar(pairs.gained, pairs.lost)
    return max(over_deals, statistics.Moments().add(np.array(seeds)).p_value() if len(seeds) > 1 else 0)


def _adjusted(comparisons: Sequence[Comparison], in_measure: bool) -> list[Record]:
    """The columns that all comparisons have. A p-value is adjusted for its looks, and then over the run (Holm)."""
    p_values = [_p_value(one, in_measure) for one in comparisons]
    adjusted = statistics.holm([min(p * one.looks, 1) for one, p in zip(comparisons, p_values, strict=True)])
    return [
        {**_names(one.cell), "label": one.cell.label, "p": p, "p_adjusted": holm, "options": one.cell.changed_options}
        for one, p, holm in zip(comparisons, p_values, adjusted, strict=True)
    ]


def _verdict_rows(comparisons: Sequence[Comparison]) -> list[Record]:
    rows = _adjusted(comparisons, in_measure=False)
    for row, one in zip(rows, comparisons, strict=True):
        row |= one.difference().columns("difference")
        row |= dict(zip(_RATES, (*one.rates, one.cell.games), strict=True))
        row |= {"verdict": one.verdict, "sure_low": one.sure.low, "sure_high": one.sure.high}
    return rows


def _measure_rows(comparisons: Sequence[Comparison]) -> list[Record]:
    changes = {one: change for one in comparisons if (change := one.measure_difference())}
    rows = _adjusted(list(changes), in_measure=True)
    for row, (one, change) in zip(rows, changes.items(), strict=True):
        row |= change.columns("difference")
        row |= {"measure": one.cell.setup.spec.measure.name, "pairs": one.pairs.measure_change.count}
    return rows
