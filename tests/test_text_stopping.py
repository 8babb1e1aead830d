"""When a text agent's calls are tried again, and when they stop."""

import asyncio
import signal
import threading
import time
from concurrent import futures
from email.message import Message
from email.utils import formatdate
from functools import partial
from types import SimpleNamespace
from urllib.error import HTTPError

import pytest

from cardcoop_agents import TextAgent
from cardcoop_agents.text.calls import Caller
from cardcoop_experiments.evaluation import evaluate
from tests.text_support import KEPT, PATIENCE, SHORT, Model, first_listed, lines_of, play

pytestmark = [pytest.mark.xdist_group("splitting_stacks"), pytest.mark.usefixtures("scratch")]


class Response(SimpleNamespace):
    def __bool__(self):  # as that of requests is, for an error
        return False


def error_with(**attributes):
    error = RuntimeError("refused")
    vars(error).update(attributes)
    return error


def urllib_error(status, headers):
    message = Message()
    for name, value in headers.items():
        message[name] = value
    return HTTPError("", status, "refused", message, None)


SHAPES = {
    "openai, anthropic": lambda status, headers: error_with(
        status_code=status, code="a_name", response=Response(status_code=status, headers=headers)
    ),
    "httpx, requests": lambda status, headers: error_with(response=Response(status_code=status, headers=headers)),
    "aiohttp": lambda status, headers: error_with(status=status, headers=headers or None),
    "urllib": urllib_error,
}


def raising(error):
    def answer(prompt):
        raise error

    return Model(answer)


@pytest.fixture
def waits(monkeypatch):
    seen = []
    monkeypatch.setattr(Caller, "_pause", staticmethod(lambda seconds, stop: seen.append(seconds)))
    return seen


@pytest.mark.parametrize("shape", SHAPES)
def test_only_an_error_that_may_pass_is_retried(shape, waits):
    for status, calls in {400: 1, 401: 1, 403: 1, 404: 1, 422: 1, 408: 3, 429: 3, 500: 3, 529: 3}.items():
        model = raising(SHAPES[shape](status, {}))
        with pytest.raises(ValueError, match="failed, with" if calls == 1 else "failed 3 times"):
            play(model, 1, retries=2)
        assert len(model.prompts) == calls


