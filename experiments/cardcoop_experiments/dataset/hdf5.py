"""Writes Minari's HDF5 file, thousands of episodes at a time.

The HDF5 library takes about 20 microseconds to create an object, and an episode has over a dozen, whereas it may have
only three steps. So the arrays go to the file whole, and NumPy lays out the headers that divide them into episodes.
They are the version 1 headers of the HDF5 File Format Specification, which have no checksums and which every release
reads. The library itself then builds the one hard part, the index of the episodes' names.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from struct import pack
from typing import IO, NamedTuple

import h5py
import numpy as np

from cardcoop_env import Array

NOWHERE = b"\xff" * 8
SUPERBLOCK_SIZE = 96
ADDRESSES = "addresses"  # of the episodes; it is in the file only until they have their names
LINKS_AT_ONCE = 4096
INDEX_CACHE = 2 << 20
INDEX_BYTES_EACH, INDEX_BYTES_BESIDES = 128, 1 << 17  # upper bounds

Piece = bytes | Array
"""Part of a header: bytes that all episodes share, or a 64-bit number for each."""


class Column(NamedTuple):
    """The rows of some episodes end to end, and how many each has."""

    rows: Array
    counts: Array


Tree = Mapping[str, "Column | Tree"]


class Kind(IntEnum):
    DATASPACE = 1
    LINK_INFO = 2
    DATATYPE = 3
    FILL_VALUE = 5
    LINK = 6
    LAYOUT = 8
    GROUP_INFO = 10
    ATTRIBUTE = 12


def _integer(size: int) -> bytes:
    """Signed and little-endian."""
    return pack("<4BIHH", 0x10, 0x08, 0, 0, size, 0, 8 * size)


def _real(size: int, exponent: int, mantissa: int) -> bytes:
    """IEEE 754 and little-endian, with this many bits in each part."""
    bits, bias = 8 * size, 2 ** (exponent - 1) - 1
    return pack("<4BIHH4BI", 0x11, 0x20, bits - 1, 0, size, 0, bits, mantissa, exponent, 0, mantissa, bias)


DATATYPES = {
    **{f"int{8 * size}": _integer(size) for size in (1, 2, 4, 8)},
    "float32": _real(4, 8, 23),
    "float64": _real(8, 11, 52),
    # h5py reads an enumeration of these two names as bool.
    "bool": pack("<BHxI", 0x18, 2, 1) + _integer(1) + pack("8s8s2B", b"FALSE", b"TRUE", 0, 1),
}
REFERENCE = pack("<B3xI", 0x17, 8)


def _size(pieces: Sequence[Piece]) -> int:
    return sum(len(piece) if isinstance(piece, bytes) else 8 for piece in pieces)


def _padded(*pieces: Piece) -> list[Piece]:
    return [*pieces, bytes(-_size(pieces) % 8)]


def _message(kind: Kind, *pieces: Piece) -> list[Piece]:
    body = _padded(*pieces)
    return [pack("<HH4x", kind, _size(body)), *body]


def _dataset(datatype: bytes, counts: Array, shape: Sequence[int], addresses: Array, sizes: Array) -> list[list[Piece]]:
    return [
        _message(Kind.DATASPACE, pack("<BB6x", 1, 1 + len(shape)), counts, pack(f"<{len(shape)}Q", *shape)),
        _message(Kind.DATATYPE, datatype),
        _message(Kind.FILL_VALUE, bytes([2, 1, 2, 0])),  # version 2: space is there already, and has no fill value
        _message(Kind.LAYOUT, bytes([3, 1]), addresses, sizes),  # version 3: contiguous
    ]


def _group(members: Mapping[str, Array], ordered: bool = False) -> list[list[Piece]]:
    """An `ordered` group lists its members as they were added, which Minari asks of the root."""
    info = pack("<BBQ", 0, 3, len(members)) + 3 * NOWHERE if ordered else bytes(2) + 2 * NOWHERE
    messages = [_message(Kind.LINK_INFO, info), _message(Kind.GROUP_INFO, bytes(2))]
    for place, (name, addresses) in enumerate(members.items()):
        start = pack("<BBQ", 1, 4, place) if ordered else bytes([1, 0])
        messages.append(_message(Kind.LINK, start, bytes([len(name)]), name.encode("ascii"), addresses))
    return messages


def _attribute(name: str, values: Array) -> list[Piece]:
    parts = name.encode("ascii") + b"\0", DATATYPES["int64"], pack("<B7x", 1)  # the last is a scalar's dataspace
    sizes = pack("<BxHHH", 1, *map(len, parts))
    return _message(Kind.ATTRIBUTE, sizes, *(piece for part in parts for piece in _padded(part)), values)


def _superblock(root: int, end: int) -> bytes:
    """Version 0, with 8-byte addresses and the library's default B-tree sizes."""
    sizes = pack("<5xBBxHH4x", 8, 8, 4, 16)
    return b"\x89HDF\r\n\x1a\n" + sizes + pack("<Q8sQ8s", 0, NOWHERE, end, NOWHERE) + pack("<8xQ24x", root)


