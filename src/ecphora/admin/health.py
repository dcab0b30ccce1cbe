"""`health`: report a brain's size, and advise on anything that needs attention."""

import numpy as np

from ecphora.admin.languages import language_advice
from ecphora.admin.results import Health
from ecphora.core import Engine
from ecphora.core.indexes.memories import ERASED
from ecphora.core.records.memories import Purge
from ecphora.memories.conflicts import count_conflicts
from ecphora.sleep.progress import is_due


def health(engine: Engine) -> Health:
    with engine.view() as view:
        index = view.index
        counts = np.bincount(index.memories.status.values, minlength=ERASED + 1)
        current, superseded, forgotten, _ = counts.tolist()
        unembedded, outdated = len(index.unembedded()), len(index.memories.outdated())
        conflicts, sleep_due = count_conflicts(view), is_due(view)
        is_purge_due = index.catalog.count(Purge.prefix) > 0
    advice = engine.store.advice()
    if current:
        # loads the model, and sets `error_message` on failure
        engine.embedder.for_model(index.model)
    if engine.embedder.error_message:
        advice.append(engine.embedder.error_message)
    reader_trouble = engine.reader.trouble()
    if reader_trouble:
        advice.append(reader_trouble)
    if current:
        advice += language_advice(engine)
    if unembedded:
        advice.append(
            f"Memories that have no vectors, and are found by words alone: {unembedded:,}. "
            "Run `ecphora reindex` to embed them."
        )
    if outdated:
        advice.append(
            f"Memories that were last read by an earlier version: {outdated:,}. "
            "Run `ecphora reindex` to read them all again; each sleep does a share."
        )
    if is_purge_due:
        advice.append("The store's files may hold traces of erased text: run `ecphora sleep`.")
    if conflicts:
        advice.append(f"Pairs of memories that disagree: {conflicts:,}. See `ecphora conflicts`.")
    if sleep_due and not outdated:
        advice.append("There is enough that is new to consolidate: run `ecphora sleep`.")
    return Health(
        brain=engine.name,
        store=engine.store.location,
        model=index.model.name if index.model else None,
        reader="missing" if reader_trouble else "ready" if engine.reader.choice else "off",
        memories=current + superseded + forgotten,
        superseded=superseded,
        forgotten=forgotten,
        unembedded=unembedded,
        outdated=outdated,
        conflicts=conflicts,
        sleep_due=sleep_due,
        advice=advice,
    )
