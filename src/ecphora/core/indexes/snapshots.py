"""Save an index to a file, which the next process memory-maps instead of rebuilding the index.

A snapshot is only a cache. If it is damaged or outdated, the index is rebuilt from the store.

The file holds, in order:
- each array, followed by zeros as spare capacity, so that it can be appended to once mapped;
- a `_SnapshotHeader`, as MessagePack;
- the header's CRC-32 and the header's length, in 4 bytes each.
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

from ecphora.core.indexes.arrays import Array, LoadedArrays
from ecphora.core.indexes.index import Index
from ecphora.core.records.header import Header
from ecphora.core.records.memories import Model
from ecphora.core.stores.base import Cursor

_LAYOUT_VERSION = 5  # raise it if a code change makes the same store produce different arrays
# Verifying a checksum reads the whole file. So a file of this size or more is verified only if its
# modification time has changed since it was saved.
_MAX_ALWAYS_VERIFIED_BYTES = 16 << 20
_ABANDONED_AFTER_SECONDS = 3600  # a half-written file that is this old was left by a dead process
_ALIGNMENT_BYTES = 64  # each array starts at a multiple of this


class _ArrayLocation(msgspec.Struct, array_like=True):
    offset: int  # bytes from the start of the file
    shape: tuple[int, ...]  # without the spare capacity
    dtype_description: Any  # as `dtype_to_descr` gives it

    @property
    def dtype(self) -> np.dtype[Any]:
        return descr_to_dtype(self.dtype_description)

    @property
    def shape_with_spare(self) -> tuple[int, ...]:
        length = self.shape[0]
        return (length + length // 8 + 16, *self.shape[1:])


class _SnapshotHeader(msgspec.Struct):
    """The names of these fields are saved in the file."""

    layout: int  # the `_LAYOUT_VERSION` of the code that wrote the file
    cursor: Cursor  # how far the store's change feed had been applied
    model: Model | None  # the brain's embedding model
    places: dict[str, _ArrayLocation]  # by the array's name
    checksum: int  # the CRC-32 of all the arrays, without their spare capacity
    stamp: int  # the modification time that the file was given, as a Unix time
    brain: Header | None = None  # the brain's own header record


class Snapshots:
    """The snapshot files of one brain.

    Each save makes a file with a new name, because Windows can't replace a file that is open. The
    name starts with the position in the change feed, so names sort from oldest to newest.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self) -> Index | None:
        """The index in the newest snapshot that can be read. Unreadable ones are deleted."""
        for path in self._newest_first("*.snapshot"):
            try:
                return _read(path)
            except (OSError, ValueError, KeyError):
                _remove(path)
        return None

    def save(self, index: Index) -> Index:
        """Write a snapshot and delete older ones. Returns the index to use from now on.

        A failure, such as a full disk, is ignored.
        """
        index.unsaved_changes = 0
        to_remove = self._newest_first("*.snapshot")
        path = self._folder / f"{index.cursor.number:015d}-{os.urandom(4).hex()}.snapshot"
        unfinished = path.with_suffix(".part")
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _write(unfinished, index)
            unfinished.replace(path)
            for partial in self._newest_first("*.part"):
                if partial.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                    to_remove.append(partial)
            for stale in to_remove:
                _remove(stale)
            # Switch to the memory-mapped file, whose pages the OS can share and evict.
            return _read(path)
        except (OSError, ValueError):
            _remove(unfinished)
            return index

    def clear(self, before: int | None = None) -> None:
        """Delete all snapshots, or only those saved before the feed position `before`."""
        for path in self._newest_first("*"):
            if before is None or path.name < f"{before:015d}":
                _remove(path)

    def _newest_first(self, pattern: str) -> list[Path]:
        with contextlib.suppress(OSError):
            return sorted(self._folder.glob(pattern), reverse=True)
        return []


