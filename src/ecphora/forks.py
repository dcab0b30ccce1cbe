"""Make `os.fork` safe at any moment, so that Ecphora still works in the child process.

A child gets a copy of the parent's memory but only the thread that forked. Any lock that another
thread held stays locked, and any change that it was making stays half done. So a fork first waits
until no other thread is inside a `with no_fork:` block, or inside an import that Ecphora began.
"""

# These two modules register handlers that take their own locks before a fork. Such handlers run in
# reverse order of registration, so importing the modules here makes them lock after our wait is
# over. Otherwise a thread that we wait for could be stuck on one of those locks.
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

_MAX_IMPORT_WAIT = 10.0  # seconds


class _ForkBarrier:
    """A context manager. A fork waits until the other threads have left their `with` blocks.

    While a fork is pending, threads that want to enter a block wait for the fork to finish.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._depth_by_thread: dict[int, int] = {}  # how many `with` blocks each thread is in
        self._forking_threads: set[int] = set()

    def __enter__(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            while self._forking_threads and thread not in self._depth_by_thread:
                self._changed.wait()
            self._depth_by_thread[thread] = self._depth_by_thread.get(thread, 0) + 1

    def __exit__(self, *_: object) -> None:
        thread = threading.get_ident()
        with self._changed:
            self._depth_by_thread[thread] -= 1
            if not self._depth_by_thread[thread]:
                del self._depth_by_thread[thread]
                if self._forking_threads:
                    self._changed.notify_all()

    def begin_fork(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            # A thread that forks from inside a `with` block must not wait: it may hold a lock that
            # the other threads need before they can leave their blocks.
            is_inside = thread in self._depth_by_thread
            self._changed.wait_for(lambda: is_inside or not self._forking_threads)
            self._forking_threads.add(thread)
            self._changed.wait_for(lambda: is_inside or not self._depth_by_thread)

    def end_fork(self) -> None:
        with self._changed:
            self._forking_threads.discard(threading.get_ident())
            self._changed.notify_all()

    def reset_in_child(self) -> None:
        thread = threading.get_ident()
        self._changed = threading.Condition(threading.Lock())
        depth = self._depth_by_thread.get(thread)
        self._depth_by_thread = {thread: depth} if depth else {}
        self._forking_threads = set()


no_fork = _ForkBarrier()
"""`with no_fork:` marks work that a child must not inherit half done. Blocks can be nested.

Inside a block, don't call a user's function, and don't wait for another thread that may need to
enter a block. That can deadlock: a pending fork blocks the other thread, and waits for this one.
"""


class ProcessLock:
    """A re-entrant lock that is always unlocked in a new child process.

    Unlike `no_fork`, holding it does not delay a fork.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        # `__exit__` releases the lock that it acquired, even if a fork has replaced `_lock` since.
        self._held: list[threading.RLock] = []
        _process_locks.add(self)

    def __enter__(self) -> None:
        lock = self._lock
        lock.acquire()
        self._held.append(lock)

    def __exit__(self, *_: object) -> None:
        self._held.pop().release()

    def reset_in_child(self) -> None:
        self._lock = threading.RLock()


_process_locks: WeakSet[ProcessLock] = WeakSet()
_before_fork_actions: list[Callable[[], None]] = []
_in_child_actions: list[Callable[[], None]] = []


def before_fork(action: Callable[[], None]) -> None:
    """Run `action` before each fork, once no other thread is inside `no_fork`."""
    _before_fork_actions.append(action)


def in_child(action: Callable[[], None]) -> None:
    """Run `action` in each new child."""
    _in_child_actions.append(action)


def _prepare_for_fork() -> None:
    no_fork.begin_fork()
    for action in _before_fork_actions:
        action()
    # A module that another thread is importing would stay locked in the child for ever.
    deadline = time.monotonic() + _MAX_IMPORT_WAIT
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
    no_fork.reset_in_child()
    for lock in _process_locks:
        lock.reset_in_child()
    for action in _in_child_actions:
        action()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(
        before=_prepare_for_fork, after_in_parent=no_fork.end_fork, after_in_child=_start_child
    )
