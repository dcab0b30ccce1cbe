"""A store that lives as long as its process, for tests and scratch work."""

import os
import threading
import time
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field

from ecphora.core.stores.base import START, Batch, Changes, Cursor, Record, StaleError
from ecphora.forks import no_fork

_POLL_SECONDS = 0.02


@dataclass
class _BrainContents:
    # The token of every `Cursor` into this brain. One is enough, because a brain in memory is never
    # restored from a backup. A brain that is dropped and written again gets a new token.
    token: str = field(default_factory=lambda: os.urandom(8).hex())
    records: dict[str, Record] = field(default_factory=dict)
    # (revision, key) for each write, in order. It may include writes that were overwritten since.
    feed: list[tuple[int, str]] = field(default_factory=list)
    head: int = 0  # the latest revision

    def revision(self, key: str) -> int:
        """The key's revision, or 0 if there is no such record."""
        record = self.records.get(key)
        return record.revision if record and record.body is not None else 0

    def put(self, key: str, body: bytes | None) -> None:
        self.head += 1
        self.records[key] = Record(key, self.head, body)
        self.feed.append((self.head, key))
        if len(self.feed) > 2 * len(self.records) + 100:  # drop the overwritten entries
            self.feed = sorted((record.revision, key) for key, record in self.records.items())


class MemoryStore:
    """The `Store` for the location ":memory:"."""

    location = ":memory:"

    def __init__(self) -> None:
        self._brains: dict[str, _BrainContents] = {}
        self._lock = threading.Lock()

    def get(self, brain: str, keys: Sequence[str]) -> dict[str, Record]:
        with no_fork, self._lock:
            if (contents := self._brains.get(brain)) is None:
                return {}
            return {key: contents.records[key] for key in keys if contents.revision(key)}

    def write(self, brain: str, batch: Batch) -> None:
        with no_fork, self._lock:
            contents = self._brains.get(brain) or _BrainContents()
            if any(
                contents.revision(key) != revision
                for key, revision in batch.expected_revisions.items()
            ):
                raise StaleError
            for key, body in batch.puts.items():
                contents.put(key, body)
            if batch.puts:
                self._brains[brain] = contents

    def changes(
        self, brain: str, after: Cursor, *, limit: int = 2000, skip: str | None = None
    ) -> Changes:
        with no_fork, self._lock:
            if (contents := self._brains.get(brain)) is None:
                return Changes([], START, reset=after != START)
            is_valid = after.token == contents.token and after.number <= contents.head
            reset = after != START and not is_valid
            number = 0 if reset else after.number
            first = bisect_left(contents.feed, (number + 1, ""))
            records = []
            for number, key in contents.feed[first : first + limit]:
                record = contents.records[key]
                if record.revision == number and not (skip and key.startswith(skip)):
                    records.append(record)
            cursor = Cursor(number, contents.token)
            return Changes(records, cursor, more=number < contents.head, reset=reset)

    def wait(self, brain: str, after: Cursor, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while self._head(brain) == after and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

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
        """The cursor at the end of the brain's feed."""
        contents = self._brains.get(brain)
        return Cursor(contents.head, contents.token) if contents else START
