"""The `Engine` is one open brain: its store, index, clock and models.

Features read inside `with engine.view() as view`, and write with `engine.commit(plan)`.
"""

import contextlib
import random
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from ecphora import checks
from ecphora.core.draft import Draft
from ecphora.core.embedder import BrainEmbedder, EmbedderChoice
from ecphora.core.follower import Follower
from ecphora.core.models import can_embed
from ecphora.core.models.base import Embedding
from ecphora.core.reader import BrainReader, ReaderChoice
from ecphora.core.records.base import Stored, decode
from ecphora.core.records.header import FORMAT_1_READER, READER_VERSION, Header
from ecphora.core.records.memories import Model
from ecphora.core.stores.base import START, StaleError, Store
from ecphora.core.view import View
from ecphora.core.zones import Zones
from ecphora.errors import StoreError
from ecphora.forks import no_fork
from ecphora.settings import Settings

T = TypeVar("T")
V = TypeVar("V", bound=View)

_MAX_RETRY_SECONDS = 60.0  # how long a commit is retried when it conflicts with other writers
_FIRST_RETRY_PAUSE = 0.001  # seconds; it doubles at each retry
_MAX_RETRY_PAUSE = 0.05  # seconds


class Embeddings(NamedTuple):
    model: str  # the `Model.tag` of the model that made the embeddings
    embeddings: list[Embedding]  # one for each text

    def first_if_usable(self, view: View) -> Embedding | None:
        """The first embedding, unless the brain has changed its model since it was made."""
        model = view.index.model
        return self.embeddings[0] if model and model.tag == self.model else None


class Listeners(NamedTuple):
    """Callbacks by which the `memories` package notifies features that it may not import.

    `admin/opening.py` supplies them.
    """

    after_remember: Callable[["Engine"], None]
    # Runs after feedback on a memory that another brain shared through a pack. Its arguments are
    # the memory's id and the verdict, "confirmed" or "wrong".
    after_feedback_on_copy: Callable[["Engine", str, str], None]
    # Takes the ids that are about to be erased. The erasure also deletes every record derived from
    # them. This returns any such records that must survive, and they are written again afterwards.
    before_erase: Callable[[Draft, Collection[str]], Sequence[Stored]]
    # Runs once an erasure is committed, before the store's files are wiped.
    before_purge: Callable[["Engine"], None]


