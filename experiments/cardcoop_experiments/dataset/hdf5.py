"""Writes Minari's HDF5 file, which has a group of arrays for each episode.

An episode has over a dozen HDF5 objects and may have only three steps, so creating them takes most of the time. That
is why this uses h5py's low-level calls, and not `create_dataset`.
"""

import io
import os
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from h5py import h5a, h5d, h5g, h5p, h5s, h5t

from cardcoop_env import Array

FILE_FORMAT = ("v108", "v108")  # HDF5 1.8's, which has small groups and which every current release reads
METADATA_CACHE = 1 << 18  # bytes; left alone, the library's cache grows with the number of episodes
# Upper bounds, in bytes, on the headers of one episode, and on one enlargement of the index of episodes.
ROOM_PER_EPISODE, ROOM_FOR_INDEX = 8 << 10, 1 << 20


class Column(NamedTuple):
    """The rows of some episodes end to end. Those of episode i are `rows[starts[i] : starts[i + 1]]`."""

    rows: Array
    starts: Array


Tree = Mapping[str, "Column | Tree"]


class EpisodeFile:
    """A new file of episodes. It is whole after each call of `add`."""

    def __init__(self, path: Path) -> None:
        self.path, self.episodes = path, 0
        empty = io.BytesIO()  # made in memory, for the reason that `_reserve` gives
        h5py.File(empty, "w", libver=FILE_FORMAT, track_order=True).close()
        path.write_bytes(empty.getvalue())

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def add(self, tree: Tree, steps: Array) -> None:
        """Writes an episode for each entry of `steps`."""
        self._reserve(_size_of(tree) + ROOM_PER_EPISODE * len(steps) + ROOM_FOR_INDEX)
        with h5py.File(self.path, "r+", libver=FILE_FORMAT, locking=False) as file:
            config = file.id.get_mdc_config()
            config.set_initial_size = True
            config.initial_size = config.min_size = config.max_size = METADATA_CACHE
            file.id.set_mdc_config(config)
            for index, length in enumerate(steps):
                episode = _write_group(file.id, f"episode_{self.episodes}", tree, index)
                _write_attribute(episode, "id", self.episodes)
                _write_attribute(episode, "total_steps", length)
                self.episodes += 1

    def sync(self) -> None:
        """Waits until the file is on the disk."""
        with self.path.open("ab") as file:
            os.fsync(file.fileno())

    def _reserve(self, size: int) -> None:
        """Appends zeros for the library to write over. It cuts off those that are left when it closes the file.

        The library crashes the process if a write fails, whereas here a full disk is an ordinary `OSError`.
        """
        zeros = bytes(1 << 16)
        with self.path.open("ab") as file:
            for _ in range(0, size, len(zeros)):
                file.write(zeros)


def _size_of(tree: Tree) -> int:
    return sum(member.rows.nbytes if isinstance(member, Column) else _size_of(member) for member in tree.values())


def _write_group(parent: Any, name: str, tree: Tree, episode: int) -> Any:
    group = h5g.create(parent, name.encode(), gcpl=_properties(h5p.GROUP_CREATE))
    for key, member in tree.items():
        if isinstance(member, Column):
            _write_array(group, key, member.rows[member.starts[episode] : member.starts[episode + 1]])
        else:
            _write_group(group, key, member, episode)
    return group


def _write_array(group: Any, name: str, rows: Array) -> None:
    datatype, properties = _datatype(rows.dtype), _properties(h5p.DATASET_CREATE)
    array = h5d.create(group, name.encode(), datatype, _dataspace(rows.shape), properties)
    array.write(h5s.ALL, h5s.ALL, np.ascontiguousarray(rows), datatype)


def _write_attribute(group: Any, name: str, number: int) -> None:
    value = np.array(number, np.int64)
    datatype = _datatype(value.dtype)
    h5a.create(group, name.encode(), datatype, _dataspace(())).write(value, datatype)


# These describe an object to the library. They are slow to make, so they are shared.
_datatype = cache(h5t.py_create)
_dataspace = lru_cache(maxsize=1024)(h5s.create_simple)


@cache
def _properties(kind: Any) -> Any:
    properties = h5p.create(kind)
    properties.set_obj_track_times(False)  # so that the same games give the same bytes
    return properties
