"""`observe` the record of a whole conversation, such as a coding agent's transcript.

Each turn has its own time, which also gives it its place among those that were heard as they came.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.results import Memory
from ecphora.language.messages import Message, read_messages
from ecphora.memories.alignment import align_record
from ecphora.memories.heard import (
    Heard,
    TranscriptChangedError,
    fingerprint_of,
    fingerprint_of_message,
    heard_in,
    note_of,
    shared_fields,
    store_turns,
    turns_of,
)
from ecphora.memories.results import PastTurn

_MAX_TURNS_PER_COMMIT = 500


class _Spoken(NamedTuple):
    turn: PastTurn
    message: Message
    fingerprint: int  # of the wording in which it was heard, if it was


def unheard(engine: Engine, turns: Sequence[PastTurn], *, episode: str) -> list[PastTurn]:
    heard, spoken = _line_up(engine, turns, checks.label(episode, "episode"))
    new = align_record(heard.turns, tuple(one.fingerprint for one in spoken)).new
    return [spoken[position].turn for position in new]


def observe_past(
    engine: Engine, turns: Sequence[PastTurn], *, episode: str, source: str
) -> list[Memory]:
    """A long conversation takes several commits. If that is cut short, the rest is still new."""
    heard, spoken = _line_up(engine, turns, checks.label(episode, "episode"))
    sent = tuple(one.fingerprint for one in spoken)
    stored: list[Memory] = []
    while True:
        alignment = align_record(heard.turns, sent, max_new=_MAX_TURNS_PER_COMMIT)
        if not alignment.new and (heard.stored or not heard.turns):
            return stored
        notes = []
        for turn, message, _ in (spoken[position] for position in alignment.new):
            fields = shared_fields(engine, episode, at=turn.at, source=source, context=turn.context)
            notes.append(note_of(message, fields, None))
        with suppress(TranscriptChangedError):
            stored += store_turns(engine, notes, heard, alignment.transcript)
        with engine.view() as view:
            heard = heard_in(view, episode)


def _line_up(
    engine: Engine, turns: Sequence[PastTurn], episode: str
) -> tuple[Heard, list[_Spoken]]:
    """What has been heard, and the turns that have words, each under the name it was heard by."""
    spoken = [
        _Spoken(turn, message, fingerprint_of_message(message))
        for turn in turns
        for message in read_messages([(turn.who, turn.text)])
    ]
    sent = {one.fingerprint for one in spoken}
    with engine.view() as view:
        heard = heard_in(view, episode)
        if not (unexplained := set(heard.turns) - sent):
            return heard, spoken
        by_moment = _by_moment(view, episode)
    known = set(heard.turns)
    for position, (turn, _, fingerprint) in enumerate(spoken):
        if fingerprint not in known:
            wordings = read_messages([(turn.who, text) for text in turn.other_wordings])
            # An earlier import may have kept other words of a turn, but gave it this very time.
            others = [*map(fingerprint_of_message, wordings), *by_moment[turn.who, turn.at]]
            heard_as = next((other for other in others if other in unexplained), fingerprint)
            spoken[position] = spoken[position]._replace(fingerprint=heard_as)
    return heard, spoken


def _by_moment(view: View, episode: str) -> dict[tuple[str | None, datetime], list[int]]:
    """The fingerprints of an episode's stored turns, by their speaker and time."""
    by_moment = defaultdict(list)
    for entry in turns_of(view, episode):
        by_moment[entry.who, entry.at].append(fingerprint_of(entry))
    return by_moment
