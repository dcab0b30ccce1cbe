"""A server's pool of open brains. It limits their number, and runs sleep on those that are idle."""

from __future__ import annotations

import logging
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ecphora import checks
from ecphora.errors import EcphoraError
from ecphora.forks import ProcessLock

if TYPE_CHECKING:
    from ecphora import Brain

MAX_OPEN_BRAINS = 100
SLEEP_AFTER_SECONDS = 120.0

_log = logging.getLogger("ecphora")


class BrainPool:
    """A thread-safe pool of the brains of one store, which is opened on first use.

    Beyond `max_open` brains, the least recently used is closed, unless a call is using it. A brain
    that was written to is consolidated (`Brain.sleep`) once it has been idle for `sleep_after`
    seconds, if it is due. A `sleep_after` of 0 turns that off.
    """

    def __init__(
        self,
        open_store: Callable[[], Brain],
        *,
        max_open: int = MAX_OPEN_BRAINS,
        sleep_after: float = SLEEP_AFTER_SECONDS,
    ) -> None:
        self._open_store = open_store
        self._max_open = checks.count(max_open, "number of open brains", 1, 1_000_000)
        self._sleep_after = checks.number(sleep_after, "idle time before sleep", 0, 1e9)
        self._root: Brain | None = None  # opened first; the other brains share its connections
        self._open: OrderedDict[str, Brain] = OrderedDict()  # least recently used first
        self._active_calls: Counter[str] = Counter()  # calls in progress, by brain
        # The brains that may need sleep, each with the time of its last use.
        self._sleep_candidates: dict[str, float] = {}
        self._lock = ProcessLock()
        self.is_sleeping = False

    def __len__(self) -> int:
        return len(self._open)

    def names(self) -> list[str]:
        """The names of all the store's brains."""
        return self._root_brain().brains()

    def check(self) -> None:
        """Raise a StoreError unless the store responds. The test is one read of an empty brain."""
        with self.open_unpooled("ecphora health check") as brain:
            brain.get(key="probe")

    def open_unpooled(self, name: str) -> Brain:
        """Open a brain outside the pool. The caller must close it."""
        return self._root_brain().sibling(name)

    @contextmanager
    def use(self, name: str, *, writes: bool = False) -> Iterator[Brain]:
        """Borrow a brain from the pool. Set `writes` to have it consolidated later, when idle."""
        with self._kept_open(name) as brain:
            try:
                yield brain
            finally:
                with self._lock:
                    if self._sleep_after and (writes or name in self._sleep_candidates):
                        self._sleep_candidates[name] = time.monotonic()

    @contextmanager
    def use_for_hook(self, name: str) -> Iterator[Brain]:
        """Like `use`, but it never puts off a sleep: a working agent's hooks seldom pause."""
        with self._kept_open(name) as brain:
            with self._lock:
                self._sleep_candidates.setdefault(name, time.monotonic())
            yield brain

    @contextmanager
    def _kept_open(self, name: str) -> Iterator[Brain]:
        with self._lock:
            if name not in self._open:
                self._open[name] = self.open_unpooled(name)
            self._open.move_to_end(name)
            self._active_calls[name] += 1
            brain = self._open[name]
        try:
            yield brain
        finally:
            with self._lock:
                self._active_calls -= Counter([name])
            self._close_excess()

    @contextmanager
    def running(self, always: Sequence[str] = ()) -> Iterator[None]:
        """Consolidate idle brains in the background during the block, then close every brain.

        The brains named in `always` are checked for sleep even if no call used them, since hooks
        write to them from other processes.
        """
        stopped = threading.Event()
        # A daemon thread, so that a long sleep can't delay exit. Killing it is safe, because
        # each of its writes is atomic.
        sleeper = threading.Thread(target=self._sleep_loop, args=(always, stopped), daemon=True)
        if self._sleep_after:
            sleeper.start()
        try:
            yield
        finally:
            stopped.set()
            self._close_all()

    def _root_brain(self) -> Brain:
        with self._lock:
            if self._root is None:
                self._root = self._open_store()
            return self._root

    def _close_excess(self) -> None:
        with self._lock:
            excess = len(self._open) - self._max_open
            if excess <= 0:
                return
            unused = [name for name in self._open if name not in self._active_calls]
            to_close = [self._open.pop(name) for name in unused[:excess]]
        for brain in to_close:  # outside the lock, since closing may save a snapshot
            brain.close()

    def _close_all(self) -> None:
        self._max_open = 0
        self._close_excess()
        with self._lock:
            if self._root is not None and not self._open:
                self._root.close()

    def _sleep_loop(self, always: Sequence[str], stopped: threading.Event) -> None:
        while not stopped.wait(self._sleep_after / 2):
            with self._lock:
                defaults = dict.fromkeys(always, time.monotonic())
                self._sleep_candidates = defaults | self._sleep_candidates
                candidates = list(self._sleep_candidates)
            for name in candidates:
                if not stopped.is_set() and self._take_if_idle(name):
                    self._sleep_if_due(name)

    def _take_if_idle(self, name: str) -> bool:
        """If the brain has been idle long enough, remove it from the candidates and return True."""
        with self._lock:
            idle_seconds = time.monotonic() - self._sleep_candidates[name]
            if name in self._active_calls or idle_seconds < self._sleep_after:
                return False
            del self._sleep_candidates[name]
            return True

    def _sleep_if_due(self, name: str) -> None:
        try:
            with self.use(name) as brain:
                if brain.health().sleep_due:
                    self.is_sleeping = True
                    brain.sleep()
        except EcphoraError as error:
            _log.warning("The brain %s could not sleep: %s", name, error)
        except Exception:  # keep the thread alive for the other brains
            _log.exception("The brain %s could not sleep.", name)
        finally:
            self.is_sleeping = False
