"""Calls the user's function, plain or async: several at once, and again after a failure."""

import asyncio
import contextvars
import inspect
import logging
import os
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from cardcoop_agents.text.http_errors import is_permanent, retry_after
from cardcoop_agents.text.stopping import Stop

Reply = Callable[[str], str | Awaitable[str | None] | None]
Result = TypeVar("Result")
LONGEST_WAIT = 60  # seconds, unless the server asks for more
_POLL = 0.05  # seconds

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork leaves a loop's thread behind
_starting_loop = threading.Lock()


class CallError(ValueError):
    """The function failed, so play cannot go on."""


class _Stopped(BaseException):
    """Play is over, for the reason that its `Stop` holds. It is no `Exception`, so that it is not retried."""


def _shared_loop() -> asyncio.AbstractEventLoop:
    """It lasts as long as the process, because an async client keeps to the loop that first used it."""
    with _starting_loop:
        if os.getpid() not in _loops:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="cardcoop-calls", daemon=True).start()
        return _loops[os.getpid()]


async def _settled(pending: Awaitable[object]) -> tuple[object, BaseException | None]:
    try:
        return await pending, None
    except BaseException as error:  # an exit or an interrupt would otherwise stop the loop, with callers waiting on it
        return None, error


@dataclass
class Caller:
    retries: int
    backoff: float
    loop: asyncio.AbstractEventLoop | None
    _reported: set[type] = field(default_factory=set)

    def require_free_loop(self) -> None:
        if not self.loop:
            return
        if self._has_lost_loop():
            raise ValueError("the event loop given as loop= is not running")
        try:
            running_here = asyncio.get_running_loop()
        except RuntimeError:
            return
        if running_here is self.loop:
            raise ValueError("play would block the loop given as loop=; use `await asyncio.to_thread(evaluate, ...)`")

    def text_from(self, reply: Reply, prompt: str, stop: Stop) -> str:
        """A refusal with no text is the empty string."""
        import tenacity

        doubling = tenacity.wait_exponential(self.backoff, LONGEST_WAIT)
        jitter = tenacity.wait_random(0, self.backoff)

        def error_of(state: tenacity.RetryCallState) -> BaseException | None:
            return state.outcome.exception() if state.outcome else None

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: isinstance(error, Exception) and not is_permanent(error)),
            stop=tenacity.stop_after_attempt(self.retries + 1),
            wait=lambda state: max(doubling(state), retry_after(error_of(state))) + jitter(state),
            sleep=lambda seconds: self._pause(seconds, stop),
            before_sleep=lambda state: self._report(error_of(state), state.upcoming_sleep),
            reraise=True,
        )
        try:
            text = retrying(self._call, reply, prompt, stop)
        except Exception as error:
            calls = retrying.statistics["attempt_number"]
            times = f" {calls} times in a row" if calls > 1 else ""
            failure = CallError(f"the text agent's function failed{times}, with {error!r}")
            raise failure.with_traceback(error.__traceback__) from error
        if not isinstance(text, str | None):
            raise CallError(f"the text agent's function must return text, not {type(text).__name__}: {text!r:.80}")
        # Ctrl-C also reaches a program that the function runs, whose silence is then no refusal.
        if not text and isinstance(stop.reason(), KeyboardInterrupt):
            raise _Stopped
        return text or ""

    def _has_lost_loop(self) -> bool:
        return self.loop is not None and not self.loop.is_running()

    def _require_play(self, stop: Stop) -> None:
        if stop.reason() is None and self._has_lost_loop():
            stop.set(CallError("the event loop given as loop= has stopped"))
        if stop.reason() is not None:
            raise _Stopped

    def _call(self, reply: Reply, prompt: str, stop: Stop) -> object:
        self._require_play(stop)
        try:
            given = reply(prompt)
            return self._awaited(given, stop) if inspect.isawaitable(given) else given
        except futures.CancelledError as error:  # unlike asyncio's it is an `Exception`, and would be retried
            raise asyncio.CancelledError from error

    def _awaited(self, pending: Awaitable[object], stop: Stop) -> object:
        call = asyncio.run_coroutine_threadsafe(_settled(pending), self.loop or _shared_loop())
        while not call.done():
            if self._has_lost_loop() and not call.done():
                self._require_play(stop)
            futures.wait([call], _POLL)
        text, error = call.result()
        if error is not None:
            raise error
        return text

    @staticmethod
    def _pause(seconds: float, stop: Stop) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0 and stop.reason() is None:
            time.sleep(min(left, _POLL))

    def _report(self, error: BaseException | None, seconds: float) -> None:
        """Warns before a long wait, and otherwise once for each kind of error, so as not to flood the terminal."""
        if type(error) not in self._reported or retry_after(error) > LONGEST_WAIT:
            self._reported.add(type(error))
            logging.getLogger(__name__).warning("A call failed with %r, and is tried again in %.0f s.", error, seconds)


def side_by_side(tasks: Sequence[Callable[[Stop], Result]], concurrency: int, outer: Stop | None) -> list[Result]:
    """Each task's result. Once play is stopped no call begins, but those under way are paid for, so they finish."""
    stop = Stop(outer)
    results: list[Result] = []

    def guarded(task: Callable[[Stop], Result]) -> Result:
        try:
            return task(stop)
        except BaseException as error:
            stop.set(error)
            raise

    with suppress(_Stopped), stop.watching(defer=True):
        if concurrency == 1 or len(tasks) <= 1:
            results = [task(stop) for task in tasks]
        else:
            pool = futures.ThreadPoolExecutor(concurrency)
            try:
                started = [pool.submit(contextvars.copy_context().run, guarded, task) for task in tasks]
                while futures.wait(started, _POLL).not_done:  # on Windows, Ctrl-C does not end a wait
                    pass
            finally:
                pool.shutdown(wait=False)
            if stop.reason() is None:
                results = [future.result() for future in started]
    if (reason := stop.reason()) is not None:
        raise reason
    return results
