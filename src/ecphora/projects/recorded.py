"""The project of a folder that a transcript records, which may be gone or on another machine."""

import os
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ecphora.projects import PERSONAL_BRAIN, capture, capture_off_by, project_brain
from ecphora.projects.names import new_brain_name
from ecphora.projects.register import Checkout, Register, read_register
from ecphora.projects.repository import folders_around
from ecphora.projects.sharing import brain_of


class RecordedProject(NamedTuple):
    brain: str
    is_captured: bool
    # The folder is gone, and lay in no known repository. So `brain` is only named for it.
    is_unknown: bool = False


def recorded_project(folder: str, store: str) -> RecordedProject:
    """A folder that is gone never gets the personal brain, which every project reads."""
    register, is_local = read_register(), Path(folder).is_absolute()
    around = folders_around(folder) if is_local else []
    # A folder that can't be looked at is not taken for the current one.
    is_captured = capture_off_by(folder if around else Path(os.sep), os.environ) is None
    gone = [path for path in around if not os.path.isdir(path)]  # noqa: PTH112 (is_dir can raise)
    for path in gone:
        is_captured &= not capture.was_off_at(register, path / ".git")
        if checkout := _checkout_once_at(register, path / ".git"):
            is_captured &= not capture.is_off(register, checkout)
            return RecordedProject(brain_of(register, checkout), is_captured)
    if around and ((brain := project_brain(folder, store)) or not gone):
        return RecordedProject(brain or PERSONAL_BRAIN, is_captured)
    # This is the name that a repository would get if it were cloned to that path again.
    path = around[0] if around else Path(PureWindowsPath(folder).as_posix())
    return RecordedProject(new_brain_name(path / ".git", ()), is_captured, is_unknown=True)


def known_folders() -> list[str]:
    """The roots of the repositories that have been seen, and the folders around this one."""
    roots = (Path(checkout.path).parent for checkout in read_register().checkouts.values())
    return [*map(str, roots), *map(str, folders_around(None))]


def is_capture_off_anywhere() -> bool:
    return bool(read_register().capture_off)


def _checkout_once_at(register: Register, git_folder: Path) -> Checkout | None:
    """The latest that was last seen at a path, or else the one whose brain is named for it."""
    checkouts = list(reversed(register.checkouts.values()))
    name = new_brain_name(git_folder, ())
    last_seen = [checkout for checkout in checkouts if checkout.path == str(git_folder)]
    first_seen = [checkout for checkout in checkouts if checkout.brain == name]
    return next(iter(last_seen + first_seen), None)
