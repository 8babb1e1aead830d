"""All of a server's tables, and the folder that they live in.

Each game is a replay, `<name>.json`. Beside it, `.links/<name>` holds a digest of each seat's link, so that a link
outlives the server and cannot be read back from it. A table is in memory only while it is in use.
"""

import asyncio
import hmac
import logging
import secrets
import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from random import Random
from typing import Literal

from anyio import to_thread
from pydantic import BaseModel
from starlette.exceptions import HTTPException

import cardcoop_env as cc
from cardcoop_agents import Agent
from cardcoop_env import files
from cardcoop_env.replay import PERSON, Replay
from cardcoop_experiments.play.history import History
from cardcoop_experiments.play.web import limits, saved
from cardcoop_experiments.play.web.catalog import Catalog, TableSettings
from cardcoop_experiments.play.web.scenes import Json
from cardcoop_experiments.play.web.table import Table

LINKS = ".links"

logger = logging.getLogger(__name__)


class Links(BaseModel):
    format: Literal[1]
    seats: dict[str, int | None]  # by the digest of the link's token
    secret: bool = False  # whether the host fixed a secret option, which these links must never show
    settings: TableSettings | None = None  # with which the same people can play again
    follows: str | None = None  # the name of the game after which they asked for this one


def _linked_seats(seats: list[str]) -> list[int | None]:
    """The people's seats or, if there is none, None for a link to watch by."""
    return [seat for seat, who in enumerate(seats) if who == PERSON] or [None]


class Lobby:
    def __init__(self, folder: Path, catalog: Catalog, max_tables: int, rng: Random) -> None:
        self.folder, self.catalog, self.max_tables, self._rng = folder, catalog, max_tables, rng
        self.saved = saved.SavedGames(folder)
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
        return saved.read(self._path(name))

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

    async def set_table(self, settings: TableSettings) -> Json:
        """Gives the table's name and its links, which are never given again."""
        tokens = {secrets.token_urlsafe(24): seat for seat in _linked_seats(settings.seats)}
        seats = {files.digest_of(token): seat for token, seat in tokens.items()}
        name = await self._set_table(settings, seats)
        return {"name": name, "links": [{"seat": seat, "link": f"/seat/{token}"} for token, seat in tokens.items()]}

    async def _set_table(
        self, settings: TableSettings, seats: dict[str, int | None], follows: str | None = None
    ) -> str:
        self._require_room()
        name = f"{settings.game}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"
        secret = self.catalog.has_secret(settings.game)
        links = Links(format=1, seats=seats, secret=secret, settings=settings, follows=follows)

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
        return name

    async def seat_of(self, token: str) -> tuple[Table, int | None]:
        digest = files.digest_of(token)
        if name := next((name for name, links in self._links.items() if digest in links.seats), None):
            table = await self.table(name)
            if digest in (seats := self._links[name].seats):  # the host may have replaced the link meanwhile
                if self._settings_after(name):
                    table.offer_next_game("set" if self._game_after(name) else "offered")
                return table, seats[digest]
        raise HTTPException(404, "this link leads to no seat; ask the host for a new one")

    def _game_after(self, name: str) -> str | None:
        return next((later for later, links in self._links.items() if links.follows == name), None)

    def _settings_after(self, name: str) -> TableSettings | None:
        """Those of another game for the same people. A table with a secret stays the host's to set."""
        links = self._links[name]
        if not links.settings or PERSON not in links.settings.seats or links.settings.game not in self.catalog.specs:
            return None
        return None if links.secret or self.catalog.has_secret(links.settings.game) else links.settings

    async def play_again(self, token: str) -> str:
        """The link to the same seat in the next game, which is set when the first of its people asks."""
        table, seat = await self.seat_of(token)
        name = table.path.stem
        if table.playing or not (settings := self._settings_after(name)):
            raise ValueError("another game cannot be set from this table; ask the host for one")
        async with self._loading[name]:
            later = self._game_after(name) or await self._set_table(settings, {}, follows=name)
        table.offer_next_game("set")
        # It is made from the old token, so a request that is sent again gets the same link.
        new_token = hmac.new(token.encode(), later.encode(), "sha256").hexdigest()[:48]
        async with self._loading[later]:
            if seat not in self._links[later].seats.values():
                self._links[later] = await to_thread.run_sync(self._replace_link, later, seat, new_token)
        if files.digest_of(new_token) not in self._links[later].seats:
            raise ValueError("your seat in the next game has another link; ask the host for it")
        return f"/seat/{new_token}"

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

    async def saved_name(self, name: str) -> str:
        """A name from a page is used only if it is that of a game in the folder."""
        if not await to_thread.run_sync(self.saved.has, name):
            raise HTTPException(404, "there is no such game in the server's folder")
        return name

    async def new_link(self, name: str, seat: int | None) -> Json:
        """The seat's old link stops working, and its pages are closed."""
        token = secrets.token_urlsafe(24)
        async with self._loading[name]:
            self._links[name] = await to_thread.run_sync(self._replace_link, name, seat, token)
            if name in self._tables:
                self._tables[name].dismiss(seat, "the host has given this seat a new link; ask the host for it")
        return {"seat": seat, "link": f"/seat/{token}"}

    def _replace_link(self, name: str, seat: int | None, token: str) -> Links:
        replay = self.read(name)
        if not replay.playtest or seat not in _linked_seats(replay.seats):
            raise HTTPException(404, "only a person's seat has a link, or else a table with no people")
        # If the record of the links is lost, nothing says whether the host fixed a secret, so one is assumed.
        may_be_secret = replay.game not in cc.games() or any(
            one.secret for one in cc.spec(replay.game).options.values()
        )
        links = self._links.get(name) or Links(format=1, seats={}, secret=may_be_secret)
        kept = {digest: other for digest, other in links.seats.items() if other != seat}
        links = links.model_copy(update={"seats": kept | {files.digest_of(token): seat}})
        files.replace({self.folder / LINKS / name: links.model_dump_json()})
        return links

    async def abandon(self, name: str) -> None:
        """A table that is not in memory is ended in its file, since there may be no room or no agent to open it."""
        async with self._loading[name]:
            if name in self._tables:
                await self._tables[name].abandon()
            else:
                await to_thread.run_sync(self._abandon_file, name)

    def _abandon_file(self, name: str) -> None:
        replay = self.read(name)
        if replay.playtest and replay.playtest.status == "playing":
            playtest = replay.playtest.model_copy(update={"status": "abandoned"})
            files.replace({self._path(name): replay.model_copy(update={"playtest": playtest}).as_text()})
