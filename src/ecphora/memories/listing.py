"""Get one memory by its id or key, or list the memories that pass some filters."""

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
        current_rows = rows[memories.status.values[rows] == CURRENT]
        matches = view.memories(memories.ids_of(current_rows[-1:]))
        return matches[0] if matches else None


def list_memories(
    engine: Engine,
    *,
    newest_first: bool,
    offset: int,
    limit: int | None,
    **filter_arguments: object,
) -> Iterator[Memory]:
    """The memories in the order stored or, if filtered by episode, in that episode's order.

    `filter_arguments` are passed to `check_filters`.
    """
    filters = check_filters(engine.zone, **filter_arguments)
    newest_first = checks.flag(newest_first, "newest_first")
    offset = checks.count(offset, "offset", 0, checks.NO_LIMIT)
    limit = None if limit is None else checks.count(limit, "limit", 0, checks.NO_LIMIT)
    with engine.view() as view:
        rows = filters.rows(view.index)
        if filters.episode is not None:
            episode_rows = view.index.memories.in_episode(filters.episode)
            rows = episode_rows[np.isin(episode_rows, rows)]
        if newest_first:
            rows = rows[::-1]
        ids = view.index.memories.ids_of(rows[offset:][:limit])
    return _read_in_pages(engine, ids)


def _read_in_pages(engine: Engine, ids: list[str]) -> Iterator[Memory]:
    for start in range(0, len(ids), _PAGE_SIZE):
        with engine.view() as view:
            page = view.memories(ids[start : start + _PAGE_SIZE])
            if engine.imported_from() is not None:  # to an import, what was undone is not there
                page = [memory for memory in page if not view.state(memory.id).undone]
        yield from page
