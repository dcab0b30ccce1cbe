"""Copy brains from one store to another while they are in use, and verify each copy.

Copying reads the source's change feed until no changes are left, so each copy equals the source
brain at one moment.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from ecphora import checks
from ecphora.admin.leases import LEASES_BRAIN
from ecphora.admin.results import Copied
from ecphora.core.records.memories import Entry
from ecphora.core.stores import open_store
from ecphora.core.stores.base import START, Batch, Record, Store
from ecphora.errors import InputError, NotFoundError, StoreError

_CHECKSUM_BYTES = 16


@dataclass
class _Checksum:
    """A fingerprint of a brain: its counts of memories and records, and the sum of record hashes.

    A sum doesn't depend on order, and a record that is overwritten can be subtracted again.
    """

    memories: int = 0
    records: int = 0
    hash_sum: int = 0

    def add(self, records: Iterable[Record], sign: int = 1) -> None:
        """Add records to the checksum, or subtract them if `sign` is -1."""
        for key, _, body in records:
            if body is not None:
                digest = blake2b(key.encode() + b"\0" + body, digest_size=_CHECKSUM_BYTES).digest()
                self.hash_sum += sign * int.from_bytes(digest)
                self.hash_sum %= 256**_CHECKSUM_BYTES
                self.records += sign
                self.memories += sign * key.startswith(f"{Entry.prefix}/")


def copy(source: Store, to: str | os.PathLike[str], brains: Iterable[str] = ()) -> list[Copied]:
    """Copy the named brains, or else all brains and the store's packs. It overwrites no brain."""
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
            checksum=checksum.hash_sum.to_bytes(_CHECKSUM_BYTES).hex(),
        )
        for name, checksum in sorted(checksums.items())
        if not name.startswith(".")
    ]


def backup(source: Store, path: str | os.PathLike[str]) -> list[Copied]:
    """Copy the whole store to a new SQLite file, which appears at `path` only once verified."""
    if not isinstance(path, str | os.PathLike) or "://" in str(path) or "\0" in str(path):
        raise InputError("A backup is a file: give its path. To fill a server, use copy.")
    target = Path(path).expanduser()
    try:
        if target.exists():
            raise InputError(f"{target} exists, and a backup never overwrites: name a new file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            prefix=f"{target.name}.part-", dir=target.parent
        ) as folder:
            temp_path = Path(folder) / target.name
            copied = copy(source, temp_path)
            temp_path.replace(target)
    except OSError as error:
        raise StoreError(f"The backup {target} can't be written: {error.strerror}.") from None
    return copied


def _names_to_copy(source: Store, brains: Iterable[str]) -> list[str]:
    existing = [name for name in source.brains() if name != LEASES_BRAIN]
    requested = [checks.brain_name(name) for name in checks.labels(brains, "brains")]
    if missing := sorted(set(requested) - set(existing)):
        raise NotFoundError(f"There is no brain named {missing[0]!r} in {source.location}.")
    if not existing:
        raise NotFoundError(f"There are no brains in {source.location}: check the store's name.")
    return requested or existing


def _already_copied(source: Store, target: Store, names: list[str]) -> dict[str, _Checksum]:
    """The checksums of the brains that the target already has, as after an interrupted copy.

    Raises if the target has a different brain under one of the names.
    """
    checksums = {}
    for name in sorted(set(names) & set(target.brains())):
        target_checksum = _checksum(target, name)
        if target_checksum == _checksum(source, name):
            checksums[name] = target_checksum
        elif target_checksum.records and name.startswith("."):
            raise InputError(f"{target.location} has packs of its own: name the brains to copy.")
        elif target_checksum.records:
            raise InputError(
                f"{target.location} already has a different brain named {name!r}, so nothing was "
                "copied. Drop it there, or name the other brains to copy."
            )
    return checksums


def _copy_brain(source: Store, target: Store, name: str) -> _Checksum:
    sent_checksum, has_deletions = _Checksum(), False
    try:
        for page in _feed_pages(source, name):
            # A record that changes during the copy comes again, and replaces its earlier version.
            overwritten = target.get(name, [record.key for record in page])
            puts = {key: body for key, _, body in page if body is not None or key in overwritten}
            target.write(name, Batch(puts))
            sent_checksum.add(overwritten.values(), sign=-1)
            sent_checksum.add(page)
            has_deletions |= None in puts.values()
    except BaseException:
        with suppress(StoreError):
            # Remove the partial copy, unless another process has written to it.
            if _checksum(target, name) == sent_checksum:
                target.drop(name)
        raise
    if has_deletions:  # text erased during the copy must not remain in the target's files
        target.purge(name)
    if _checksum(target, name) != sent_checksum:
        raise StoreError(
            f"The copy of {name!r} in {target.location} differs from what was sent. "
            "Stop whatever writes to it, drop it, and copy again."
        )
    return sent_checksum


def _checksum(store: Store, name: str) -> _Checksum:
    checksum = _Checksum()
    for page in _feed_pages(store, name):
        checksum.add(page)
    return checksum


def _feed_pages(store: Store, name: str) -> Iterator[list[Record]]:
    cursor, more = START, True
    while more:
        records, cursor, more, reset = store.changes(name, cursor)
        if reset:
            raise StoreError(f"The brain {name!r} was dropped or restored meanwhile: copy again.")
        yield records
