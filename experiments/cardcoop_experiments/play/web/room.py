"""All of a server's tables, and the folder that they live in.

Each game is a replay, `<name>.json`. Beside it, `.links/<name>` holds a digest of each seat's link, so that a link
outlives the server and cannot be read back from it. A table is in memory only while it is in use.
"""

import asyncio
import logging
import secrets
import time
from collections import OrderedDict
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from random import Random, SystemRandom
from typing import Literal, NamedTuple

from pydantic import BaseModel

from cardcoop_env import files
from cardcoop_env.replay import PERSON, Replay
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.course import Course, Data
from cardcoop_experiments.play.web.offer import Offer, Order
from cardcoop_experiments.play.web.table import Table
from cardcoop_experiments.play.web.threads import in_thread

LINKS = ".links"

logger = logging.getLogger(__name__)


class Links(BaseModel):
    format: Literal[1]
    seats: dict[str, int | None]  # by the digest of the link's token
    secret: bool = False  # whether the host fixed a secret option, which these links must never show


class Review(NamedTuple):
    """A replay that a page has open."""

    course: Course
    only_seat: int | None = None  # whose view alone may be shown


class Room:
    def __init__(
        self, folder: Path, offer: Offer, max_tables: int = limits.TABLES, chance: Random | None = None
    ) -> None:
        self.folder, self.offer, self.max_tables = folder, offer, max_tables
        self._chance = chance or SystemRandom()
        self._tables: dict[str, Table] = {}
        self._loading: dict[str, asyncio.Task[Table]] = {}
        self._being_set = self._being_read = 0
        self._reviews: OrderedDict[str, Review] = OrderedDict()
        self._seats: dict[str, tuple[str, int | None]] = {}
        self._with_secret: set[str] = set()
        for path in folder.glob(f"{LINKS}/[!.]*"):
            try:
                links = Links.model_validate_json(path.read_bytes())
            except (ValueError, OSError):
                logger.warning("%s cannot be read, so the links of that game will not work", path)
            else:
                self._remember(path.name, links)

    def _remember(self, name: str, links: Links) -> None:
        self._seats |= {digest: (name, seat) for digest, seat in links.seats.items()}
        if links.secret:
            self._with_secret.add(name)

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def _read(self, name: str) -> Replay:
        return Replay.parse(files.read(self._path(name)))

    def _make_room(self) -> None:
        for name, table in list(self._tables.items()):
            idle = time.monotonic() - table.last_visit
            if not table.pages and idle > (limits.IDLE_SECONDS if table.playing else 60):
                self._tables.pop(name).stop()

    def _require_room(self) -> None:
        self._make_room()
        if sum(table.playing for table in self._tables.values()) + self._being_set >= self.max_tables:
            raise limits.FullError(f"all {self.max_tables} tables are in use; try again when a game has ended")

    def _seated(self, name: str, replay: Replay, secret: bool) -> Table:
        course = Course(replay, secret)
        if not replay.playtest:
            raise ValueError("this game has been played on elsewhere")
        seats = enumerate(replay.seats) if replay.playtest.status == "playing" else ()
        # A seat has an agent to itself, whose seed is unrelated to the deal's.
        agents = {
            seat: self.offer.agent(who, course.setup, self._chance.getrandbits(32))
            for seat, who in seats
            if who != PERSON
        }
        return Table(self._path(name), course, agents)

    async def set_table(self, order: Order) -> list[Data]:
        """Gives the link of each person's seat or, if there is none, one to watch by. They are never given again."""
        self._require_room()
        name = f"{order.game}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"
        people: list[int | None] = [seat for seat, who in enumerate(order.seats) if who == PERSON]
        tokens = {secrets.token_urlsafe(24): seat for seat in people or [None]}
        seats = {files.digest_of(token): seat for token, seat in tokens.items()}
        links = Links(format=1, seats=seats, secret=self.offer.has_secret(order.game))

        def lay() -> Table:
            table = self._seated(name, self.offer.deal(order, self._chance), links.secret)
            record = table.course.replay.as_text()
            files.replace({self.folder / LINKS / name: links.model_dump_json(), table.path: record})
            return table

        self._being_set += 1
        try:
            self._tables[name] = await in_thread(lay)
        finally:
            self._being_set -= 1
        self._remember(name, links)
        return [{"seat": seat, "link": f"/seat/{token}"} for token, seat in tokens.items()]

    async def seat_of(self, token: str) -> tuple[Table, int | None]:
        if (digest := files.digest_of(token)) not in self._seats:
            raise limits.UnknownError("this link leads to no seat; ask the host for it again")
        name, seat = self._seats[digest]
        return await self._table(name), seat

    async def _table(self, name: str) -> Table:
        if name not in self._tables:
            if name not in self._loading:
                self._loading[name] = asyncio.create_task(self._load(name))
            await asyncio.shield(self._loading[name])
        self._tables[name].last_visit = time.monotonic()
        return self._tables[name]

    async def _load(self, name: str) -> Table:
        try:
            table = await in_thread(lambda: self._seated(name, self._read(name), name in self._with_secret))
        except (ValueError, OSError) as error:
            # The reason may name a move or a card, so only the host reads it.
            logger.error("cannot open %s: %s", self._path(name), error)
            raise ValueError("this game cannot be opened; the server's terminal says why") from None
        finally:
            del self._loading[name]
        if table.playing:
            self._require_room()
        self._tables[name] = table
        return table

    def _saved_names(self) -> list[str]:
        paths = sorted(self.folder.glob("*.json"), key=lambda path: path.stat().st_mtime, reverse=True)
        return [path.stem for path in paths]

    def saved_games(self) -> list[Data]:
        """The latest games, with nothing that a seat at one of them does not know."""
        games = []
        for name in self._saved_names()[: limits.LISTED_GAMES]:
            with suppress(ValueError, OSError):
                replay = self._read(name)
                facts = {"opened", "names", "status", "outcome", "winners"}
                games.append(
                    {
                        "name": name,
                        "moves": len(replay.moves),
                        **replay.model_dump(include={"game", "variants", "seats"}),
                        **(replay.playtest.model_dump(include=facts) if replay.playtest else {}),
                    }
                )
        return games

    async def _listed(self, name: str) -> str:
        if name not in await in_thread(self._saved_names):
            raise limits.UnknownError("there is no such game in the server's folder")
        return name

    async def abandon(self, name: str) -> None:
        await (await self._table(await self._listed(name))).abandon()

    async def review_saved(self, name: str) -> Data:
        replay = await in_thread(self._read, await self._listed(name))
        if replay.playtest and replay.playtest.status == "playing":
            raise ValueError("a game's replay opens once it has ended")
        return await self.review(replay)

    async def review_own(self, token: str) -> Data:
        table, seat = await self.seat_of(token)
        if table.playing:
            raise ValueError("a game's replay opens once it has ended")
        return self._open(Review(table.course, table.course.viewer(seat, ended=True)))

    async def review(self, replay: Replay) -> Data:
        if self._being_read >= limits.OPEN_REPLAYS:
            raise limits.FullError("too many replays are being opened; try again in a moment")
        self._being_read += 1
        try:
            return self._open(Review(await in_thread(Course, replay)))
        finally:
            self._being_read -= 1

    def _open(self, review: Review) -> Data:
        self._reviews[key := secrets.token_urlsafe(24)] = review
        if len(self._reviews) > limits.OPEN_REPLAYS:
            self._reviews.popitem(last=False)
        return {"key": key, "length": review.course.moves, "about": review.course.about(), "only": review.only_seat}

    def reviewed(self, key: str) -> Review:
        if key not in self._reviews:
            raise limits.UnknownError("that replay is no longer open")
        self._reviews.move_to_end(key)
        return self._reviews[key]

    def close(self) -> None:
        for table in self._tables.values():
            table.stop()
