"""The interface that every store implements. tests/core/stores/test_contract.py checks each one.

A store holds named brains, and a brain is a set of records (bytes) by key. Each write of a record
gets the brain's next revision number. The brain's change feed, or feed, lists the latest version
of every key in order of revision. By reading on from a `Cursor`, a process learns what changed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

FORMAT = 2  # the version of the storage format; a store with a higher one is refused


class StaleError(Exception):
    """A record that the batch relied on has changed. `Engine.commit` then tries again."""


class Cursor(NamedTuple):
    """A position in a brain's feed.

    The number alone is not enough: after a failover or a restore from backup, the same numbers
    are given to other writes. The token lets the store notice that this has happened.
    """

    number: int = 0  # the last revision that has been read
    token: str = ""  # a random string that the store issued with a commit


START = Cursor()  # before the first change


class Record(NamedTuple):
    """The current version of a key. Keys are ASCII and never contain a user's text."""

    key: str
    revision: int  # its position in the feed: unique within the brain, and higher for later writes
    body: bytes | None  # None for a deleted record, which `changes` returns but `get` does not


@dataclass
class Batch:
    """Changes that are made durable together or not at all. They enter the feed in order."""

    puts: dict[str, bytes | None] = field(default_factory=dict)  # bodies by key; None deletes
    # The revision that each of these keys must still have, or 0 if the key must not exist.
    # Otherwise the write raises `StaleError`.
    expected_revisions: dict[str, int] = field(default_factory=dict)
    # For keys in `puts` that are temporary: the seconds after which the store may drop the record.
    expires: dict[str, float] = field(default_factory=dict)
    wait_for_lock: bool = True  # wait if the store is locked; if false, the write may fail quickly


class Changes(NamedTuple):
    """A page of the feed. It may end partway through a batch, so read until `more` is false."""

    records: list[Record]
    cursor: Cursor  # pass it as `after` to get the next page
    more: bool = False  # there are more changes after this page
    # The given cursor was no longer valid, as after a restore from backup. This page starts from
    # the beginning of the feed, and the reader must discard what it had read before.
    reset: bool = False


class Store(Protocol):
    """Named brains of records. Safe to share between threads, and to use after a fork.

    A failure raises `StoreError`, whose message never contains a password.
    """

    @property
    def location(self) -> str:
        """The store's path or URL, without any password."""

    def get(self, brain: str, keys: Sequence[str]) -> dict[str, Record]:
        """The records that exist among `keys`."""

    def write(self, brain: str, batch: Batch) -> None:
        """Apply a batch durably, or raise `StaleError` or `StoreError` and change nothing."""

    def changes(
        self, brain: str, after: Cursor, *, limit: int = 2000, skip: str | None = None
    ) -> Changes:
        """The current version of each record changed since `after`, by rising revision.

        Keys that start with `skip` are left out, so a page may be short or empty though `more` is
        true.
        """

    def wait(self, brain: str, after: Cursor, timeout: float) -> None:
        """Block until there may be changes after the cursor, or for `timeout` seconds."""

    def brains(self) -> list[str]:
        """The names of the brains that have been written to and not dropped, sorted."""

    def drop(self, brain: str) -> None:
        """Delete a whole brain. A reader with a cursor into it then gets `Changes.reset`."""

    def purge(self, brain: str) -> None:
        """Rewrite the store's files, so that no trace of the brain's deleted records is left."""

    def advice(self) -> list[str]:
        """A warning, in one sentence, for each setting of the store that could lose memories."""

    def close(self) -> None:
        """Release connections."""
