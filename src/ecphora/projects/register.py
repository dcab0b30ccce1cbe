"""The register: a private file that lists the repositories that this user has worked in.

It is replaced whole, so reading needs no lock. Writers take turns.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ecphora.errors import FormatError, StoreError
from ecphora.private_files import private_file
from ecphora.settings import data_folder

FORMAT = 1
_MAX_LOCK_WAIT_SECONDS = 10

Basis = Literal[
    "new",  # named for the path at which it was first seen
    "copy",  # of another checkout's folder
    "unpacked",  # it names a known remote, but git did not clone it here
    "old",  # a clone that already had a brain named for its path
    "chosen",  # by the user
]


@dataclass
class Checkout:
    """One repository on disk, with all its worktrees. Its entry stays after it is deleted."""

    id: str
    brain: str  # its own, which it uses unless it shares another's
    basis: Basis = "new"
    # As last seen: see `Traits`. The stamps are all that it has had, oldest first.
    path: str = ""
    token: str | None = None
    stamps: list[str] = field(default_factory=list)
    device: int = 0
    inode: int = 0
    written_at: int = 0
    remote: str | None = None
    # The ids of other checkouts: see sharing.py.
    follows: str | None = None
    heir: str | None = None
    copy_of: str | None = None
    # By a store's digest: when to look there for an old brain. None means that it has none.
    next_looks: dict[str, float | None] = field(default_factory=dict)


@dataclass
class Register:
    checkouts: dict[str, Checkout] = field(default_factory=dict)  # by id, oldest first
    capture_off: set[str] = field(default_factory=set)  # see capture.py


def register_path() -> Path:
    return data_folder() / "projects.json"


def read_register() -> Register:
    """A damaged file is an error, since starting afresh would turn capture on again."""
    path = register_path()
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise FormatError(f"{path} was written by a newer version of Ecphora. Upgrade it.")
        checkouts = {fields["id"]: Checkout(**fields) for fields in content["checkouts"]}
        return Register(checkouts, set(content["capture_off"]))
    except (FileNotFoundError, NotADirectoryError):
        return Register()
    except OSError as error:
        raise StoreError(f"{path} can't be read: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError) as error:
        raise FormatError(
            f"{path} is damaged. Restore it, or delete it and use `ecphora project` to choose "
            "again the brains of moved projects and where capture is off."
        ) from error


@contextmanager
def changing_register() -> Iterator[Register]:
    """Lock and read the register, and save it when the block ends. Failing that, a StoreError."""
    from filelock import FileLock

    path = register_path()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), timeout=_MAX_LOCK_WAIT_SECONDS, mode=0o600):
            register = read_register()
            yield register
            content = {
                "format": FORMAT,
                "checkouts": [vars(checkout) for checkout in register.checkouts.values()],
                "capture_off": sorted(register.capture_off),
            }
            with private_file(path) as file:
                file.write(json.dumps(content).encode())
    except OSError as error:
        raise StoreError(f"{path} can't be written: {error}") from error
