"""All of a server's tables, and the folder that they live in.

Each game is a replay, `<name>.json`. Beside it, `.links/<name>` holds a digest of each seat's link, so that a link
outlives the server and cannot be read back from it. A table is in memory only while it is in use.
"""

import asyncio
import logging
import secrets
import time
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from random import Random
from typing import Literal

from anyio import to_thread
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from cardcoop_agents import Agent
from cardcoop_env import files
from cardcoop_env.replay import PERSON, Replay
from cardcoop_experiments.play.history import History
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.catalog import Catalog, TableSettings
from cardcoop_experiments.play.web.scenes import Json
from cardcoop_experiments.play.web.table import Table

LINKS = ".links"

logger = logging.getLogger(__name__)


class Links(BaseModel):
    format: Literal[1]
    seats: dict[str, int | None]  # by the digest of the link's token
    secret: bool = False  # whether the host fixed a secret option, which these links must never show


class Lobby:
    def __init__(self, folder: Path, catalog: Catalog, max_tables: int, rng: Random) -> None:
        self.folder, self.catalog, self.max_tables, self._rng = folder, catalog, max_tables, rng
        self._tables: dict[str, Table] = {}
        self._loading: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._being_set = 0
        self._links: dict[str, Links] = {}
        for path in folder.glob(f"{LINKS}/[!.]*"):
            try:
                self._links[path.name] = Links.model_validate_json(path.read_bytes())
            except (ValueError, OSError):
                logger.warning("%s cannot be read, so the links of that game will not work", path)

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def read(self, name: str) -> Replay:
        return Replay.parse(files.read(self._path(name)))

    def _require_room(self) -> None:
        """Drops the idle tables from memory first."""
        for name, table in list(self._tables.items()):
            idle = time.monotonic() - table.last_visit
            if not table.pages and idle > (limits.IDLE_SECONDS if table.playing else 60):
                self._tables.pop(name).stop()
        if sum(table.playing for table in self._tables.values()) + self._being_set >= self.max_tables:
            raise HTTPException(503, f"all {self.max_tables} tables are in use; try again when a game has ended")

    def _new_table(self, name: str, replay: Replay, secret: bool) -> Table:
        def agent_for(seat: int) -> Agent:
            """Each seat has an agent to itself, whose seed is unrelated to the deal's."""
            return self.catalog.agent(replay.seats[seat], history.setup, self._rng.getrandbits(32))

        history = History(replay)
        if not replay.playtest:
            raise ValueError("this game has been played on elsewhere")
        return Table(self._path(name), history, agent_for, secret)

    async def set_table(self, settings: TableSettings) -> list[Json]:
        """Gives the link of each person's seat or, if there is none, one to watch by. They are never given again."""
        self._require_room()
        name = f"{settings.game}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"
        people: list[int | None] = [seat for seat, who in enumerate(settings.seats) if who == PERSON]
        tokens = {secrets.token_urlsafe(24): seat for seat in people or [None]}
        seats = {files.digest_of(token): seat for token, seat in tokens.items()}
        links = Links(format=1, seats=seats, secret=self.catalog.has_secret(settings.game))

        def create() -> Table:
            table = self._new_table(name, self.catalog.deal(settings, self._rng), links.secret)
            record = table.history.replay.as_text()
            files.replace({self.folder / LINKS / name: links.model_dump_json(), table.path: record})
            return table

        self._being_set += 1
        try:
            self._tables[name] = await to_thread.run_sync(create, abandon_on_cancel=True)
        finally:
            self._being_set -= 1
        self._links[name] = links
        return [{"seat": seat, "link": f"/seat/{token}"} for token, seat in tokens.items()]

    async def seat_of(self, token: str) -> tuple[Table, int | None]:
        digest = files.digest_of(token)
        for name, links in self._links.items():
            if digest in links.seats:
                return await self.table(name), links.seats[digest]
        raise HTTPException(404, "this link leads to no seat; ask the host for it again")

    async def table(self, name: str) -> Table:
        async with self._loading[name]:
            if name not in self._tables:
                self._tables[name] = await self._load(name)
        self._tables[name].last_visit = time.monotonic()
        return self._tables[name]

    async def _load(self, name: str) -> Table:
        secret = name in self._links and self._links[name].secret
        try:
            replay = await to_thread.run_sync(self.read, name)
            table = await to_thread.run_sync(self._new_table, name, replay, secret, abandon_on_cancel=True)
        except (ValueError, OSError) as error:
            # The reason may name a move or a card, so only the host reads it.
            logger.error("cannot open %s: %s", self._path(name), error)
            raise ValueError("this game cannot be opened; the server's terminal says why") from None
        if table.playing:
            self._require_room()
        return table

    def _saved_names(self) -> list[str]:
        paths = sorted(self.folder.glob("*.json"), key=lambda path: path.stat().st_mtime, reverse=True)
        return [path.stem for path in paths]

    def saved_games(self) -> list[Json]:
        """The latest games, with nothing that a seat at one of them does not know."""
        games = []
        for name in self._saved_names()[: limits.LISTED_GAMES]:
            with suppress(ValueError, OSError):
                replay = self.read(name)
                settings = replay.model_dump(include={"game", "variants", "seats"})
                facts = {"opened", "names", "status", "outcome", "winners"}
                playtest = replay.playtest.model_dump(include=facts) if replay.playtest else {}
                games.append({"name": name, "moves": len(replay.moves), **settings, **playtest})
        return games

    async def saved_name(self, name: str) -> str:
        """A name from a page is used only if it is that of a game in the folder."""
        if name not in await to_thread.run_sync(self._saved_names):
            raise HTTPException(404, "there is no such game in the server's folder")
        return name
