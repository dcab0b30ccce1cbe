"""`trim`: limit the number of memories by forgetting the least valuable."""

from collections.abc import Iterable

import numpy as np

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.indexes.arrays import Array, top_k
from ecphora.core.results import Memory
from ecphora.core.strength import retention
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.memories.filters import check_filters
from ecphora.memories.forget import hide

_EXTRA_CANDIDATES = 64  # added to the shortlist, because its ranking is only approximate
_BASE_IMPORTANCE = 0.5  # added to importance, so that strength still counts at importance 0


def trim(engine: Engine, keep: int, *, tags: Iterable[str]) -> list[Memory]:
    """Forget memories that have all the `tags` until `keep` are left, and return those forgotten.

    The memories of lowest `_value` go first. Pinned memories are not chosen.
    """
    filters = check_filters(engine.zone, tags=tags, history=True)
    keep = checks.count(keep, "number to keep", 0, checks.NO_LIMIT)

    def plan(draft: Draft) -> list[Memory]:
        memories = draft.index.memories
        rows = np.flatnonzero(filters.allowed(draft.index))
        if (excess := len(rows) - keep) <= 0:
            return []
        draft.guard("trimming")
        rows = rows[~memories.rows.values["pinned"][rows]]
        shortlist = _shortlist(draft, rows, excess + _EXTRA_CANDIDATES)
        forgotten: dict[str, None] = {}  # an ordered set of ids
        for memory in sorted(shortlist, key=_value):
            if len(forgotten) < excess:
                hidden_ids = hide(draft, memory.id)
                forgotten |= dict.fromkeys(id for id in hidden_ids if memories.row(id) in rows)
        return draft.memories(forgotten)

    return engine.commit(plan)


def _shortlist(draft: Draft, rows: Array, size: int) -> list[Memory]:
    """The least valuable memories at `rows`, judged by salience, as the index lacks importance."""
    memories = draft.index.memories
    table = memories.rows.values[rows]
    elapsed_days = (draft.now.timestamp() - table["used_at"]) / SECONDS_PER_DAY
    values = retention(table["stability"], elapsed_days) * (_BASE_IMPORTANCE + table["salience"])
    return draft.memories(memories.ids_of(np.sort(rows[top_k(-values, size)])))


def _value(memory: Memory) -> float:
    """A memory's strength, weighted by its importance, or by its salience if it has none."""
    weight = memory.salience if memory.importance is None else memory.importance
    return memory.strength * (_BASE_IMPORTANCE + weight)
