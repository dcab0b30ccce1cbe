"""Write new memories, and treat a repeat as a rehearsal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import partial
from typing import Any

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.models.base import Embedding
from ecphora.core.models.parallel import on_all_cores
from ecphora.core.records.base import is_id
from ecphora.core.records.links import MERGE
from ecphora.core.records.memories import Analysis, Entry, State, Voice, repeats_label
from ecphora.core.results import Memory
from ecphora.errors import InputError
from ecphora.memories.analysis import analyse
from ecphora.memories.appraisal import Appraisal, appraise, first_state, reappraise
from ecphora.memories.changes import detect_changes, reassert
from ecphora.memories.embedding import embed_backlog, passage_texts, put_vectors
from ecphora.memories.links import put_stated_link
from ecphora.memories.notes import Note, check_note, check_notes
from ecphora.memories.turns import place_turns
from ecphora.memories.use import strengthen
from ecphora.memories.versions import (
    is_corrected,
    later_versions,
    merge_chain,
    reinstate,
    supersede,
)

# A larger write is committed without vectors, which follow in batches. That limits the RAM it
# needs, and is safe because vectors can always be made again.
_MAX_CHARS_EMBEDDED_FIRST = 2_000_000
# Each write also embeds this many older memories that were stored when no model was available.
_BACKLOG_PER_WRITE = 64


@dataclass
class Prepared:
    """A note with the slow work done, ready for `write`."""

    note: Note
    at: datetime
    analysis: Analysis
    appraisal: Appraisal
    voice: Voice
    model: str = ""
    embeddings: Sequence[Embedding] = ()


def remember(engine: Engine, **arguments: Any) -> Memory:
    return store_notes(engine, [check_note(arguments, engine.zone)])[0]


def remember_many(
    engine: Engine, items: Iterable[str | Mapping[str, Any]], *, rehearse: bool
) -> list[Memory]:
    notes = check_notes(items, engine.zone)
    return store_notes(engine, notes, rehearse=checks.flag(rehearse, "rehearse"))


def store_notes(engine: Engine, notes: Sequence[Note], *, rehearse: bool = True) -> list[Memory]:
    """Store the notes and their causes in one commit. Only `rehearse` strengthens a repeat."""
    groups = [[note, *note.cause_notes()] for note in notes]
    every_note = [note for group in groups for note in group]
    with engine.view() as view:
        placed = place_turns(view, every_note)
    prepared = prepare(engine, placed)

    def plan(draft: Draft) -> list[Memory]:
        # Another writer may have added turns while the texts were being embedded.
        for item, note in zip(prepared, place_turns(draft, every_note), strict=True):
            item.note = note
        draft.get_many(Entry, (item.note.id for item in prepared))  # one read, in place of many
        draft.get_many(State, (item.note.id for item in prepared))
        items, ids = iter(prepared), []
        for group in groups:
            id, *told_ids = (write(draft, next(items), rehearse=rehearse) for _ in group)
            _link_causes(draft, id, [*filter(is_id, group[0].because), *told_ids])
            ids.append(id)
        return draft.memories(ids)

    memories = engine.commit(plan)
    waiting = sum(not item.embeddings for item in prepared)
    embed_backlog(engine, limit=waiting + _BACKLOG_PER_WRITE, must_finish=False)
    engine.listeners.after_remember(engine)
    return memories


def prepare(engine: Engine, notes: Sequence[Note]) -> list[Prepared]:
    """Analyse and embed, before any lock is taken."""
    with engine.view() as view:
        new = [note for note in notes if view.index.memories.row(note.id) is None]
        now, zone = view.now, view.zone
    is_large = sum(len(note.text) for note in new) > _MAX_CHARS_EMBEDDED_FIRST
    to_embed = set() if is_large else {note.id for note in new}
    work = partial(_prepare, engine, now, zone, to_embed)
    embedder = engine.embedder.for_model(engine.model()) if to_embed else None
    if embedder is None or not embedder.loadable:
        return work(notes)  # a user's function gets its texts in one call
    # ONNX releases the GIL, so one thread can analyse a text while others embed theirs.
    return on_all_cores(lambda note: work([note])[0], notes)


def read_note(note: Note, now: datetime, zone: tzinfo) -> Prepared:
    """Prepare a note without embedding it."""
    at = note.at or now
    analysis = analyse(note.text, note.who, at.astimezone(zone), note.offset)
    return Prepared(note, at, analysis, appraise(note), note.resolved_voice)


def _prepare(
    engine: Engine, now: datetime, zone: tzinfo, to_embed: set[str], notes: Sequence[Note]
) -> list[Prepared]:
    prepared = [read_note(note, now, zone) for note in notes]
    new = [item for item in prepared if item.note.id in to_embed]
    texts = [passage_texts(item.note.text, item.note.who, item.analysis) for item in new]
    if new and (embedded := engine.embed_to_store([text for group in texts for text in group])):
        model, embeddings = embedded.model, iter(embedded.embeddings)
        for item, group in zip(new, texts, strict=True):
            item.model, item.embeddings = model, [next(embeddings) for _ in group]
    return prepared


def write(draft: Draft, item: Prepared, *, rehearse: bool = True) -> str:
    """Add one memory to a draft. Returns its id."""
    note = item.note
    if note.replaces and draft.entry(note.replaces).id == note.id:
        raise InputError("A memory can't replace itself: change its text.")
    is_new = draft.get(Entry, note.id) is None
    if is_new:
        _put_entry(draft, item)
    elif rehearse:
        for copy in merge_chain(draft, note.id):
            _rehearse(draft, copy, item)
    if note.key and (is_new or rehearse or draft.status(note.id) == "superseded"):
        _take_key(draft, note.id, note.key, item.at)
    if note.replaces and (is_new or note.id not in later_versions(draft, note.replaces)):
        for older in {*merge_chain(draft, note.replaces)} - {note.id}:
            supersede(draft, note.id, older, origin="stated", at=item.at)
    if is_new:
        detect_changes(draft, draft.entry(note.id))
    return note.id


def _link_causes(draft: Draft, id: str, causes: list[str]) -> None:
    for cause in causes:
        if draft.entry(cause).id != id:  # raises if there is no such memory
            put_stated_link(draft, id, "caused_by", cause)


def _put_entry(draft: Draft, item: Prepared) -> None:
    note = item.note
    entry = Entry(
        id=note.id,
        labels=(*note.labels, repeats_label(note.first_id)) if note.repeat else note.labels,
        sources=note.sources,
        text=note.text,
        at=item.at,
        recorded_at=draft.now,
        zone=draft.zone.key,
        offset=note.offset,
        who=note.who,
        voice=item.voice,
        episode=note.episode,
        source=note.source,
        key=note.key,
        replaces=note.replaces,
        precedes=note.precedes,
        state=first_state(draft, note, item.analysis, item.at, item.appraisal),
        analysis=item.analysis,
    )
    draft.put(entry)
    if item.embeddings:
        put_vectors(draft, note.id, item.model, item.embeddings)


def _rehearse(draft: Draft, id: str, item: Prepared) -> None:
    """Strengthen a repeated memory, and merge in any new tags, context or data.

    Its confidence stays as it is: repeating a claim is no evidence for it.
    """
    note, state = item.note, draft.state(id)
    given = {name: getattr(note, name) for name in ("kind", "data", "importance", "valence")}
    times_said = (draft.entry(id).at, *state.rehearsed)
    days = {time.astimezone(draft.zone).date() for time in times_said}
    is_another_day = item.at.astimezone(draft.zone).date() not in days
    draft.change(
        id,
        tags=tuple(dict.fromkeys(state.tags + note.tags)),
        context=state.context | note.context,
        pinned=state.pinned or note.pinned,
        forgotten=False,
        rehearsed=(*state.rehearsed, item.at) if is_another_day else state.rehearsed,
        **{name: value for name, value in given.items() if value is not None},
    )
    if note.importance is not None or note.valence is not None:
        reappraise(draft, id)
    strengthen(draft, id)
    # Repeating a superseded fact makes it current again. But a repeat with its own date only
    # reports the past, so the fact stays superseded.
    replaced = [link for link in draft.superseded_by(id) if link.origin != MERGE]
    if not replaced or note.at or note.key or _was_corrected(draft, note):
        return
    latest = draft.entry(later_versions(draft, id)[-1])
    if replaced[0].origin == "rule":
        reassert(draft, draft.entry(id), latest, item.at)
    else:
        supersede(draft, id, latest.id, origin="stated", at=item.at)


def _was_corrected(draft: Draft, note: Note) -> bool:
    """Whether this is a resent turn whose words have since been corrected. The correction stays."""
    return note.is_turn and is_corrected(draft, note.id)


def _take_key(draft: Draft, id: str, key: str, at: datetime) -> None:
    """Make a memory the holder of its key, superseding the earlier holders.

    That includes forgotten and replaced holders, so that restoring one can't give a key two values.
    """
    reinstate(draft, id, at=at)
    for older in draft.take_key(key, id):
        successors = draft.get_many(Entry, (link.start for link in draft.superseded_by(older)))
        if older != id and all(newer.key != key for newer in successors.values()):
            supersede(draft, id, older, origin="key", at=at)
