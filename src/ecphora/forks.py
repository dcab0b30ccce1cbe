"""Let a process fork at any moment, and leave a child in which Ecphora works.

A child gets a copy of the parent's memory but only one of its threads. So a fork first waits until
no other thread is half-way through a change (`no_fork`) or through one of Ecphora's imports.
"""

# These two take locks of their own before a fork. Loaded first, they take them after our wait.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from types import FrameType
from weakref import WeakSet

_LONGEST_IMPORT = 10.0  # seconds


class _Gate:
    """A fork waits for the threads that are inside, and holds back those that want to enter."""

    def __init__(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._depths: dict[int, int] = {}  # by thread: how many times it has entered
        self._forking: set[int] = set()  # threads

    def __enter__(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            while self._forking and thread not in self._depths:
                self._changed.wait()
            self._depths[thread] = self._depths.get(thread, 0) + 1

    def __exit__(self, *_: object) -> None:
        thread = threading.get_ident()
        with self._changed:
            self._depths[thread] -= 1
            if not self._depths[thread]:
                del self._depths[thread]
                if self._forking:
                    self._changed.notify_all()

    def close(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            # A thread that forks from inside may hold a lock that the others are waiting for.
            is_inside = thread in self._depths
            self._changed.wait_for(lambda: is_inside or not self._forking)
            self._forking.add(thread)
            self._changed.wait_for(lambda: is_inside or not self._depths)

    def open(self) -> None:
        with self._changed:
            self._forking.discard(threading.get_ident())
            self._changed.notify_all()

    def open_in_child(self) -> None:
        thread = threading.get_ident()
        self._changed = threading.Condition(threading.Lock())
        self._depths = {thread: self._depths[thread]} if thread in self._depths else {}
        self._forking = set()


no_fork = _Gate()
"""`with no_fork:` marks work that a child must not inherit half done. It can be nested.

Don't call a user's function inside it, or wait there for a thread that needs to enter.
"""


class ProcessLock:
    """A re-entrant lock that a child gets released. Unlike `no_fork`, it delays no fork."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._held: list[threading.RLock] = []
        _locks.add(self)

    def __enter__(self) -> None:
        lock = self._lock
        lock.acquire()
        self._held.append(lock)

    def __exit__(self, *_: object) -> None:
        self._held.pop().release()

    def renew(self) -> None:
        self._lock = threading.RLock()


_locks: WeakSet[ProcessLock] = WeakSet()
_before: list[Callable[[], None]] = []
_in_child: list[Callable[[], None]] = []


def before_fork(action: Callable[[], None]) -> None:
    """Run `action` before each fork, once no other thread is inside `no_fork`."""
    _before.append(action)


def in_child(action: Callable[[], None]) -> None:
    """Run `action` in each new child."""
    _in_child.append(action)


def _prepare() -> None:
    no_fork.close()
    for action in _before:
        action()
    # A module that another thread is importing would stay locked in the child for ever.
    deadline = time.monotonic() + _LONGEST_IMPORT
    while _is_another_thread_importing() and time.monotonic() < deadline:
        time.sleep(0.002)


def _is_another_thread_importing() -> bool:
    frames = sys._current_frames()
    return any(_is_importing(frames[thread]) for thread in frames.keys() - {threading.get_ident()})


def _is_importing(innermost: FrameType) -> bool:
    """Whether a thread is in an import that Ecphora's code began."""
    is_in_import = False
    for frame, _ in traceback.walk_stack(innermost):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package == "ecphora" and is_in_import:
            return True
        is_in_import |= frame.f_code.co_filename.startswith("<frozen importlib")
    return False


def _start_child() -> None:
    no_fork.open_in_child()
    for lock in _locks:
        lock.renew()
    for action in _in_child:
        action()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(before=_prepare, after_in_parent=no_fork.open, after_in_child=_start_child)
