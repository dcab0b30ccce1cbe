"""`correct`: change a memory's text, and keep its time, tags, strength and links.

An entry is never rewritten. So the new text is stored as a new entry, the "new wording", which
supersedes the old one by a link with the origin `CORRECTION`.
"""

from dataclasses import replace
from functools import partial

from msgspec import structs

from ecphora import checks
from ecphora.core import Draft, Engine, View
from ecphora.core.records.links import CORRECTION
from ecphora.core.records.memories import CAPTURED_TAG, Entry, State, repeats_label
from ecphora.core.records.voices import voice_of
from ecphora.core.results import REMOVAL_NOTICE, Memory
from ecphora.errors import InputError
from ecphora.memories.appraisal import reappraise
from ecphora.memories.changes import carry_over_guesses
from ecphora.memories.embedding import put_vectors
from ecphora.memories.forget import forget_patterns, ids_of_copies_and_wordings
from ecphora.memories.links import move_links
from ecphora.memories.notes import Note
from ecphora.memories.remember import Prepared, prepare
from ecphora.memories.turns import MAX_PRECEDES_IDS
from ecphora.memories.versions import later_versions, merge_chain, supersede


def correct(engine: Engine, id: str, text: str) -> Memory:
    text = checks.text(text)
    with engine.view() as view:
        old = view.entry(id)
    note = Note(text=text, at=old.at, offset=old.offset, who=old.who, replaces=id, corrects=True)
    # For a person's words, the new text decides whether the voice is "user" or "quotation".
    is_from_person = voice_of(old) in ("user", "quotation")
    [prepared] = prepare(engine, [note if is_from_person else replace(note, voice=voice_of(old))])
    return engine.commit(partial(_write_correction, id, prepared))


def _write_correction(id: str, prepared: Prepared, draft: Draft) -> Memory:
    draft.guard_version(id)
    # If sleep has merged the memory into a duplicate, correct the duplicate: recall returns that.
    old = draft.entry(merge_chain(draft, draft.entry(id).id)[-1])
    draft.guard_version(old.id)
    if draft.status(old.id) == "superseded" and later_versions(draft, old.id) == [prepared.note.id]:
        return draft.memory(prepared.note.id)  # the same correction, sent again
    _refuse_unless_current(draft, old)
    if old.text == prepared.note.text:
        return draft.memory(old.id)
    if old.key:
        draft.take_key(old.key, prepared.note.id)
    if draft.get(Entry, prepared.note.id) is None:
        draft.put(_corrected_entry(draft, old, prepared))
        if prepared.vectors:
            put_vectors(draft, prepared.note.id, prepared.vectors)
    new = draft.entry(prepared.note.id)
    draft.change(new.id, forgotten=False)
    reappraise(draft, new.id)
    forget_patterns(draft, ids_of_copies_and_wordings(draft, old.id))
    move_links(draft, old.id, new.id)
    supersede(draft, new.id, old.id, origin=CORRECTION, at=old.at)
    carry_over_guesses(draft, old, new)
    return draft.memory(new.id)


def _refuse_unless_current(draft: Draft, old: Entry) -> None:
    if draft.status(old.id) == "forgotten":
        raise InputError(f"The memory {old.id} is forgotten: restore it first.")
    if draft.state(old.id).kind == REMOVAL_NOTICE:
        raise InputError(f"The memory {old.id} only records a removal: remember a new one.")
    if draft.status(old.id) == "superseded":
        later_ids = [id for id in later_versions(draft, old.id) if draft.status(id) != "forgotten"]
        raise InputError(
            f"The memory {old.id} has been replaced by {later_ids[-1]}: read that one, and "
            "correct it if it is still wrong."
        )


def _corrected_entry(draft: Draft, old: Entry, prepared: Prepared) -> Entry:
    # Drop any "repeats:" label, since the new text does not repeat the turn that the old one did.
    kept_labels = [label for label in old.labels if not label.startswith(repeats_label(""))]
    return structs.replace(
        old,
        id=prepared.note.id,
        labels=tuple(kept_labels),
        # A copy received through a pack must be erased when its original is, even after a
        # correction. Listing the old entry as a source makes that erasure include the new entry.
        sources=(*old.sources, old.id) if old.state.origin else old.sources,
        text=prepared.note.text,
        voice=prepared.voice,
        recorded_at=draft.now,
        zone=draft.zone.key,
        replaces=old.id,
        corrects=True,
        precedes=_following_ids(draft, old),
        state=_corrected_state(draft.state(old.id), prepared),
        analysis=prepared.analysis,
    )


def _corrected_state(old: State, prepared: Prepared) -> State:
    """The old state without the "captured" tag and without any "wrong" feedback.

    A person has reviewed the memory by correcting it, and the feedback was about the old text.
    """
    tags = tuple(tag for tag in old.tags if tag != CAPTURED_TAG)
    consequence = prepared.appraisal.consequence
    valence = prepared.appraisal.valence if old.is_valence_estimated else old.valence
    return structs.replace(
        old, id=prepared.note.id, tags=tags, doubted_by=(), consequence=consequence, valence=valence
    )


def _following_ids(view: View, old: Entry) -> tuple[str, ...]:
    """The new entry's `precedes`, which gives it the old entry's position in the episode.

    The first id is the old entry's. The ids of the next few memories follow, so that the position
    is still known if the old entry is erased.
    """
    if not old.episode:
        return ()
    memories = view.index.memories
    rows = memories.in_episode(old.episode).tolist()
    position = rows.index(memories.row(old.id))
    return tuple(memories.ids_of(rows[position : position + MAX_PRECEDES_IDS]))
