"""All writing and deleting of users' files.

A file is replaced only on request and only by a whole one, and nothing is deleted that we did not write.
"""

import hashlib
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

Content = bytes | str
FilePath = str | os.PathLike[str]
Result = TypeVar("Result")

# Tries come about 25 ms apart. A reader waits only for a rename, and a writer for a whole file to be read.
READING_TRIES, WRITING_TRIES = 10, 400


def _when_free(tries: int, action: Callable[..., Result], *arguments: object) -> Result:
    """Windows refuses to replace or delete a file that is open, and to open one that is being replaced.

    The other party may be another process, such as `cardcoop playtests` or a virus scanner, so no lock would do.
    """
    retrying = Retrying(
        retry=retry_if_exception_type(PermissionError),
        stop=stop_after_attempt(tries),
        wait=wait_random_exponential(multiplier=0.01, max=0.05),
        reraise=True,
    )
    return retrying(action, *arguments)


def read(path: Path) -> bytes:
    """For a file that another thread or process may be replacing."""
    return _when_free(READING_TRIES, path.read_bytes)


def read_at_most(path: Path, max_bytes: int) -> bytes:
    if path.stat().st_size > max_bytes:
        raise ValueError(f"it is larger than {max_bytes >> 20} MiB")
    return read(path)


def _as_bytes(content: Content) -> bytes:
    return content.encode() if isinstance(content, str) else content


def digest_of(content: Content) -> str:
    return hashlib.sha256(_as_bytes(content)).hexdigest()


def holds(path: Path, digest: str) -> bool:
    return path.is_file() and digest_of(read(path)) == digest


def require_free(path: FilePath, overwrite: bool, permission: str = "overwrite=True") -> Path:
    """The path, unless a file is there that may not be replaced. `permission` is how the user would allow that."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; give the name of a file")
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists; choose another name, or pass {permission}")
    return path


@contextmanager
def staged(files: Mapping[Path, Content]) -> Iterator[None]:
    """Writes every file whole beside its place, runs the block, and only then moves them all in."""
    partials: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            target = path.resolve()  # a link keeps leading to its file
            partials[target] = target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:8]}.partial")
            _write(partials[target], content, target)
        yield
        for target, partial in partials.items():
            _when_free(WRITING_TRIES, partial.replace, target)
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()


def _write(partial: Path, content: Content, target: Path) -> None:
    try:
        partial.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(_as_bytes(content))
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
    except OSError as error:
        raise OSError(error.errno, f"cannot write {target}: {error.strerror}") from None


def replace(files: Mapping[Path, Content]) -> None:
    """For files that are ours. A kill or a full disk leaves the old content or the new, never a part."""
    with staged(files):
        pass


def save(path: FilePath, content: Content, overwrite: bool, permission: str = "overwrite=True") -> None:
    """For a file that the user names."""
    with staged({require_free(path, overwrite, permission): content}):
        require_free(path, overwrite, permission)


def move(source: Path, target: Path) -> None:
    """For a file of ours, which replaces any at `target`. A link there keeps leading to its file."""
    target.parent.mkdir(parents=True, exist_ok=True)
    _when_free(WRITING_TRIES, shutil.move, source, target.resolve())


def remove(folder: Path, names: Iterable[str]) -> None:
    """Deletes files that we wrote in the folder, and the subfolders that this empties."""
    for name in names:
        path = folder / name
        if path.parent.resolve().is_relative_to(folder.resolve()) and path.is_file():
            _when_free(WRITING_TRIES, path.unlink)
            with suppress(OSError):
                if path.parent != folder:
                    path.parent.rmdir()


class KeptFile:
    """A file that is saved again and again, such as a game in progress.

    If somebody else has changed it in the meantime, theirs stays, and ours goes on under a new name.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._on_disk = digest_of(read(path)) if path.exists() else None
        self._saved: str | None = None

    def take_as_saved(self, content: Content) -> None:
        self._saved = digest_of(content)

    def save(self, content: Content) -> None:
        if digest_of(content) == self._saved and self.path.exists():
            return
        first, number = self.path, 1
        while self.path.exists() and not (self.path == first and self._on_disk and holds(first, self._on_disk)):
            number += 1
            self.path = first.with_stem(f"{first.stem}-{number}")
        replace({self.path: content})
        self._on_disk = self._saved = digest_of(content)
