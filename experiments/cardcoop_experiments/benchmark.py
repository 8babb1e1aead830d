"""Runs a plan to its tables and report."""

from pathlib import Path

from cardcoop_experiments.difficulty.tables import Tables, judge
from cardcoop_experiments.plan.cells import Plan
from cardcoop_experiments.reports.answers import benchmark_page
from cardcoop_experiments.runs.run import Run, RunOptions, carry_out
from cardcoop_experiments.store.folder import Output


def _output_of(run: Run) -> Output:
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
    """Plays what the folder lacks of the plan, and writes the results there. A finished folder is checked and read."""
    folder = Path(folder).expanduser()
    carry_out(plan, folder, RunOptions(workers, scheduler, overwrite, resume), _output_of)
    return Tables.read(folder)
