"""Read again the memories that an earlier `READER_VERSION` read. `reindex` and `sleep` do this.

An entry is never rewritten, so the new analysis is stored beside it, as a `Reading`. One commit
renews all that was derived from a batch of texts: analysis, vectors, salience and guesses. So the
work can be stopped at any point, and several processes can do it at once.
"""

from collections.abc import Sequence
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
from msgspec.structs import replace

from ecphora.core import Draft, Engine
from ecphora.core.records.header import READER_VERSION
from ecphora.core.records.memories import Analysis, Entry, Reading, State, Vectors
from ecphora.core.records.voices import keeps_statements, voice_of
from ecphora.errors import ModelError
from ecphora.language.codes import unpack_codes
from ecphora.memories.appraisal import renew_estimates
from ecphora.memories.embedding import (
    MemoryVectors,
    Progress,
    delete_vectors,
    embed_backlog,
    put_vectors,
    stored_embeddings,
    switch_model,
    votes_on_kinds,
)
from ecphora.memories.links import renew_effect_labels
from ecphora.memories.notes import Note
from ecphora.memories.rejudge import rejudge
from ecphora.memories.remember import Prepared, embed_prepared, prepare_without_embedding
from ecphora.memories.sentence_kinds import takes_votes

_BATCH_SIZE = 256  # memories per commit


def reindex(engine: Engine, progress: Progress | None = None) -> int:
    """Switch the brain to the engine's embedding model, and then `catch_up`."""
    # Reading needs no model, so having none is an error only if there is nothing to read.
    if engine.embedder.choice is not None or not outdated_ids(engine, limit=1):
        switch_model(engine)
    count = catch_up(engine, progress)
    if engine.embedder.error_message:
        raise ModelError(engine.embedder.error_message)
    engine.save_snapshot()
    return count


def catch_up(engine: Engine, progress: Progress | None = None) -> int:
    """Read again whatever is outdated, and embed whatever lacks vectors. Returns how many."""
    report = progress or (lambda done, total: None)
    with engine.view() as view:
        memories = view.index.memories
        outdated = memories.outdated()
        ids, unembedded = memories.ids_of(outdated), np.setdiff1d(view.index.unembedded(), outdated)
    later_count = 0 if engine.embedder.choice is None else len(unembedded)
    reread_count = reread(engine, ids, lambda done, total: report(done, total + later_count))
    return reread_count + embed_backlog(
        engine, progress=lambda done, total: report(len(ids) + done, len(ids) + total)
    )


def outdated_ids(engine: Engine, limit: int) -> list[str]:
    """The first memories to read again. The oldest come first, as when they were stored."""
    with engine.view() as view:
        return view.index.memories.ids_of(view.index.memories.outdated()[:limit])


def reread(engine: Engine, ids: Sequence[str], progress: Progress | None = None) -> int:
    """Read memories again. Returns how many, without those that another process got to first."""
    count = 0
    for start in range(0, len(ids), _BATCH_SIZE):
        batch = ids[start : start + _BATCH_SIZE]
        count += engine.commit(partial(_write_readings, _prepare_again(engine, batch)))
        if progress:
            progress(start + len(batch), len(ids))
    return count


def _prepare_again(engine: Engine, ids: Sequence[str]) -> dict[str, Prepared]:
    """Prepare memories as `remember` does, by id.

    Stored vectors are used where they still fit, unless the model's votes on the kinds of sentences
    are wanted, or the vectors of statements. Those come only with a pass of the model.
    """
    with engine.view() as view:
        entries, stored = view.get_many(Entry, ids), stored_embeddings(view, ids)
        model = view.index.model.tag if view.index.model else ""
    prepared, to_embed, has_votes = {}, [], votes_on_kinds(engine)
    for id, entry in entries.items():
        item = prepare_without_embedding(_note_of(entry), entry.at, ZoneInfo(entry.zone))
        if id in stored and _have_same_passages(entry.analysis, item.analysis):
            item.vectors = MemoryVectors(model, stored[id])
        has_statements = item.analysis.statements and keeps_statements(item.voice, entry.episode)
        if not item.vectors or has_statements or (has_votes and takes_votes(item.voice)):
            to_embed.append(item)
        prepared[id] = item
    embed_prepared(engine, to_embed)
    return prepared


def _note_of(entry: Entry) -> Note:
    """A note of a memory's words. It has no importance or valence, so both are estimated."""
    return Note(
        text=entry.text,
        at=entry.at,
        offset=entry.offset,
        who=entry.who,
        voice=voice_of(entry),
        episode=entry.episode,
        source=entry.source,
        key=entry.key,
    )


def _write_readings(prepared: dict[str, Prepared], draft: Draft) -> int:
    readings = draft.get_many(Reading, prepared)
    entries = [
        entry
        for id, entry in draft.get_many(Entry, prepared).items()
        if readings.get(id, entry.analysis).version < READER_VERSION
    ]
    for kind in (State, Vectors):  # fills the draft's cache with few reads of the store
        draft.get_many(kind, prepared)
    for entry in entries:
        item = prepared[entry.id]
        reading = _new_reading(entry, readings.get(entry.id), item.analysis)
        draft.put(reading)
        _renew_vectors(draft, entry, reading, item)
        renew_estimates(draft, entry.id, item.appraisal)
        renew_effect_labels(draft, entry.id)
    rejudge(draft, {entry.id: entry.analysis for entry in entries})
    return len(entries)


def _new_reading(entry: Entry, earlier: Reading | None, analysis: Analysis) -> Reading:
    is_entrys_own = earlier is None or earlier.analysis is None
    if is_entrys_own and replace(entry.analysis, version=analysis.version) == analysis:
        return Reading(id=entry.id, version=READER_VERSION, keeps_passages=True)
    kept_passages = earlier is None or earlier.keeps_passages
    old_labels = entry.analysis.labels + (earlier.dropped_labels if earlier else b"")
    dropped = np.setdiff1d(unpack_codes(old_labels), unpack_codes(analysis.labels))
    return Reading(
        id=entry.id,
        version=READER_VERSION,
        analysis=analysis,
        dropped_labels=dropped.tobytes(),
        keeps_passages=kept_passages and entry.analysis.passages == analysis.passages,
    )


def _renew_vectors(draft: Draft, old: Entry, reading: Reading, item: Prepared) -> None:
    stored = draft.get(Vectors, old.id)
    if not _have_same_passages(old.analysis, item.analysis):
        delete_vectors(draft, old)
    elif stored and stored.model == draft.model_tag():
        is_same_model = item.vectors and item.vectors.model == stored.model
        statements = item.vectors.statements if item.vectors and is_same_model else b""
        if not reading.keeps_passages or (reading.analysis and (statements or stored.statements)):
            # They must follow the reading in the feed: see `Reading` and `Vectors`.
            draft.put(replace(stored, statements=statements))
        return
    if item.vectors:
        put_vectors(draft, old.id, item.vectors)


def _have_same_passages(old: Analysis, new: Analysis) -> bool:
    old_ranges, new_ranges = (
        [(passage.first, passage.last) for passage in analysis.passages] for analysis in (old, new)
    )
    return old_ranges == new_ranges
