"""Run a function on many items with a thread per CPU core.

This is faster only for work that releases the GIL, as numpy and onnxruntime do.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MIN_ITEMS_FOR_THREADS = 4


def on_all_cores(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    if len(items) < _MIN_ITEMS_FOR_THREADS:
        return [work(item) for item in items]
    with ThreadPoolExecutor(_core_count()) as pool:
        return list(pool.map(work, items))


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
