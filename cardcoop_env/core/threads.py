"""Running a driver over slices of a batch. Drivers release the GIL, so plain threads do.

A step takes well under a millisecond, so the hand-over is a bare queue: an executor's futures cost a tenth of the gain.
"""

import os
import threading
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from typing import Any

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
    """Keyed by process, since a forked child inherits the queues without their threads."""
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
