"""Keep a brain's in-memory index up to date, by applying the store's feed of changed records.

A process starts from a snapshot (a saved index) if there is one, and applies only later changes.
"""

from pathlib import Path

from ecphora.core.indexes.index import Index
from ecphora.core.indexes.snapshots import Snapshots
from ecphora.core.records.base import make_id
from ecphora.core.records.memories import TOKENS_PREFIX
from ecphora.core.stores.base import Store
from ecphora.settings import cache_folder

_MIN_CHANGES_TO_SAVE = 400  # hand-set; with fewer, the next process just applies them again


class Follower:
    """Owns one brain's index. Not thread-safe: the engine holds a lock around every call."""

    def __init__(self, store: Store, brain: str) -> None:
        self._store = store
        self._brain = brain
        self.index: Index | None = None
        self.snapshots = snapshots_of(store, brain)

    def catch_up(self) -> Index:
        """The index, with every change up to now in it."""
        is_opening = self.index is None
        index = self.index or (self.snapshots and self.snapshots.load()) or Index()
        index = self._apply_changes(index)
        if is_opening:
            self.save_if_due(is_writing=False)
        return self.index or index

    def save_if_due(self, *, is_writing: bool) -> None:
        """Save a snapshot if enough has changed since the last one.

        Saving writes the whole index, so a larger brain needs more changes first. If `is_writing`,
        the threshold is much higher, so that a long import is not slowed by repeated saves.
        """
        index = self.index
        if index is None or self.snapshots is None:
            return
        min_changes = _MIN_CHANGES_TO_SAVE + len(index.memories) // 500
        if is_writing:
            min_changes = 10 * min_changes + len(index.memories) // 10
        if index.unsaved_changes >= min_changes:
            # Read the feed again, which deletes the snapshot if a memory was erased meanwhile.
            self._apply_changes(self.snapshots.save(index))

    def release(self) -> None:
        """Free the index's memory."""
        self.index = None

    def _apply_changes(self, index: Index) -> Index:
        while True:
            page = self._store.changes(self._brain, index.cursor, skip=TOKENS_PREFIX)
            self.index = None  # so that Ctrl-C here can't leave a half-updated index in use
            if page.reset:
                index = Index()
                if self.snapshots:
                    self.snapshots.clear()
            index.apply(page.records)
            index.cursor, self.index = page.cursor, index
            if not page.more:
                break
        if index.saw_erasure and self.snapshots:
            # Delete earlier snapshots, which contain traces of the erased memory. Then count every
            # memory as unsaved, so that a new snapshot is due sooner.
            self.snapshots.clear(before=index.cursor.number)
            index.unsaved_changes += len(index.memories)
        index.saw_erasure = False
        return index


def snapshots_of(store: Store, brain: str) -> Snapshots | None:
    """A brain's snapshots: beside a SQLite file, or in the user's cache folder for a server."""
    if store.location == ":memory:":
        return None
    if "://" in store.location:
        return Snapshots(cache_folder() / "indexes" / make_id(store.location, brain))
    return Snapshots(Path(f"{store.location}.index") / make_id(brain))
