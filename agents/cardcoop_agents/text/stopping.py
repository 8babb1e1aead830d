"""Tells calls in any thread that play is over: after a failure, Ctrl-C, or the cancelling of an asyncio task."""

import asyncio
import inspect
import logging
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from types import FrameType


def _own_future() -> Future[object] | None:
    """The future of the work that an executor has given this thread, if any."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") != "concurrent.futures.thread":
        frame = frame.f_back
    return getattr(frame.f_locals.get("self"), "future", None) if frame else None


def _is_abandoned(work: Future[object] | None) -> bool:
    """asyncio does not tell a thread that its awaiter was cancelled. Only the callback that joins them shows it."""
    return any(
        asyncio.isfuture(cell.cell_contents) and cell.cell_contents.cancelled()
        for callback in getattr(work, "_done_callbacks", ())
        if getattr(callback, "__module__", None) == "asyncio.futures"
        for cell in callback.__closure__ or ()
    )


def _cancellation_check() -> Callable[[], bool]:
    """Whether the task that runs this thread's code, or awaits it, has been cancelled."""
    try:
        task = asyncio.current_task()
    except RuntimeError:
        task = None
    work, earlier = _own_future(), task.cancelling() if task else 0
    return lambda: _is_abandoned(work) or (task is not None and task.cancelling() > earlier)


class Stop:
    """Made in the thread that plays. It is polled, since a signal handler can take no lock."""

    def __init__(self, outer: "Stop | None" = None) -> None:
        self._outer, self._is_cancelled = outer, _cancellation_check()
        self._reason: BaseException | None = None

    def set(self, reason: BaseException) -> None:
        if self._reason is None:
            self._reason = reason

    def reason(self) -> BaseException | None:
        """The error that play is to end with, once there is one."""
        if self._is_cancelled():
            self.set(asyncio.CancelledError())
        if self._outer and (reason := self._outer.reason()) is not None:
            self.set(reason)
        return self._reason

    @contextmanager
    def watching(self, *, defer: bool = False) -> Iterator[None]:
        """An error or Ctrl-C sets the stop. With `defer` the first Ctrl-C raises nothing, so that a call can finish."""
        previous = signal.getsignal(signal.SIGINT)

        def interrupt(number: int, frame: FrameType | None) -> None:
            nonlocal defer
            assert callable(previous)
            is_deferred, defer = defer, False
            try:
                previous(number, frame)
            except BaseException as error:
                self._reason = error
                if not is_deferred:
                    raise
                logging.getLogger(__name__).warning("Waiting for the calls under way. Ctrl-C again gives them up.")

        try:
            if callable(previous) and threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, interrupt)
            yield
        except BaseException as error:
            self.set(error)
            raise
        finally:
            if signal.getsignal(signal.SIGINT) is interrupt:
                signal.signal(signal.SIGINT, previous)
