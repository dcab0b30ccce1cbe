"""Name a new project's brain, and look for a brain that an earlier release named."""

import hashlib
import itertools
import os
import time
from collections.abc import Container
from contextlib import closing
from pathlib import Path

from ecphora.errors import EcphoraError
from ecphora.projects.register import Checkout
from ecphora.settings import digest

_MAX_PROJECT_NAME_CHARS = 40
_MAX_LOCK_WAIT_SECONDS = 1.0
_RETRY_SECONDS = 60  # a hook should not wait on every event for a store that is down


def new_brain_name(git_folder: Path, taken: Container[str]) -> str:
    """A name such as "api-3f9a1c", from the folder's name and a hash of its path.

    The first choice is the name that earlier releases gave, so their brain is found in any store.
    """
    path = os.fsencode(os.path.normcase(git_folder))
    hashes = (hashlib.sha256(path + b"\0" * count).hexdigest() for count in itertools.count())
    names = (f"{_project_name(git_folder)}-{digits[:6]}" for digits in hashes)
    return next(name for name in names if name not in taken)


def _project_name(git_folder: Path) -> str:
    """A name that is valid for a brain: "my-api" for "my api/.git" and for a bare "my-api.git"."""
    is_hidden = git_folder.name.startswith(".")
    name = git_folder.parent.name if is_hidden else git_folder.name.removesuffix(".git")
    safe_name = "".join(char if char.isalnum() or char in "._" else "-" for char in name)
    return safe_name.strip(".-")[:_MAX_PROJECT_NAME_CHARS] or "project"


def may_have_old_brain(checkout: Checkout, store: str) -> bool:
    """Whether a clone that follows another has yet to look in this store for a brain of its own."""
    next_look = checkout.next_looks.get(digest(store), 0.0)
    return checkout.follows is not None and next_look is not None and next_look <= time.time()


def note_old_brain(checkout: Checkout, store: str, is_there: bool | None) -> None:
    if is_there:
        checkout.follows, checkout.basis = None, "old"
    else:
        next_look = time.time() + _RETRY_SECONDS if is_there is None else None
        checkout.next_looks[digest(store)] = next_look


def has_brain(store: str, name: str) -> bool | None:
    """Whether the store has this brain. None if the store can't be read now."""
    if "://" not in store and not os.path.exists(os.path.expanduser(store)):  # noqa: PTH110, PTH111
        return False  # opening it would create it
    from ecphora.core.stores import open_store

    try:
        with closing(open_store(store, _MAX_LOCK_WAIT_SECONDS)) as opened:
            return name in opened.brains()
    except EcphoraError:
        return None
