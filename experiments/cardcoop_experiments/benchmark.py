"""Runs a plan to its tables and report."""

from pathlib import Path

from cardcoop_experiments.difficulty.tables import Tables, tabulate
from cardcoop_experiments.plan import Plan
from cardcoop_experiments.reports.answers import benchmark_page
from cardcoop_experiments.runs.run import Manner, Output, Run, carry_out


def _output_of(run: Run) -> Output:
    tables = tabulate(run.plan, run.outcomes)
    return {**tables.as_files(), "report.html": benchmark_page(run.plan, run.record, tables)}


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
    carry_out(plan, folder, Manner(workers, scheduler, overwrite, resume), _output_of)
    return Tables.read(folder)
