"""The project of a folder that a transcript records, which may be gone or on another machine."""

import os
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ecphora.projects import PERSONAL_BRAIN, capture, capture_off_by, project_brain
from ecphora.projects.names import new_brain_name
from ecphora.projects.register import Checkout, Register, read_register
from ecphora.projects.repository import folders_around
from ecphora.projects.sharing import brain_of


class RecordedBrain(NamedTuple):
    name: str
    is_unknown: bool = False  # the folder is gone, and lay in no repository that was seen


def recorded_brain(folder: str, store: str) -> RecordedBrain:
    """A folder that is gone never gets the personal brain, which every project reads."""
    register, around = read_register(), _folders_around(folder)
    gone = _gone(around)
    for path in gone:
        if checkout := _checkout_once_at(register, path / ".git"):
            return RecordedBrain(brain_of(register, checkout))
    if around and ((name := project_brain(folder, store)) or not gone):
        return RecordedBrain(name or PERSONAL_BRAIN)
    # This is the name that a repository would get if it were cloned to that path again.
    path = around[0] if around else Path(PureWindowsPath(folder).as_posix())
    return RecordedBrain(new_brain_name(path / ".git", ()), is_unknown=True)


def is_recorded_capture_on(folder: str | None) -> bool:
    register, around = read_register(), _folders_around(folder)
    for git_folder in (path / ".git" for path in _gone(around)):
        checkout = _checkout_once_at(register, git_folder)
        if capture.was_off_at(register, git_folder) or (
            checkout and capture.is_off(register, checkout)
        ):
            return False
    # A folder that is not on this machine must not be taken for the current one.
    return capture_off_by(folder if around else os.sep, os.environ) is None


def known_folders() -> list[str]:
    """Those of the repositories that have been seen, where capture is off, and around this one."""
    register = read_register()
    roots = (Path(checkout.path).parent for checkout in register.checkouts.values())
    return [*map(str, roots), *capture.folders_off(register), *map(str, folders_around(None))]


def is_capture_off_anywhere() -> bool:
    return bool(read_register().capture_off)


def _folders_around(folder: str | None) -> list[Path]:
    """On Windows, a look at a network path would send the user's credentials to its host."""
    is_local = folder and Path(folder).is_absolute() and not Path(folder).drive.startswith("\\")
    return folders_around(folder) if is_local else []


def _gone(folders: list[Path]) -> list[Path]:
    return [path for path in folders if not os.path.isdir(path)]  # noqa: PTH112 (is_dir can raise)


def _checkout_once_at(register: Register, git_folder: Path) -> Checkout | None:
    """The latest that was last seen at a path, or else the one whose brain is named for it."""
    checkouts = list(reversed(register.checkouts.values()))
    name = new_brain_name(git_folder, ())
    last_seen = [checkout for checkout in checkouts if checkout.path == str(git_folder)]
    first_seen = [checkout for checkout in checkouts if checkout.brain == name]
    return next(iter(last_seen + first_seen), None)
