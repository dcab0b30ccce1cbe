"""The brains that a server has open: a bounded number, on one store, slept when they are idle."""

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

MOST_OPEN = 100
SLEEP_AFTER = 120.0  # seconds

_log = logging.getLogger("ecphora")


class Brains:
    """Thread-safe. The store is opened by the first call that needs it.

    Past `most_open`, the brain used longest ago is closed, unless a call is using it.
    """

    def __init__(
        self,
        open_store: Callable[[], Brain],
        *,
        most_open: int = MOST_OPEN,
        sleep_after: float = SLEEP_AFTER,
    ) -> None:
        self._open_store = open_store
        self._most_open = checks.count(most_open, "number of open brains", 1, 1_000_000)
        self._sleep_after = checks.number(sleep_after, "idle time before sleep", 0, 1e9)
        self._root: Brain | None = None
        self._open: OrderedDict[str, Brain] = OrderedDict()
        self._users: Counter[str] = Counter()
        self._written: dict[str, float] = {}  # each with the time of its last use
        self._lock = ProcessLock()

    def __len__(self) -> int:
        return len(self._open)

    def names(self) -> list[str]:
        """The names of all the store's brains."""
        return self._store().brains()

    def check(self) -> None:
        """Raise a StoreError unless the store answers. It reads a brain that holds nothing."""
        with self.apart("ecphora health check") as brain:
            brain.get(key="probe")

    def apart(self, name: str) -> Brain:
        """A brain for one caller alone, who closes it."""
        return self._store().sibling(name)

    @contextmanager
    def use(self, name: str, *, writes: bool = False) -> Iterator[Brain]:
        with self._lock:
            if name not in self._open:
                self._open[name] = self.apart(name)
            self._open.move_to_end(name)
            self._users[name] += 1
            brain = self._open[name]
        try:
            yield brain
        finally:
            with self._lock:
                self._users -= Counter([name])
                if self._sleep_after and (writes or name in self._written):
                    self._written[name] = time.monotonic()
            self._close_spare()

    @contextmanager
    def running(self, always: Sequence[str] = ()) -> Iterator[None]:
        """Sleep idle brains in the background, and close everything at the end.

        The brains in `always` are looked at even if unused, since hooks write to them too.
        """
        stopped = threading.Event()
        # A daemon, so that a long sleep can't keep the process alive. Its commits are atomic.
        sleeper = threading.Thread(target=self._keep_sleeping, args=(always, stopped), daemon=True)
        if self._sleep_after:
            sleeper.start()
        try:
            yield
        finally:
            stopped.set()
            self._close()

    def _store(self) -> Brain:
        with self._lock:
            if self._root is None:
                self._root = self._open_store()
            return self._root

    def _close_spare(self) -> None:
        with self._lock:
            excess = len(self._open) - self._most_open
            unused = [name for name in self._open if name not in self._users] if excess > 0 else []
            spare = [self._open.pop(name) for name in unused[:excess]]
        for brain in spare:  # outside the lock, since closing may save a snapshot
            brain.close()

    def _close(self) -> None:
        self._most_open = 0
        self._close_spare()
        with self._lock:
            if self._root is not None and not self._open:
                self._root.close()

    def _keep_sleeping(self, always: Sequence[str], stopped: threading.Event) -> None:
        while not stopped.wait(self._sleep_after / 2):
            with self._lock:
                self._written = dict.fromkeys(always, time.monotonic()) | self._written
                written = list(self._written)
            for name in written:
                if not stopped.is_set() and self._take_if_idle(name):
                    self._sleep_if_due(name)

    def _take_if_idle(self, name: str) -> bool:
        with self._lock:
            if name in self._users or time.monotonic() - self._written[name] < self._sleep_after:
                return False
            del self._written[name]
            return True

    def _sleep_if_due(self, name: str) -> None:
        try:
            with self.use(name) as brain:
                if brain.health().sleep_due:
                    brain.sleep()
        except EcphoraError as error:
            _log.warning("The brain %s could not sleep: %s", name, error)
        except Exception:  # one brain's fault must not end the sleep of the others
            _log.exception("The brain %s could not sleep.", name)
