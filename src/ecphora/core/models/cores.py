"""Spread work that mostly runs outside the interpreter, such as a model's, over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_FEWEST_WORTH_THREADS = 4


def on_all_cores(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    if len(items) < _FEWEST_WORTH_THREADS:
        return [work(item) for item in items]
    with ThreadPoolExecutor(_cores()) as pool:
        return list(pool.map(work, items))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
