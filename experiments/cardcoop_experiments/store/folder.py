"""An output folder, with a JSON record that says what it holds and which of its files are ours.

New work goes on in the folder itself. Work that is to replace an earlier result goes on in the hidden draft `.next`,
so the earlier one stays whole until the new one is. Finishing writes the files and then the record to the draft, and
moves them in. Whoever opens the folder next completes a move that was cut short.
"""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from cardcoop_env import files
from cardcoop_experiments.store.records import Record, as_json, read_record
from cardcoop_experiments.store.replies import is_transcript

LOCK, DRAFT = ".lock", ".next"
REPLACED = "replaced.json"  # in the draft: the earlier record, which says what to delete
Output = Mapping[str, files.Content]


class Kind(NamedTuple):
    noun: str  # for messages
    record: str  # the record's file
    key: str | None = None  # where the record lies in that file, if it shares it
    resumes: bool = True  # if not, all work goes on in the draft, and is dropped when it fails
    elsewhere: str = "--out"  # how a user names another folder


class Store:
    """See `open_store`.

    A record's `files` may be replaced whatever has become of them. A file with an entry in its `digests` is deleted
    only while it is unchanged.
    """

    def __init__(self, folder: Path, kind: Kind, record: Record, earlier: Record, overwrite: bool) -> None:
        self.folder, self.kind, self.earlier = folder, kind, earlier
        self._new = {**record, "finished": False}
        self._draft = folder / DRAFT
        is_same = kind.resumes and earlier.get("identity") == record["identity"]
        if earlier and not is_same and not overwrite:
            raise ValueError(self._refusal())
        self.work, self.record = folder, earlier  # where this run keeps its progress, and its record there
        if not kind.resumes or (earlier and not is_same) or (overwrite and self.is_finished):
            self.work_aside()
        elif not earlier:
            self._save_record(self._new)

    def _refusal(self) -> str:
        held = f"a {self.kind.noun} already"
        if self.kind.resumes:
            held = (
                f"a different {self.kind.noun} ({self.earlier.get('command')}), "
                "or one from before the game, an agent or cardcoop changed"
            )
        return f"{self.folder} holds {held}; choose another {self.kind.elsewhere}, or pass --overwrite"

    @property
    def is_finished(self) -> bool:
        return bool(self.record.get("finished"))

    def work_aside(self, can_resume: Callable[[Path], bool] = Path.exists) -> None:
        """Leaves the folder's files alone until this run finishes. A draft of the same run is resumed."""
        self.work, self.record = self._draft, _read(self._draft, self.kind)
        if not (self.kind.resumes and self.record.get("identity") == self._new["identity"] and can_resume(self.work)):
            _discard(self._draft)
            self._save_record(self._new)

    def _save_record(self, record: Record) -> None:
        self.record = record
        files.replace({self.work / self.kind.record: _file_text(self.kind, record, {})})

    def own(self, names: Sequence[str]) -> None:
        """Records files of the work folder as ours."""
        if new := [name for name in names if name not in self.record.get("files", ())]:
            self._save_record(self.record | {"files": [*self.record.get("files", ()), *new]})

    def save(self, output: Output) -> None:
        """Saves progress, each file whole or not at all."""
        self.own(list(output))
        files.replace({self.work / name: content for name, content in output.items()})

    def require_unchanged(self, suffix: str) -> None:
        """So that an edited table is never shown as the finished run's."""
        for name, digest in self.record.get("digests", {}).items():
            if name.endswith(suffix) and not files.holds(self.folder / name, digest):
                raise ValueError(
                    f"{self.folder / name} is missing or has been changed; --overwrite does the {self.kind.noun} again"
                )

    def is_taken(self, name: str, content: files.Content | None = None) -> bool:
        """Whether a file of the user's has this name, or one of ours that has become theirs by being changed."""
        path = self.folder / name
        ours = [self.earlier.get("digests", {}).get(name, ""), "" if content is None else files.digest_of(content)]
        is_listed = name in (self.record if self.work == self.folder else self.earlier).get("files", ())
        return path.exists() and not is_listed and not any(files.holds(path, digest) for digest in ours)

    def finish(
        self,
        output: Output,
        details: Record | None = None,
        *,
        extras: Output | None = None,
        beside: Record | None = None,
        before_moving: Callable[[], None] = lambda: None,
    ) -> None:
        """Moves the output and the saved progress in, and deletes what is left of an earlier run.

        `details` join the record, and `beside` shares its file. `extras` become the user's once they change them.
        """
        written = {**output, **(extras or {})}
        names = list(dict.fromkeys([*self.record.get("files", ()), *output]))
        for name in [*names, *written]:
            if self.is_taken(name, written.get(name)):
                raise ValueError(f"{self.folder / name} is not ours to replace; move it, and run the command again")
        if self.work == self.folder:
            _discard(self._draft)
        digests = {name: files.digest_of(content) for name, content in written.items()}
        record = self.record | (details or {}) | {"finished": True, "files": names, "digests": digests}
        whole = {**written, REPLACED: as_json(self.earlier)}
        whole[self.kind.record] = _file_text(self.kind, record, beside or {})  # last, since it marks the draft whole
        with files.staged({self._draft / name: content for name, content in whole.items()}):
            before_moving()
        _move_in(self.folder, self.kind)
        self.work, self.record = self.folder, record


