"""All writing and deleting of users' files.

A file is replaced only on request and only by a whole one, and nothing is deleted that we did not write.
"""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

Content = bytes | str
FilePath = str | os.PathLike[str]


def _as_bytes(content: Content) -> bytes:
    return content.encode() if isinstance(content, str) else content


def digest_of(content: Content) -> str:
    return hashlib.sha256(_as_bytes(content)).hexdigest()


def holds(path: Path, digest: str) -> bool:
    return path.is_file() and digest_of(path.read_bytes()) == digest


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
            partial.replace(target)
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


def remove(folder: Path, names: Iterable[str]) -> None:
    """Deletes files that we wrote in the folder, and the subfolders that this empties."""
    for name in names:
        path = folder / name
        if path.parent.resolve().is_relative_to(folder.resolve()) and path.is_file():
            path.unlink()
            with suppress(OSError):
                if path.parent != folder:
                    path.parent.rmdir()


class KeptFile:
    """A file that is saved again and again, such as a game in progress.

    If somebody else has changed it in the meantime, theirs stays, and ours goes on under a new name.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._on_disk = digest_of(path.read_bytes()) if path.exists() else None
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
