"""What tells one repository or folder from another, wherever it is.

A repository is marked with a random token, in a file in its git folder. Git neither shows nor
clones that file. It names no brain, so it means nothing to another user's register.
"""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ecphora.projects.git_files import first_line

_MARK_FILE = "ecphora"
_MARK_PREFIX = "format 1, token "
_FOLDER_ATTRIBUTE = "user.ecphora.token"


class Traits(NamedTuple):
    """What can be seen of a git folder."""

    path: str
    token: str | None  # goes with the folder in any move, but also into a copy
    stamp: str | None  # survives a rename, and nothing else: no copy can have it
    device: int
    inode: int
    written_at: int  # in nanoseconds; `mv` to another file system keeps it, and `cp -r` does not


def traits_of(git_folder: Path) -> Traits:
    token = token_of(git_folder)
    # `description` is written once, by `git init`. Its times tell a new folder from a deleted one
    # whose inode number it has been given.
    for name in ("description", _MARK_FILE):
        with suppress(OSError):
            folder, file = git_folder.stat(), (git_folder / name).lstat()
            stamp = f"{folder.st_ino}:{file.st_ctime_ns}"
            return Traits(
                str(git_folder), token, stamp, folder.st_dev, folder.st_ino, file.st_mtime_ns
            )
    return Traits(str(git_folder), token, None, 0, 0, 0)


def token_of(git_folder: Path) -> str | None:
    mark = re.fullmatch(_MARK_PREFIX + "([0-9a-f]{32})", first_line(git_folder / _MARK_FILE))
    return mark[1] if mark else None


def new_token() -> str:
    return os.urandom(16).hex()


def mark_repository(git_folder: Path) -> None:
    """Give the repository a new token, unless it is read-only or another user's."""
    token = new_token()
    temporary = git_folder / f"{_MARK_FILE}-{token}"
    with suppress(OSError):
        status = git_folder.stat()
        is_own = sys.platform == "win32" or status.st_uid == os.geteuid()
        if is_own and status.st_mode & 0o200:  # root could write anyway, but should not
            # Not `private_file`, which would follow a link that a downloaded repository put here.
            try:
                temporary.touch(mode=0o600, exist_ok=False)
                temporary.write_text(f"{_MARK_PREFIX}{token}\n", encoding="ascii")
                temporary.replace(git_folder / _MARK_FILE)
            finally:
                temporary.unlink(missing_ok=True)


def folder_token(folder: Path) -> str | None:
    """What identifies a folder outside git after a move, if anything does."""
    with suppress(OSError, AttributeError):
        if sys.platform == "linux":
            return os.getxattr(folder, _FOLDER_ATTRIBUTE).hex()
        status = folder.stat()
        created_at = status.st_ctime if sys.platform == "win32" else status.st_birthtime
        return f"{status.st_ino}:{created_at}"
    return None


def mark_folder(folder: Path) -> None:
    """Python has no time of creation on Linux, so there an extended attribute stands in for it."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setxattr(folder, _FOLDER_ATTRIBUTE, os.urandom(16), os.XATTR_CREATE)
