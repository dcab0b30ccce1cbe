"""How large a brain is, and what needs attention."""

from collections.abc import Callable

import numpy as np

from ecphora.engine import Engine, View
from ecphora.indexes.memories import ERASED
from ecphora.recall.conflicts import count_conflicts
from ecphora.records.memories import Purge
from ecphora.results.memories import Health


def health(engine: Engine, is_sleep_due: Callable[[View], bool]) -> Health:
    with engine.view() as view:
        index = view.index
        counts = np.bincount(index.memories.status.values, minlength=ERASED + 1)
        current, superseded, forgotten, _ = counts.tolist()
        unembedded = len(index.unembedded())
        conflicts, sleep_due = count_conflicts(view), is_sleep_due(view)
        is_purge_due = index.catalog.count(Purge.prefix) > 0
    advice = engine.store.advice()
    if current:
        engine.meaning.embedder(index.model)
    if engine.meaning.trouble:
        advice.append(engine.meaning.trouble)
    if unembedded:
        advice.append(
            f"Memories that have no vectors, and are found by words alone: {unembedded:,}. "
            "Run `ecphora reindex` to embed them."
        )
    if is_purge_due:
        advice.append("The store's files may hold traces of erased text: run `ecphora sleep`.")
    if conflicts:
        advice.append(f"Pairs of memories that disagree: {conflicts:,}. See `ecphora conflicts`.")
    if sleep_due:
        advice.append("There is enough that is new to consolidate: run `ecphora sleep`.")
    return Health(
        brain=engine.name,
        store=engine.store.location,
        model=index.model.name if index.model else None,
        memories=current + superseded + forgotten,
        superseded=superseded,
        forgotten=forgotten,
        unembedded=unembedded,
        conflicts=conflicts,
        sleep_due=sleep_due,
        advice=advice,
    )
