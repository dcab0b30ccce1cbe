"""Copy brains from one store to another while they are in use, and check what arrived.

A copy follows the source's feed to its end, so each brain arrives as it stood at one moment.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from ecphora import checks
from ecphora.admin.leases import LEASES
from ecphora.admin.results import Copied
from ecphora.core.records.memories import Entry
from ecphora.core.stores import open_store
from ecphora.core.stores.base import START, Batch, Record, Store
from ecphora.errors import InputError, NotFoundError, StoreError

_SUM_BYTES = 16


@dataclass
class _Checksum:
    """Counts of records, and the sum of their hashes.

    A sum doesn't depend on order, and a record that is overwritten can be subtracted again.
    """

    memories: int = 0
    records: int = 0
    total: int = 0

    def add(self, records: Iterable[Record], sign: int = 1) -> None:
        for key, _, body in records:
            if body is not None:
                digest = blake2b(key.encode() + b"\0" + body, digest_size=_SUM_BYTES).digest()
                self.total = (self.total + sign * int.from_bytes(digest)) % 256**_SUM_BYTES
                self.records += sign
                self.memories += sign * key.startswith(f"{Entry.prefix}/")


def copy(source: Store, to: str | os.PathLike[str], brains: Iterable[str] = ()) -> list[Copied]:
    """Copy the named brains, or all of them with their packs. Nothing is ever overwritten."""
    names = _names_to_copy(source, brains)
    if to is None or to == ":memory:":
        raise InputError("Name a file or a server to copy to.")
    with closing(open_store(to)) as target:
        if target.location == source.location:
            raise InputError(f"{target.location} is the store being copied: name another.")
        checksums = _already_copied(source, target, names)
        for name in names:
            if name not in checksums:
                checksums[name] = _copy_brain(source, target, name)
    return [
        Copied(
            brain=name,
            memories=checksum.memories,
            records=checksum.records,
            checksum=checksum.total.to_bytes(_SUM_BYTES).hex(),
        )
        for name, checksum in sorted(checksums.items())
        if not name.startswith(".")
    ]


def backup(source: Store, path: str | os.PathLike[str]) -> list[Copied]:
    """Copy the whole store to a new SQLite file, which appears only once it has been checked."""
    if not isinstance(path, str | os.PathLike) or "://" in str(path) or "\0" in str(path):
        raise InputError("A backup is a file: give its path. To fill a server, use copy.")
    final = Path(path).expanduser()
    try:
        if final.exists():
            raise InputError(f"{final} exists, and a backup never overwrites: name a new file.")
        final.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f"{final.name}.part-", dir=final.parent) as folder:
            unfinished = Path(folder) / final.name
            copied = copy(source, unfinished)
            unfinished.replace(final)
    except OSError as error:
        raise StoreError(f"The backup {final} can't be written: {error.strerror}.") from None
    return copied


def _names_to_copy(source: Store, brains: Iterable[str]) -> list[str]:
    present = [name for name in source.brains() if name != LEASES]
    named = [checks.brain_name(name) for name in checks.labels(brains, "brains")]
    if missing := sorted(set(named) - set(present)):
        raise NotFoundError(f"There is no brain named {missing[0]!r} in {source.location}.")
    if not present:
        raise NotFoundError(f"There are no brains in {source.location}: check the store's name.")
    return named or present


def _already_copied(source: Store, target: Store, names: list[str]) -> dict[str, _Checksum]:
    """The brains that are already the same in the target, as after an interrupted run.

    It raises if the target has a different brain under one of the names.
    """
    checksums = {}
    for name in sorted(set(names) & set(target.brains())):
        in_target = _checksum(target, name)
        if in_target == _checksum(source, name):
            checksums[name] = in_target
        elif in_target.records and name.startswith("."):
            raise InputError(f"{target.location} has packs of its own: name the brains to copy.")
        elif in_target.records:
            raise InputError(
                f"{target.location} already has a different brain named {name!r}, so nothing was "
                "copied. Drop it there, or name the other brains to copy."
            )
    return checksums


def _copy_brain(source: Store, target: Store, name: str) -> _Checksum:
    sent, has_deleted = _Checksum(), False
    try:
        for page in _pages(source, name):
            outdated = target.get(name, [record.key for record in page])
            puts = {key: body for key, _, body in page if body is not None or key in outdated}
            target.write(name, Batch(puts))
            sent.add(outdated.values(), sign=-1)
            sent.add(page)
            has_deleted |= None in puts.values()
    except BaseException:
        with suppress(StoreError):
            if _checksum(target, name) == sent:  # nobody else has written to it
                target.drop(name)
        raise
    if has_deleted:  # what was erased during the copy must not stay in the target's files
        target.purge(name)
    if _checksum(target, name) != sent:
        raise StoreError(
            f"The copy of {name!r} in {target.location} differs from what was sent. "
            "Stop whatever writes to it, drop it, and copy again."
        )
    return sent


def _checksum(store: Store, name: str) -> _Checksum:
    checksum = _Checksum()
    for page in _pages(store, name):
        checksum.add(page)
    return checksum


def _pages(store: Store, name: str) -> Iterator[list[Record]]:
    cursor, more = START, True
    while more:
        records, cursor, more, reset = store.changes(name, cursor)
        if reset:
            raise StoreError(f"The brain {name!r} was dropped or restored meanwhile: copy again.")
        yield records
