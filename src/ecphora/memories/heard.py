"""What `observe` has heard in each episode.

An episode has a `Transcript`, which lists a fingerprint of every turn that was heard. Messages are
lined up with that list and not with the memories, so a turn that was erased, forgotten or corrected
is still known, and a resent history does not bring it back.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import count
from typing import NamedTuple

from ecphora import checks
from ecphora.core import Draft, Engine, View
from ecphora.core.records.base import make_id
from ecphora.core.records.memories import Entry, repeat_id
from ecphora.core.results import Memory
from ecphora.language.messages import Message
from ecphora.language.secrets import mask_data, mask_secrets
from ecphora.memories.notes import Note, check_note
from ecphora.memories.records import Transcript
from ecphora.memories.remember import store_notes

# Enough to line up one conversation, and too few to say what an erased turn's words were.
_FINGERPRINT_BYTES = 4
_MAX_CACHED_FINGERPRINTS = 200_000

# By the hash of a message as it was sent. Masking is slow, and a history comes with every turn.
_cached_fingerprints: dict[int, int] = {}


class TranscriptChangedError(Exception):
    """Another writer observed the same episode while these messages were being embedded."""


class Heard(NamedTuple):
    id: str
    stored: Transcript | None
    turns: tuple[int, ...]


def heard_in(view: View, episode: str) -> Heard:
    id = make_id("transcript", episode)
    stored = view.get(Transcript, id)
    # An episode that `remember` or an earlier release began has no transcript yet.
    turns = stored.turns if stored else tuple(map(fingerprint_of, turns_of(view, episode)))
    return Heard(id, stored, turns)


def store_turns(
    engine: Engine, notes: Sequence[Note], heard: Heard, transcript: tuple[int, ...]
) -> list[Memory]:
    """Store new turns, and in the same commit put `transcript` in the place of what was `heard`."""

    def renew_transcript(draft: Draft) -> None:
        if draft.get(Transcript, heard.id) != heard.stored:
            raise TranscriptChangedError
        draft.put(Transcript(id=heard.id, turns=transcript))

    with engine.view() as view:
        notes = _with_unused_ids(view, notes)
    return store_notes(engine, notes, also=renew_transcript)


def unhear(draft: Draft, entries: Sequence[Entry]) -> None:
    """Take turns out of their episodes' transcripts, as if they had never been heard."""
    by_transcript: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.is_turn and not entry.corrects:
            by_transcript[make_id("transcript", entry.episode)].append(entry)
    for transcript in draft.get_many(Transcript, by_transcript).values():
        turns = list(transcript.turns)
        for fingerprint in map(fingerprint_of, by_transcript[transcript.id]):
            if fingerprint in turns:
                turns.remove(fingerprint)
        draft.put(Transcript(id=transcript.id, turns=tuple(turns)))


def shared_fields(engine: Engine, episode: str, **fields: object) -> Note:
    """The fields that turns have in common, checked and masked, as a note without a text."""
    note = check_note({"text": "-", "episode": episode, **fields}, engine.zone)
    source = note.source and mask_secrets(note.source)
    return replace(note, source=source, context=mask_data(note.context))


def note_of(message: Message, shared: Note, next_id: str | None) -> Note:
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


def turns_of(view: View, episode: str) -> list[Entry]:
    memories = view.index.memories
    rows = memories.in_episode(episode)
    return view.entries(rows[memories.rows.values["is_turn"][rows]])


def fingerprint_of(turn: Entry) -> int:
    return fingerprint_of_message(Message(True, turn.who or "user", turn.text))


def fingerprint_of_message(message: Message) -> int:
    """It is taken after masking, or else a secret could be found by guessing until it matched."""
    key = hash((message.who, message.text))
    if (fingerprint := _cached_fingerprints.get(key)) is None:
        words = mask_secrets(checks.text(message.text, "message")).strip()
        digest = blake2b(f"{message.who}\n{words}".encode(), digest_size=_FINGERPRINT_BYTES)
        if len(_cached_fingerprints) >= _MAX_CACHED_FINGERPRINTS:
            _cached_fingerprints.clear()
        fingerprint = _cached_fingerprints[key] = int.from_bytes(digest.digest())
    return fingerprint
