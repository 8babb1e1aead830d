"""What the folders of all runs share: one writer at a time, and a record that says whose the folder is."""

import json
import platform
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

FORMAT = 1
LOCK = ".lock"


def command_line() -> str:
    return shlex.join(["cardcoop", *sys.argv[1:]])


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in ("cardcoop", "numpy", "numba")}


def new_record(identity: str) -> dict[str, Any]:
    return {"format": FORMAT, "identity": identity, "command": command_line(), "versions": versions()}


def as_json(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=2) + "\n"


def read_record(path: Path) -> dict[str, Any]:
    """A JSON record that this project wrote, or nothing if the file is missing or is somebody else's."""
    try:
        record = json.loads(path.read_text("utf-8-sig"))
    except (FileNotFoundError, ValueError):
        return {}
    return record if isinstance(record, dict) and "identity" in record else {}


@contextmanager
def claimed(path: Path, identity: str, kind: str, overwrite: bool | None) -> Iterator[dict[str, Any]]:
    """Keeps other commands out of the folder whose record is `path`, and gives that record, if there is one.

    It refuses a folder of other files or, without `overwrite`, of another run. None is for a command with no such flag.
    """
    folder = path.parent
    folder.mkdir(parents=True, exist_ok=True)
    if not read_record(path) and any(not file.name.startswith(".") for file in folder.iterdir()):
        cause = (
            f"a {path.name} that is damaged or not cardcoop's"
            if path.exists()
            else f"files that are not a cardcoop {kind}"
        )
        raise ValueError(f"{folder} holds {cause}; choose a new or empty folder for --out")
    lock = FileLock(folder / LOCK, blocking=False)  # never deleted here, which Windows forbids while it is held
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"another command is writing to {folder}; wait for it, or choose another --out") from None
    try:
        record = read_record(path)
        if record and record["identity"] != identity and not overwrite:
            raise ValueError(
                f"{folder} holds a different {kind} ({record.get('command')}), or one by other code; "
                f"choose another --out{'' if overwrite is None else ', or pass --overwrite'}"
            )
        yield record
    finally:
        lock.release()
