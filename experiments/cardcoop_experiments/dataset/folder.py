"""A dataset's place among Minari's. It is written in a hidden folder, and moves in only once it is whole."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cardcoop_env import files

EPISODES, METADATA = "main_data.hdf5", "metadata.json"
OUR_KEY = "cardcoop"  # in the metadata
EARLIER = {name: f"earlier-{name}" for name in (METADATA, EPISODES)}


@contextmanager
def drafted(home: Path, overwrite: bool) -> Iterator[Path]:
    """Gives a folder for the two files of `home`/data. The metadata must come last, since it marks them whole."""
    home = home.resolve()
    data, draft = home / "data", home.with_name(f".{home.name}.partial")
    for folder in (data, *data.parents):
        if folder.is_file():
            raise ValueError(f"a file is in the way of the folder {folder}; choose another --out or --id")
    home.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(home.with_name(f".{home.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"another command is writing {home}; wait for it, or choose another --out or --id") from None
    try:
        _settle(draft, data)  # what a killed run left
        _require_free(data, overwrite)
        draft.mkdir(exist_ok=True)
        try:
            yield draft
        finally:
            _settle(draft, data)
    finally:
        lock.release()


def _is_ours(metadata: Path) -> bool:
    try:
        record = json.loads(metadata.read_text("utf-8-sig"))
    except (FileNotFoundError, ValueError):
        return False
    return isinstance(record, dict) and OUR_KEY in record


def _require_free(data: Path, overwrite: bool) -> None:
    if not any((data / name).exists() for name in EARLIER):
        return
    if not _is_ours(data / METADATA):
        raise ValueError(f"{data} holds a dataset that is damaged or not cardcoop's; choose another --out or --id")
    if not overwrite:
        raise ValueError(f"{data.parent} holds a dataset already; choose another --out or --id, or pass --overwrite")


def _settle(draft: Path, data: Path) -> None:
    """Moves a whole draft in, or discards a part of one. It can be run again wherever it was stopped.

    The metadata leaves first and arrives last, so Minari never opens one run's episodes under another's description.
    """
    if (draft / METADATA).exists():
        if (draft / EPISODES).exists():
            if not (draft / EARLIER[METADATA]).exists():
                _require_free(data, overwrite=True)  # somebody else's may have come in the meantime
            data.mkdir(parents=True, exist_ok=True)
            for name, aside in EARLIER.items():
                with suppress(FileNotFoundError):
                    (data / name).replace(draft / aside)
            (draft / EPISODES).replace(data / EPISODES)
        (draft / METADATA).replace(data / METADATA)
    unfinished = [path.name for path in draft.glob(f".{METADATA}.*.partial")]
    files.remove(draft, [EPISODES, *EARLIER.values(), *unfinished])
    with suppress(OSError):
        draft.rmdir()
