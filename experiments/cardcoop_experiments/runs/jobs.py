"""Cuts a plan into jobs, and runs them here, on local cores or on a Dask cluster. The numbers are the same each way."""

import io
import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import asdict, dataclass

import numpy as np

from cardcoop_env.compiler.records import Array
from cardcoop_experiments.evaluation import blocks, play_block
from cardcoop_experiments.plan import Cell, Plan

CONNECTING_SECONDS = 10


@dataclass(frozen=True)
class Job:
    name: str
    cell: Cell
    deals: range
    seed: int
    losses_kept: int
    code_digest: str


def jobs_of(plan: Plan) -> dict[Cell, list[Job]]:
    jobs = {}
    for index, cell in enumerate(plan.cells):
        digest = cell.code_digest()
        jobs[cell] = [
            Job(f"{index}-{deals.start}", cell, deals, plan.seed, plan.losses_kept, digest)
            for deals in blocks(cell.team, cell.games)
        ]
    return jobs


def play_job(job: Job) -> tuple[str, bytes]:
    """The job's name and its outcomes as an .npz file, with the actions of its first lost games as `loss_<deal>`."""
    if job.cell.code_digest() != job.code_digest:
        raise ValueError(
            f"a worker has other code or weights for {job.cell.agent} on {job.cell.setup.name} than this run"
        )
    steps: list[Array] = []

    def record(deals: Array, actions: Array) -> None:
        steps.append(np.zeros(len(job.deals), np.uint8))
        steps[-1][deals - job.deals.start] = actions

    outcomes = play_block(
        job.cell.setup, job.cell.team, job.deals, job.seed, on_moves=record if job.losses_kept else None
    )
    arrays = asdict(outcomes)
    for row in np.flatnonzero(~outcomes.won)[: job.losses_kept]:
        arrays[f"loss_{job.deals[row]}"] = np.array([step[row] for step in steps[: outcomes.steps[row]]])
    stored = io.BytesIO()
    np.savez(stored, **arrays)
    return job.name, stored.getvalue()


def run_jobs(jobs: Sequence[Job], workers: int = 1, scheduler: str | None = None) -> Generator[tuple[str, bytes]]:
    """Yields what `play_job` gives, in the order that jobs finish."""
    if scheduler:
        yield from _on_cluster(jobs, scheduler)
    elif workers == 1:
        yield from map(play_job, jobs)
    else:
        # Each worker has one core, and BLAS reads this as it loads.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_follow_parent)
        try:
            for future in as_completed(pool.submit(play_job, job) for job in jobs):
                yield future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Ends this worker when the run is killed, which would otherwise leave it waiting for ever."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(jobs: Sequence[Job], scheduler: str) -> Generator[tuple[str, bytes]]:
    try:
        import distributed
    except ImportError:
        raise ValueError("--scheduler needs Dask; install the cluster extra: pip install '.[cluster]'") from None
    with distributed.Client(scheduler, timeout=CONNECTING_SECONDS) as client:
        for future in distributed.as_completed(client.map(play_job, list(jobs), pure=False)):
            yield future.result()
