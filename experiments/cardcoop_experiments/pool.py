"""Local worker processes that end with the command."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class WorkersLostError(OSError):
    """The work has stopped through no fault of its own."""


_stopping: Any = None  # in a worker: the flag that it shares with its run


def new_stop_flag() -> Any:
    """It has no lock, which a killed worker might hold for ever."""
    return multiprocessing.RawValue("b")


def is_told_to_stop() -> bool:
    """In a worker: whether its run has raised the flag that it gave to `local_pool`."""
    return bool(_stopping is not None and _stopping.value)


def usual_workers() -> int:
    return min(os.cpu_count() or 1, 4)


@contextmanager
def local_pool(workers: int, stop_flag: Any = None) -> Iterator[ProcessPoolExecutor]:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # each worker has one core, and BLAS reads this as it loads
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent, (stop_flag,))
    try:
        yield pool
    except BrokenProcessPool:
        raise WorkersLostError("a worker process was killed or crashed, perhaps for want of memory") from None
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()  # its job might take hours
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def in_order(work: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """`map`, here or in several workers."""
    if workers == 1:
        yield from map(work, items)
    else:
        with local_pool(workers) as pool:
            yield from pool.map(work, items)


def _follow_parent(stop_flag: Any) -> None:
    """Leaves Ctrl-C to the run, and ends this worker when the run is killed, which would leave it waiting for ever."""
    global _stopping
    _stopping = stop_flag
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
