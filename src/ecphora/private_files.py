"""Write a file that only its owner can read, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def private_file(path: Path, *, overwrite: bool = True) -> Iterator[BinaryIO]:
    """The file appears when the block ends. Without `overwrite`, one that exists by then stays."""
    if path.exists() and not path.is_file():  # a pipe or a device, which can't be replaced
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".ecphora-{os.urandom(8).hex()}")
    try:
        draft.touch(mode=0o600, exist_ok=False)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if overwrite:
            draft.replace(path)
        else:
            _link_unless_taken(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _link_unless_taken(draft: Path, path: Path) -> None:
    try:
        path.hardlink_to(draft)
    except OSError:  # it is taken, or the file system has no links
        if not path.exists():
            draft.replace(path)
