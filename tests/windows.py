"""How Windows treats open files, on any system."""

import errno
import os
import threading
from pathlib import Path


class Windows:
    """A file that is open cannot be replaced or deleted. `refused` is set once that has been tried."""

    def __init__(self, monkeypatch):
        self.refused, self._files, path_open = threading.Event(), [], Path.open

        def open_and_note(path, *arguments, **keywords):
            self._files.append(file := path_open(path, *arguments, **keywords))
            return file

        monkeypatch.setattr(Path, "open", open_and_note)
        for name in "replace", "unlink":
            monkeypatch.setattr(os, name, self._unless_open(getattr(os, name)))

    def _unless_open(self, call):
        def guarded(*paths, **keywords):
            in_use = {os.path.realpath(file.name) for file in self._files if not file.closed}
            if in_use & set(map(os.path.realpath, paths)):
                self.refused.set()
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[-1]))
            return call(*paths, **keywords)

        return guarded