@contextmanager
def open_store(
    folder: Path, kind: Kind, record: Record, overwrite: bool, migrate: Callable[[Record], Record] = dict
) -> Iterator[Store]:
    """Keeps other commands out of the folder, and starts or resumes there the work that `record` identifies.

    A folder of somebody else's files is refused, and so is one of different work, unless that may be overwritten.
    `migrate` brings an earlier release's record up to date.
    """
    for place in (folder / kind.record).parents:
        if place.is_file():
            raise ValueError(f"a file is in the way of the folder {place}; choose another {kind.elsewhere}")
    folder.mkdir(parents=True, exist_ok=True)
    if not _read(folder / DRAFT, kind).get("finished"):
        _require_ours(folder, kind)
    with _locked(folder, kind):
        _move_in(folder, kind)
        store = Store(folder, kind, record, migrate(earlier) if (earlier := _read(folder, kind)) else {}, overwrite)
        try:
            yield store
        finally:
            if not kind.resumes and not _read(folder / DRAFT, kind).get("finished"):
                _discard(folder / DRAFT)


def is_finished(folder: Path, kind: Kind) -> bool:
    return bool(_read(folder, kind).get("finished"))


def _read(folder: Path, kind: Kind) -> Record:
    return read_record(folder / kind.record, kind.key)


def _file_text(kind: Kind, record: Record, beside: Record) -> str:
    return as_json({**beside, kind.key: record} if kind.key else record)


def _require_ours(folder: Path, kind: Kind) -> None:
    if _read(folder, kind) or all(path.name.startswith(".") or is_transcript(path) for path in folder.iterdir()):
        return
    cause = f"files that are not a cardcoop {kind.noun}"
    if (folder / kind.record).exists():
        cause = f"a {kind.record} that is damaged or not cardcoop's"
    raise ValueError(f"{folder} holds {cause}; choose another {kind.elsewhere}")


@contextmanager
def _locked(folder: Path, kind: Kind) -> Iterator[None]:
    lock = FileLock(folder / LOCK, blocking=False)  # never deleted here, which Windows forbids while it is held
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(
            f"another command is writing to {folder}; wait for it, or choose another {kind.elsewhere}"
        ) from None
    try:
        yield
    finally:
        lock.release()


def _discard(draft: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(draft)


def _move_in(folder: Path, kind: Kind) -> None:
    """Moves a finished draft into its folder. It can be run again wherever it was stopped.

    The record leaves first and arrives last, so nobody opens one run's files under another's description.
    """
    draft = folder / DRAFT
    if not (record := _read(draft, kind)).get("finished"):
        return
    files.remove(folder, [kind.record])
    new = _names_in(record)
    for name in new:
        if (draft / name).exists():
            files.move(draft / name, folder / name)
    earlier = json.loads((draft / REPLACED).read_bytes())
    digests = earlier.get("digests", {})
    stale = (name for name in _names_in(earlier) if name not in new)
    files.remove(folder, [name for name in stale if name not in digests or files.holds(folder / name, digests[name])])
    files.move(draft / kind.record, folder / kind.record)
    _discard(draft)


def _names_in(record: Record) -> dict[str, None]:
    return dict.fromkeys([*record.get("files", ()), *record.get("digests", ())])