class Engine:
    """One open brain. It is thread-safe.

    `view` and `commit` hold the engine's lock. Embed texts before calling them, so that a slow
    model does not make other threads wait.
    """

    def __init__(
        self,
        store: Store,
        name: str,
        *,
        clock: Callable[[], datetime] | None,
        zones: Zones,
        embedder: EmbedderChoice,
        reader: ReaderChoice,
        settings: Settings,
        listeners: Listeners,
    ) -> None:
        self.store = store
        self.name = name
        self.zones = zones
        self.settings = settings
        self.listeners = listeners
        self.embedder = BrainEmbedder(embedder)
        self.reader = BrainReader(None if self.embedder.choice is None else reader)
        self._clock = clock
        self._follower = Follower(store, name)
        self._lock = threading.RLock()
        self._is_closed = False

    def sibling(self, name: str, zones: Zones | None = None) -> "Engine":
        """Another brain in the same store, with the same clock, models and settings."""
        return Engine(
            self.store,
            name,
            clock=self._clock,
            zones=zones or Zones(self.zones.given or self.zones.fallback),
            embedder=self.embedder.choice,
            reader=self.reader.choice,
            settings=self.settings,
            listeners=self.listeners,
        )

    @property
    def zone(self) -> ZoneInfo:
        """The brain's time zone. Unless the caller gave one, it is read from the store."""
        return self.zones.given or self.zones.choose(self.header())

    def imported_from(self) -> str | None:
        """The file that is being imported through this engine, if any."""
        return None

    def header(self) -> Header | None:
        key = Header.key_of(Header().id)
        record = self.store.get(self.name, [key]).get(key)
        return decode(Header, record.body) if record and record.body else None

    def now(self) -> datetime:
        """The clock's time, in UTC."""
        return datetime.now(UTC) if self._clock is None else self._read_clock(self.zone)

    @contextlib.contextmanager
    def view(self) -> Iterator[View]:
        """A view of everything that any process has written so far. Don't nest views."""
        with no_fork, self._lock:
            yield self._open(View)

    def commit(self, plan: Callable[[Draft], T]) -> T:
        """Call `plan` with a draft, write the draft's changes durably, and return `plan`'s result.

        If another writer changes a record that `plan` read, `plan` is called again with a new
        draft. So it must be safe to repeat.
        """
        deadline = time.monotonic() + _MAX_RETRY_SECONDS
        pause = _FIRST_RETRY_PAUSE
        while True:
            with no_fork, self._lock, contextlib.suppress(StaleError):
                draft = self._open(Draft)
                draft.imported_from = self.imported_from()
                result = plan(draft)
                if draft.batch.puts:
                    self._update_header(draft)
                    self.store.write(self.name, draft.batch)
                    # The write has succeeded, so a failure to update the index must not be
                    # reported as a failed commit. The next view or commit will update it.
                    with contextlib.suppress(StoreError):
                        self._follower.catch_up()
                        self._follower.save_if_due(is_writing=True)
                return result
            if time.monotonic() > deadline:
                raise StoreError("Other writers keep changing the same records: try again later.")
            time.sleep(random.uniform(0, pause))
            pause = min(2 * pause, _MAX_RETRY_PAUSE)

    def model(self) -> Model | None:
        """The record of the brain's embedding model, as of the last update of the index."""
        with no_fork, self._lock:
            return (self._follower.index or self._open(View).index).model

    def embed(self, texts: Sequence[str], *, is_query: bool = True) -> Embeddings | None:
        """Embed texts to search by.

        None if the brain has no model, or the model is unavailable or can read none of the texts.
        """
        model = self.model()
        if model is None and self.embedder.choice is not None:
            # Another process may have set the model since the index was last updated.
            with self.view() as view:
                model = view.index.model
        if model is None or (is_query and not any(can_embed(model.name, text) for text in texts)):
            return None
        embeddings = self.embedder.embed(texts, model, is_query=is_query)
        return None if embeddings is None else Embeddings(model.tag, embeddings)

    def embed_to_store(self, texts: Sequence[str]) -> Embeddings | None:
        """Embed texts to be stored. If the brain has no `Model` record yet, write one first."""
        if self.model() is None and (model := self.embedder.new_model()):
            self.commit(partial(_set_model_if_none, model))
        return self.embed(texts, is_query=False)

    def save_snapshot(self) -> None:
        """Save a snapshot of the index if much has changed, so the next process starts faster."""
        with no_fork, self._lock, contextlib.suppress(StoreError):
            self._follower.save_if_due(is_writing=False)

    def close(self) -> None:
        """Free the index. The store may be shared, so whoever opened the store must close it."""
        with no_fork, self._lock:
            self.save_snapshot()
            self._follower.release()
            self._is_closed = True

    def _open(self, kind: type[V]) -> V:
        if self._is_closed:
            raise StoreError(f"The brain {self.name} has been closed: open it again.")
        index = self._follower.catch_up()
        zone = self.zones.choose(index.header)
        return kind(self.store, self.name, index, self._read_clock(zone), zone, self.settings)

    def _read_clock(self, zone: ZoneInfo) -> datetime:
        now = self._clock() if self._clock else datetime.now(UTC)
        return checks.moment(now, "the clock's time", zone)

    def _update_header(self, draft: Draft) -> None:
        """Add the header to a brain's first commit, and to one that changes its time zone."""
        if self.name.startswith("."):  # an internal brain, such as ".packs", needs no header
            return
        is_new_brain = draft.index.cursor == START
        stored_zone = draft.index.header.zone if draft.index.header else None
        zone = self.zones.name_to_store(draft.index.header)
        if is_new_brain or zone != stored_zone:
            # An existing brain with no header is in storage format 1, so version 1 of the rules
            # inferred its links. A new brain has no links yet, so it gets the current version.
            header = draft.get(Header, Header().id) or Header(
                reader=READER_VERSION if is_new_brain else FORMAT_1_READER
            )
            draft.put(replace(header, zone=zone))


def _set_model_if_none(model: Model, draft: Draft) -> None:
    if draft.get(Model, model.id) is None:  # another writer may have been first
        draft.put(model)
