"""The contract that every store keeps. tests/core/stores/test_contract.py holds each one to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

FORMAT = 2


class StaleError(Exception):
    """A record that a batch relied on has changed. The commit routine plans the write again."""


class Cursor(NamedTuple):
    """A place in a brain's feed.

    The number alone is not enough: after a failover or a restore from backup, the same numbers
    are given to other writes. The token is random, and tells one history from another.
    """

    number: int = 0
    token: str = ""


START = Cursor()


class Record(NamedTuple):
    """The current version of a key. Keys are ASCII and hold no text of the user's."""

    key: str
    revision: int  # its number in the feed: unique within the brain, and rising
    body: bytes | None  # None once deleted, which only the feed reports


@dataclass
class Batch:
    """Changes that are made durable together or not at all. They enter the feed in order."""

    puts: dict[str, bytes | None] = field(default_factory=dict)  # None deletes
    expects: dict[str, int] = field(default_factory=dict)  # revisions relied on; 0 is "absent"
    expires: dict[str, float] = field(default_factory=dict)  # seconds until it may be dropped
    patient: bool = True  # if not, a store that is locked may fail soon instead of waiting


class Changes(NamedTuple):
    """A page of the feed. A reader that pages on until `more` is false has seen whole batches."""

    records: list[Record]
    cursor: Cursor
    more: bool = False
    reset: bool = False  # the given cursor is not of this history: this page starts from nothing


class Store(Protocol):
    """Named brains of records. Safe to share between threads, and to use after a fork.

    Failures are `StoreError`s whose messages hold no password.
    """

    @property
    def location(self) -> str:
        """Where the store is, fit to show to a user."""

    def get(self, brain: str, keys: Sequence[str]) -> dict[str, Record]:
        """The records that exist among `keys`."""

    def write(self, brain: str, batch: Batch) -> None:
        """Apply a batch durably, or raise `StaleError` or `StoreError` and change nothing."""

    def changes(
        self, brain: str, after: Cursor, *, limit: int = 2000, skip: str | None = None
    ) -> Changes:
        """The current version of each record changed since `after`, by rising revision.

        Keys that start with `skip` are passed over unread, so a page may be short or empty.
        """

    def wait(self, brain: str, after: Cursor, timeout: float) -> None:
        """Block until the feed may have moved on from `after`, or for `timeout` seconds."""

    def brains(self) -> list[str]:
        """The names of the brains that have been written to and not dropped, sorted."""

    def drop(self, brain: str) -> None:
        """Delete a brain whole. Cursors into it are reset."""

    def purge(self, brain: str) -> None:
        """Wipe what was deleted from the brain out of the store's files."""

    def advice(self) -> list[str]:
        """Settings of the store that put memories at risk, a sentence each."""

    def close(self) -> None:
        """Release connections."""
