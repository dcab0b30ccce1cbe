"""`observe`: keep the turns of a conversation, however often its history is sent."""

import contextlib

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.links import CORRECTION
from ecphora.core.records.memories import Entry
from ecphora.core.results import Memory
from ecphora.language.messages import Message, read_messages
from ecphora.memories.alignment import align
from ecphora.memories.exchanges import YES_OR_NO
from ecphora.memories.heard import (
    TranscriptChangedError,
    fingerprint_of,
    fingerprint_of_message,
    heard_in,
    note_of,
    shared_fields,
    store_turns,
    turns_of,
)
from ecphora.memories.notes import Note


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
    shared = shared_fields(engine, name, at=at, source=source, context=context)
    spoken = read_messages(messages)
    sent = tuple(map(fingerprint_of_message, spoken))
    while True:
        with contextlib.suppress(TranscriptChangedError):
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
    with engine.view() as view:
        first_ids = (note_of(message, shared, None).first_id for message in messages)
        if once and all(view.index.memories.row(id) is not None for id in first_ids):
            return []
        before = heard_in(view, episode)
        heard = before.turns
        alignment = align(heard, sent, messages[0].text if messages else "")
        is_inserted = any(place < len(heard) for place in alignment.new.values())
        turns = turns_of(view, episode) if is_inserted else []
        repeats = {sent[new] for new in alignment.new if not YES_OR_NO.match(messages[new].text)}
        # A repeat may be a retry after all, and must not bring back a turn that was taken away.
        withheld = _taken_away(view, episode, heard, repeats.intersection(heard))
    if not alignment.new and (before.stored or not heard):
        return []
    ids = {fingerprint_of(turn): turn.id for turn in turns}
    notes = [
        note_of(messages[position], shared, ids.get(heard[place]) if place < len(heard) else None)
        for position, place in alignment.new.items()
        if sent[position] not in withheld
    ]
    return store_turns(engine, notes, before, alignment.transcript)


def _taken_away(view: View, episode: str, heard: tuple[int, ...], wanted: set[int]) -> set[int]:
    """Those of the `wanted` fingerprints whose turns were all erased, forgotten or corrected."""
    if not wanted:
        return wanted
    memories = view.index.memories
    rows = memories.labelled(f"episode:{episode}")
    rows = rows[memories.rows.values["is_turn"][rows]]
    if len(rows) == len(heard) and (memories.status.values[rows] == CURRENT).all():
        return set()
    alike = [turn for turn in view.entries(rows) if fingerprint_of(turn) in wanted]
    return wanted - {fingerprint_of(turn) for turn in alike if _still_stands(view, turn)}


def _still_stands(view: View, turn: Entry) -> bool:
    """A turn that a later fact superseded does, and saying it again makes it true again."""
    is_corrected = any(
        link.origin == CORRECTION and link.end == turn.id for link in view.links(turn.id)
    )
    return view.status(turn.id) != "forgotten" and not is_corrected
