"""The transcript in an output folder. Replies may have cost money, so none is ever deleted."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from cardcoop_agents.text.calls import CallError
from cardcoop_agents.text.transcript import lock_of
from cardcoop_env import files

TRANSCRIPT = "transcript.jsonl"


def is_transcript(path: Path) -> bool:
    return path.match("transcript*.jsonl")


class Replies:
    """Unfinished work keeps its replies in a file of its own, apart from those of the result that it will replace."""

    def __init__(self, folder: Path, identity: str) -> None:
        self.folder, self.unfinished = folder, folder.absolute() / f"transcript-unfinished-{identity}.jsonl"

    def exist(self) -> bool:
        return self.unfinished.is_file() and self.unfinished.stat().st_size > 0

    def settle(self, resume: bool, overwrite: bool) -> bool:
        """Saved replies cannot be checked without paying again, so the user decides. Says if any were set aside."""
        if not self.exist() or resume:
            return False
        if not overwrite:
            raise ValueError(
                f"{self.unfinished} holds replies that cannot be checked; "
                "pass --resume if the model has not changed, or pass --overwrite to ask anew"
            )
        self._set_aside(self.unfinished)
        return True

    def reopen(self) -> None:
        """Goes on from the finished transcript, for work that grows."""
        if not self.exist() and (self.folder / TRANSCRIPT).exists():
            files.move(self.folder / TRANSCRIPT, self.unfinished)

    @contextmanager
    def saying_how_to_resume(self) -> Iterator[None]:
        try:
            yield
        except CallError as error:
            if self.exist():
                error.args = (f"{error}; the replies so far are saved, and the same command with --resume resumes",)
            raise

    def finish(self, replaces_earlier: bool = False) -> None:
        if self.exist() or replaces_earlier:
            self._set_aside(self.folder / TRANSCRIPT)
        if self.exist():
            files.move(self.unfinished, self.folder / TRANSCRIPT)
        files.remove(self.folder, [self.unfinished.name, lock_of(self.unfinished).name])

    def _set_aside(self, path: Path) -> None:
        if path.exists():
            names = (self.folder / f"transcript-earlier-{number}.jsonl" for number in count(1))
            files.move(path, kept := next(name for name in names if not name.exists()))
            print(f"The earlier replies are kept in {kept}.", file=sys.stderr)
