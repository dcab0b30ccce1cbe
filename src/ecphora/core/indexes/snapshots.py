"""Save an index to a file that the next process maps instead of rebuilding.

A snapshot is only ever a cache: whatever is wrong with one, the index is made again from the feed.
The file is the arrays, each followed by spare room, then a header, then the header's length.
"""

import contextlib
import math
import mmap
import os
import sys
import time
import zlib
from io import BufferedReader
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from ecphora.core.indexes.arrays import spare_room
from ecphora.core.indexes.index import Index
from ecphora.core.records.header import Header
from ecphora.core.records.memories import Model
from ecphora.core.stores.base import Cursor

_LAYOUT = 2  # rises whenever the same feed would give other arrays
_ALWAYS_CHECKED = 16 << 20  # bytes; a larger file is checked only if it was touched since its save
_ABANDONED = 3600  # seconds after which a half-written file has no writer


class _Place(msgspec.Struct, array_like=True):
    offset: int
    shape: tuple[int, ...]
    dtype: Any  # as `dtype_to_descr` gives it

    @property
    def element(self) -> np.dtype[Any]:
        return descr_to_dtype(self.dtype)


class _Header(msgspec.Struct):
    layout: int
    cursor: Cursor
    model: Model | None
    places: dict[str, _Place]
    checksum: int
    stamp: int  # the modification time that the file was given
    brain: Header | None = None


class Snapshots:
    """The snapshots of one brain. Each has a new name, as Windows can't replace an open file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self) -> Index | None:
        """The index in the newest sound snapshot."""
        for path in self._files("*.snapshot"):
            try:
                return _read(path)
            except (OSError, ValueError, KeyError):
                _remove(path)
        return None

    def save(self, index: Index) -> Index:
        """Write a snapshot, if the disk allows. Returns the index to go on with."""
        index.unsaved = 0
        older = self._files("*.snapshot")
        path = self._folder / f"{index.cursor.number:015d}-{os.urandom(4).hex()}.snapshot"
        unfinished = path.with_suffix(".part")
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _write(unfinished, index)
            unfinished.replace(path)
            for stale in self._files("*.part"):
                if stale.stat().st_mtime < time.time() - _ABANDONED:
                    older.append(stale)
            for stale in older:
                _remove(stale)
            return _read(path)  # mapped pages are shared between processes, and can be let go
        except (OSError, ValueError):
            _remove(unfinished)
            return index

    def clear(self, before: int | None = None) -> None:
        """Remove all snapshots, or those made before a place in the feed."""
        for path in self._files("*"):
            if before is None or path.name < f"{before:015d}":
                _remove(path)

    def _files(self, pattern: str) -> list[Path]:
        with contextlib.suppress(OSError):
            return sorted(self._folder.glob(pattern), reverse=True)
        return []


def _write(path: Path, index: Index) -> None:
    places, checksum, offset = {}, 0, 0
    with path.open("wb") as file:
        for name, runs in index.arrays():
            file.seek(offset)
            length = 0
            for run in runs:
                content = run.reshape(-1).view(np.uint8).data
                file.write(content)
                checksum, length = zlib.crc32(content, checksum), length + len(run)
            places[name] = _Place(offset, (length, *run.shape[1:]), dtype_to_descr(run.dtype))
            room = math.prod(_with_room(places[name].shape)) * run.itemsize
            offset += room + -room % 64
        stamp = int(time.time()) // 2 * 2 - 2  # in the past, and whole on any file system
        header = msgspec.msgpack.encode(
            _Header(_LAYOUT, index.cursor, index.model, places, checksum, stamp, index.header)
        )
        file.seek(offset)
        file.write(header + zlib.crc32(header).to_bytes(4) + len(header).to_bytes(4))
        file.flush()
        os.fsync(file.fileno())
    os.utime(path, (stamp, stamp))


def _read(path: Path) -> Index:
    with path.open("rb") as file:
        mapped = _map(file)
        modified = os.fstat(file.fileno()).st_mtime
    encoded = mapped[-8 - int.from_bytes(mapped[-4:]) : -8]
    if not encoded or zlib.crc32(encoded) != int.from_bytes(mapped[-8:-4]):
        raise ValueError("damaged header")
    header = msgspec.msgpack.decode(encoded, type=_Header)
    sizes = {name: place.element.itemsize for name, place in header.places.items()}
    if header.layout != _LAYOUT or sizes != {
        name: run.itemsize for name, runs in Index().arrays() for run in runs
    }:
        raise ValueError("another layout")
    must_check = len(mapped) < _ALWAYS_CHECKED or modified != header.stamp
    arrays, checksum, damaged_room = {}, 0, False
    for name, place in header.places.items():
        shape, length = _with_room(place.shape), place.shape[0]
        room = np.frombuffer(mapped, place.element, math.prod(shape), place.offset)
        room = room.reshape(shape)
        arrays[name] = room, length
        if must_check:
            checksum = zlib.crc32(room[:length].reshape(-1).view(np.uint8).data, checksum)
            damaged_room |= bool(room[length:].reshape(-1).view(np.uint8).any())
    if must_check and (checksum != header.checksum or damaged_room):
        raise ValueError("damaged arrays")
    index = Index()
    index.restore(arrays)
    index.cursor, index.model, index.header = header.cursor, header.model, header.brain
    return index


def _map(file: BufferedReader) -> mmap.mmap | bytearray:
    """Windows gets a copy: it can't delete a mapped file, and an erasure must delete this one."""
    if sys.platform == "win32":
        content = bytearray(os.fstat(file.fileno()).st_size)
        file.readinto(content)
        return content
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _with_room(shape: tuple[int, ...]) -> tuple[int, ...]:
    return (shape[0] + spare_room(shape[0]), *shape[1:])


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
