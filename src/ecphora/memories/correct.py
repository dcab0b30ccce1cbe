"""Give a memory new words, and leave all else about it as it is."""

from dataclasses import replace
from functools import partial

from msgspec import structs

from ecphora import checks
from ecphora.core import Draft, Engine, View
from ecphora.core.records.links import CORRECTION
from ecphora.core.records.memories import CAPTURED, Entry, State, repeats_label
from ecphora.core.records.voices import voice_of
from ecphora.core.results import Memory
from ecphora.errors import InputError
from ecphora.memories.appraisal import reappraise
from ecphora.memories.changes import notice_correction
from ecphora.memories.embedding import put_vectors
from ecphora.memories.forget import all_forms, forget_patterns
from ecphora.memories.links import move_links
from ecphora.memories.notes import Note
from ecphora.memories.remember import Prepared, prepare
from ecphora.memories.turns import MOST_ANCHORS
from ecphora.memories.versions import copies, later_versions, supersede


def correct(engine: Engine, id: str, text: str) -> Memory:
    text = checks.text(text)
    with engine.view() as view:
        old = view.entry(id)
    note = Note(text=text, at=old.at, offset=old.offset, who=old.who, replaces=id, corrects=True)
    is_spoken = voice_of(old) in ("user", "quotation")  # then the new words decide which
    [item] = prepare(engine, [note if is_spoken else replace(note, voice=voice_of(old))])
    return engine.commit(partial(_reword, id, item))


def _reword(id: str, item: Prepared, draft: Draft) -> Memory:
    draft.guard_version(id)
    old = draft.entry(copies(draft, draft.entry(id).id)[-1])
    draft.guard_version(old.id)
    if draft.status(old.id) == "superseded" and later_versions(draft, old.id) == [item.note.id]:
        return draft.memory(item.note.id)  # the same correction, sent again
    _refuse_unless_current(draft, old)
    if old.text == item.note.text:
        return draft.memory(old.id)
    if old.key:
        draft.take_key(old.key, item.note.id)
    if draft.get(Entry, item.note.id) is None:
        draft.put(_new_wording(draft, old, item))
        if item.embeddings:
            put_vectors(draft, item.note.id, item.model, item.embeddings)
    new = draft.entry(item.note.id)
    draft.change(new.id, forgotten=False)
    reappraise(draft, new.id)
    forget_patterns(draft, all_forms(draft, old.id))
    move_links(draft, old.id, new.id)
    supersede(draft, new.id, old.id, origin=CORRECTION, at=old.at)
    notice_correction(draft, old, new)
    return draft.memory(new.id)


def _refuse_unless_current(draft: Draft, old: Entry) -> None:
    if draft.status(old.id) == "forgotten":
        raise InputError(f"The memory {old.id} is forgotten: restore it first.")
    if draft.status(old.id) == "superseded":
        standing = [id for id in later_versions(draft, old.id) if draft.status(id) != "forgotten"]
        raise InputError(
            f"The memory {old.id} has been replaced by {standing[-1]}: read that one, and "
            "correct it if it is still wrong."
        )


def _new_wording(draft: Draft, old: Entry, item: Prepared) -> Entry:
    own_labels = [label for label in old.labels if not label.startswith(repeats_label(""))]
    return structs.replace(
        old,
        id=item.note.id,
        labels=tuple(own_labels),
        # A copy from another brain goes when its original is erased, in any wording.
        sources=(*old.sources, old.id) if old.state.origin else old.sources,
        text=item.note.text,
        voice=item.voice,
        recorded_at=draft.now,
        zone=draft.zone.key,
        replaces=old.id,
        corrects=True,
        precedes=_anchors(draft, old),
        state=_state(draft.state(old.id), item),
        analysis=item.analysis,
    )


def _state(old: State, item: Prepared) -> State:
    """Someone has now looked at it, and what was held against the old words goes with them."""
    tags = tuple(tag for tag in old.tags if tag != CAPTURED)
    stakes = item.appraisal.consequence
    return structs.replace(old, id=item.note.id, tags=tags, doubted_by=(), consequence=stakes)


def _anchors(view: View, old: Entry) -> tuple[str, ...]:
    """The turns from the old wording on, by which the new keeps its place if that is erased."""
    if not old.episode:
        return ()
    memories = view.index.memories
    rows = memories.in_episode(old.episode).tolist()
    return tuple(memories.ids_of(rows[rows.index(memories.row(old.id)) :][:MOST_ANCHORS]))
