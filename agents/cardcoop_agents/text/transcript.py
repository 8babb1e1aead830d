"""A JSON Lines file of prompts and replies, which any number of threads and processes may add to."""

import hashlib
import json
import os
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

FORMAT = 1
# A reply is reused only where all of these are equal.
QUESTION = ("model", "evaluation", "deal", "step", "seat", "repeat", "attempt", "prompt")
_LINE_START = f'{{"format": {FORMAT}, "model": '
_DECODER = json.JSONDecoder()
_writing = threading.Lock()  # spares threads the file lock's polling


def key_of(question: Mapping[str, Any]) -> bytes:
    return hashlib.sha256(json.dumps([question[name] for name in QUESTION]).encode()).digest()


def lock_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.lock")


def _objects_in(line: str) -> Iterator[dict[str, Any]]:
    """The line's whole JSON objects. Files that were joined may leave two on a line, or one after a torn one."""
    end = 0
    for opening in re.finditer(r'{\s*"', line):
        if opening.start() >= end:
            with suppress(ValueError):
                found, end = _DECODER.raw_decode(line, opening.start())
                yield found


def _begins_as_ours(line: str) -> bool:
    return _LINE_START.startswith(line.strip()[: len(_LINE_START)])


def _records(path: Path, holding: str) -> Iterator[dict[str, Any]]:
    """The first record, which shows whose file this is, and those with the text `holding`. Torn lines are skipped."""
    foreign, is_ours = f"{path} is not a cardcoop transcript in UTF-8 JSON Lines; choose another file", False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            if is_ours and holding not in line:
                continue
            for record in _objects_in(line):
                if "reply" in record and (found := record.get("format", FORMAT)) != FORMAT:
                    raise ValueError(f"{path} is a transcript of format {found!r}, and this reads only {FORMAT}")
                if not (isinstance(record.get("reply"), str) and {*QUESTION} <= {*record}):
                    raise ValueError(foreign)
                is_ours = True
                yield record
            if not (is_ours or _begins_as_ours(line)):
                raise ValueError(foreign)


def require_writable(path: Path) -> None:
    """Creates the file, so that one that could not take a reply is refused before anything is paid."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _writing, FileLock(lock_of(path)):
        path.open("ab").close()


def saved_replies(path: Path, evaluation: str | None = None, deals: range = range(0)) -> dict[bytes, str]:
    """The replies saved for these deals of the evaluation, by `key_of` their questions."""
    replies: dict[bytes, str] = {}
    if not path.exists():
        return replies
    for record in _records(path, json.dumps(evaluation or "no evaluation")):
        if evaluation and record["evaluation"] == evaluation and record["deal"] in deals:
            replies.setdefault(key_of(record), record["reply"])
    return replies


def excerpt(path: Path, game: str, variant: str, deals: range) -> bytes:
    """The lines that may answer questions about these games, for a worker that cannot read the file."""
    records = _records(path, json.dumps(variant)) if path.exists() else ()
    wanted = (one for one in records if (one.get("game"), one.get("variant")) == (game, variant))
    return b"".join(as_line(one) for one in wanted if one["deal"] in deals)


def as_line(record: Mapping[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT, **record}).encode() + b"\n"


def append(path: Path, lines: bytes) -> None:
    """The lines are on the disk when this returns. What a kill left of an unfinished line is dropped first."""
    with _writing, FileLock(lock_of(path)), path.open("a+b") as file:
        size, tail = file.seek(0, os.SEEK_END), b""
        while len(tail) < size and not re.search(rb"[\r\n]", tail):
            file.seek(max(size - 2 * len(tail) - 1, 0))
            tail = file.read()
        if unended := re.split(rb"[\r\n]", tail)[-1]:
            text = unended.decode("utf-8-sig", errors="replace")
            if _begins_as_ours(text) and not any(_objects_in(text)):
                file.truncate(size - len(unended))
            else:
                file.write(b"\n")
        file.write(lines)
        file.flush()
        os.fsync(file.fileno())
