"""Leases, by which workers share out a store's brains. A lease that is not renewed expires.

A lease only avoids duplicate work. If clocks disagree and two workers sleep one brain, nothing is
harmed.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from ecphora.core.records.base import encode, make_id
from ecphora.core.stores.base import START, Batch, Cursor, StaleError, Store
from ecphora.errors import StoreError

LEASES = ".workers"


class Visit(msgspec.Struct, frozen=True):
    """When a worker last checked a brain, and how far its feed had got. Times are Unix times."""

    cursor: Cursor = START
    at: float = 0.0
    changed_at: float = 0.0  # when a worker first found the brain at this cursor


class _LeaseRecord(msgspec.Struct, frozen=True):
    visit: Visit = Visit()
    holder: bytes = b""
    until: float = 0.0


class Lease:
    """The right to sleep one brain. `visit` is stored with the lease, for the next worker."""

    def __init__(self, store: Store, brain: str, seconds: float) -> None:
        self._store = store
        self._key = f"lease/{make_id(brain)}"
        self._holder = os.urandom(8)
        self._seconds = seconds
        self._record, self._revision = self._read()
        self.visit = self._record.visit

    def take(self) -> bool:
        """False if another worker holds it, or has taken it since it was read."""
        return self._record.until <= time.time() and self._write(self._revision, self._seconds)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renew it for as long as the work goes on, and then give it up."""
        done = threading.Event()

        def renew() -> None:
            while not done.wait(self._seconds / 3):
                self._extend(self._seconds)

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
            self._extend(0)

    def _extend(self, seconds: float) -> None:
        with suppress(StoreError):  # then the lease simply expires
            stored, revision = self._read()
            if stored.holder == self._holder:
                self._write(revision, seconds)

    def _read(self) -> tuple[_LeaseRecord, int]:
        record = self._store.get(LEASES, [self._key]).get(self._key)
        if record is None or record.body is None:
            return _LeaseRecord(), 0
        return msgspec.msgpack.decode(record.body, type=_LeaseRecord), record.revision

    def _write(self, revision: int, seconds: float) -> bool:
        stored = _LeaseRecord(self.visit, self._holder, time.time() + seconds if seconds else 0.0)
        try:
            self._store.write(LEASES, Batch({self._key: encode(stored)}, {self._key: revision}))
        except StaleError:
            return False
        return True
