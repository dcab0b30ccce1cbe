"""Memories by id, by key, and in the order of writing."""

from collections.abc import Iterator

import numpy as np

from ecphora import checks
from ecphora.core import Engine
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.results import Memory
from ecphora.errors import InputError, NotFoundError
from ecphora.memories.filters import check_filters

_PAGE_SIZE = 200


def get(engine: Engine, id: str | None, key: str | None) -> Memory | None:
    if (id is None) == (key is None):
        raise InputError("Give either a memory's id or its key.")
    with engine.view() as view:
        if id is not None:
            try:
                return view.memory(id)
            except NotFoundError:
                return None
        memories = view.index.memories
        rows = memories.labelled(f"key:{checks.label(key, 'key')}")
        holders = view.memories(memories.ids_of(rows[memories.status.values[rows] == CURRENT][-1:]))
        return holders[0] if holders else None


def list_memories(
    engine: Engine, *, newest_first: bool, offset: int, limit: int | None, **wanted: object
) -> Iterator[Memory]:
    """`wanted` are the arguments of `check_filters`. The memories are read a page at a time."""
    filters = check_filters(engine.zone, **wanted)
    newest_first = checks.flag(newest_first, "newest_first")
    offset = checks.count(offset, "offset", 0, checks.NO_LIMIT)
    limit = None if limit is None else checks.count(limit, "limit", 0, checks.NO_LIMIT)
    with engine.view() as view:
        rows = filters.allowed(view.index).nonzero()[0]
        if filters.episode is not None:
            in_order_said = view.index.memories.in_episode(filters.episode)
            rows = in_order_said[np.isin(in_order_said, rows)]
        ids = view.index.memories.ids_of((rows[::-1] if newest_first else rows)[offset:][:limit])
    return _pages(engine, ids)


def _pages(engine: Engine, ids: list[str]) -> Iterator[Memory]:
    for first in range(0, len(ids), _PAGE_SIZE):
        with engine.view() as view:
            page = view.memories(ids[first : first + _PAGE_SIZE])
        yield from page
