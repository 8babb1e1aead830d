"""A game in the browser: it keeps the open pages up to date, paces the agents, and runs the clock."""

import asyncio
import json
import logging
import time
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from anyio import to_thread
from starlette.concurrency import run_in_threadpool

from cardcoop_agents import Agent
from cardcoop_env import files
from cardcoop_env.authoring import player_name
from cardcoop_env.present.match import DescribedMatch
from cardcoop_env.replay import Playtest, Replay, ending_of
from cardcoop_experiments.play.game import Game
from cardcoop_experiments.play.history import History
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.foresight import Attempt, attempt, ends_the_game, prepare
from cardcoop_experiments.play.web.frames import frame_of, game_info

LOOK_SECONDS = 2.5  # an agent's look stays in view at least this long, and a look that ends a turn at most this long
READING_PACES = 3  # an agent waits this many times as long after a move that has consequences to read

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Page:
    """One open page. A seat of None watches a table with no people."""

    seat: int | None
    stale: asyncio.Event = field(default_factory=asyncio.Event)  # set when the page needs a new message
    log_length: int | None = None  # how many log entries it has been sent, or None before its first message
    farewell: str = "this seat is open in too many other pages; reload to take it back"  # if the table closes it
    answered: str | None = None  # the id of its latest request that has been dealt with
    begun: Attempt | None = None  # its seat's unfinished move, which is not saved and which no other page sees


