"""Calls the user's function, plain or async: several at once, and again after a failure."""

import asyncio
import contextvars
import inspect
import logging
import os
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import TypeVar

Reply = Callable[[str], str | Awaitable[str]]
Result = TypeVar("Result")
LONGEST_WAIT = 60  # seconds

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork leaves a loop's thread behind
_starting_loop = threading.Lock()


class CallError(ValueError):
    """The function gave no text, so play cannot go on."""


class _Stopped(BaseException):
    """Another call has ended the batch. It is no `Exception`, so that it is not retried."""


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
        if not self.loop.is_running():
            raise ValueError("the event loop given as loop= is not running")
        try:
            running_here = asyncio.get_running_loop()
        except RuntimeError:
            return
        if running_here is self.loop:
            raise ValueError("play would block the loop given as loop=; use `await asyncio.to_thread(evaluate, ...)`")

    def text_from(self, reply: Reply, prompt: str, stopping: threading.Event) -> str:
        import tenacity

        retrying = tenacity.Retrying(
            stop=tenacity.stop_after_attempt(self.retries + 1),
            wait=tenacity.wait_exponential(self.backoff, LONGEST_WAIT) + tenacity.wait_random(0, self.backoff),
            sleep=lambda seconds: self._pause(seconds, stopping),
            before_sleep=lambda state: self._report(state.outcome.exception() if state.outcome else None),
            reraise=True,
        )
        try:
            text = retrying(self._call, reply, prompt, stopping)
        except Exception as error:
            times = f" {self.retries + 1} times in a row" if self.retries else ""
            failure = CallError(f"the text agent's function failed{times}, with {error!r}")
            raise failure.with_traceback(error.__traceback__) from error
        if not isinstance(text, str):
            raise CallError(f"the text agent's function must return text, not {type(text).__name__}: {text!r:.80}")
        return text

    def _call(self, reply: Reply, prompt: str, stopping: threading.Event) -> object:
        if stopping.is_set():
            raise _Stopped
        given = reply(prompt)
        if not inspect.isawaitable(given):
            return given
        text, error = asyncio.run_coroutine_threadsafe(_settled(given), self.loop or _shared_loop()).result()
        if error is not None:
            raise error
        return text

    @staticmethod
    def _pause(seconds: float, stopping: threading.Event) -> None:
        stopping.wait(seconds)

    def _report(self, error: BaseException | None) -> None:
        """Once for each kind, so that a wrong key shows at once and a rate limit does not flood the terminal."""
        if type(error) not in self._reported:
            self._reported.add(type(error))
            logging.getLogger(__name__).warning("A call failed with %r, and will be tried again.", error)


def side_by_side(tasks: Sequence[Callable[[threading.Event], Result]], concurrency: int) -> list[Result]:
    """Each task's result. After an error or Ctrl-C no call begins, but those under way are paid for, so they finish."""
    stopping = threading.Event()
    if concurrency == 1 or len(tasks) <= 1:
        return [task(stopping) for task in tasks]

    def guarded(task: Callable[[threading.Event], Result]) -> Result:
        try:
            return task(stopping)
        except BaseException:
            stopping.set()
            raise

    with ThreadPoolExecutor(concurrency) as pool:
        try:
            futures = [pool.submit(contextvars.copy_context().run, guarded, task) for task in tasks]
            wait(futures)
        finally:
            stopping.set()
    return [future.result() for future in futures if not isinstance(future.exception(), _Stopped)]
