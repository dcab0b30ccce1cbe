"""One open brain: its store, index, clock and embedder, and the one routine that commits."""

import contextlib
import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar
from zoneinfo import ZoneInfo

from ecphora import checks
from ecphora.engine.draft import Draft
from ecphora.engine.follower import Follower
from ecphora.engine.meaning import EmbedderChoice, Meaning
from ecphora.engine.view import View
from ecphora.errors import StoreError
from ecphora.models.base import Embedding
from ecphora.records.memories import Model
from ecphora.settings import Settings
from ecphora.stores.base import StaleError, Store

T = TypeVar("T")
V = TypeVar("V", bound=View)

_PATIENCE = 60.0  # seconds of being overtaken by other writers


class Engine:
    """Thread-safe. Embed before taking a view or a draft, so that no thread waits on a model."""

    def __init__(
        self,
        store: Store,
        name: str,
        *,
        clock: Callable[[], datetime] | None,
        zone: ZoneInfo,
        embedder: EmbedderChoice,
        settings: Settings,
    ) -> None:
        self.store = store
        self.name = name
        self.zone = zone
        self.settings = settings
        self.meaning = Meaning(embedder)
        self._clock = clock
        self._follower = Follower(store, name)
        self._lock = threading.RLock()
        self._is_closed = False

    def sibling(self, name: str) -> "Engine":
        """Another brain in the same store, with the same clock, embedder and settings."""
        return Engine(
            self.store,
            name,
            clock=self._clock,
            zone=self.zone,
            embedder=self.meaning.choice,
            settings=self.settings,
        )

    def now(self) -> datetime:
        """The clock's time, in UTC."""
        if self._clock is None:
            return datetime.now(UTC)
        return checks.moment(self._clock(), "the clock's time", self.zone)

    @contextlib.contextmanager
    def view(self) -> Iterator[View]:
        """The brain with all that any process has written up to now. Don't nest views."""
        with self._lock:
            yield self._open(View)

    def commit(self, plan: Callable[[Draft], T]) -> T:
        """Run `plan` and make its changes durable. It runs again if another writer got in first."""
        deadline = time.monotonic() + _PATIENCE
        pause = 0.001
        while True:
            with self._lock, contextlib.suppress(StaleError):
                draft = self._open(Draft)
                result = plan(draft)
                if draft.batch.puts:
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
        with self._lock:
            return (self._follower.index or self._open(View).index).model

    def embed(self, texts: Sequence[str]) -> tuple[str, list[Embedding]] | None:
        """For reading: the tag of the brain's model and the texts' embeddings, if it has one."""
        model = self.model()
        if model is None and self.meaning.choice is not None:
            with self.view() as view:
                model = view.index.model
        embeddings = self.meaning.embed(texts, model) if model else None
        return (model.tag, embeddings) if model and embeddings is not None else None

    def embed_to_store(self, texts: Sequence[str]) -> tuple[str, list[Embedding]] | None:
        """For writing: as `embed`, but a brain that has no model yet takes on the embedder."""
        if self.model() is None and (model := self.meaning.new_model()):
            self.commit(partial(_adopt, model))
        return self.embed(texts)

    def save(self) -> None:
        """Leave a snapshot for the next process, if much has changed."""
        with self._lock, contextlib.suppress(StoreError):
            self._follower.save(patient=False)

    def close(self) -> None:
        """Let go of the index. The store is closed by whoever opened it."""
        with self._lock:
            self.save()
            self._follower.release()
            self._is_closed = True

    def _open(self, kind: type[V]) -> V:
        if self._is_closed:
            raise StoreError(f"The brain {self.name} has been closed: open it again.")
        index = self._follower.catch_up()
        return kind(self.store, self.name, index, self.now(), self.zone, self.settings)


def _adopt(model: Model, draft: Draft) -> None:
    if draft.get(Model, model.id) is None:  # another writer may have been first
        draft.put(model)
