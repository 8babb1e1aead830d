"""The transcript in a run's folder. Replies may have cost money, so none is ever deleted."""

import sys
from itertools import count
from pathlib import Path

from cardcoop_agents.text.transcript import lock_of
from cardcoop_env import files

TRANSCRIPT = "transcript.jsonl"


class Replies:
    """Until the run is whole they lie in a file of its own, apart from those of any run that it is to replace."""

    def __init__(self, folder: Path, identity: str) -> None:
        self.folder, self.unfinished = folder, folder / f"transcript-unfinished-{identity}.jsonl"

    def exist(self) -> bool:
        return self.unfinished.is_file() and self.unfinished.stat().st_size > 0

    def set_aside(self, path: Path) -> None:
        if path.exists():
            names = (self.folder / f"transcript-earlier-{number}.jsonl" for number in count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            print(f"The earlier replies are kept in {kept}.", file=sys.stderr)

    def finish(self, replaces_earlier: bool) -> None:
        if self.exist() or replaces_earlier:
            self.set_aside(self.folder / TRANSCRIPT)
        if self.exist():
            self.unfinished.rename(self.folder / TRANSCRIPT)
        files.remove(self.folder, [self.unfinished.name, lock_of(self.unfinished).name])
