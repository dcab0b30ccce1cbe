"""Write a file atomically, with permissions that let only its owner read it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def private_file(path: Path, *, overwrite: bool = True) -> Iterator[BinaryIO]:
    """Open a temporary file, which is moved to `path` if the block ends without an error.

    If `overwrite` is false and `path` exists by then, the existing file is kept.
    """
    if path.exists() and not path.is_file():  # a pipe or a device, which can't be replaced
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    temporary = path.with_name(f".ecphora-{os.urandom(8).hex()}")
    try:
        temporary.touch(mode=0o600, exist_ok=False)
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if overwrite:
            temporary.replace(path)
        else:
            _create_unless_exists(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def _create_unless_exists(temporary: Path, path: Path) -> None:
    """Use a hard link, which fails if `path` exists. A rename would overwrite the file."""
    try:
        path.hardlink_to(temporary)
    except OSError:  # `path` exists, or the file system has no hard links
        if not path.exists():
            temporary.replace(path)
