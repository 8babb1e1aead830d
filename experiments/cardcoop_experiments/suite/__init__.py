"""Agents' scores on the standard tasks, over training seeds, by themselves and with partners that they never met."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np

from cardcoop_env import Array
from cardcoop_experiments import statistics
from cardcoop_experiments.difficulty.tallies import mean_measure, measure_columns, tally
from cardcoop_experiments.plan.cells import Cell
from cardcoop_experiments.runs.run import Run, RunOptions, carry_out
from cardcoop_experiments.store.folder import Output
from cardcoop_experiments.store.records import Record, as_columns
from cardcoop_experiments.store.sheets import as_csv, read_csv
from cardcoop_experiments.suite.plan import Entry, Scale, SuitePlan, suite_plan
from cardcoop_experiments.suite.protocol import PARTNERS, PROTOCOL, results_of
from cardcoop_experiments.suite.scores import SHARE_COLUMNS, Scores, scores_from

__all__ = ["Scores", "run_suite", "suite_plan"]


def _results(run: Run, seatings: Sequence[Cell]) -> Iterator[Array]:
    """Each deal's mean over the seatings, in pieces."""
    for pieces in zip(*map(run.outcomes, seatings), strict=True):
        yield np.mean([results_of(seatings[0].setup, piece) for piece in pieces], axis=0)


def _share_columns(run: Run, cells: Sequence[Cell], scale: Scale | None) -> Record:
    if not scale:
        return dict.fromkeys((*SHARE_COLUMNS, *Scale._fields))
    floor, gained, possible, short = (statistics.Moments() for _ in range(4))
    for own, random, best in zip(*(_results(run, seatings) for seatings in (cells, *scale)), strict=True):
        floor.add(random)
        gained.add(own - random)
        possible.add(best - random)
        short.add(best - own)
    return {
        **as_columns(SHARE_COLUMNS, statistics.share_of_the_way(gained, possible, short)),
        "random": floor.total / floor.count,
        "best_response": (floor.total + possible.total) / floor.count,
    }


def _run_row(run: Run, plan: SuitePlan, entry: Entry) -> Record:
    cells = plan.entries[entry]
    seatings = [tally(cell, run.outcomes(cell)) for cell in cells]
    return {
        **entry._asdict(),
        "games": cells[0].games,
        "win_rate": sum(one.wins for one in seatings) / sum(cell.games for cell in cells),
        "invalid_replies": sum(one.invalid_replies for one in seatings),
        **measure_columns(cells[0], mean_measure(cells[0], map(run.outcomes, cells))),
        **_share_columns(run, cells, plan.scales[entry.task, entry.partner] if entry.track == PARTNERS else None),
    }


def run_suite(plan: SuitePlan, folder: str | Path, options: RunOptions | None = None) -> Scores:
    """Plays a plan from `suite_plan`, and writes the scores to the folder. It resumes as `run_benchmark` does."""

    def marked(row: Record) -> Record:
        return row | {"protocol": PROTOCOL, "plans": int(row["agent"] in plan.planners)}

    def output_of(run: Run) -> Output:
        run.play(plan.cells)
        runs = [_run_row(run, plan, entry) for entry in plan.entries]
        scores = scores_from(sorted(runs, key=lambda row: row["agent"] in plan.planners), plan.seed)
        return {f"{name}.csv": as_csv(list(map(marked, rows))) for name, rows in vars(scores).items()}

    folder = Path(folder).expanduser()
    carry_out(plan, folder, options or RunOptions(), output_of)
    return Scores(*(read_csv(folder / f"{table.name}.csv") for table in fields(Scores)))
