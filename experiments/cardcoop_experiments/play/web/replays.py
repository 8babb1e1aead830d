"""The replays that pages have open."""

import asyncio
import re
import secrets
from collections import OrderedDict

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

import cardcoop_env as cc
from cardcoop_env.replay import Replay
from cardcoop_experiments.play.history import History
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.frames import game_info
from cardcoop_experiments.play.web.scenes import Json


class OpenReplays:
    """A page knows its replay by a random key. When there are too many, the one that was used longest ago closes."""

    def __init__(self) -> None:
        self._open: OrderedDict[str, tuple[History, int | None]] = OrderedDict()
        self._loading = asyncio.Semaphore(limits.OPEN_REPLAYS)

    async def load(self, replay: Replay) -> History:
        if self._loading.locked():
            raise HTTPException(503, "too many replays are being opened; try again in a moment")
        async with self._loading:
            return await run_in_threadpool(History, replay)

    def open(self, history: History, only_seat: int | None = None) -> Json:
        """If `only_seat` is given, no other view may be shown."""
        self._open[key := secrets.token_urlsafe(24)] = history, only_seat
        if len(self._open) > limits.OPEN_REPLAYS:
            self._open.popitem(last=False)
        described = {"length": history.length, "about": game_info(history), "file_name": file_name(history.replay)}
        return {"key": key, "only": only_seat, **described}

    def __getitem__(self, key: str) -> tuple[History, int | None]:
        if key not in self._open:
            raise HTTPException(404, "that replay is no longer open")
        self._open.move_to_end(key)
        return self._open[key]


def file_name(replay: Replay) -> str:
    """Such as "rummy_4x4-jokers-2030-01-02-15-04-05". A game that was not played at a table is known by its deal."""
    which = replay.playtest.opened[:19] if replay.playtest else f"seed {replay.seed} {replay.slot} {replay.deal}"
    return re.sub(r"(?a)\W+|(?<=\d)T", "-", " ".join([replay.game, *replay.variants, which]))


def parse_upload(content: bytes) -> Replay:
    """Unlike a replay on the host's disk, it may not name a file for the server to read."""
    replay = Replay.parse(content)
    if len(replay.moves) > limits.REPLAY_MOVES:
        raise ValueError(f"it has more than {limits.REPLAY_MOVES:,} moves")
    options = cc.spec(replay.game).options if replay.game in cc.games() else {}
    for name, option in options.items():
        if option.load and not isinstance(replay.options.get(name), dict | None):
            raise ValueError(f"its option {name} could name a file; put it in the server's folder to open it")
    return replay
