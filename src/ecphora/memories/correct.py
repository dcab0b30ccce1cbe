"""Give a memory new words, and leave all else about it as it is."""

from dataclasses import replace
from functools import partial

from msgspec import structs

from ecphora import checks
from ecphora.core import Draft, Engine, View
from ecphora.core.records.links import CORRECTION
from ecphora.core.records.memories import CAPTURED_TAG, Entry, State, repeats_label
from ecphora.core.records.voices import voice_of
from ecphora.core.results import Memory
from ecphora.errors import InputError
from ecphora.memories.appraisal import reappraise
from ecphora.memories.changes import carry_over_guesses
from ecphora.memories.embedding import put_vectors
from ecphora.memories.forget import forget_patterns, with_copies_and_wordings
from ecphora.memories.links import move_links
from ecphora.memories.notes import Note
from ecphora.memories.remember import Prepared, prepare
from ecphora.memories.turns import MAX_ANCHORS
from ecphora.memories.versions import later_versions, merge_chain, supersede


def correct(engine: Engine, id: str, text: str) -> Memory:
    text = checks.text(text)
    with engine.view() as view:
        old = view.entry(id)
    note = Note(text=text, at=old.at, offset=old.offset, who=old.who, replaces=id, corrects=True)
    # For a person's words, the new text decides whether the voice is "user" or "quotation".
    is_from_person = voice_of(old) in ("user", "quotation")
    [item] = prepare(engine, [note if is_from_person else replace(note, voice=voice_of(old))])
    return engine.commit(partial(_reword, id, item))


def _reword(id: str, item: Prepared, draft: Draft) -> Memory:
    draft.guard_version(id)
    old = draft.entry(merge_chain(draft, draft.entry(id).id)[-1])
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
    forget_patterns(draft, with_copies_and_wordings(draft, old.id))
    move_links(draft, old.id, new.id)
    supersede(draft, new.id, old.id, origin=CORRECTION, at=old.at)
    carry_over_guesses(draft, old, new)
    return draft.memory(new.id)


def _refuse_unless_current(draft: Draft, old: Entry) -> None:
    if draft.status(old.id) == "forgotten":
        raise InputError(f"The memory {old.id} is forgotten: restore it first.")
    if draft.status(old.id) == "superseded":
        unforgotten = [
            id for id in later_versions(draft, old.id) if draft.status(id) != "forgotten"
        ]
        raise InputError(
            f"The memory {old.id} has been replaced by {unforgotten[-1]}: read that one, and "
            "correct it if it is still wrong."
        )


def _new_wording(draft: Draft, old: Entry, item: Prepared) -> Entry:
    own_labels = [label for label in old.labels if not label.startswith(repeats_label(""))]
    return structs.replace(
        old,
        id=item.note.id,
        labels=tuple(own_labels),
        # A shared copy must be erased with its original, even after a correction. Naming the old
        # wording as a source makes the erasure reach the new one.
        sources=(*old.sources, old.id) if old.state.origin else old.sources,
        text=item.note.text,
        voice=item.voice,
        recorded_at=draft.now,
        zone=draft.zone.key,
        replaces=old.id,
        corrects=True,
        precedes=_anchors(draft, old),
        state=_corrected_state(draft.state(old.id), item),
        analysis=item.analysis,
    )


def _corrected_state(old: State, item: Prepared) -> State:
    """The old state, less the "captured" tag and any "wrong" feedback.

    A person has now reviewed the memory, and that feedback was about the old words.
    """
    tags = tuple(tag for tag in old.tags if tag != CAPTURED_TAG)
    consequence = item.appraisal.consequence
    return structs.replace(old, id=item.note.id, tags=tags, doubted_by=(), consequence=consequence)


def _anchors(view: View, old: Entry) -> tuple[str, ...]:
    """The ids that the new wording is placed before in its episode: see `Entry.precedes`.

    The old wording comes first. The turns after it keep the place if the old wording is erased.
    """
    if not old.episode:
        return ()
    memories = view.index.memories
    rows = memories.in_episode(old.episode).tolist()
    return tuple(memories.ids_of(rows[rows.index(memories.row(old.id)) :][:MAX_ANCHORS]))
