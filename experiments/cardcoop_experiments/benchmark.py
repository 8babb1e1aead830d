"""Runs a plan to its tables and report."""

from pathlib import Path

from cardcoop_experiments import plots, report
from cardcoop_experiments.difficulty.tables import Tables, read_csv, tabulate
from cardcoop_experiments.plan import Plan
from cardcoop_experiments.runs.run import Run, exclusive


def run_benchmark(
    plan: Plan, folder: str | Path, workers: int = 1, scheduler: str | None = None, overwrite: bool = False
) -> Tables:
    """Plays what the folder lacks of the plan, and writes the results there. A finished folder is only read."""
    folder = Path(folder)
    with exclusive(folder):
        run = Run(plan, folder, overwrite)
        if run.finished:
            run.say_finished()
            return Tables(*(read_csv(folder / f"{name}.csv") for name in ("results", "endings", "verdicts")))
        run.play(workers, scheduler)
        tables = tabulate(plan, run.outcomes)
        plot = plots.as_png(plots.differences(tables.verdicts)) if tables.verdicts else None
        run.finish({**tables.as_files(), "report.html": report.page("benchmark.html", run.record, plot, tables=tables)})
    return tables