def _write(path: Path, index: Index) -> None:
    locations, checksum, offset = {}, 0, 0
    with path.open("wb") as file:
        for name, chunks in index.arrays():
            file.seek(offset)
            length = 0
            for chunk in chunks:
                content = _as_bytes(chunk).data
                file.write(content)
                checksum = zlib.crc32(content, checksum)
                length += len(chunk)
            shape = (length, *chunk.shape[1:])
            locations[name] = _ArrayLocation(offset, shape, dtype_to_descr(chunk.dtype))
            size = math.prod(locations[name].shape_with_spare) * chunk.itemsize
            padding = -size % _ALIGNMENT_BYTES
            offset += size + padding
        # Backdated, so that any later write changes the modification time. It is an even number
        # because some file systems keep times only to 2 seconds.
        modified_at = int(time.time()) // 2 * 2 - 2
        header = _SnapshotHeader(
            layout=_LAYOUT_VERSION,
            cursor=index.cursor,
            model=index.model,
            places=locations,
            checksum=checksum,
            stamp=modified_at,
            brain=index.header,
        )
        encoded = msgspec.msgpack.encode(header)
        file.seek(offset)
        file.write(encoded + zlib.crc32(encoded).to_bytes(4) + len(encoded).to_bytes(4))
        file.flush()
        os.fsync(file.fileno())
    os.utime(path, (modified_at, modified_at))


def _read(path: Path) -> Index:
    """The index in a snapshot. Raises `ValueError` if the file is damaged or has another layout."""
    with path.open("rb") as file:
        content = _map(file)
        modified_at = os.fstat(file.fileno()).st_mtime
    header = _read_header(content)
    arrays = {}
    for name, location in header.places.items():
        shape = location.shape_with_spare
        buffer = np.frombuffer(content, location.dtype, math.prod(shape), location.offset)
        arrays[name] = buffer.reshape(shape), location.shape[0]
    if len(content) < _MAX_ALWAYS_VERIFIED_BYTES or modified_at != header.stamp:
        _verify(arrays, header.checksum)
    index = Index()
    index.restore(arrays)
    index.cursor, index.model, index.header = header.cursor, header.model, header.brain
    return index


def _read_header(content: mmap.mmap | bytearray) -> _SnapshotHeader:
    header_checksum, header_length = int.from_bytes(content[-8:-4]), int.from_bytes(content[-4:])
    encoded = content[-8 - header_length : -8]
    if not encoded or zlib.crc32(encoded) != header_checksum:
        raise ValueError("damaged header")
    header = msgspec.msgpack.decode(encoded, type=_SnapshotHeader)
    # Comparing names and item sizes catches a change of layout that `_LAYOUT_VERSION` missed.
    saved = {name: location.dtype.itemsize for name, location in header.places.items()}
    expected = {name: chunk.itemsize for name, chunks in Index().arrays() for chunk in chunks}
    if header.layout != _LAYOUT_VERSION or saved != expected:
        raise ValueError("another layout")
    return header


def _verify(arrays: LoadedArrays, expected_checksum: int) -> None:
    checksum = 0
    for buffer, length in arrays.values():
        checksum = zlib.crc32(_as_bytes(buffer[:length]).data, checksum)
        if _as_bytes(buffer[length:]).any():  # a column that grows relies on finding zeros there
            raise ValueError("damaged arrays")
    if checksum != expected_checksum:
        raise ValueError("damaged arrays")


def _as_bytes(array: Array) -> Array:
    return array.reshape(-1).view(np.uint8)


def _map(file: BufferedReader) -> mmap.mmap | bytearray:
    """Map a file copy-on-write, so that changes to the index never reach the file.

    On Windows the file is read instead: a mapped file can't be deleted there, and erasing a memory
    must delete the snapshots that contain it.
    """
    if sys.platform == "win32":
        content = bytearray(os.fstat(file.fileno()).st_size)
        file.readinto(content)
        return content
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
