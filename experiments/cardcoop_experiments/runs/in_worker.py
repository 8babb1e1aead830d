"""What a worker process does with a job: it keeps a text agent's replies, and stops its calls when the run does."""

import pickle
import sys
import sysconfig
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import invalidate_caches
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from cardcoop_agents.text.ledger import CallForbidden, Ledger
from cardcoop_experiments.pool import is_told_to_stop
from cardcoop_experiments.runs.jobs import Work
from cardcoop_experiments.store.folder import LOCK

PROCESS = uuid.uuid4().hex
STOP_CHECK_SECONDS = 0.1
_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib"))
_OWN_PACKAGES = ("cardcoop_env", "cardcoop_agents", "cardcoop_experiments")
_last_run = [""]
_changing_runs = threading.Lock()


class Report(NamedTuple):
    """What a worker sends back. A job that failed or was stopped has no content."""

    content: bytes | None = None
    replies: bytes = b""  # lines of the transcript, from a worker that could not write them there
    error: Exception | None = None  # sent, and not raised, so that those replies still arrive


def work_on(
    job: Work, transcript: Path, known: bytes = b"", is_stopped: Callable[[], bool] = is_told_to_stop
) -> Report:
    """A worker on another machine may not see the run's folder. It then keeps a transcript of its own, which
    starts with the replies that are `known` already.
    """
    if is_stopped():
        return Report()
    with TemporaryDirectory() as folder:
        own = Path(folder, transcript.name)
        own.write_bytes(known)
        ledger, content, error = Ledger(transcript if transcript.with_name(LOCK).exists() else own), None, None
        try:
            with ledger, _forbidding_calls(ledger, is_stopped):
                content = job.carry_out()
        except CallForbidden:
            pass
        except Exception as failure:
            if own.stat().st_size == len(known):
                raise
            error = failure
        return Report(content, own.read_bytes()[len(known) :], error)


@contextmanager
def _forbidding_calls(ledger: Ledger, is_stopped: Callable[[], bool]) -> Iterator[None]:
    ended = threading.Event()

    def watch() -> None:
        while ledger.may_call and not ended.wait(STOP_CHECK_SECONDS):
            ledger.may_call = not (ledger.models and is_stopped())

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def work_on_cluster(run: str, job: bytes, transcript: Path, known: bytes) -> Report:
    """A Dask worker outlives a run, so each run first drops the modules that are not installed libraries."""
    import distributed

    with _changing_runs:
        if _last_run[0] != run and not run.startswith(PROCESS):  # a worker may be a thread of the run itself
            _last_run[0] = run
            for name, module in list(sys.modules.items()):
                source = getattr(module, "__dict__", {}).get("__file__") or _LIBRARIES[0]
                if not (name.startswith(("__", *_OWN_PACKAGES)) or source.startswith(_LIBRARIES)):
                    del sys.modules[name]
            invalidate_caches()
    return work_on(pickle.loads(job), transcript, known, distributed.Event(run, distributed.get_client()).is_set)
