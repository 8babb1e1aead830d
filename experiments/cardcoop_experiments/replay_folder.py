"""Reads every replay in a folder, and notes the files that it cannot use."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from cardcoop_env import files
from cardcoop_env.present.escaping import one_line
from cardcoop_env.replay import MAX_BYTES, Replay
from cardcoop_experiments.reports.terminal import with_progress

T = TypeVar("T")


def replays_in(folder: Path, digest: Callable[[Replay], T], remark: Callable[[str], object]) -> Iterator[T]:
    """What `digest` makes of each replay in the folder and below it, in the order of their paths."""

    def leave_out(path: object, error: Exception) -> None:
        reason = str(error) if isinstance(error, ValueError) else getattr(error, "strerror", repr(error))
        remark(one_line(f"Left out: {path}: {reason}"))

    found = os.walk(folder, onerror=lambda error: leave_out(error.filename, error))
    paths = [Path(parent, name) for parent, _, names in found for name in names if name.lower().endswith(".json")]
    for path in with_progress(sorted(paths), "Reading games"):
        try:
            if not path.is_file():  # reading a pipe would wait for ever
                raise ValueError("it is not a file")
            yield digest(Replay.parse(files.read_at_most(path, MAX_BYTES)))
        except Exception as error:  # a game's own code may raise anything at settings that it never expected
            leave_out(path, error)
