"""Leases, which keep two workers from running sleep on the same brain at once.

A lease expires unless it is renewed. It only prevents duplicate work: if clocks disagree and two
workers do run sleep on one brain, no data is harmed.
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

LEASES_BRAIN = ".workers"  # the internal brain in which all leases are stored


class Visit(msgspec.Struct, frozen=True):
    """A worker's latest check of a brain. Times are Unix times."""

    cursor: Cursor = START  # the end of the brain's change feed at the time of the check
    at: float = 0.0  # when the check was made
    changed_at: float = 0.0  # when a worker first found the brain at this cursor


class _LeaseRecord(msgspec.Struct, frozen=True):
    visit: Visit = Visit()
    holder: bytes = b""  # a random id of the `Lease` object that took the lease
    until: float = 0.0  # the Unix time at which the lease expires; 0 once it is released


class Lease:
    """The right to run sleep on one brain. Its `visit` is stored too, for the next worker."""

    def __init__(self, store: Store, brain: str, seconds: float) -> None:
        self._store = store
        self._key = f"lease/{make_id(brain)}"
        self._holder = os.urandom(8)
        self._seconds = seconds
        self._record, self._revision = self._read()
        self.visit = self._record.visit

    def take(self) -> bool:
        """Try to take the lease. False if another worker has it, or took it since it was read."""
        return self._record.until <= time.time() and self._write(self._revision, self._seconds)

    @contextmanager
    def keep_renewed(self) -> Iterator[None]:
        """Renew the lease in a background thread while the block runs, then release it."""
        done = threading.Event()

        def renew() -> None:
            while not done.wait(self._seconds / 3):
                self._set_expiry(self._seconds)

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
            self._set_expiry(0)

    def _set_expiry(self, seconds: float) -> None:
        """If the lease is still ours, make it expire in `seconds`. 0 releases it."""
        with suppress(StoreError):  # if the store fails, the lease expires by itself
            stored, revision = self._read()
            if stored.holder == self._holder:
                self._write(revision, seconds)

    def _read(self) -> tuple[_LeaseRecord, int]:
        """The stored lease and its revision in the store, which is 0 if there is no lease yet."""
        record = self._store.get(LEASES_BRAIN, [self._key]).get(self._key)
        if record is None or record.body is None:
            return _LeaseRecord(), 0
        return msgspec.msgpack.decode(record.body, type=_LeaseRecord), record.revision

    def _write(self, revision: int, seconds: float) -> bool:
        """Store the lease as ours. False if another worker has changed it since `revision`."""
        stored = _LeaseRecord(self.visit, self._holder, time.time() + seconds if seconds else 0.0)
        batch = Batch({self._key: encode(stored)}, {self._key: revision})
        try:
            self._store.write(LEASES_BRAIN, batch)
        except StaleError:
            return False
        return True
