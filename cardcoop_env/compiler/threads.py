"""Running a driver over slices of a batch. Drivers release the GIL, so Python's threads run them in parallel.

A step takes well under a millisecond, so threads get their work from a bare queue. With `ThreadPoolExecutor`, the
futures cost a tenth of what the threads gain.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from queue import SimpleQueue
from typing import Any

import numpy as np

Task = tuple[Callable[..., None], tuple[Any, ...], SimpleQueue[BaseException | None]]


def _serve(tasks: SimpleQueue[Task]) -> None:
    while True:
        loop, arguments, done = tasks.get()
        try:
            loop(*arguments)
        except BaseException as error:
            done.put(error)
        else:
            done.put(None)
        del arguments  # an idle thread must not keep a batch's arrays alive


@cache
def _worker(number: int, process: int) -> SimpleQueue[Task]:
    """The queue of a worker thread. `process` is in the key because a forked child inherits no threads."""
    tasks: SimpleQueue[Task] = SimpleQueue()
    threading.Thread(target=_serve, args=(tasks,), name=f"cardcoop-{number}", daemon=True).start()
    return tasks


def run_in_slices(loop: Callable[..., None], rows: int, threads: int, *arguments: Any) -> None:
    """Calls `loop(start, stop, *arguments)` so that the slices cover all rows."""
    if threads == 1:
        loop(0, rows, *arguments)
        return
    done: SimpleQueue[BaseException | None] = SimpleQueue()
    process = os.getpid()
    for part in range(1, threads):
        _worker(part, process).put((loop, (rows * part // threads, rows * (part + 1) // threads, *arguments), done))
    try:
        loop(0, rows // threads, *arguments)
    finally:
        errors = [done.get() for _ in range(1, threads)]
    for error in filter(None, errors):
        raise error


def run_interruptibly(loop: Callable[..., None], *arguments: Any) -> None:
    """Calls `loop(stopping, *arguments)`, which must return soon after `stopping[0]` is set.

    Python acts on Ctrl-C only between calls, so the loop runs in another thread while this one waits.
    """
    stopping = np.zeros(1, np.int64)
    running = ThreadPoolExecutor(1)
    try:
        outcome = running.submit(loop, stopping, *arguments)
        while not wait([outcome], timeout=0.1).done:  # on Windows, Ctrl-C does not end a wait
            pass
        outcome.result()
    finally:
        stopping[0] = 1
        running.shutdown()
