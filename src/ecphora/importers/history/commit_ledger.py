"""The ledger: a private file that lists the commits that have been imported into a brain.

An erased memory leaves nothing in its brain, so without this its commit would look new. The ledger
holds only hashes.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ecphora.brain import Brain
from ecphora.core.results import COMMIT_PREFIX
from ecphora.importers.items import Item, Note
from ecphora.settings import NOT_IMPORTED_SUFFIX, commits_folder, digest

_FORMAT = 1
_MAX_LOCK_WAIT_SECONDS = 30


class Commit(NamedTuple):
    hash: str
    stored_as: str = ""  # the hash in its memory's source: that of its first version
    # Digests. Amending, rebasing and cherry-picking all keep a commit's author and author date.
    authorship: str = ""
    subject: str = ""
    text: str = ""
    is_inferred: bool = False  # from a brain's memories, so the erased ones may be missing


def commit_from(source: str, who: str | None, at: datetime | None, text: str) -> Commit:
    hash = source.removeprefix(COMMIT_PREFIX)
    authorship = digest(who or "", str(at and at.timestamp()))
    return Commit(hash, hash, authorship, digest(text.partition("\n")[0]), digest(text))


def commit_of(note: Note) -> Commit:
    return commit_from(note["source"], note.get("who"), note.get("at"), note["text"])


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def commits(self) -> dict[str, Commit]:
        """By hash, in the order in which they were added."""
        commits: dict[str, Commit] = {}
        lines = self._path.read_bytes().splitlines() if self._path.exists() else []
        for line in filter(None, lines):
            with suppress(ValueError, TypeError):  # a process that was killed left half a line
                format, *fields = json.loads(line)
                if format == _FORMAT:
                    commits[fields[0]] = Commit(*fields)
        return commits

    def add(self, commits: Iterable[Commit]) -> None:
        new = {one.hash: one for one in commits if self.commits.get(one.hash) != one}
        self._path.touch(mode=0o600)
        with self._path.open("a", encoding="ascii") as file:
            file.writelines(f"\n{json.dumps([_FORMAT, *commit])}" for commit in new.values())
            file.flush()
            os.fsync(file.fileno())
        self.commits.update(new)


@contextmanager
def open_ledger(brain: Brain, *, wait: bool) -> Iterator[Ledger | None]:
    """Lock a brain's ledger. Gives None if another process holds it."""
    from filelock import FileLock, Timeout

    folder = commits_folder(brain.name)
    for parent in (folder.parent.parent, folder.parent, folder):  # `parents` would ignore `mode`
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"{digest(brain.store)}.jsonl"
    lock = FileLock(path.with_suffix(".lock"), mode=0o600)
    try:
        held = lock.acquire(timeout=_MAX_LOCK_WAIT_SECONDS if wait else 0)
    except Timeout:
        yield None
        return
    with held:
        yield Ledger(path)


def noting_commits(items: Iterable[Item], commits: list[Commit]) -> Iterator[Item]:
    """Yield the items, and add those that are commits to the list."""
    for item in items:
        if isinstance(item, dict) and item["source"].startswith(COMMIT_PREFIX):
            commits.append(commit_of(item))
        yield item


def record_import(brain: Brain, commits: list[Commit]) -> None:
    """Note what the user has imported. If that fails, it is inferred later from the brain.

    Any import makes hooks look again, since an export may hold commits too.
    """
    if brain.store == ":memory:" or not (commits or commits_folder(brain.name).exists()):
        return
    with suppress(OSError), open_ledger(brain, wait=True) as ledger:
        if ledger and commits:
            ledger.add(commits)
        for path in commits_folder(brain.name).glob(f"*{NOT_IMPORTED_SUFFIX}"):
            path.unlink()
