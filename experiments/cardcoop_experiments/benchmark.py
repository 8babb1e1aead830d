"""Runs a plan to its tables and report."""

from pathlib import Path

from cardcoop_experiments.difficulty.tables import Tables, judge
from cardcoop_experiments.plan.cells import Plan
from cardcoop_experiments.reports.answers import benchmark_page
from cardcoop_experiments.runs.run import Run, RunOptions, carry_out
from cardcoop_experiments.store.folder import Output


def _output_of(run: Run) -> Output:
    if run.plan.trainings:
        from cardcoop_experiments.difficulty.trained import train_teams  # which needs torch

        run.cells += [cell for teams in train_teams(run) for cell in teams.all_cells()]
    judged = judge(run)
    return {**judged.tables.as_files(), "report.html": benchmark_page(judged, run.store.record, run.plan.ranked)}


def run_benchmark(
    plan: Plan,
    folder: str | Path,
    workers: int = 1,
    scheduler: str | None = None,
    overwrite: bool = False,
    resume: bool = False,
) -> Tables:
    """Plays a plan from `benchmark_plan`, and writes its CSV files and `report.html`.

    A folder that holds this run unfinished is resumed, and one that holds it finished is checked and read.

    Args:
        plan: What to play.
        folder: Where the results go.
        workers: The number of processes that play.
        scheduler: The address of a Dask scheduler, to play on its cluster instead.
        overwrite: Whether to replace an earlier run in the folder.
        resume: Whether to trust saved games that cannot be checked by playing them again, such as a text agent's.
    """
    folder = Path(folder).expanduser()
    carry_out(plan, folder, RunOptions(workers, scheduler, overwrite, resume), _output_of)
    return Tables.read(folder)
