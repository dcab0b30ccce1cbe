"""`observe`: keep the turns of a conversation, however often its history is sent.

Each episode has a `Transcript`, which lists a fingerprint of every turn that was heard. Messages
are lined up with that list and not with the memories, so a turn that was erased, forgotten or
corrected is still known, and a resent history does not bring it back.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from itertools import count

from ecphora import checks
from ecphora.core import Draft, Engine, View
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.base import make_id
from ecphora.core.records.links import CORRECTION
from ecphora.core.records.memories import Entry, repeat_id
from ecphora.core.results import Memory
from ecphora.language.messages import Message, read_messages
from ecphora.language.secrets import mask_data, mask_secrets
from ecphora.memories.alignment import align
from ecphora.memories.exchanges import YES_OR_NO
from ecphora.memories.notes import Note, check_note
from ecphora.memories.records import Transcript
from ecphora.memories.remember import store_notes

# Enough to line up one conversation, and too few to say what an erased turn's words were.
_FINGERPRINT_BYTES = 4
_MAX_CACHED_FINGERPRINTS = 200_000

# By the hash of a message as it was sent. Masking is slow, and a history comes with every turn.
_cached_fingerprints: dict[int, int] = {}


class _TranscriptChangedError(Exception):
    """Another writer observed the same episode while these messages were being embedded."""


def observe(
    engine: Engine,
    messages: object,
    *,
    episode: object,
    at: object,
    source: object,
    context: object,
    once: bool = False,
) -> list[Memory]:
    """With `once`, a message that is stored with this very `at` is a retry, wherever it stands."""
    name = checks.label(episode, "episode")
    shared = check_note(
        {"text": "-", "episode": name, "at": at, "source": source, "context": context}, engine.zone
    )
    shared = replace(
        shared,
        source=shared.source and mask_secrets(shared.source),
        context=mask_data(shared.context),
    )
    spoken = read_messages(messages)
    sent = tuple(map(_fingerprint_of_message, spoken))
    while True:
        with contextlib.suppress(_TranscriptChangedError):
            return _store_new_turns(engine, name, shared, spoken, sent, once)


def _store_new_turns(
    engine: Engine,
    episode: str,
    shared: Note,
    messages: list[Message],
    sent: tuple[int, ...],
    once: bool,
) -> list[Memory]:
    """`shared` has the fields that all the turns have in common."""
    transcript_id = make_id("transcript", episode)
    with engine.view() as view:
        first_ids = (_note_of(message, shared, None).first_id for message in messages)
        if once and all(view.index.memories.row(id) is not None for id in first_ids):
            return []
        stored = view.get(Transcript, transcript_id)
        # An episode that `remember` or an importer began has no transcript yet.
        heard = stored.turns if stored else tuple(map(_fingerprint_of, _turns_of(view, episode)))
        alignment = align(heard, sent, messages[0].text if messages else "")
        is_inserted = any(place < len(heard) for place in alignment.new.values())
        turns = _turns_of(view, episode) if is_inserted else []
        repeats = {sent[new] for new in alignment.new if not YES_OR_NO.match(messages[new].text)}
        # A repeat may be a retry after all, and must not bring back a turn that was taken away.
        withheld = _taken_away(view, episode, heard, repeats.intersection(heard))
    if not alignment.new and (stored or not heard):
        return []
    ids = {_fingerprint_of(turn): turn.id for turn in turns}
    notes = [
        _note_of(messages[position], shared, ids.get(heard[place]) if place < len(heard) else None)
        for position, place in alignment.new.items()
        if sent[position] not in withheld
    ]
    with engine.view() as view:
        notes = _with_unused_ids(view, notes)
    renewed = Transcript(id=transcript_id, turns=alignment.transcript)
    return store_notes(engine, notes, also=partial(_replace_transcript, stored, renewed))


def _note_of(message: Message, shared: Note, next_id: str | None) -> Note:
    return replace(
        shared,
        text=checks.text(mask_secrets(message.text)),
        who=message.who,
        voice=None if message.is_users else "agent",
        precedes=(next_id,) if next_id else (),
    )


def _with_unused_ids(view: View, notes: Sequence[Note]) -> list[Note]:
    """Number each turn whose words have been said before, so that it is a memory of its own."""
    numbered: dict[str, Note] = {}
    for note in notes:
        for repeat in count():
            id = repeat_id(note.first_id, repeat)
            if id not in numbered and view.index.memories.row(id) is None:
                numbered[id] = replace(note, repeat=repeat)
                break
    return list(numbered.values())


def _replace_transcript(expected: Transcript | None, renewed: Transcript, draft: Draft) -> None:
    if draft.get(Transcript, renewed.id) != expected:
        raise _TranscriptChangedError
    draft.put(renewed)


def _turns_of(view: View, episode: str) -> list[Entry]:
    memories = view.index.memories
    rows = memories.in_episode(episode)
    return view.entries(rows[memories.rows.values["is_turn"][rows]])


def _taken_away(view: View, episode: str, heard: tuple[int, ...], wanted: set[int]) -> set[int]:
    """Those of the `wanted` fingerprints whose turns were all erased, forgotten or corrected."""
    if not wanted:
        return wanted
    memories = view.index.memories
    rows = memories.labelled(f"episode:{episode}")
    rows = rows[memories.rows.values["is_turn"][rows]]
    if len(rows) == len(heard) and (memories.status.values[rows] == CURRENT).all():
        return set()
    alike = [turn for turn in view.entries(rows) if _fingerprint_of(turn) in wanted]
    return wanted - {_fingerprint_of(turn) for turn in alike if _still_stands(view, turn)}


def _still_stands(view: View, turn: Entry) -> bool:
    """A turn that a later fact superseded does, and saying it again makes it true again."""
    is_corrected = any(
        link.origin == CORRECTION and link.end == turn.id for link in view.links(turn.id)
    )
    return view.status(turn.id) != "forgotten" and not is_corrected


def _fingerprint_of(turn: Entry) -> int:
    return _fingerprint_of_message(Message(True, turn.who or "user", turn.text))


def _fingerprint_of_message(message: Message) -> int:
    """It is taken after masking, or else a secret could be found by guessing until it matched."""
    key = hash((message.who, message.text))
    if (fingerprint := _cached_fingerprints.get(key)) is None:
        words = mask_secrets(checks.text(message.text, "message")).strip()
        digest = blake2b(f"{message.who}\n{words}".encode(), digest_size=_FINGERPRINT_BYTES)
        if len(_cached_fingerprints) >= _MAX_CACHED_FINGERPRINTS:
            _cached_fingerprints.clear()
        fingerprint = _cached_fingerprints[key] = int.from_bytes(digest.digest())
    return fingerprint
