"""Running a driver over slices of a batch. Drivers release the GIL, so plain threads do."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process, since a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(workers, thread_name_prefix="cardcoop")


def run_in_slices(loop: Callable[..., None], rows: int, threads: int, *arguments: Any) -> None:
    """Calls `loop(start, stop, *arguments)` so that the slices cover all rows."""
    if threads == 1:
        loop(0, rows, *arguments)
        return
    pool = _pool(threads - 1, os.getpid())
    edges = [rows * part // threads for part in range(threads + 1)]
    others = [pool.submit(loop, edges[part], edges[part + 1], *arguments) for part in range(1, threads)]
    try:
        loop(0, edges[1], *arguments)
    finally:
        wait(others)
    for other in others:
        other.result()
