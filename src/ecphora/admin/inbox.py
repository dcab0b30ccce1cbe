"""A queue of pending writes, kept on disk as one owner-only file per write.

A hook can't wait for a locked store or report a failure, so it queues its writes here first. Any
process that opens or closes a brain then stores that brain's pending writes. Storing a write twice
does no harm.
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ecphora import memories, outcomes
from ecphora.core.stores import location_of
from ecphora.core.stores.base import FORMAT, Batch
from ecphora.errors import EcphoraError, InputError, StoreError
from ecphora.forks import ProcessLock
from ecphora.private_files import private_file
from ecphora.settings import data_folder, digest

if TYPE_CHECKING:
    from ecphora.core import Engine

# A process spends at most this long on other processes' writes, and leaves the rest in the queue.
_MAX_DELIVERY_SECONDS = 2.0


@dataclass
class PendingWrite:
    """A call of a verb, or a finished attempt. It must contain no secrets."""

    verb: Literal["observe", "remember", "attempt"]
    arguments: dict[str, Any]
    # The time, so that files sort oldest first, then a random part that is also an attempt's id.
    file_stem: str = field(default_factory=lambda: f"{time.time_ns():020d}-{os.urandom(8).hex()}")
    is_done: bool = False  # this process has stored it, or dropped it as invalid or not salient
    error: EcphoraError | None = None  # why this process could not store it
    is_on_disk: bool = False  # this process has saved it in the inbox


class _OwnWrites(threading.local):
    """The writes that this thread has queued. A server handles each hook's event in a thread.

    They are stored when the brain is closed and not when it is opened, so that a hook doesn't
    recall the prompt that it is capturing.
    """

    def __init__(self) -> None:
        self.by_path: dict[Path, PendingWrite] = {}


_own_writes = _OwnWrites()
# By folder. An event waits for the writes of the one before it, and doesn't store them again.
_delivery_locks: dict[Path, ProcessLock] = {}


@contextlib.contextmanager
def queued(store: str | None, brain: str, writes: Iterable[PendingWrite]) -> Iterator[None]:
    """Queue writes for a brain, and mark them as this thread's own until the block ends.

    Inside the block, opening the brain skips these writes, and closing the brain stores them.
    """
    folder = _inbox_folder(location_of(store), brain)
    writes_by_path = {folder / f"{write.file_stem}.json": write for write in writes}
    for path, write in writes_by_path.items():
        content = {"format": FORMAT, "verb": write.verb, "arguments": write.arguments}
        # If the file can't be written, closing the brain still tries the write, from `_own_writes`.
        with contextlib.suppress(OSError):
            with private_file(path) as file:
                file.write(json.dumps(content).encode())
            write.is_on_disk = True
    _own_writes.by_path.update(writes_by_path)
    try:
        yield
    finally:
        for path in writes_by_path:
            _own_writes.by_path.pop(path, None)


def store_pending(engine: Engine, *, include_own: bool = False, wait: bool = False) -> None:
    """Store a brain's pending writes, oldest first. If the store fails, stop without raising.

    - `include_own`: also store the writes that this thread queued with `queued`.
    - `wait`: wait for locks, and ignore the time limit.
    """
    folder = _inbox_folder(engine.store.location, engine.name)
    own_writes = {
        path: write for path, write in _own_writes.by_path.items() if path.parent == folder
    }
    paths = set(_queued_files(folder))
    paths = paths | own_writes.keys() if include_own else paths - own_writes.keys()
    if paths:
        with _delivery_locks.setdefault(folder, ProcessLock()):
            _store_in_order(engine, paths, own_writes, wait=wait)


def _store_in_order(
    engine: Engine, paths: set[Path], own_writes: dict[Path, PendingWrite], *, wait: bool
) -> None:
    deadline = math.inf if wait else time.monotonic() + _MAX_DELIVERY_SECONDS
    try:
        for path in sorted(paths):
            if path not in own_writes and time.monotonic() > deadline:
                return
            write = own_writes.get(path) or _read_file(path)
            if write and write.is_on_disk and not os.path.exists(path):  # noqa: PTH110 (can raise)
                write.is_done = True  # another has stored it, and it may have been erased since
            if not write or write.is_done:
                continue
            # An empty write, to find out quickly whether the store is locked.
            engine.store.write(engine.name, Batch(wait_for_lock=wait))
            _store_write(engine, write)
            with contextlib.suppress(OSError):
                path.unlink()
    except StoreError as error:
        for write in own_writes.values():
            write.error = None if write.is_done else error


def count_pending(location: str, brain: str) -> int:
    """How many writes are pending for a brain in the store at `location`."""
    return len(_queued_files(_inbox_folder(location, brain)))


def discard(location: str, brain: str) -> None:
    """Delete a brain's pending writes without storing them."""
    for path in _queued_files(_inbox_folder(location, brain)):
        path.unlink(missing_ok=True)


def _inbox_folder(location: str, brain: str) -> Path:
    return data_folder() / "inbox" / digest(location, brain)


def _queued_files(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if path.suffix == ".json"]
    except OSError:
        return []


def _read_file(path: Path) -> PendingWrite | None:
    """The write in a file. None if the file is gone, is damaged, or is in a newer format."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        content = json.loads(path.read_bytes())
        if content["format"] <= FORMAT:
            return PendingWrite(content["verb"], dict(content["arguments"]), path.stem)
    return None


def _store_write(engine: Engine, write: PendingWrite) -> None:
    arguments = dict(write.arguments)
    try:
        if write.verb == "observe":
            memories.observe(engine, **({"context": None} | arguments), once=True)
        elif write.verb == "remember":
            memories.remember_many(engine, [arguments], rehearse=False)
        else:
            finish_args = {name: arguments.pop(name) for name in ("reward", "steps", "outcome")}
            attempt_id = write.file_stem.rpartition("-")[2]
            attempt = outcomes.attempt(engine, **arguments, id=attempt_id)
            outcomes.finish(engine, attempt.id, **finish_args)
    except InputError as error:  # retrying can't help, so the write is dropped
        write.error = error
    write.is_done = True
