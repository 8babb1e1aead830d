"""A JSON Lines file of prompts and replies, which any number of threads and processes may add to."""

import hashlib
import json
import os
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock

FORMAT = 1
# A reply is reused only where all of these are equal.
QUESTION = ("model", "evaluation", "deal", "step", "seat", "repeat", "attempt", "prompt")
_LINE_START = f'{{"format": {FORMAT}, "model": '.encode()
_writing = threading.Lock()  # spares threads the file lock's polling


def key_of(question: Mapping[str, Any]) -> bytes:
    return hashlib.sha256(json.dumps([question[name] for name in QUESTION]).encode()).digest()


def lock_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.lock")


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        return None


def _records(path: Path, holding: bytes) -> Iterator[dict[str, Any]]:
    """The first line, which shows whose file this is, and those that hold these bytes. Torn lines are passed over."""
    with path.open("rb") as file:
        for number, line in enumerate(filter(bytes.strip, file)):
            if number and holding not in line:
                continue
            record = _parsed(line)
            if record is None and (number or _LINE_START.startswith(line[: len(_LINE_START)])):
                continue
            if isinstance(record, dict) and "reply" in record and record.get("format", FORMAT) != FORMAT:
                raise ValueError(f"{path} is a transcript of format {record['format']}, and this reads only {FORMAT}")
            if not (isinstance(record, dict) and isinstance(record.get("reply"), str) and {*QUESTION} <= {*record}):
                raise ValueError(f"{path} is not a cardcoop transcript; choose another file")
            yield record


def require_writable(path: Path) -> None:
    """Creates the file, so that one that could not take a reply is refused before anything is paid."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _writing, FileLock(lock_of(path)):
        path.open("ab").close()


def saved_replies(path: Path, evaluation: str | None = None, deals: range = range(0)) -> dict[bytes, str]:
    """By `key_of` their questions."""
    replies: dict[bytes, str] = {}
    if not path.exists():
        return replies
    for record in _records(path, json.dumps(evaluation or "no evaluation").encode()):
        if evaluation and record["evaluation"] == evaluation and record["deal"] in deals:
            replies.setdefault(key_of(record), record["reply"])
    return replies


def as_line(record: Mapping[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT, **record}).encode() + b"\n"


def append(path: Path, lines: bytes) -> None:
    """The lines are on the disk when this returns. What a kill left of an unfinished line is dropped first."""
    with _writing, FileLock(lock_of(path)), path.open("a+b") as file:
        size, tail = file.seek(0, os.SEEK_END), b""
        while len(tail) < size and b"\n" not in tail:
            file.seek(max(size - 2 * len(tail) - 1, 0))
            tail = file.read()
        if unended := tail.rpartition(b"\n")[2]:
            if _parsed(unended) is None:
                file.truncate(size - len(unended))
            else:
                file.write(b"\n")
        file.write(lines)
        file.flush()
        os.fsync(file.fileno())
