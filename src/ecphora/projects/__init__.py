"""Which brain a folder uses, and whether hooks may store anything from it.

A project is a git repository. `recognition.py` knows one again after a move, `sharing.py` says when
clones share a brain, and both keep what they learn in `register.py`. A hook asks on every event, so
the usual case reads a few small files, writes nothing and starts no process.
"""

import os
from collections.abc import Mapping
from contextlib import suppress

from ecphora.errors import EcphoraError, StoreError
from ecphora.projects import capture, names
from ecphora.projects.recognition import enter, look_up
from ecphora.projects.register import Checkout, Register, changing_register, read_register
from ecphora.projects.repository import (
    Folder,
    Repository,
    folders_around,
    repositories_around,
    repository_around,
)
from ecphora.projects.sharing import brain_of
from ecphora.settings import default_store

PERSONAL_BRAIN = "default"  # the name of the brain that is used outside any repository


def brain_for(
    folder: Folder = None, environment: Mapping[str, str] = os.environ, store: str | None = None
) -> str:
    """The brain to use when none is named: $ECPHORA_BRAIN, the project's, or the personal one.

    Give the `store` that the brain will be opened in: an old clone may have its own brain there.
    """
    store = store or environment.get("ECPHORA_STORE")
    return environment.get("ECPHORA_BRAIN") or project_brain(folder, store) or PERSONAL_BRAIN


def project_brain(folder: Folder = None, store: str | None = None) -> str | None:
    """The brain of the repository that contains a folder: "api-3f9a1c". None if none does."""
    repository = repository_around(folder)
    return brain_of(*checkout_of(repository, store)) if repository else None


def checkout_of(repository: Repository, store: str | None) -> tuple[Register, Checkout]:
    """The repository's entry, once the store has been searched for a brain from before it."""
    register, checkout = look_up(repository.git_folder)
    store = os.fspath(store or default_store())
    if names.may_have_old_brain(checkout, store):
        is_there = names.has_brain(store, checkout.brain)  # slow, so not under the lock
        with suppress(StoreError), changing_register() as register:
            checkout = enter(register, repository.git_folder)
            names.note_old_brain(checkout, store, is_there)
            return register, checkout
        names.note_old_brain(checkout, store, is_there)
    return register, checkout


def branch_of(folder: Folder = None) -> str | None:
    """The branch that is checked out. None outside a repository, or if HEAD is detached."""
    repository = repository_around(folder)
    return repository.branch if repository else None


def is_capture_on(folder: Folder = None, environment: Mapping[str, str] = os.environ) -> bool:
    """Whether hooks may store anything from a folder. If that can't be known, they may not."""
    try:
        return capture_off_by(folder, environment) is None
    except EcphoraError:
        return False


def capture_off_by(folder: Folder, environment: Mapping[str, str]) -> str | None:
    """What turns capture off here: "ECPHORA_CAPTURE" or a folder's path. None if it is on."""
    # A misspelt value counts as "off", which is the safe mistake.
    if environment.get("ECPHORA_CAPTURE", "").strip().lower() not in ("", "on", "1", "true", "yes"):
        return "ECPHORA_CAPTURE"
    register = read_register()
    if not register.capture_off:
        return None
    folders = folders_around(folder)
    for repository in repositories_around(folder):
        # A worktree's pointer leads nowhere once the main repository has been moved.
        targets = repository.refused_target.parents if repository.refused_target else ()
        if capture.is_off(*look_up(repository.git_folder)) or any(
            capture.was_off_at(register, target) for target in targets
        ):
            return str(repository.root)
        folders += repository.git_folder.parents
    return next((str(path) for path in folders if capture.is_folder_off(register, path)), None)
