"""`remember`: store new memories.

The slow work, analysing and embedding, is done by `prepare` with no lock held. `write` then adds
each memory to a draft. A memory that is already stored is "rehearsed": it is strengthened, and not
stored a second time.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import Any

from msgspec import structs

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.models.parallel import on_all_cores
from ecphora.core.records.base import is_id
from ecphora.core.records.links import MERGE
from ecphora.core.records.memories import Analysis, Entry, State, Voice, repeats_label
from ecphora.core.results import Memory
from ecphora.errors import InputError
from ecphora.memories.analysis import analyse
from ecphora.memories.appraisal import (
    Appraisal,
    appraise,
    estimate_consequence,
    first_state,
    reappraise,
)
from ecphora.memories.changes import detect_changes, reassert
from ecphora.memories.embedding import (
    MemoryVectors,
    ToEmbed,
    embed_backlog,
    embed_memories,
    put_vectors,
)
from ecphora.memories.links import put_stated_link
from ecphora.memories.notes import Note, check_note, check_notes
from ecphora.memories.redo import redo
from ecphora.memories.short_ids import with_full_ids
from ecphora.memories.turns import assign_turn_positions
from ecphora.memories.use import strengthen
from ecphora.memories.versions import (
    is_corrected,
    later_versions,
    merge_chain,
    reinstate,
    supersede,
)

# A write with more text than this is committed without vectors, which are then added in batches.
# That limits the RAM needed, and is safe because vectors can always be computed again.
_MAX_CHARS_EMBEDDED_BEFORE_COMMIT = 2_000_000
# Each write also embeds this many older memories that were stored when no model was available.
_BACKLOG_PER_WRITE = 64


@dataclass
class Prepared:
    """A note that has been analysed and perhaps embedded, ready for `write`."""

    note: Note
    at: datetime  # the note's `at`, or else the time when it was prepared
    analysis: Analysis
    appraisal: Appraisal
    voice: Voice
    vectors: MemoryVectors | None = None  # None if the note was not embedded

    def add_vectors(self, analysis: Analysis, vectors: MemoryVectors) -> None:
        """`analysis` has the model's vote on the sentences."""
        self.analysis, self.vectors = analysis, vectors
        if self.note.importance is None:
            consequence = estimate_consequence(self.voice, self.analysis)
            self.appraisal = self.appraisal._replace(consequence=consequence)


def remember(engine: Engine, **arguments: Any) -> Memory:
    # The brain's zone costs a read of the store, and only an `at` needs it.
    zone = UTC if arguments.get("at") is None else engine.zone
    return store_notes(engine, [check_note(arguments, zone)])[0]


def remember_many(
    engine: Engine, items: Iterable[str | Mapping[str, Any]], *, rehearse: bool
) -> list[Memory]:
    notes = check_notes(items, engine.zone)
    return store_notes(engine, notes, rehearse=checks.flag(rehearse, "rehearse"))


def store_notes(
    engine: Engine,
    notes: Sequence[Note],
    *,
    rehearse: bool = True,
    ready: Sequence[Prepared] = (),
    also: Callable[[Draft], None] | None = None,
) -> list[Memory]:
    """Store the notes, and the causes that they give as sentences, in one commit.

    If `rehearse` is false, a memory that is already stored is not strengthened. If the first notes
    have been prepared, give them as `ready`, so that they are not embedded twice. `also` makes
    other changes in the same commit.
    """
    notes = [with_full_ids(engine, note) for note in notes]
    groups = [[note, *note.cause_notes()] for note in notes]  # each note, then its causes
    all_notes = [note for group in groups for note in group]
    prepared = [*ready, *prepare(engine, all_notes[len(ready) :], places_turns=True)]
    unembedded_count = sum(not item.vectors for item in prepared)

    def plan(draft: Draft) -> tuple[list[Memory], bool]:
        if also:
            also(draft)
        # Assign positions again: another writer may have added turns during the embedding.
        for item, note in zip(prepared, assign_turn_positions(draft, all_notes), strict=True):
            item.note = note
        # Fill the draft's cache, so that each note needs no read of the store of its own.
        draft.get_many(Entry, (item.note.id for item in prepared))
        draft.get_many(State, (item.note.id for item in prepared))
        items, ids = iter(prepared), []
        for group in groups:
            id, *cause_ids = (write(draft, next(items), rehearse=rehearse) for _ in group)
            _link_causes(draft, id, [*filter(is_id, group[0].because), *cause_ids])
            ids.append(id)
        # Looking for a backlog here saves another read of the store.
        return draft.memories(ids), bool(unembedded_count or len(draft.index.unembedded()))

    memories, has_backlog = engine.commit(plan)
    if has_backlog:
        embed_backlog(engine, limit=unembedded_count + _BACKLOG_PER_WRITE, ignore_store_errors=True)
    engine.listeners.after_remember(engine)
    return memories


def prepare(engine: Engine, notes: Sequence[Note], *, places_turns: bool = False) -> list[Prepared]:
    """Analyse the notes, and embed those that are new. Call it with no view or draft open.

    With `places_turns`, each turn is first given its position, on which its id depends.
    """
    with engine.view() as view:
        notes = assign_turn_positions(view, notes) if places_turns else notes
        new_notes = [note for note in notes if view.index.memories.row(note.id) is None]
        now, zone = view.now, view.zone
    is_large = sum(len(note.text) for note in new_notes) > _MAX_CHARS_EMBEDDED_BEFORE_COMMIT
    ids_to_embed = set() if is_large else {note.id for note in new_notes}
    prepare_notes = partial(_analyse_and_embed, engine, now, zone, ids_to_embed)
    embedder = engine.embedder.for_model(engine.model()) if ids_to_embed else None
    if embedder is None or not embedder.loadable:
        # an embedding function of the user's gets all texts in one call
        return prepare_notes(notes)
    # ONNX releases the GIL, so one thread can analyse a text while others embed theirs.
    return on_all_cores(lambda note: prepare_notes([note])[0], notes)


