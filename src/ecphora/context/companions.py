"""What must be shown with an excerpt, or else the agent would be misled by it.

A bare answer, such as "no" or "since May", comes with its question. A statement comes with any
later one that may change it, and a memory with those that contradict it. The agent judges.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ecphora.context.changes import Change, changes_to
from ecphora.context.excerpts import Excerpt, of_sentence, whole
from ecphora.context.groups import GROUPS, MIN_HEALTH_CHANCE, group_of
from ecphora.context.repeats import content_of
from ecphora.context.statements import StatementSearch
from ecphora.core.indexes.arrays import Array
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.core.results import Memory
from ecphora.language.claims import claim_keys
from ecphora.language.grammar import Range
from ecphora.language.kinds import MIN_LASTING_CHANCE, has_question_or_request
from ecphora.language.sentences import sentences
from ecphora.language.words import terms
from ecphora.memories.exchanges import YES_OR_NO, answer_to, question_of
from ecphora.memories.filters import Filters

_MAX_QUESTION_CHARS = 240  # taken from the end of the turn that asks the question
_MAX_EARLIER_TURNS = 3  # the most turns shown before a bare answer, if they are bare answers too
_MAX_CONFLICTS_PER_MEMORY = 2  # the latest are kept
_MAX_ECHO_CHARS = 400
_MAX_EXCERPTS = 5  # in one bundle, however long a chain of changes is
# The least log odds of a change, for it to be shown. One more line costs little, above all beside
# the best excerpts. They are hand-set: see changes.py.
_MIN_TO_SHOW_WITH_FOREMOST, _MIN_TO_SHOW = -3.8, -2.7


class Bundle(NamedTuple):
    """An excerpt and its companions, which are shown together or not at all."""

    excerpts: list[Excerpt]
    pairs: list["Pair"]


class Pair(NamedTuple):
    earlier: Excerpt
    later: Excerpt
    is_marked: bool  # if not, they are only shown in order
    changed: Range | None = None  # the sentence of the earlier one, if it is known


class Companions:
    def __init__(
        self,
        statements: StatementSearch,
        filters: Filters,
        known_ids: Collection[str],
        *,
        is_sparing: bool = False,
    ) -> None:
        """`known_ids` are the memories that the agent has already. They are not shown again.

        With `is_sparing`, a statement that only may change another must be likelier to than not.
        """
        self.is_sparing = is_sparing
        self._view, self._statements = statements.view, statements
        self._filters, self._known_ids = filters, known_ids
        self._found: dict[tuple[int, float], list[Change]] = {}  # by slot and least log odds

    def bundle(self, excerpt: Excerpt) -> Bundle | None:
        """None if it must not be shown: it is known, or it answers a question that is gone."""
        entry = self._view.get(Entry, excerpt.memory.id)
        if entry is None or entry.id in self._known_ids:
            return None
        if (questions := self._questions_before(entry)) is None:
            return None
        excerpts, pairs, to_follow = [excerpt], [], [excerpt]
        for member in to_follow:  # the list grows, since a change may itself have been changed
            for pair in self.pairs_of(member):
                if member is not excerpt and not pair.is_marked:
                    continue
                other = pair.later if pair.earlier is member else pair.earlier
                is_new = all(one[:2] != other[:2] for one in excerpts)
                if is_new and len(excerpts) < _MAX_EXCERPTS:
                    excerpts.append(other)
                    to_follow += [other] if pair.is_marked else []
                pairs.append(pair)
        unknown = [one for one in excerpts if one.memory.id not in self._known_ids]
        if excerpt.section:  # there a line stands alone, unless it is plainly the user's answer
            is_users = excerpt.memory.voice != "agent"
            questions = [one for one in questions[:1] if is_users and "?" in one.text]
        questions = [one._replace(section=excerpt.section) for one in questions]
        pairs += [Pair(question, excerpt, is_marked=False) for question in questions]
        return Bundle([*unknown, *questions, *self._bare_answer(entry, excerpt)], pairs)

    def pairs_of(self, excerpt: Excerpt) -> list[Pair]:
        pairs = self._linked_pairs(excerpt)
        for (start, end), change in self._changes(excerpt):
            later = self._statements.excerpt(change.slot)
            if later is None:
                continue
            before, after = content_of(excerpt.memory.text[start:end]), content_of(later.text)
            if after.repeats(before):
                continue
            is_marked = change.is_likely or after.reverses(before)
            if self.is_sparing and not is_marked and change.log_odds < 0:
                continue
            section = excerpt.section
            if section in GROUPS and not is_marked:  # it may be about something else
                section = group_of(later.memory, self._statements.table[change.slot])
            later = later._replace(section=section)
            pairs.append(Pair(excerpt, later, is_marked, (start, end)))
        return pairs

    def _changes(self, excerpt: Excerpt) -> Iterator[tuple[Range, Change]]:
        """Each statement that the excerpt shows, with the likeliest changes to it."""
        search, memory = self._statements, excerpt.memory
        if (row := search.memories.row(memory.id)) is None or memory.voice == "document":
            return
        least = _MIN_TO_SHOW_WITH_FOREMOST if excerpt.is_foremost else _MIN_TO_SHOW
        slots = search.index.of(row).tolist()
        slots = [slot for slot in slots if _overlaps(excerpt.parts, search.range_of(slot))]
        for slot in slots:
            start, end = search.range_of(slot)
            if (slot, least) not in self._found:
                vector, text = search.vector(slot), memory.text[start:end]
                self._found[slot, least] = changes_to(search, row, vector, text, least)
            for change in self._found[slot, least]:
                is_likely = change.is_likely and self._may_be_marked(slot, change.slot)
                yield (start, end), change._replace(is_likely=is_likely)
        if not slots and excerpt.is_foremost and len(memory.text) <= _MAX_ECHO_CHARS:
            # It has no statement, but it may still echo one, as an assistant's reply does.
            first, vectors = search.memories.passages_of(row)[0], self._view.index.vectors
            vector = vectors.units(first) if vectors.filled.values[first] else None
            for change in changes_to(search, row, vector, memory.text, _MIN_TO_SHOW):
                yield (0, len(memory.text)), change._replace(is_likely=False)

    def _may_be_marked(self, earlier: int, later: int) -> bool:
        """Only what lasts can be out of date. A switch to oat milk casts no doubt on an allergy."""
        search = self._statements
        if search.table["lasts"][earlier] < 100 * MIN_LASTING_CHANCE:
            return False
        if search.table["health"][earlier] < 100 * MIN_HEALTH_CHANCE:
            return True
        first, second = search.excerpt(earlier), search.excerpt(later)
        return bool(first and second and set(terms(first.text)) & set(terms(second.text)))

    def _linked_pairs(self, excerpt: Excerpt) -> list[Pair]:
        """The conflicts that were found when writing, and what supersedes an earlier version."""
        own, other_ids = excerpt.memory, []
        for link in self._view.links(own.id):
            supersedes_it = link.kind == "supersedes" and link.end == own.id and link.until is None
            if link.kind == "contradicts" or supersedes_it:
                other_ids.append(link.end if link.start == own.id else link.start)
        allowed_ids = [id for id in other_ids if self._is_in(self._statements.allowed_rows, id)]
        others = sorted(self._view.memories(allowed_ids), key=self._order_said)
        if excerpt.section in GROUPS:  # nobody else's words enter the user's profile
            others = [other for other in others if other.voice in ("user", own.voice)]
        pairs = []
        for memory in others[-_MAX_CONFLICTS_PER_MEMORY:]:
            own_part, part = _sentence_at_issue(own, memory), _sentence_at_issue(memory, own)
            if own_part and not _overlaps(excerpt.parts, own_part):
                continue
            other = (of_sentence(memory, *part) if part else whole(memory))._replace(
                section=excerpt.section
            )
            is_earlier = self._order_said(own) < self._order_said(memory)
            earlier, later = (excerpt, other) if is_earlier else (other, excerpt)
            # The user's words are never marked as changed by anyone else's.
            may_overrule = later.memory.voice in ("user", earlier.memory.voice)
            pairs.append(Pair(earlier, later, may_overrule, own_part if is_earlier else part))
        return pairs

    def _order_said(self, memory: Memory) -> tuple[float, int]:
        return memory.at.timestamp(), self._view.index.memories.row(memory.id) or 0

    def _questions_before(self, turn: Entry) -> list[Excerpt] | None:
        """The question of a bare answer, and none for any other turn. None if it is gone."""
        questions: list[Excerpt] = []
        for _ in range(_MAX_EARLIER_TURNS):
            # Erasing a question records its id in the `answered` field of its answer.
            erased_id = self._view.state(turn.id).answered if turn.is_turn else None
            if erased_id and self._view.index.memories.row(erased_id) is None:
                return None
            if (question := question_of(self._view, turn)) is None:
                break
            if not self._is_in(self._allowed_of_any_speaker, question.id):
                return None
            end = len(question.text)
            part = (max(end - _MAX_QUESTION_CHARS, 0), end)
            questions.append(Excerpt(self._view.memory(question.id), (part,)))
            turn = question
        return questions

    def _bare_answer(self, turn: Entry, shown: Excerpt) -> list[Excerpt]:
        shows_end = max(end for _, end in shown.parts) >= len(turn.text.rstrip())
        # A profile or a recap has its own rules for which replies it shows, and where.
        answer = answer_to(self._view, turn) if shows_end and not shown.section else None
        if answer is None or answer.id in self._known_ids:
            return []
        says_anything = bool(terms(answer.text) or YES_OR_NO.match(answer.text))
        if voice_of(answer) == "agent" and not (
            says_anything and has_question_or_request(shown.text)
        ):
            return []  # "Noted." and "Will do." add nothing
        # If a question was erased, its answer now follows an earlier turn that it does not answer.
        answers_another_turn = self._view.state(answer.id).answered not in (None, turn.id)
        if answers_another_turn or not self._is_in(self._statements.allowed_rows, answer.id):
            return []
        return [whole(self._view.memory(answer.id))]

    @cached_property
    def _allowed_of_any_speaker(self) -> Array:
        """A speaker's bare answer needs its question, which someone else asked."""
        tags = tuple(label for label in self._filters.labels if not label.startswith("who:"))
        filters = replace(self._filters, labels=tags, history=True)
        return np.asarray(filters.allowed(self._view.index))

    def _is_in(self, rows: Array, id: str) -> bool:
        row = self._view.index.memories.row(id)
        return row is not None and bool(rows[row])


def _sentence_at_issue(memory: Memory, other: Memory) -> Range | None:
    """Of "we moved to Bristol! know a plumber?", only the first sentence is in conflict."""
    topics = set(claim_keys(other.text, other.who))
    for start, end in sentences(memory.text) if topics else ():
        if not topics.isdisjoint(claim_keys(memory.text[start:end], memory.who)):
            return start, end
    return None


def _overlaps(parts: tuple[Range, ...], other: Range) -> bool:
    return any(start < other[1] and other[0] < end for start, end in parts)
