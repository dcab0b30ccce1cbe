"""Keep an index up with a brain's feed, starting from a snapshot where there is one."""

from pathlib import Path

from ecphora.core.indexes.index import Index
from ecphora.core.indexes.snapshots import Snapshots
from ecphora.core.records.base import make_id
from ecphora.core.records.memories import TOKENS
from ecphora.core.stores.base import Store
from ecphora.settings import cache_folder

_LEAST_WORTH_SAVING = 400  # changes


class Follower:
    """Not thread-safe: the engine holds a lock around it."""

    def __init__(self, store: Store, brain: str) -> None:
        self._store = store
        self._brain = brain
        self.index: Index | None = None
        self.snapshots = snapshots_of(store, brain)

    def catch_up(self) -> Index:
        """The index, with every change up to now in it."""
        is_opening = self.index is None
        index = self.index or (self.snapshots and self.snapshots.load()) or Index()
        index = self._follow(index)
        if is_opening:
            self.save(patient=False)
        return self.index or index

    def save(self, *, patient: bool) -> None:
        """Save a snapshot if enough has changed to spare the next process some work.

        A patient caller is in the middle of work, and waits for a share of the brain to change.
        """
        index = self.index
        if index is None or self.snapshots is None:
            return
        due = _LEAST_WORTH_SAVING + len(index.memories) // 500
        if index.unsaved >= (10 * due + len(index.memories) // 10 if patient else due):
            # An erasure may have come while the file was written, so look once more.
            self._follow(self.snapshots.save(index))

    def release(self) -> None:
        self.index = None

    def _follow(self, index: Index) -> Index:
        while True:
            page = self._store.changes(self._brain, index.cursor, skip=TOKENS)
            self.index = None  # an interruption must not leave half a page applied
            if page.reset:
                index = Index()
                if self.snapshots:
                    self.snapshots.clear()
            index.apply(page.records)
            index.cursor, self.index = page.cursor, index
            if not page.more:
                break
        if index.saw_erasure and self.snapshots:
            self.snapshots.clear(before=index.cursor.number)
            index.unsaved += len(index.memories)
        index.saw_erasure = False
        return index


def snapshots_of(store: Store, brain: str) -> Snapshots | None:
    """Beside a store that is a file; in the user's cache for one on a server."""
    if store.location == ":memory:":
        return None
    if "://" in store.location:
        return Snapshots(cache_folder() / "indexes" / make_id(store.location, brain))
    return Snapshots(Path(f"{store.location}.index") / make_id(brain))
