"""Hold a set of memories to a size by forgetting the weakest."""

from collections.abc import Iterable

import numpy as np

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.indexes.arrays import top_k
from ecphora.core.results import Memory
from ecphora.core.strength import retention
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.memories.filters import check_filters
from ecphora.memories.forget import hide

_EXTRA_CANDIDATES = 64  # read beyond the number to forget, as the shortlist is approximate
_BASE_IMPORTANCE = 0.5  # added to importance, so that age still ranks memories with none


def trim(engine: Engine, keep: int, *, tags: Iterable[str]) -> list[Memory]:
    """Forget the least valuable: by strength, weighted by importance or else by salience."""
    filters = check_filters(engine.zone, tags=tags, history=True)
    keep = checks.count(keep, "number to keep", 0, checks.NO_LIMIT)

    def plan(draft: Draft) -> list[Memory]:
        memories = draft.index.memories
        rows = np.flatnonzero(filters.allowed(draft.index))
        if (excess := len(rows) - keep) <= 0:
            return []
        draft.guard("trimming")
        # The index holds salience but not importance. So shortlist by salience, then read those
        # memories and rank them exactly.
        rows = rows[~memories.rows.values["pinned"][rows]]
        table = memories.rows.values[rows]
        strength = retention(
            table["stability"], (draft.now.timestamp() - table["used_at"]) / SECONDS_PER_DAY
        )
        weakest = np.sort(
            rows[
                top_k(
                    -strength * (_BASE_IMPORTANCE + table["salience"]), excess + _EXTRA_CANDIDATES
                )
            ]
        )
        hidden: dict[str, None] = {}
        for memory in sorted(draft.memories(memories.ids_of(weakest)), key=_worth):
            if len(hidden) < excess:
                hidden |= dict.fromkeys(
                    id for id in hide(draft, memory.id) if memories.row(id) in rows
                )
        return draft.memories(hidden)

    return engine.commit(plan)


def _worth(memory: Memory) -> float:
    weight = memory.salience if memory.importance is None else memory.importance
    return memory.strength * (_BASE_IMPORTANCE + weight)