class EpisodeFile:
    """See `episode_file`."""

    def __init__(self, file: IO[bytes], addresses: IO[bytes]) -> None:
        self._file, self._addresses = file, addresses
        self.episodes = 0
        file.write(bytes(SUPERBLOCK_SIZE))

    @property
    def size(self) -> int:
        return self._file.tell()

    def add(self, tree: Tree, steps: Array) -> None:
        """Writes an episode for each entry of `steps`."""
        attributes = [_attribute("id", self.episodes + np.arange(len(steps))), _attribute("total_steps", steps)]
        addresses = self._headers([*self._members(tree, len(steps)), *attributes], len(steps), links=0)
        self._addresses.write(addresses.astype("<i8").tobytes())
        self.episodes += len(steps)

    def _members(self, tree: Tree, count: int) -> list[list[Piece]]:
        """Writes what is in the group, and gives the messages of its own header."""
        members = {}
        for name, member in tree.items():
            messages = self._rows(member) if isinstance(member, Column) else self._members(member, count)
            members[name] = self._headers(messages, count)
        return _group(members)

    def _rows(self, column: Column) -> list[list[Piece]]:
        rows = np.ascontiguousarray(column.rows, column.rows.dtype.newbyteorder("<"))
        sizes = column.counts * rows[0].nbytes
        addresses = self.size + np.cumsum(sizes) - sizes
        self._file.write(rows.data)
        return _dataset(DATATYPES[rows.dtype.name], column.counts, rows.shape[1:], addresses, sizes)

    def _headers(self, messages: Sequence[Sequence[Piece]], count: int, links: int = 1) -> Array:
        """Writes `count` objects' headers, and gives their addresses."""
        body = [piece for message in messages for piece in message]
        pieces = [pack("<BxHII4x", 1, len(messages), links, _size(body)), *body]
        shared = b"".join(piece if isinstance(piece, bytes) else bytes(8) for piece in pieces)
        headers, place = np.tile(np.frombuffer(shared, np.uint8), (count, 1)), 0
        for piece in pieces:
            if not isinstance(piece, bytes):
                headers[:, place : place + 8].view("<i8")[:, 0] = piece
            place += _size([piece])
        self._file.write(bytes(-self.size % 8))
        addresses = self.size + len(shared) * np.arange(count)
        self._file.write(headers.data)
        return addresses

    def _finish(self) -> None:
        """Makes it an HDF5 file whose one member lists the episodes' addresses."""
        start, count = np.array([self.size]), np.array([self.episodes])
        self._addresses.seek(0)
        shutil.copyfileobj(self._addresses, self._file)
        listing = self._headers(_dataset(REFERENCE, count, (), start, 8 * count), 1)
        root, end = self._headers(_group({ADDRESSES: listing}, ordered=True), 1).item(), self.size
        # The library does not recover from a full disk, so its room is taken now. It gives back what it leaves.
        while self.size < end + INDEX_BYTES_EACH * self.episodes + INDEX_BYTES_BESIDES:
            self._file.write(bytes(1 << 16))
        self._file.seek(0)
        self._file.write(_superblock(root, end))


def _name_episodes(path: Path) -> None:
    with h5py.File(path, "r+", locking=False) as file:
        root, cache = file.id, file.id.get_mdc_config()
        cache.max_size = INDEX_CACHE  # or else it grows with the number of episodes
        root.set_mdc_config(cache)
        addresses = file.pop(ADDRESSES)
        for start in range(0, len(addresses), LINKS_AT_ONCE):
            for number, address in enumerate(addresses[start : start + LINKS_AT_ONCE], start):
                h5py.h5o.link(h5py.h5r.dereference(address, root), root, b"episode_%d" % number)


@contextmanager
def episode_file(path: Path) -> Iterator[EpisodeFile]:
    """A new file, which is whole and on the disk once the block ends without an error."""
    with path.open("xb") as file, tempfile.TemporaryFile(dir=path.parent) as addresses:
        episodes = EpisodeFile(file, addresses)
        yield episodes
        episodes._finish()
        file.flush()
        _name_episodes(path)
        os.fsync(file.fileno())
