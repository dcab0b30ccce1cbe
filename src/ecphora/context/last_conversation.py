"""The recap: where the last conversation stopped, in its own sentences."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ecphora.context.excerpts import Excerpt, of_sentence, sentences_of, whole
from ecphora.context.results import FILES_CHANGED
from ecphora.core import View
from ecphora.core.indexes.arrays import Array, top_k
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.language.intents import read_intent
from ecphora.language.needs import read_need
from ecphora.memories.exchanges import YES_OR_NO
from ecphora.memories.sentence_kinds import Sentence

ASKED, SAID, FOUND, DECIDED, LEFT, SINCE = TITLES = (
    "Asked",
    "Said",
    "Found",
    "Decided",
    "Left to do",
    "Noted since",
)

_PAUSE_SECONDS = 6 * 3600  # after so long a pause, the same episode goes on as a new conversation
_LAST_TURNS, _OPENING_TURNS = 40, 4  # only these are read of a longer conversation
_MAX_TURNS_WALKED = 2000
_MAX_IDLE_CONVERSATIONS = 8  # how many are passed over, in search of one with substance
_MIN_IDLE_CHANCE = 0.6
_TOPICAL = 0.7  # the least chance for a turn to count as a matter, and not a chore
_MAX_SLIGHT_TURNS = 4
_MIN_TASK_CHARS = 15  # an agent's shorter sentence is a command or a heading
_MAX_NOTES = 20
_MAX_SENTENCE_CHARS = 500

# A sentence's priority is its section's, plus whichever of the others apply. All are hand-set.
_PRIORITIES = {LEFT: 3.0, DECIDED: 2.6, FOUND: 0.6, ASKED: 1.2, SAID: 1.0}
_FINDING_BONUS = 1.8  # it gives a cause or a result, and is not just part of a reply
_OPENING_REQUEST_BONUS = 3.0  # it says what the conversation was for
_LAST_EXCHANGE_BONUS = 1.5
_LATEST_BONUS = 1.0  # it falls to nothing for the first turn
_FIRST_SENTENCE_BONUS = 0.3
_LATER_SENTENCE_PENALTY = 0.15  # for each one before it, so that a long reply can't fill the recap


class _Ranked(NamedTuple):
    priority: float
    entry: Entry
    sentence: Sentence
    section: str
    position: int  # of its turn


class Recap:
    def __init__(
        self,
        view: View,
        allowed_rows: Array,
        now: datetime,
        under_way: str | None = None,
        *,
        is_brief: bool = False,
    ) -> None:
        """`under_way` is the episode that is going on, whose present sitting is not "last time".

        A brief recap leaves out the chores and asides, even if there is room for them.
        """
        self._view, self._memories = view, view.index.memories
        self._allowed = allowed_rows & (self._memories.at.values <= now.timestamp())
        if under_way and len(rows := self._memories.labelled(f"episode:{under_way}")):
            is_only_episode = len(rows) == np.count_nonzero(
                self._memories.rows.values["in_episode"]
            )
            self._allowed[self._conversation_around(int(rows[-1]))] &= is_only_episode
        self._turns = self._last_conversation()
        self._ranked = sorted(_rank(self._turns), key=lambda one: -one.priority)
        if is_brief and self._ranked:
            self._ranked = _essentials(self._turns, self._ranked)
        self.count = len(self._ranked)
        self.turn_ids = [turn.id for turn in self._turns]
        # The latest context that a turn was stored with, such as a coding agent's branch.
        contexts = (view.state(id).context for id in reversed(self.turn_ids))
        latest = next(filter(None, contexts), {})
        self.setting = "; ".join(f"{name}: {value}" for name, value in latest.items())
        has_work = FILES_CHANGED in latest or any(
            one.sentence.kind == "finding" for one in self._ranked
        )
        self.is_slight = 0 < len(self._turns) <= _MAX_SLIGHT_TURNS and not has_work

    def excerpts(self) -> Iterator[Excerpt]:
        """The best first. A brain with no conversation gives its latest notes instead."""
        for _, entry, sentence, section, _ in self._ranked:
            memory = self._view.memory(entry.id)
            yield of_sentence(memory, sentence.start, sentence.end, section)
        notes = self._view.memories(self._memories.ids_of(self._latest_notes()))
        own = [note for note in notes if note.voice != "document" and note.kind != "pattern"]
        if self._turns:
            yield from (whole(note, SINCE) for note in own)
        else:
            yield from (whole(note, SAID) for note in own or notes)

    def _last_conversation(self) -> list[Entry]:
        """Its turns in order. One with nothing but "hi" or "where were we?" is passed over."""
        fields = self._memories.rows.values
        has_users_words = self._view.index.statements.by_row.values["is_kept"]  # or a quotation
        is_candidate = self._allowed & fields["in_episode"] & has_users_words
        times = np.where(is_candidate, self._memories.at.values, -np.inf)
        for _ in range(_MAX_IDLE_CONVERSATIONS):
            if not len(times) or times.max() == -np.inf:
                break
            rows = self._conversation_around(len(times) - 1 - int(times[::-1].argmax()))
            times[rows] = -np.inf
            shown = [row for row in rows if self._allowed[row]]
            del shown[_OPENING_TURNS:-_LAST_TURNS]
            turns = self._view.entries(shown)
            contexts = (self._view.state(turn.id).context for turn in turns)
            has_changed_files = any(FILES_CHANGED in context for context in contexts)
            if has_changed_files or next(_with_substance(turns), None) is not None:
                return turns
        return []

    def _conversation_around(self, row: int) -> list[int]:
        return [*reversed(self._walk(row, "before")), row, *self._walk(row, "after")]

    def _walk(self, row: int, side: str) -> list[int]:
        """The rows on one side of a turn, as far as a long pause."""
        neighbours, times = self._memories.rows.values[side], self._memories.at.values
        rows: list[int] = []
        while len(rows) < _MAX_TURNS_WALKED and (neighbour := int(neighbours[row])) != NO_ROW:
            if abs(times[neighbour] - times[row]) > _PAUSE_SECONDS:
                break
            rows.append(row := neighbour)
        return rows

    def _latest_notes(self) -> Array:
        """The last sitting's memories outside any episode, unless the conversation came later."""
        fields = self._memories.rows.values
        rows = np.flatnonzero(self._allowed & ~fields["in_episode"] & ~fields["is_timeless"])[::-1]
        rows = rows[top_k(self._memories.at.values[rows], _MAX_NOTES)]
        times = self._memories.at.values[rows]
        start = times.max(initial=-np.inf) - _PAUSE_SECONDS
        return np.asarray(
            rows[times >= max(start, self._turns[0].at.timestamp() if self._turns else start)]
        )