def prepare_without_embedding(note: Note, now: datetime, zone: tzinfo) -> Prepared:
    """Prepare a note without embedding it."""
    at = note.at or now
    analysis = analyse(note.text, note.who, at.astimezone(zone), note.offset)
    voice = note.resolved_voice
    return Prepared(note, at, analysis, appraise(note, voice, analysis), voice)


def embed_prepared(engine: Engine, items: Sequence[Prepared]) -> None:
    """Give each item its vectors, unless no model is available."""
    memories = [
        ToEmbed(item.note.text, item.note.who, item.voice, item.note.episode, item.analysis)
        for item in items
    ]
    if items and (embedded := embed_memories(engine, memories)):
        for item, (analysis, vectors) in zip(items, embedded, strict=True):
            item.add_vectors(analysis, vectors)


def _analyse_and_embed(
    engine: Engine, now: datetime, zone: tzinfo, ids_to_embed: set[str], notes: Sequence[Note]
) -> list[Prepared]:
    prepared = [prepare_without_embedding(note, now, zone) for note in notes]
    embed_prepared(engine, [item for item in prepared if item.note.id in ids_to_embed])
    return prepared


def write(draft: Draft, item: Prepared, *, rehearse: bool = True) -> str:
    """Add one memory to a draft, and supersede the memories that it replaces. Returns its id.

    If the memory is already stored and `rehearse` is true, the stored one is strengthened.
    """
    note = item.note
    if note.replaces and draft.entry(note.replaces).id == note.id:
        raise InputError("A memory can't replace itself: change its text.")
    is_new = draft.get(Entry, note.id) is None
    if is_new:
        _put_entry(draft, item)
    elif draft.imported_from:
        redo(draft, note.id)
    if rehearse and not is_new:
        for copy_id in merge_chain(draft, note.id):
            _rehearse(draft, copy_id, item)
    if note.key and (is_new or rehearse or draft.status(note.id) == "superseded"):
        _supersede_same_key(draft, note.id, note.key, item.at)
    if note.replaces and (is_new or note.id not in later_versions(draft, note.replaces)):
        for older_id in {*merge_chain(draft, note.replaces)} - {note.id}:
            supersede(draft, note.id, older_id, origin="stated", at=item.at)
    if is_new:
        detect_changes(draft, draft.entry(note.id))
    return note.id


def _link_causes(draft: Draft, id: str, cause_ids: list[str]) -> None:
    for cause_id in cause_ids:
        if draft.entry(cause_id).id != id:  # raises if there is no such memory
            put_stated_link(draft, id, "caused_by", cause_id)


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
    if draft.imported_from not in (None, note.source) and not entry.is_section:
        entry = structs.replace(entry, imported_from=draft.imported_from)
    draft.put(entry)
    if item.vectors:
        put_vectors(draft, note.id, item.vectors)


def _rehearse(draft: Draft, id: str, item: Prepared) -> None:
    """Strengthen a repeated memory, and merge in any new tags, context or data.

    Its confidence does not change, because repeating a claim is not evidence that it is true.
    """
    note, state = item.note, draft.state(id)
    new_values = {name: getattr(note, name) for name in ("kind", "data", "importance", "valence")}
    times_said = (draft.entry(id).at, *state.rehearsed)
    days_said = {time.astimezone(draft.zone).date() for time in times_said}
    is_new_day = item.at.astimezone(draft.zone).date() not in days_said
    draft.change(
        id,
        tags=tuple(dict.fromkeys(state.tags + note.tags)),
        context=state.context | note.context,
        pinned=state.pinned or note.pinned,
        forgotten=False,
        undone=False,
        is_valence_estimated=state.is_valence_estimated and note.valence is None,
        rehearsed=(*state.rehearsed, item.at) if is_new_day else state.rehearsed,
        **{name: value for name, value in new_values.items() if value is not None},
    )
    if note.importance is not None or note.valence is not None:
        reappraise(draft, id)
    strengthen(draft, id)
    # Repeating a superseded fact makes it current again. But a repeat with its own date only
    # reports the past, so the fact stays superseded.
    superseding_links = [link for link in draft.superseded_by(id) if link.origin != MERGE]
    if not superseding_links or note.at or note.key or _is_corrected_turn(draft, note):
        return
    latest = draft.entry(later_versions(draft, id)[-1])
    if superseding_links[0].origin == "rule":
        reassert(draft, draft.entry(id), latest, item.at)
    else:
        supersede(draft, id, latest.id, origin="stated", at=item.at)


def _is_corrected_turn(draft: Draft, note: Note) -> bool:
    """Whether the note resends a turn that has been corrected, which must stay corrected."""
    return note.is_turn and is_corrected(draft, note.id)


def _supersede_same_key(draft: Draft, id: str, key: str, at: datetime) -> None:
    """Make memory `id` the current value of `key`, superseding the other memories with that key.

    Forgotten memories are superseded too, and so are those that a memory without this key has
    replaced. Otherwise restoring one of them could give the key two current values.
    """
    reinstate(draft, id, at=at)
    for older_id in draft.take_key(key, id):
        newer_entries = draft.get_many(
            Entry, (link.start for link in draft.superseded_by(older_id))
        )
        if older_id != id and all(newer.key != key for newer in newer_entries.values()):
            supersede(draft, id, older_id, origin="key", at=at)
