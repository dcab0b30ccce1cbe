"""`observe` the record of a whole conversation, such as a coding agent's transcript.

Each turn has its own time, which also gives it its place among those that were heard as they came.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain, pairwise
from typing import NamedTuple

from ecphora import checks
from ecphora.core import Engine
from ecphora.core.records.memories import Entry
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
        if sent.issuperset(heard.turns):
            return heard, spoken
        others = _OtherWords(heard.turns, sent, turns_of(view, episode))
    known = set(heard.turns)
    for position, one in enumerate(spoken):
        if one.fingerprint not in known:
            previous = spoken[position - 1].fingerprint if position else None
            heard_as = others.take(one.turn, previous)
            spoken[position] = one if heard_as is None else one._replace(fingerprint=heard_as)
    return heard, spoken


class _OtherWords:
    """The heard turns that the record lacks. Each may be one of its turns, in other words."""

    def __init__(self, heard: tuple[int, ...], sent: set[int], stored: list[Entry]) -> None:
        self._left = Counter(turn for turn in heard if turn not in sent)
        self._after: dict[int | None, list[int]] = defaultdict(list)
        for previous, turn in pairwise(heard):
            if turn in self._left:
                self._after[previous].append(turn)
        self._stored: dict[int, list[Entry]] = defaultdict(list)
        self._by_moment: dict[tuple[str | None, datetime], list[int]] = defaultdict(list)
        for entry in stored:
            self._stored[fingerprint_of(entry)].append(entry)
            self._by_moment[entry.who, entry.at].append(fingerprint_of(entry))

    def take(self, turn: PastTurn, previous: int | None) -> int | None:
        """The fingerprint under which a turn was heard, if any. `previous` is the turn before's."""
        wordings = read_messages([(turn.who, text) for text in turn.other_wordings])
        candidates = chain(
            map(fingerprint_of_message, wordings),
            self._by_moment[turn.who, turn.at],  # an earlier import gave it this very time
            (other for other in self._after[previous] if self._may_be_reply(turn, other)),
        )
        found = next((other for other in candidates if self._left[other]), None)
        if found is not None:
            self._left[found] -= 1
        return found

    def _may_be_reply(self, turn: PastTurn, other: int) -> bool:
        """A hook may get a reply in other words: Gemini CLI's come with all remarks before them.

        It is then the one that followed the same prompt, and was heard no earlier than it was said.
        Of an erased turn only its place is known, and in doubt it must not come back.
        """
        return turn.who == "assistant" and (
            not self._stored[other]
            or any(
                entry.who == turn.who and entry.at.timestamp() >= turn.at.timestamp()
                for entry in self._stored[other]
            )
        )
