"""Plays jobs here, on local cores or on a Dask cluster."""

import logging
import pickle
import sys
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from cardcoop_agents.lookup import is_users_code
from cardcoop_agents.text import transcript as transcripts
from cardcoop_agents.text.ledger import Ledger
from cardcoop_experiments.plan.cells import Plan
from cardcoop_experiments.pool import WorkersLostError, local_pool, new_stop_flag, usual_workers
from cardcoop_experiments.runs.audit import needs_audit
from cardcoop_experiments.runs.in_worker import PROCESS, Report, work_on, work_on_cluster
from cardcoop_experiments.runs.jobs import Job, Work

CONNECTING_SECONDS = 10
LONG_RUN = 500_000  # deals, which outweigh the start of more processes
JOBS_PER_WORKER = 4  # sent ahead; all at once would fill the scheduler's memory
Save = Callable[[Any, bytes], None]
Play = Callable[[Iterable[Work], Save], None]


def workers_for(plan: Plan) -> int:
    """Users' own code stays in one process, since it may hold a large model or make paid calls."""
    if plan.trainings and not any(is_users_code(name) for cell in plan.cells for name in cell.team):
        return usual_workers()
    is_long = sum(cell.games for cell in plan.cells) >= LONG_RUN
    return usual_workers() if is_long and not any(map(needs_audit, plan.cells)) else 1


@contextmanager
def open_workers(count: int, scheduler: str | None, transcript: Path, has_models: bool) -> Iterator[Play]:
    """Gives a function that plays jobs, and hands over the content of each one's file as it finishes."""

    def play_here(jobs: Iterable[Work], save: Save) -> None:
        for job in jobs:
            with Ledger(transcript):
                content = job.carry_out()
            save(job, content)

    if scheduler:
        with _dask_client(scheduler) as client:
            yield _Cluster(client, transcript, has_models).play
    elif count > 1:
        with local_pool(count, stop_flag := new_stop_flag()) as pool:
            yield _Cores(pool, count, stop_flag, transcript, has_models).play
    else:
        yield play_here


class _Workers(ABC):
    def __init__(self, transcript: Path, has_models: bool) -> None:
        self.transcript, self.has_models = transcript, has_models
        self.sent: dict[Any, Work] = {}

    @abstractmethod
    def threads(self) -> int: ...

    @abstractmethod
    def submit(self, job: Work) -> Any: ...

    @abstractmethod
    def wait_a_moment(self) -> None:
        """Returns when a job that was sent has finished, or within a second."""

    @abstractmethod
    def tell_to_stop(self) -> None: ...

    def play(self, jobs: Iterable[Work], save: Save) -> None:
        waiting = iter(jobs)
        try:
            while True:
                room = max(JOBS_PER_WORKER * max(self.threads(), 1) - len(self.sent), 0)
                for job in islice(waiting, room):
                    self.sent[self.submit(job)] = job
                if not self.sent:
                    return
                self._receive(save)
        except (Exception, KeyboardInterrupt):
            if self.has_models or self.transcript.exists():
                with suppress(Exception):  # the first error is the one to report
                    self._wind_down(save)
            raise

    def _receive(self, save: Save, raises: bool = True) -> None:
        self.wait_a_moment()
        for future in [future for future in self.sent if future.done()]:
            job = self.sent.pop(future)
            report: Report = future.result() if raises or not future.exception() else Report()
            if report.replies:
                transcripts.append(self.transcript, report.replies)
            if report.content:
                save(job, report.content)
            if report.error and raises:
                raise report.error

    def _wind_down(self, save: Save) -> None:
        """Calls under way are paid for, so the workers start no more and are left to keep those replies."""
        self.tell_to_stop()
        while self.threads() and any(isinstance(job, Job) and needs_audit(job.cell) for job in self.sent.values()):
            self._receive(save, raises=False)


class _Cores(_Workers):
    def __init__(self, pool: futures.Executor, count: int, stop_flag: Any, transcript: Path, has_models: bool) -> None:
        super().__init__(transcript, has_models)
        self.pool, self.count, self.stop_flag = pool, count, stop_flag

    def threads(self) -> int:
        return self.count

    def submit(self, job: Work) -> Any:
        return self.pool.submit(work_on, job, self.transcript)

    def wait_a_moment(self) -> None:
        futures.wait(self.sent, timeout=0.5, return_when=futures.FIRST_COMPLETED)

    def tell_to_stop(self) -> None:
        self.stop_flag.value = True


class _Cluster(_Workers):
    def __init__(self, client: Any, transcript: Path, has_models: bool) -> None:
        super().__init__(transcript, has_models)
        self.client, self.run, self._threads = client, f"{PROCESS}-{uuid.uuid4().hex}", 1

    def threads(self) -> int:
        if self.client.status != "running":
            raise futures.CancelledError
        had_workers, self._threads = self._threads > 0, sum(self.client.nthreads().values())
        if had_workers and not self._threads:
            print("The cluster has no worker now; the run goes on when one joins.", file=sys.stderr)
        return self._threads

    def submit(self, job: Work) -> Any:
        known = b""
        if isinstance(job, Job):
            known = transcripts.excerpt(self.transcript, job.cell.setup.name, job.cell.setup.variant_name, job.deals)
        return self.client.submit(work_on_cluster, self.run, pickle.dumps(job), self.transcript, known, pure=False)

    def wait_a_moment(self) -> None:
        import distributed

        with suppress(TimeoutError):
            distributed.wait(list(self.sent), timeout=1, return_when="FIRST_COMPLETED")

    def tell_to_stop(self) -> None:
        import distributed

        if self.threads():
            distributed.Event(self.run, self.client).set()


@contextmanager
def _dask_client(scheduler: str) -> Iterator[Any]:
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
            yield client
        except distributed.KilledWorker as error:
            raise WorkersLostError(f"{error.allowed_failures + 1} Dask workers in a row died on one job") from None
        except (futures.CancelledError, CommClosedError, ClosedClientError):
            raise WorkersLostError(f"the Dask scheduler at {scheduler} was lost") from None
        finally:
            with suppress(OSError):
                client.close(timeout=1)


@contextmanager
def _silenced(package: str) -> Iterator[None]:
    """Dask logs tracebacks of its attempts to reconnect, where one line is wanted."""
    loggers = [logging.getLogger(name) for name in list(logging.root.manager.loggerDict) if name.startswith(package)]
    with ExitStack() as stack:
        for logger in loggers:
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield
