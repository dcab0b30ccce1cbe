"""One open brain: its store, index, clock and embedder, and the one routine that commits."""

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
from ecphora.core.models.base import Embedding
from ecphora.core.records.base import Stored, decode
from ecphora.core.records.header import READER, Header
from ecphora.core.records.memories import Model
from ecphora.core.stores.base import START, StaleError, Store
from ecphora.core.view import View
from ecphora.core.zones import Zones
from ecphora.errors import StoreError
from ecphora.forks import no_fork
from ecphora.settings import Settings

T = TypeVar("T")
V = TypeVar("V", bound=View)

_PATIENCE = 60.0  # seconds of being overtaken by other writers


class Embeddings(NamedTuple):
    model: str  # the tag of the model that made them
    embeddings: list[Embedding]  # one for each text


class Listeners(NamedTuple):
    """What `memories` calls so that the features above it can react, since it can't import them.

    `admin/opening.py` connects them.
    """

    after_remember: Callable[["Engine"], None]
    # Takes the id of a copy that another brain shared, and "confirmed" or "wrong".
    after_feedback_on_copy: Callable[["Engine", str, str], None]
    # Takes the ids that are about to be erased. Gives the records that must survive them.
    before_erase: Callable[[Draft, Collection[str]], Sequence[Stored]]
    # Runs once an erasure is committed, before the store's files are wiped.
    before_purge: Callable[["Engine"], None]


class Engine:
    """Thread-safe. Embed before taking a view or a draft, so that no thread waits on a model."""

    def __init__(
        self,
        store: Store,
        name: str,
        *,
        clock: Callable[[], datetime] | None,
        zones: Zones,
        embedder: EmbedderChoice,
        settings: Settings,
        listeners: Listeners,
    ) -> None:
        self.store = store
        self.name = name
        self.zones = zones
        self.settings = settings
        self.listeners = listeners
        self.embedder = BrainEmbedder(embedder)
        self._clock = clock
        self._follower = Follower(store, name)
        self._lock = threading.RLock()
        self._is_closed = False

    def sibling(self, name: str, zones: Zones | None = None) -> "Engine":
        """Another brain in the same store, with the same clock, embedder and settings."""
        return Engine(
            self.store,
            name,
            clock=self._clock,
            zones=zones or Zones(self.zones.given or self.zones.fallback),
            embedder=self.embedder.choice,
            settings=self.settings,
            listeners=self.listeners,
        )

    @property
    def zone(self) -> ZoneInfo:
        """The brain's time zone. It needs no index, but reads the store unless one was given."""
        return self.zones.given or self.zones.choose(self.header())

    def header(self) -> Header | None:
        key = Header.key_of(Header().id)
        record = self.store.get(self.name, [key]).get(key)
        return decode(Header, record.body) if record and record.body else None

    def now(self) -> datetime:
        """The clock's time, in UTC."""
        return datetime.now(UTC) if self._clock is None else self._read_clock(self.zone)

    @contextlib.contextmanager
    def view(self) -> Iterator[View]:
        """The brain with all that any process has written up to now. Don't nest views."""
        with no_fork, self._lock:
            yield self._open(View)

    def commit(self, plan: Callable[[Draft], T]) -> T:
        """Run `plan` and make its changes durable. It runs again if another writer got in first."""
        deadline = time.monotonic() + _PATIENCE
        pause = 0.001
        while True:
            with no_fork, self._lock, contextlib.suppress(StaleError):
                draft = self._open(Draft)
                result = plan(draft)
                if draft.batch.puts:
                    self._keep_header(draft)
                    self.store.write(self.name, draft.batch)
                    # The write is durable, so the call must not fail. The next one catches up.
                    with contextlib.suppress(StoreError):
                        self._follower.catch_up()
                        self._follower.save(patient=True)
                return result
            if time.monotonic() > deadline:
                raise StoreError("Other writers keep changing the same records: try again later.")
            time.sleep(random.uniform(0, pause))
            pause = min(2 * pause, 0.05)

    def model(self) -> Model | None:
        with no_fork, self._lock:
            return (self._follower.index or self._open(View).index).model

    def embed(self, texts: Sequence[str]) -> Embeddings | None:
        """For reading: the tag of the brain's model and the texts' embeddings, if it has one."""
        model = self.model()
        if model is None and self.embedder.choice is not None:
            with self.view() as view:
                model = view.index.model
        embeddings = self.embedder.embed(texts, model) if model else None
        return Embeddings(model.tag, embeddings) if model and embeddings is not None else None

    def embed_to_store(self, texts: Sequence[str]) -> Embeddings | None:
        """For writing: as `embed`, but a brain that has no model yet takes on the embedder."""
        if self.model() is None and (model := self.embedder.new_model()):
            self.commit(partial(_adopt, model))
        return self.embed(texts)

    def save(self) -> None:
        """Leave a snapshot for the next process, if much has changed."""
        with no_fork, self._lock, contextlib.suppress(StoreError):
            self._follower.save(patient=False)

    def close(self) -> None:
        """Let go of the index. The store is closed by whoever opened it."""
        with no_fork, self._lock:
            self.save()
            self._follower.release()
            self._is_closed = True

    def _open(self, kind: type[V]) -> V:
        if self._is_closed:
            raise StoreError(f"The brain {self.name} has been closed: open it again.")
        index = self._follower.catch_up()
        zone = self.zones.choose(index.header)
        return kind(self.store, self.name, index, self._read_clock(zone), zone, self.settings)

    def _read_clock(self, zone: ZoneInfo) -> datetime:
        time = self._clock() if self._clock else datetime.now(UTC)
        return checks.moment(time, "the clock's time", zone)

    def _keep_header(self, draft: Draft) -> None:
        """A new brain has no guesses to judge again, and any brain keeps the zone it is given."""
        is_new, known = draft.index.cursor == START, draft.index.header
        zone = self.zones.to_keep(known)
        if not self.name.startswith(".") and (is_new or zone != (known and known.zone)):
            header = draft.get(Header, Header().id) or Header(reader=READER if is_new else 1)
            draft.put(replace(header, zone=zone))


def _adopt(model: Model, draft: Draft) -> None:
    if draft.get(Model, model.id) is None:  # another writer may have been first
        draft.put(model)
