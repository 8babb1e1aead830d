"""The host's list of the games in the folder. `SavedGame` in types.js describes a row."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import cardcoop_env as cc
from cardcoop_env import files
from cardcoop_env.replay import MAX_BYTES, Ending, Replay, ending_of
from cardcoop_experiments.play.web import limits
from cardcoop_experiments.play.web.scenes import Json


def read(path: Path) -> Replay:
    return Replay.parse(files.read_at_most(path, MAX_BYTES))


def _ending(replay: Replay) -> Ending | None:
    if replay.playtest:
        return Ending(replay.playtest.outcome, replay.playtest.winners) if replay.playtest.outcome else None
    with suppress(Exception):  # one odd file must not take the list away
        return ending_of(replay.final_position().position())
    return None


def _row(path: Path, modified: float) -> Json | None:
    """It holds nothing that a seat at the table does not know. A file that is no replay has no row."""
    try:
        replay = read(path)
        spec = cc.spec(replay.game) if replay.game in cc.games() else None  # a file must not make us import anything
    except (ValueError, OSError):
        return None
    ending = _ending(replay)
    return {
        "name": path.stem,
        "title": spec.title if spec else replay.game,
        "kind": spec.kind if spec else None,
        **replay.model_dump(include={"game", "variants", "seats"}),
        "moves": len(replay.moves),
        "opened": datetime.fromtimestamp(modified, UTC).isoformat(timespec="seconds"),
        "names": [],
        "status": "finished" if ending else "unfinished",
        **(replay.playtest.model_dump(include={"opened", "names", "status"}) if replay.playtest else {}),
        **(ending._asdict() if ending else {"outcome": None, "winners": []}),
    }


class SavedGames:
    """The host's page asks every few seconds, so a file is read again only if it has changed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._rows: dict[tuple[str, int, int, int], Json | None] = {}

    def _files(self) -> list[os.DirEntry[str]]:
        entries = os.scandir(self._folder) if self._folder.is_dir() else ()
        return [entry for entry in entries if entry.name.endswith(".json") and entry.is_file()]

    def has(self, name: str) -> bool:
        return any(entry.name == f"{name}.json" for entry in self._files())

    def page(self, number: int) -> Json:
        """Tables in play come first, and then the latest. A move changes no row's place."""
        earlier, rows = self._rows, {}
        for entry in self._files():
            with suppress(OSError):  # it has just been deleted
                stat = entry.stat()
                key = entry.name, stat.st_ino, stat.st_size, stat.st_mtime_ns
                rows[key] = earlier[key] if key in earlier else _row(Path(entry), stat.st_mtime)
        self._rows = rows
        games = sorted(
            filter(None, rows.values()),
            key=lambda row: (row["status"] == "playing", row["opened"], row["name"]),
            reverse=True,
        )
        pages = [games[at : at + limits.LISTED_GAMES] for at in range(0, len(games), limits.LISTED_GAMES)] or [[]]
        number = min(number, len(pages) - 1)
        return {"saved": pages[number], "page": number, "pages": len(pages)}
