"""Writes that wait, a private file each, until some process can store them.

A hook can neither wait for a store nor report a failure, so it leaves its writes here first.
Opening or closing a brain stores what is waiting for it. Storing a write twice does no harm.
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ecphora import memories, outcomes
from ecphora.core.stores import location_of
from ecphora.core.stores.base import FORMAT, Batch
from ecphora.errors import EcphoraError, InputError, StoreError
from ecphora.private_files import private_file
from ecphora.settings import data_folder, digest

if TYPE_CHECKING:
    from ecphora.core import Engine

# A process stores waiting writes for this long, and leaves the rest to the next one.
_MAX_DELIVERY_SECONDS = 2.0


@dataclass
class Write:
    """A capture, or a finished attempt. Its arguments hold no secrets."""

    verb: Literal["capture", "attempt"]
    arguments: dict[str, Any]
    name: str = field(default_factory=lambda: f"{time.time_ns():020d}-{os.urandom(8).hex()}")
    is_done: bool = False
    memory: str | None = None  # the id of what this process captured
    error: EcphoraError | None = None  # why this process could not store it


# This process's own writes. They are stored when the brain closes rather than when it opens, so
# that a hook doesn't recall the very prompt that it is capturing.
_held: dict[Path, Write] = {}


@contextlib.contextmanager
def holding(store: str | None, brain: str, writes: Iterable[Write]) -> Iterator[None]:
    """Put writes in a brain's inbox. Within the block, only closing that brain stores them."""
    folder = _folder(location_of(store), brain)
    held = {folder / f"{write.name}.json": write for write in writes}
    for path, write in held.items():
        content = {"format": FORMAT, "verb": write.verb, "arguments": write.arguments}
        # If the file can't be written, the write is still tried on the store, from `_held`.
        with contextlib.suppress(OSError), private_file(path) as file:
            file.write(json.dumps(content).encode())
    _held.update(held)
    try:
        yield
    finally:
        for path in held:
            del _held[path]


def deliver(engine: Engine, *, with_held: bool = False, to_the_end: bool = False) -> None:
    """Store the waiting writes, oldest first. If the store refuses, stop without raising.

    - `with_held`: include the writes that this process is `holding`.
    - `to_the_end`: wait for locks, and take as long as the whole queue needs.
    """
    folder = _folder(engine.store.location, engine.name)
    held_here = {path: write for path, write in _held.items() if path.parent == folder}
    paths = {*_files(folder), *held_here} if with_held else {*_files(folder)} - held_here.keys()
    deadline = math.inf if to_the_end else time.monotonic() + _MAX_DELIVERY_SECONDS
    try:
        for path in sorted(paths):
            if path not in held_here and time.monotonic() > deadline:
                return
            # An empty write, to find out quickly whether the store is locked.
            engine.store.write(engine.name, Batch(wait_for_lock=to_the_end))
            if write := held_here.get(path) or _read(path):
                _store(engine, write)
                with contextlib.suppress(OSError):
                    path.unlink()
    except StoreError as error:
        for write in held_here.values():
            write.error = None if write.is_done else error


def waiting(location: str, brain: str) -> int:
    return len(_files(_folder(location, brain)))


def discard(location: str, brain: str) -> None:
    for path in _files(_folder(location, brain)):
        path.unlink(missing_ok=True)


def _folder(location: str, brain: str) -> Path:
    return data_folder() / "inbox" / digest(location, brain)


def _files(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if path.suffix == ".json"]
    except OSError:
        return []


def _read(path: Path) -> Write | None:
    """None if another process has just stored it, or if it is for a newer version to read."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        content = json.loads(path.read_bytes())
        if content["format"] <= FORMAT:
            return Write(content["verb"], dict(content["arguments"]), path.stem)
    return None


def _store(engine: Engine, write: Write) -> None:
    arguments = dict(write.arguments)
    try:
        if write.verb == "capture":
            memory = memories.capture(engine, arguments.pop("text"), arguments)
            write.memory = memory.id if memory else None
        else:
            ending = {name: arguments.pop(name) for name in ("reward", "steps", "outcome")}
            started = outcomes.attempt(engine, **arguments, id=write.name.rpartition("-")[2])
            outcomes.finish(engine, started.id, **ending)
    except InputError as error:  # retrying can't help, so the write is dropped
        write.error = error
    write.is_done = True