def test_the_status_is_found_behind_the_users_own_error():
    error = RuntimeError("mine")
    error.__cause__ = urllib_error(401, {})
    with pytest.raises(ValueError, match="failed, with"):
        play(raising(error), 1, backoff=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_retry_after_is_honoured(shape, waits, monkeypatch):
    monkeypatch.setattr("cardcoop_agents.text.http_errors.time", SimpleNamespace(time=lambda: 1e9))
    dates = {formatdate(1e9 + 300, usegmt=True): 300, time.asctime(time.gmtime(1e9 + 7)): 7, formatdate(0): 0}
    asked = {"120": 120, "1.5": 1.5, **dates, "soon": 0, "-3": 0, "inf": 0, "nan": 0, "": 0}
    for name in "Retry-After", "retry-after":
        for value in asked:
            with pytest.raises(ValueError, match="refused"):
                play(raising(SHAPES[shape](429, {name: value})), 1, retries=1, backoff=0)
    assert waits == [*asked.values()] * 2


@pytest.fixture
def ctrl_c():
    """Presses it from any thread, and returns once the main thread has seen it."""
    seen = threading.Event()

    def handler(number, frame):
        seen.set()
        raise KeyboardInterrupt

    def press():
        seen.clear()
        signal.raise_signal(signal.SIGINT)
        assert seen.wait(PATIENCE)

    previous = signal.signal(signal.SIGINT, handler)
    yield press
    assert signal.signal(signal.SIGINT, previous) is handler


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(("games", "concurrency"), [(1, 8), (4, 1), (2, 2)])
def test_ctrl_c_keeps_the_replies_under_way_and_starts_no_more(ctrl_c, games, concurrency, is_async):
    under_way = min(games, concurrency)
    meeting = threading.Barrier(under_way, ctrl_c)
    model = Model(lambda prompt: (meeting.wait(PATIENCE), first_listed(prompt))[1])
    with pytest.raises(KeyboardInterrupt):
        play(partial(asyncio.to_thread, model) if is_async else model, games, concurrency=concurrency, **KEPT)
    assert len(model.prompts) == len(lines_of("calls.jsonl")) == under_way


def test_a_second_ctrl_c_gives_the_call_up(ctrl_c):
    with pytest.raises(KeyboardInterrupt):
        play(lambda prompt: (ctrl_c(), ctrl_c(), "um")[2], 1, **KEPT)
    assert lines_of("calls.jsonl") == []


def test_silence_after_ctrl_c_is_not_kept_as_a_refusal(ctrl_c):
    with pytest.raises(KeyboardInterrupt):
        play(lambda prompt: ctrl_c(), 1, **KEPT)
    assert lines_of("calls.jsonl") == []


def test_ctrl_c_ends_the_wait_for_a_retry(ctrl_c):
    model = Model(lambda prompt: (ctrl_c(), 1 / 0))
    with pytest.raises(KeyboardInterrupt):
        play(model, 1, backoff=1e6)
    assert len(model.prompts) == 1


def test_ctrl_c_reaches_a_wrappers_own_threads(ctrl_c):
    heard = threading.Event()
    model = Model(lambda prompt: (heard.wait(PATIENCE), first_listed(prompt))[1])
    begun = threading.Event()

    def make(setup, seed):
        agent = TextAgent(lambda prompt: begun.set() or model(prompt), setup, concurrency=1, **KEPT)

        def act(turn):
            with futures.ThreadPoolExecutor(1) as pool:
                pool.submit(agent.act, turn)
                try:
                    begun.wait(PATIENCE)
                    ctrl_c()
                finally:
                    heard.set()

        return SimpleNamespace(imagines=True, act=act)

    with pytest.raises(KeyboardInterrupt):
        evaluate(SHORT, make, 4)
    assert len(model.prompts) == len(lines_of("calls.jsonl")) == 1


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize("on_own_loop", [False, True])
def test_cancelling_the_awaiting_task_stops_the_calls(on_own_loop, concurrency):
    meeting, cancelled, ended = threading.Barrier(concurrency + 1), threading.Event(), threading.Event()

    def answer(prompt):
        if not cancelled.is_set():
            meeting.wait(PATIENCE)
            cancelled.wait(PATIENCE)
        return first_listed(prompt)

    def work(loop):
        try:
            play(partial(asyncio.to_thread, model), concurrency=concurrency, loop=loop, **KEPT)
        finally:
            ended.set()

    async def main():
        asyncio.get_running_loop().set_default_executor(futures.ThreadPoolExecutor(8))
        task = asyncio.create_task(asyncio.to_thread(work, asyncio.get_running_loop() if on_own_loop else None))
        await asyncio.to_thread(meeting.wait, PATIENCE)
        task.cancel()
        cancelled.set()
        await asyncio.to_thread(ended.wait, PATIENCE)

    model = Model(answer)
    asyncio.run(main())
    assert len(model.prompts) == len(lines_of("calls.jsonl")) == concurrency


def test_cancelling_a_task_that_plays_in_its_own_thread_stops_the_calls():
    """That is what Ctrl-C does under `asyncio.run`."""

    async def main():
        play(model, concurrency=1, **KEPT)

    model = Model(lambda prompt: asyncio.current_task().cancel() and first_listed(prompt))
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert len(model.prompts) == len(lines_of("calls.jsonl")) == 1


@pytest.mark.parametrize("error", [asyncio.CancelledError, futures.CancelledError])
def test_a_cancelled_call_is_not_retried(error):
    async def awaited(prompt):
        return model(prompt)

    model = raising(error())
    for reply in model, awaited:
        with pytest.raises(asyncio.CancelledError):
            play(reply, concurrency=1, backoff=0)
    assert len(model.prompts) == 2


def test_play_ends_when_the_users_loop_stops():
    loop, calls = asyncio.new_event_loop(), []

    async def reply(prompt):
        calls.append(asyncio.current_task())
        loop.stop()
        await loop.create_future()

    with futures.ThreadPoolExecutor(1) as pool:
        playing = []
        loop.call_soon(lambda: playing.append(pool.submit(play, reply, concurrency=1, loop=loop)))
        loop.run_forever()
        try:
            with pytest.raises(ValueError, match="loop= has stopped"):
                playing[0].result(PATIENCE)
        finally:
            calls[0].cancel()
            loop.run_until_complete(calls[0])
            loop.close()
    assert len(calls) == 1
