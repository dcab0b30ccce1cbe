"""Hold a set of memories to a size by forgetting the weakest."""

import numpy as np

from ecphora.engine import Draft, Engine
from ecphora.engine.view import DAY
from ecphora.indexes.arrays import best
from ecphora.learn.wordings import forget
from ecphora.recall.filters import Filters
from ecphora.results.memories import Memory
from ecphora.rules.strength import retention

_SPARE = 64  # memories that are read beyond those that must go
_FLOOR = 0.5  # so that among the unimportant, age still decides


def trim(engine: Engine, keep: int, filters: Filters) -> list[Memory]:
    """A memory's worth is its strength, weighted by the importance it was given or its salience."""

    def plan(draft: Draft) -> list[Memory]:
        memories = draft.index.memories
        rows = np.flatnonzero(filters.allowed(draft.index))
        if (excess := len(rows) - keep) <= 0:
            return []
        draft.guard("trimming")
        # The index has salience but not importance, so it only draws up the shortlist.
        rows = rows[~memories.rows.values["pinned"][rows]]
        table = memories.rows.values[rows]
        strength = retention(table["stability"], (draft.now.timestamp() - table["used_at"]) / DAY)
        weakest = np.sort(rows[best(-strength * (_FLOOR + table["salience"]), excess + _SPARE)])
        hidden: dict[str, None] = {}
        for memory in sorted(draft.memories(memories.ids_of(weakest)), key=_worth):
            if len(hidden) < excess:
                hidden |= dict.fromkeys(
                    id for id in forget(draft, memory.id) if memories.row(id) in rows
                )
        return draft.memories(hidden)

    return engine.commit(plan)


def _worth(memory: Memory) -> float:
    weight = memory.salience if memory.importance is None else memory.importance
    return memory.strength * (_FLOOR + weight)
