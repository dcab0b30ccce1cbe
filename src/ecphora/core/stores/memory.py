"""A store that lives as long as its process, for tests and scratch work."""

import os
import threading
import time
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field

from ecphora.core.stores.base import START, Batch, Changes, Cursor, Record, StaleError
from ecphora.forks import no_fork

_POLL = 0.02  # seconds


@dataclass
class _Brain:
    # One history has one token: nothing here is ever restored or failed over.
    token: str = field(default_factory=lambda: os.urandom(8).hex())
    records: dict[str, Record] = field(default_factory=dict)
    feed: list[tuple[int, str]] = field(default_factory=list)  # may name outdated revisions
    head: int = 0

    def revision(self, key: str) -> int:
        record = self.records.get(key)
        return record.revision if record and record.body is not None else 0

    def put(self, key: str, body: bytes | None) -> None:
        self.head += 1
        self.records[key] = Record(key, self.head, body)
        self.feed.append((self.head, key))
        if len(self.feed) > 2 * len(self.records) + 100:
            self.feed = sorted((record.revision, key) for key, record in self.records.items())


class MemoryStore:
    """The store behind ":memory:"."""

    location = ":memory:"

    def __init__(self) -> None:
        self._brains: dict[str, _Brain] = {}
        self._lock = threading.Lock()

    def get(self, brain: str, keys: Sequence[str]) -> dict[str, Record]:
        with no_fork, self._lock:
            if (held := self._brains.get(brain)) is None:
                return {}
            return {key: held.records[key] for key in keys if held.revision(key)}

    def write(self, brain: str, batch: Batch) -> None:
        with no_fork, self._lock:
            held = self._brains.get(brain) or _Brain()
            if any(held.revision(key) != revision for key, revision in batch.expects.items()):
                raise StaleError
            for key, body in batch.puts.items():
                held.put(key, body)
            if batch.puts:
                self._brains[brain] = held

    def changes(
        self, brain: str, after: Cursor, *, limit: int = 2000, skip: str | None = None
    ) -> Changes:
        with no_fork, self._lock:
            if (held := self._brains.get(brain)) is None:
                return Changes([], START, reset=after != START)
            reset = after != START and (after.token != held.token or after.number > held.head)
            number = 0 if reset else after.number
            first = bisect_left(held.feed, (number + 1, ""))
            records = []
            for number, key in held.feed[first : first + limit]:
                if held.records[key].revision == number and not (skip and key.startswith(skip)):
                    records.append(held.records[key])
            return Changes(records, Cursor(number, held.token), number < held.head, reset)

    def wait(self, brain: str, after: Cursor, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while self._head(brain) == after and time.monotonic() < deadline:
            time.sleep(_POLL)

    def brains(self) -> list[str]:
        with no_fork, self._lock:
            return sorted(self._brains)

    def drop(self, brain: str) -> None:
        with no_fork, self._lock:
            self._brains.pop(brain, None)

    def purge(self, brain: str) -> None:
        """There are no files to wipe."""

    def advice(self) -> list[str]:
        return []

    def close(self) -> None:
        """There is nothing to release."""

    def _head(self, brain: str) -> Cursor:
        held = self._brains.get(brain)
        return Cursor(held.head, held.token) if held else START