def _with_substance(turns: list[Entry]) -> Iterator[int]:
    """Where the user's turns are, but for those that only greet, thank or ask for a recap."""
    for position, turn in enumerate(turns):
        if voice_of(turn) != "agent":
            intent = read_intent(turn.text)
            is_idle = intent.chatter + intent.recap + intent.me >= _MIN_IDLE_CHANCE
            if not is_idle or _is_yes_or_no(turns, position):
                yield position


def _is_yes_or_no(turns: list[Entry], position: int) -> bool:
    was_asked = position > 0 and turns[position - 1].analysis.asks
    return (
        was_asked
        and voice_of(turns[position]) != "agent"
        and bool(YES_OR_NO.match(turns[position].text))
    )


def _rank(turns: list[Entry]) -> Iterator[_Ranked]:
    is_users = [voice_of(turn) != "agent" for turn in turns]
    substantial = list(_with_substance(turns)) or [0]
    first, last = substantial[0], substantial[-1]
    for position, turn in list(enumerate(turns))[first:]:
        sentences = [
            sentence
            for sentence in sentences_of(turn)
            if (sentence.kind != "filler" or _is_yes_or_no(turns, position))
            and sentence.end - sentence.start <= _MAX_SENTENCE_CHARS
        ]
        # After the last exchange come thanks and goodbyes, among which only work left over counts.
        is_closing = position > last + 1
        for place, sentence in enumerate(sentences):
            is_unanswered = position == len(turns) - 1 and not is_closing
            section = _section_of(sentence, is_users[position], position >= last, is_unanswered)
            if is_closing and section not in (LEFT, DECIDED):
                continue
            priority = _PRIORITIES[section] + _LATEST_BONUS * position / len(turns)
            priority += _FINDING_BONUS * (sentence.kind == "finding")
            priority += _LAST_EXCHANGE_BONUS * (position >= last)
            priority += _OPENING_REQUEST_BONUS * (position == first) / (1 + (section != ASKED))
            if section not in (LEFT, DECIDED) and sentence.kind != "finding":
                priority += -_LATER_SENTENCE_PENALTY * place if place else _FIRST_SENTENCE_BONUS
            yield _Ranked(priority, turn, sentence, section, position)


def _essentials(turns: list[Entry], ranked: list[_Ranked]) -> list[_Ranked]:
    """The first and the last matter that the user raised, what was found, and what is left."""
    asked = [one for one in ranked if voice_of(one.entry) != "agent" and not one.sentence.lasts]
    positions = sorted({one.position for one in asked})
    opening = min(one.position for one in ranked)
    matters = [position for position in positions if _topicality(turns[position].text) >= _TOPICAL]
    ends = [
        max(
            (one for one in asked if one.position == position),
            key=lambda one: _topicality(one.entry.text[one.sentence.start : one.sentence.end]),
        )
        for position in (matters[:1] + matters[-1:] or set(positions[:1]) & {opening})
    ]
    replies = {one.position + 1 for one in ends} | {len(turns) - 1}
    return [
        one
        for one in ranked
        if one in ends
        or one.section == LEFT
        or (one.section == FOUND and (one.position in replies or one.sentence.kind == "finding"))
    ]


def _topicality(text: str) -> float:
    return read_need(text).topical


def _section_of(sentence: Sentence, is_users: bool, is_at_end: bool, is_unanswered: bool) -> str:
    kind = sentence.kind
    if sentence.is_quoted:
        return SAID if is_users else FOUND
    # What an assistant meant to do earlier, it has mostly done since.
    is_left = (kind == "task" and (is_users or is_at_end)) or (kind == "request" and is_unanswered)
    if is_left and (is_users or sentence.end - sentence.start >= _MIN_TASK_CHARS):
        return LEFT
    if is_users and kind in ("decision", "rule"):
        return DECIDED
    if not is_users or kind == "finding":
        return FOUND
    return ASKED if kind == "request" else SAID
