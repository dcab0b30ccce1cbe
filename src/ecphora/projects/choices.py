"""What `ecphora project` shows and changes."""

import os
from dataclasses import dataclass
from pathlib import Path

from ecphora import checks
from ecphora.errors import InputError
from ecphora.projects import PERSONAL_BRAIN, capture, capture_off_by, checkout_of, sharing
from ecphora.projects.recognition import enter
from ecphora.projects.register import Basis, Checkout, Register, changing_register
from ecphora.projects.repository import repository_around

_REASONS: dict[Basis, str] = {
    "new": "it was named when this repository was first seen",
    "copy": "this folder is a copy of another repository, and may be a new project",
    "unpacked": "this repository names a known remote, but was unpacked or copied, not cloned here",
    "old": "this clone already had a brain of its own",
    "chosen": "it was chosen with `ecphora project --use`",
}


@dataclass(frozen=True)
class Project:
    folder: str  # the root of the working tree, if there is one
    brain: str
    reason: str
    related_brains: list[str]  # of repositories that may be the same project
    capture: bool
    capture_off_by: str | None  # "ECPHORA_CAPTURE", or the folder that it was turned off for


def describe(folder: Path, store: str | None, named_brain: str | None) -> Project:
    brain, reason = PERSONAL_BRAIN, "this folder is in no project's repository"
    related = []
    if repository := repository_around(folder):
        register, checkout = checkout_of(repository, store)
        brain, reason = sharing.brain_of(register, checkout), _reason(register, checkout)
        related = [name for name in _related_brains(register, checkout) if name != brain]
        if repository.refused_target:
            reason = "its .git points at a repository that is missing, or is another folder's"
    if named_brain:
        brain, reason, related = named_brain, "--brain or ECPHORA_BRAIN names it", []
    off_by = capture_off_by(folder, os.environ)
    root = repository.root if repository else folder
    return Project(str(root), brain, reason, related, off_by is None, off_by)


def set_capture(folder: Path, *, is_on: bool) -> None:
    """Set the switch of the project around a folder, or else of the folder and all within it."""
    repository = repository_around(folder)
    with changing_register() as register:
        if repository:
            capture.switch(register, enter(register, repository.git_folder), is_on=is_on)
        if is_on or not repository:  # it may have been turned off before `git init`
            capture.switch_folder(register, repository.root if repository else folder, is_on=is_on)


def use_brain(folder: Path, name: str) -> None:
    name = checks.brain_name(name)
    repository = repository_around(folder)
    if repository is None:
        raise InputError(f"{folder} is in no git repository. Set ECPHORA_BRAIN to name its brain.")
    with changing_register() as register:
        sharing.choose_brain(register, enter(register, repository.git_folder), name)
        capture.spread(register)


def _reason(register: Register, checkout: Checkout) -> str:
    if checkout.follows is None:
        return _REASONS[checkout.basis]
    if sharing.is_sharing(register, checkout):
        return "an earlier clone of the same remote had it"
    return "this clone and the one whose brain it shared no longer have the same remote"


def _related_brains(register: Register, checkout: Checkout) -> list[str]:
    related = [register.checkouts[id] for id in (checkout.follows, checkout.copy_of) if id]
    clones = sharing.checkouts_of(register, checkout.remote)
    related += [clone for clone in clones if clone.basis != "unpacked"]
    return list(dict.fromkeys(sharing.brain_of(register, other) for other in related))