class Table:
    """A request's `at` is the number of moves made before it, so one that comes twice or late changes nothing."""

    def __init__(self, path: Path, history: History, agent_for: Callable[[int], Agent], secret: bool) -> None:
        self.path, self.history, self._game = path, history, Game(history, path, self._write, agent_for)
        # The options cannot show a secret that the host fixed at its default value, so the caller is asked as well.
        self._has_secret = secret or history.setup.options != history.setup.for_seats.options
        self.pages: list[Page] = []
        self.last_visit = time.monotonic()
        self._not_ready = set(self._game.people) if history.clock else set()
        self._started: float | None = None  # when play would have begun, had the server never stopped
        self._lock = asyncio.Lock()
        self._tasks: dict[object, asyncio.Task[None]] = {}
        self._hints: dict[tuple[int, ...], int] = {}  # by the steps of the move that had been begun
        self._looking = False
        self._trouble: str | None = None
        self._invalid_reported: int | None = None
        self._next_game: str | None = None
        if self.playing and self._game.people:
            prepare(history.match)

    @property
    def playtest(self) -> Playtest:
        assert self.history.replay.playtest
        return self.history.replay.playtest

    @property
    def playing(self) -> bool:
        return self.playtest.status == "playing"

    @property
    def _running(self) -> bool:
        return self.playing and self._started is not None

    def _elapsed(self) -> float:
        return max(self.playtest.seconds, default=0.0) if self._started is None else time.monotonic() - self._started

    def viewer(self, seat: int | None, ended: bool = False) -> int | None:
        """Whose view a link to this seat shows. A watch link has no seat.

        The spectator's view holds the host's secret, which outlives the game. So no link ever shows that view of a
        game that has one, and a watch link follows the first seat.
        """
        if self._has_secret:
            return 0 if seat is None else seat
        return None if ended else seat

    def connect(self, seat: int | None) -> Page:
        others = [page for page in self.pages if page.seat == seat]
        if len(others) >= limits.PAGES_PER_SEAT:
            self.disconnect(others[0])
        self.pages.append(page := Page(seat))
        self.ready(None)
        return page

    def disconnect(self, page: Page) -> None:
        self._broadcast()  # to this page too, so that its connection ends
        self.pages = [other for other in self.pages if other is not page]
        self.last_visit = time.monotonic()

    def dismiss(self, seat: int | None, reason: str) -> None:
        for page in [page for page in self.pages if page.seat == seat]:
            page.farewell = reason
            self.disconnect(page)

    def offer_next_game(self, state: Literal["offered", "set"]) -> None:
        """Once this game has ended, its people can ask for another, or join the one that has been set."""
        if state != self._next_game:
            self._next_game = state
            self._broadcast()

    def ready(self, seat: int | None) -> None:
        """Play starts with the first visitor or, against the clock, when every person is ready."""
        self._not_ready -= {seat}
        if self.playing and self._started is None and not self._not_ready:
            self._started = time.monotonic() - self._elapsed()
            if self.playtest.clock:
                self._start(self._run_clock, self.playtest.clock)
            self.start_agents()
        self._broadcast()

    def start_agents(self) -> None:
        if self._running and self._game.mover in self._game.agents:
            self._trouble = None
            self._start(self._run_agents)
            self._broadcast()

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    def _start(self, job: Callable[..., Coroutine[None, None, None]], *arguments: object) -> None:
        """Runs the job in the background, unless it is running already."""
        if not self._is_doing(job):
            self._tasks[job] = asyncio.create_task(job(*arguments))

    def _is_doing(self, job: object) -> bool:
        return job in self._tasks and not self._tasks[job].done()

    def _broadcast(self) -> None:
        for page in self.pages:
            page.stale.set()

    def _write(self, replay: Replay, match: DescribedMatch) -> None:
        try:
            files.replace({self.path: replay.as_text()})
        except OSError as error:
            logger.error("%s", error)
            raise ValueError("the server could not save the game, so nothing has changed; try again") from None
        # The host hears of a text agent after its first move, after each invalid reply, and at the end.
        ended, invalid = replay.playtest and replay.playtest.status != "playing", self._game.ledger.invalid_replies
        if (summary := self._game.reply_summary()) and (ended or invalid != self._invalid_reported):
            logger.warning("%s: %s", self.path.name, summary)
            self._invalid_reported = invalid

    async def move(self, page: Page, at: int, steps: Sequence[int], words: str = "") -> None:
        """A person's move, or its first steps. It raises unless the move is begun, is made or was made before."""
        async with self._lock:
            if self.history.has_move(at, page.seat, steps, words):
                return
            await self._keep_time()
            self._require_turn(page.seat, at)
            tried = await run_in_threadpool(attempt, self.history.match, steps, self.history.clock)
            if tried.whole:
                await self._make_move(tried.steps, words)
            else:
                page.begun = tried
                page.stale.set()
        self.start_agents()

    def _require_turn(self, seat: int | None, at: int) -> None:
        if at != self.history.length:
            raise ValueError("your move was not made, since this seat had already moved on another page")
        if not self.playing:
            raise ValueError("your move was not made, since the game had ended")
        if not self._running:
            raise ValueError("your move was not made, since the clock is stopped until everybody is ready")
        if seat != self._game.mover:
            raise ValueError("it is not your turn")

    async def take_back(self, page: Page) -> None:
        async with self._lock:
            page.begun = None
            page.stale.set()

    async def _make_move(self, steps: Sequence[int], words: str = "") -> None:
        mover = self._game.mover
        await run_in_threadpool(self._game.step, *steps, words=words, seconds=self._elapsed())
        self._hints, self._trouble, self._looking = {}, None, self.history.follows_look(self.history.length)
        for page in self.pages:
            page.begun = None
        if self._looking and mover != self._game.mover:
            asyncio.get_running_loop().call_later(LOOK_SECONDS, self._end_look, self.history.length)
        self._broadcast()

    def _end_look(self, at: int) -> None:
        if at == self.history.length:
            self._looking = False
            self._broadcast()

    async def _keep_time(self) -> None:
        """A move may come after the time is up and before the clock's own task has run."""
        if self._running and self.playtest.clock and self._elapsed() >= self.playtest.clock:
            await run_in_threadpool(self._end_on_time)
            self._broadcast()

    def _end_on_time(self) -> None:
        if ending := ending_of(self.history.positions[-1], time_is_up=True):
            self._game.update_playtest(status="finished", **ending._asdict())

    async def abandon(self, seat: int | None = None) -> None:
        """`seat` is that of the person who leaves, if it is not the host or somebody watching."""
        async with self._lock:
            if self.playing:
                await run_in_threadpool(self._game.update_playtest, status="abandoned", left_by=seat)
            self._broadcast()

    async def _run_clock(self, seconds: int) -> None:
        await asyncio.sleep(seconds - self._elapsed())
        async with self._lock:
            if self.playing and self._game.mover in self._away():  # somebody who walked away has not lost
                await run_in_threadpool(self._game.update_playtest, status="abandoned", left_by=self._game.mover)
            elif self.playing:
                await run_in_threadpool(self._end_on_time)
            self._broadcast()

    def _away(self) -> list[int]:
        return sorted(set(self._game.people) - {page.seat for page in self.pages})

    def _agents_pause(self) -> float:
        """The seconds that people are given to take in the last move."""
        at, view, pause = self.history.length, self.history.view, self.playtest.pace
        if pause and at and self.history.log_entries(at - 1, at, None)[0]["notes"]:
            pause *= READING_PACES
        if self._looking and any(view(at, seat, looking=True) != view(at, seat) for seat in self._game.people):
            pause = max(pause, LOOK_SECONDS)
        return pause

    async def _run_agents(self) -> None:
        while self._running and (seat := self._game.mover) in self._game.agents:
            asked = time.monotonic()
            try:
                pause = await run_in_threadpool(self._agents_pause)
                # The thread is abandoned so that Ctrl-C does not wait for an agent that is thinking.
                action = await to_thread.run_sync(self._game.agent_action, abandon_on_cancel=True)
                await asyncio.sleep(asked + pause - time.monotonic())
                async with self._lock:
                    await self._keep_time()
                    if self.playing:
                        await self._make_move([action])
            except (Exception, SystemExit):
                # The error may name the agent's cards, so only the host reads it.
                logger.exception("%s: the agent in seat %d failed", self.path.name, seat)
                self._trouble = f"The agent for {player_name(seat)} could not move. The server's terminal says why."
                self._broadcast()
                return

    def ask_hint(self, page: Page, at: int) -> None:
        if self.history.clock:
            raise ValueError("there are no hints against the clock, since the adviser forgets nothing")
        steps, match, _ = self._move_so_far(page)
        if self._running and page.seat == self._game.mover and at == self.history.length and steps not in self._hints:
            self._start(self._find_hint, at, steps, match)

    def _move_so_far(self, page: Page) -> Attempt:
        return page.begun if page.begun and self.playing else Attempt((), self.history.match, whole=False)

    async def _find_hint(self, at: int, steps: tuple[int, ...], match: DescribedMatch) -> None:
        try:
            action = await to_thread.run_sync(self._game.hint, match, abandon_on_cancel=True)
            async with self._lock:
                if at == self.history.length and self.playing:
                    await run_in_threadpool(self._game.update_playtest, hints=sorted({*self.playtest.hints, at}))
                    self._hints[steps] = action
        except Exception:
            logger.exception("%s: no hint could be found", self.path.name)
            self._trouble = "No hint could be found. The server's terminal says why."
        self._broadcast()

    async def message_for(self, page: Page) -> str:
        """All that the page is told. `TableMessage` in types.js describes it."""
        async with self._lock:
            page.stale.clear()  # not before the lock is held, or a move and its answer would take two messages
            return await run_in_threadpool(self._message_for, page, self._away(), page.answered)

    def _message_for(self, page: Page, away: list[int], answered: str | None) -> str:
        history, seat, clock = self.history, page.seat, self.playtest.clock if self.playing else None
        may_move, viewer = self._running and seat is not None, self.viewer(seat, ended=not self.playing)
        steps, match, _ = self._move_so_far(page)
        frame = frame_of(history, history.length, viewer, may_move, self._looking, match.position())
        for move in frame["moves"]:
            move["final"] = len(frame["moves"]) > 1 and ends_the_game(match, move["action"])
        message = {
            "type": "table",
            **frame,
            "begun": steps,
            "answered": answered,
            "seat": seat,
            "about": game_info(history) if page.log_length is None else None,
            "log_from": page.log_length or 0,
            "log": history.log_entries(page.log_length or 0, history.length, self.viewer(seat)),
            "status": self.playtest.status,
            "left_by": self.playtest.left_by,
            "away": away,
            "awaited": sorted(self._not_ready) if self.playing else [],
            "clock": clock and {"left": max(0, round(clock - self._elapsed(), 2)), "running": self._running},
            "hint": self._hints.get(steps) if frame["moves"] else None,
            "seeking_hint": bool(frame["moves"]) and self._is_doing(self._find_hint),
            "next_game": None if self.playing else self._next_game,
            "trouble": self._trouble,
            "stalled": self._trouble is not None and self._game.mover in self._game.agents,
        }
        page.log_length = history.length
        return json.dumps(message, separators=(",", ":"))
