"""One game in play: its people's pages, its agents and its clock. Nothing is shown until it is on the disk."""

import asyncio
import json
import logging
import time
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cardcoop_agents import Agent, make_agent, turn_in
from cardcoop_agents.lookup import BuiltIn, default_agent
from cardcoop_env import files
from cardcoop_env.authoring import player_name
from cardcoop_env.engine import move_of
from cardcoop_env.present.match import DescribedMatch
from cardcoop_env.present.story import Story
from cardcoop_env.replay import PERSON, Ending, Playtest, ending_of
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.course import Course, Data
from cardcoop_experiments.play.web.threads import in_thread

LOOK_SECONDS = 2.5  # the least that an agent leaves a look in view, and the most once the looker's turn is over

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Page:
    """One connection. A seat of None watches a table with no people."""

    seat: int | None
    stale: asyncio.Event = field(default_factory=asyncio.Event)
    logged: int | None = None  # how much of the log it has
    closed: bool = False

    def close(self) -> None:
        self.closed = True
        self.stale.set()


def _choice(agent: Agent, match: DescribedMatch, first: bool) -> int:
    return move_of(agent, match, turn_in(match, agent, first))


class Table:
    """Every change names the number of moves that it follows, so one that comes twice or late does nothing."""

    def __init__(self, path: Path, course: Course, agents: Mapping[int, Agent]) -> None:
        self.path, self.course, self._agents = path, course, agents
        self.pages: list[Page] = []
        self.last_visit = time.monotonic()
        self._people = {seat for seat, who in enumerate(course.replay.seats) if who == PERSON}
        self._awaited = set(self._people) if course.clocked else set()
        self._zero: float | None = None  # when play would have begun, had the server never stopped
        self._lock = asyncio.Lock()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._have_moved: set[int] = set()
        self._hint: int | None = None
        self._looking = False
        self._trouble: str | None = None

    @property
    def playtest(self) -> Playtest:
        assert self.course.replay.playtest
        return self.course.replay.playtest

    @property
    def playing(self) -> bool:
        return self.playtest.status == "playing"

    @property
    def _running(self) -> bool:
        return self.playing and self._zero is not None

    @property
    def _mover(self) -> int:
        return int(self.course.positions[-1].game.seat)

    def _elapsed(self) -> float:
        return max(self.playtest.seconds, default=0.0) if self._zero is None else time.monotonic() - self._zero

    def join(self, seat: int | None) -> Page:
        others = [page for page in self.pages if page.seat == seat and not page.closed]
        if len(others) >= limits.PAGES_PER_SEAT:
            others[0].close()
        self.pages.append(page := Page(seat))
        self.ready(None)
        return page

    def part(self, page: Page) -> None:
        page.close()
        self.pages.remove(page)
        self.last_visit = time.monotonic()
        self._tell_all()

    def ready(self, seat: int | None) -> None:
        """Play starts with the first visitor or, against the clock, when every person is ready."""
        self._awaited -= {seat}
        if self.playing and self._zero is None and not self._awaited:
            self._zero = time.monotonic() - self._elapsed()
            if self.playtest.clock:
                self._start("clock", self._run_clock(self.playtest.clock))
            self.resume()
        self._tell_all()

    def resume(self) -> None:
        if self._running and self._mover in self._agents:
            self._trouble = None
            self._start("agents", self._run_agents())
            self._tell_all()

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    def _start(self, job: str, work: Coroutine[Any, Any, None]) -> None:
        if job in self._tasks and not self._tasks[job].done():
            work.close()
        else:
            self._tasks[job] = asyncio.create_task(work)

    def _tell_all(self) -> None:
        for page in self.pages:
            page.stale.set()

    async def move(self, seat: int | None, at: int, action: int, words: str = "") -> None:
        async with self._lock:
            if at == self.course.moves and self._running:
                if seat != self._mover:
                    raise ValueError("it is not your turn")
                if self.playtest.clock and self._elapsed() >= self.playtest.clock:
                    await in_thread(self._call_time)
                else:
                    await in_thread(self._make_move, action, words)
                    self._hint, self._trouble, self._looking = None, None, self.course.follows_look(at + 1)
                    if self._looking and seat != self._mover:
                        asyncio.get_running_loop().call_later(LOOK_SECONDS, self._end_look, at + 1)
            self._tell_all()
        self.resume()

    def _end_look(self, at: int) -> None:
        if at == self.course.moves:
            self._looking = False
            self._tell_all()

    def _make_move(self, action: int, words: str) -> None:
        replay, match = self.course.replay, self.course.match.clone()
        if action not in self.course.positions[-1].legal_actions():
            raise ValueError("that move is not open to you now")
        changes: Data = {"moves": [*replay.moves, match.action_name(action)]}
        if words.strip():
            if not isinstance(match, Story):
                raise ValueError("this game takes no narration")
            match.narrate(words)
            changes["narration"] = match.narration
        match.step(action)
        seconds = [*self.playtest.seconds, round(self._elapsed(), 3)]
        self._save({"seconds": seconds, **_ended(ending_of(match.position()))}, changes, match)

    def _call_time(self) -> None:
        self._save(_ended(ending_of(self.course.positions[-1], time_is_up=True)))

    def _save(self, playtest: Data, changes: Data | None = None, match: DescribedMatch | None = None) -> None:
        changes = {**(changes or {}), "playtest": self.playtest.model_copy(update=playtest)}
        replay = self.course.replay.model_copy(update=changes)
        try:
            files.replace({self.path: replay.as_text()})
        except OSError as error:
            logger.error("%s", error)
            raise ValueError("the server could not save the game, so nothing has changed; try again") from None
        self.course.extend(replay, match)

    async def abandon(self) -> None:
        async with self._lock:
            if self.playing:
                await in_thread(self._save, {"status": "abandoned"})
            self._tell_all()

    async def _run_clock(self, seconds: int) -> None:
        await asyncio.sleep(seconds - self._elapsed())
        async with self._lock:
            if self.playing and self._mover in self._people - {page.seat for page in self.pages}:
                await in_thread(self._save, {"status": "abandoned"})  # somebody who walked away has not lost
            elif self.playing:
                await in_thread(self._call_time)
            self._tell_all()

    async def _run_agents(self) -> None:
        while self._running and (seat := self._mover) in self._agents:
            at, asked, pause = self.course.moves, time.monotonic(), self.playtest.pace
            try:
                if self._looking and await in_thread(lambda: any(map(self.course.sees_look, self._people))):
                    pause = max(pause, LOOK_SECONDS)
                action = await in_thread(_choice, self._agents[seat], self.course.match, seat not in self._have_moved)
                self._have_moved.add(seat)
                await asyncio.sleep(asked + pause - time.monotonic())
                await self.move(seat, at, action)
            except (Exception, SystemExit):
                # The error may name the agent's cards, so only the host reads it.
                logger.exception("%s: the agent in seat %d failed", self.path.name, seat)
                self._trouble = f"The agent for {player_name(seat)} could not move. The server's terminal says why."
                self._tell_all()
                return

    def ask_hint(self, seat: int | None, at: int) -> None:
        if self.course.clocked:
            raise ValueError("there are no hints against the clock, since the adviser forgets nothing")
        if self._running and seat == self._mover and at == self.course.moves and self._hint is None:
            self._start("hint", self._find_hint(at, self.course.match))

    async def _find_hint(self, at: int, match: DescribedMatch) -> None:
        try:
            action = await in_thread(lambda: _choice(make_agent(_adviser(match), match.setup), match, first=True))
            async with self._lock:
                if at == self.course.moves and self.playing:
                    await in_thread(self._save, {"hints": sorted({*self.playtest.hints, at})})
                    self._hint = action
        except Exception:
            logger.exception("%s: no hint could be found", self.path.name)
            self._trouble = "No hint could be found. The server's terminal says why."
        self._tell_all()

    async def news(self, page: Page) -> str:
        """All that the page is told."""
        async with self._lock:
            return await in_thread(self._news, page, {other.seat for other in self.pages})

    def _news(self, page: Page, present: set[int | None]) -> str:
        course, seat, clock = self.course, page.seat, self.playtest.clock if self.playing else None
        may_move = self._running and seat is not None
        frame = course.frame(course.moves, course.viewer(seat, ended=not self.playing), may_move, self._looking)
        message = {
            "type": "table",
            **frame,
            "seat": seat,
            "about": course.about() if page.logged is None else None,
            "log_from": page.logged or 0,
            "log": course.log(course.moves, course.viewer(seat))[page.logged or 0 :],
            "status": self.playtest.status,
            "away": sorted(self._people - present),
            "awaited": sorted(self._awaited) if self.playing else [],
            "clock": clock and {"left": max(0, round(clock - self._elapsed(), 2)), "running": self._running},
            "hint": self._hint if frame["moves"] else None,
            "trouble": self._trouble,
            "stalled": self._trouble is not None and self._mover in self._agents,
        }
        page.logged = course.moves
        return json.dumps(message, separators=(",", ":"))


def _ended(ending: Ending | None) -> Data:
    return {"status": "finished", **ending._asdict()} if ending else {}


def _adviser(match: DescribedMatch) -> BuiltIn:
    team = default_agent(match.setup.name)
    return team if team == "scripted" or match.setup.spec.kind == "story" else BuiltIn("search")
