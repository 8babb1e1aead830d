"""Plays jobs here, on local cores or on a Dask cluster. Each yields a job and its file's content as it finishes."""

import logging
import pickle
import sys
import sysconfig
import threading
import uuid
from collections.abc import Generator, Iterable, Iterator
from concurrent import futures
from contextlib import ExitStack, contextmanager, suppress
from importlib import invalidate_caches
from itertools import islice
from typing import Any

from cardcoop_experiments.plan import Plan
from cardcoop_experiments.runs.audit import needs_audit
from cardcoop_experiments.runs.jobs import Job, play_job
from cardcoop_experiments.runs.pool import WorkersLostError, local_pool, usual_workers

CONNECTING_SECONDS = 10
LONG_RUN = 500_000  # deals, which outweigh the start of more processes
JOBS_PER_WORKER = 4  # sent ahead; all at once would fill the scheduler's memory
_PROCESS = uuid.uuid4().hex
Finished = Generator[tuple[Job, bytes]]


def workers_for(plan: Plan) -> int:
    """Users' own code stays in one process, since it may hold a large model or make paid calls."""
    is_long = sum(cell.games for cell in plan.cells) >= LONG_RUN
    return usual_workers() if is_long and not any(map(needs_audit, plan.cells)) else 1


def run_jobs(jobs: Iterable[Job], workers: int = 1, scheduler: str | None = None) -> Finished:
    if scheduler:
        return _on_cluster(iter(jobs), scheduler)
    return ((job, play_job(job)) for job in jobs) if workers == 1 else _on_cores(iter(jobs), workers)


def _on_cores(jobs: Iterator[Job], workers: int) -> Finished:
    sent: dict[futures.Future[bytes], Job] = {}
    with local_pool(workers) as pool:
        while True:
            sent |= {pool.submit(play_job, job): job for job in islice(jobs, JOBS_PER_WORKER * workers - len(sent))}
            if not sent:
                return
            for future in futures.wait(sent, timeout=0.5, return_when=futures.FIRST_COMPLETED).done:
                yield sent.pop(future), future.result()


def _on_cluster(jobs: Iterator[Job], scheduler: str) -> Finished:
    try:
        import distributed
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError:
        raise ValueError("--scheduler needs Dask; install the cluster extra: pip install '.[cluster]'") from None
    with _silenced("distributed"):
        try:
            client = distributed.Client(scheduler, timeout=CONNECTING_SECONDS)
        except OSError:
            raise WorkersLostError(f"no Dask scheduler answers at {scheduler}") from None
        try:
            yield from _through(client, jobs, distributed.wait)
        except distributed.KilledWorker as error:
            raise WorkersLostError(f"{error.allowed_failures + 1} Dask workers in a row died on one job") from None
        except (futures.CancelledError, CommClosedError, ClosedClientError):
            raise WorkersLostError(f"the Dask scheduler at {scheduler} was lost") from None
        finally:
            with suppress(OSError):
                client.close(timeout=1)


def _through(client: Any, jobs: Iterator[Job], wait: Any) -> Finished:
    run, threads = f"{_PROCESS}-{uuid.uuid4().hex}", 1
    sent: dict[Any, Job] = {}
    while True:
        if client.status != "running":
            raise futures.CancelledError
        had_workers, threads = threads > 0, sum(client.nthreads().values())
        if had_workers and not threads:
            print("The cluster has no worker now; the run goes on when one joins.", file=sys.stderr)
        for job in islice(jobs, max(JOBS_PER_WORKER * max(threads, 1) - len(sent), 0)):
            sent[client.submit(play_with_fresh_modules, run, pickle.dumps(job), pure=False)] = job
        if not sent:
            return
        with suppress(TimeoutError):
            wait(list(sent), timeout=1, return_when="FIRST_COMPLETED")
        for future in [future for future in sent if future.done()]:
            yield sent.pop(future), future.result()


@contextmanager
def _silenced(package: str) -> Iterator[None]:
    """Dask logs tracebacks of its attempts to reconnect, where one line is wanted."""
    loggers = [logging.getLogger(name) for name in list(logging.root.manager.loggerDict) if name.startswith(package)]
    with ExitStack() as stack:
        for logger in loggers:
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield


_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib"))
_OWN_PACKAGES = ("cardcoop_env", "cardcoop_agents", "cardcoop_experiments")
_last_run = [""]
_changing_runs = threading.Lock()


def play_with_fresh_modules(run: str, job: bytes) -> bytes:
    """A Dask worker outlives a run, so each run first drops the modules that are not installed libraries."""
    with _changing_runs:
        if _last_run[0] != run and not run.startswith(_PROCESS):  # a worker may be a thread of the run itself
            _last_run[0] = run
            for name, module in list(sys.modules.items()):
                source = getattr(module, "__dict__", {}).get("__file__") or _LIBRARIES[0]
                if not (name.startswith(("__", *_OWN_PACKAGES)) or source.startswith(_LIBRARIES)):
                    del sys.modules[name]
            invalidate_caches()
    return play_job(pickle.loads(job))
