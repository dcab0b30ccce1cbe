"""The profile: what lasts, in the words that were said, with what matters most first.

Nothing of it is stored. It is read from the statements each time, so it is never out of date.
"""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from ecphora.context.answers import lasting_answers
from ecphora.context.companions import Companions
from ecphora.context.excerpts import Excerpt, of_sentence, sentences_of, whole
from ecphora.context.groups import HEALTH, MIN_HEALTH_CHANCE, PINNED, group_of
from ecphora.context.repeats import Content, content_of
from ecphora.context.statements import StatementSearch
from ecphora.core.confidence import confidence
from ecphora.core.indexes.arrays import Array, top_k, top_k_positive
from ecphora.core.indexes.memories import who_label
from ecphora.core.records.memories import STATEMENT, Entry
from ecphora.language.codes import code, phrase_code
from ecphora.language.kinds import KINDS, MIN_LASTING_CHANCE
from ecphora.language.words import terms
from ecphora.memories.sentence_kinds import with_sentences

# These make up a statement's priority. All of them are hand-set.
_WEIGHT_BY_KIND = {
    "rule": 1.0,
    "personal": 1.0,
    "preference": 0.95,
    "decision": 0.8,
    "finding": 0.45,
}
_KIND_WEIGHTS = np.array([_WEIGHT_BY_KIND.get(kind, 0.75) for kind in KINDS], dtype=np.float32)
_HEALTH_BONUS = 8.0  # more than all the others together
_MAYBE_HEALTH_BONUS = 0.8  # times the chance of that
_REPEAT_BONUS = 0.4  # times the log of how often it was said
_SALIENCE_BONUS = 0.4
_NEWEST_BONUS = 0.2  # it falls to nothing for the oldest
_LENGTH_PENALTY = 0.6  # for the longest, which takes the room of several others
_AGENT_FACTOR = 0.6
_MIN_CHANCE_IF_VITAL = 0.3  # of lasting, for what concerns health or was stored on purpose
_MIN_CHANCE_IF_SPARING = 0.7  # likewise, for what an agent has not asked for
_MIN_REPEAT_SIMILARITY, _SIMILARITY_OF_COPY = 0.7, 0.99999
_MIN_CROWDING_SIMILARITY = 0.8  # one this close to another waits until the rest have had their turn
_MIN_CANDIDATES, _MAX_CANDIDATES, _BUDGET_TOKENS_PER_CANDIDATE = 200, 2000, 4
_MAX_CONTENDERS = 4000
_MAX_REPEATS_READ = 8
_MAX_OUTDATED_READ = 200
_MAX_SENTENCE_CHARS = 600  # a longer one is pasted matter


class _Chosen(NamedTuple):
    excerpt: Excerpt
    content: Content


class Profile:
    def __init__(
        self, search: StatementSearch, companions: Companions, budget: int, about: str | None = None
    ) -> None:
        """With `about`, only what that person said, and what others said that names them."""
        self._search, self._companions, self._view = search, companions, search.view
        self._min_chance = _MIN_CHANCE_IF_SPARING if companions.is_sparing else MIN_LASTING_CHANCE
        self._about_terms = set(terms(about or ""))
        self._rows, self._own_rows = search.allowed_rows, search.allowed_rows
        if about is not None:
            self._own_rows = self._rows & _rows_by(search, about)
            self._rows = self._own_rows | (self._rows & _rows_naming(search, about))
        limit = min(max(budget // _BUDGET_TOKENS_PER_CANDIDATE, _MIN_CANDIDATES), _MAX_CANDIDATES)
        slots = self._contenders()
        priorities = self._priorities(slots)
        self._pinned_rows = np.flatnonzero(search.memories.rows.values["pinned"] & self._rows)
        self.count = int(np.count_nonzero(priorities)) + len(self._pinned_rows)
        best = top_k_positive(priorities, limit)
        self._slots = slots[best]
        self._read = cache(self._read_candidate)
        units = search.index.vectors.units(self._slots)
        self._similarities = units @ units.T
        repeat_counts = (self._similarities >= _MIN_CROWDING_SIMILARITY).sum(axis=1).clip(min=1)
        repeat_counts += self._rehearsals()
        self._priority = priorities[best] + _REPEAT_BONUS * np.log(repeat_counts)
        self._is_copy = self._said_again_verbatim()

    def excerpts(self) -> Iterator[Excerpt]:
        """The best first. Each is read from the store only when it is asked for."""
        chosen: dict[int, _Chosen] = {}  # by position among the candidates
        waiting: list[Excerpt] = []
        answers = list(lasting_answers(self._view, self._own_rows))
        pins = chain((answer for answer in answers if answer.section == HEALTH), self._pins())
        for position in np.argsort(-self._priority, kind="stable").tolist():
            if self._priority[position] < _HEALTH_BONUS:
                yield from pins
            if (found := self._best_wording(position, chosen)) is None:
                continue
            position, one = found
            is_crowded = self._similarities[position, list(chosen)] >= _MIN_CROWDING_SIMILARITY
            chosen[position] = one
            excerpt = one.excerpt
            pairs = [] if excerpt.section == HEALTH else self._companions.pairs_of(excerpt)
            later = [pair.later for pair in pairs if pair.is_marked and pair.earlier is excerpt]
            if later and self._is_about(later[0]):
                # The later statement takes its place, and it follows if there is room.
                yield later[0]
                waiting.append(excerpt)
            elif is_crowded.any() and excerpt.section != HEALTH:
                waiting.append(excerpt)
            else:
                yield excerpt
        yield from pins
        yield from (answer for answer in answers if answer.section != HEALTH)
        yield from self._outdated()
        yield from waiting

    def _contenders(self) -> Array:
        """The slots of the statements that may last. Of very many, the surest and the newest."""
        search = self._search
        is_allowed = search.allowed
        if self._rows is not search.allowed_rows:
            is_allowed = is_allowed & self._rows.take(search.owners)
        if np.count_nonzero(is_allowed) <= _MAX_CONTENDERS:
            return np.flatnonzero(is_allowed)
        table = search.table
        sureness = table["lasts"] * _KIND_WEIGHTS.take(table["kind"], mode="clip") + table["health"]
        surest = top_k_positive(sureness * is_allowed, _MAX_CONTENDERS // 2)
        return np.union1d(surest, np.flatnonzero(is_allowed)[-_MAX_CONTENDERS // 2 :])

    def _priorities(self, slots: Array) -> Array:
        """For each of these statements; zero for one that does not belong in the profile."""
        statements, rows = self._search.table[slots], self._search.owners[slots]
        owners, times = (
            self._search.memories.rows.values[rows],
            self._search.memories.at.values[rows],
        )
        lasts, health = statements["lasts"] / 100, statements["health"] / 100
        lengths = (statements["end"] - statements["start"]) / _MAX_SENTENCE_CHARS
        is_vital = health >= MIN_HEALTH_CHANCE
        min_chance = np.where(
            is_vital | ~owners["in_episode"], _MIN_CHANCE_IF_VITAL, self._min_chance
        )
        priorities = (
            lasts * _KIND_WEIGHTS.take(statements["kind"], mode="clip")
            + _MAYBE_HEALTH_BONUS * health
            + _SALIENCE_BONUS * owners["salience"]
            + _NEWEST_BONUS * times.argsort(kind="stable").argsort() / max(len(times), 1)
            - _LENGTH_PENALTY * lengths
        )
        priorities *= owners["confidence"] / confidence() * owners["trust"]
        priorities *= np.where(owners["is_users"], 1, _AGENT_FACTOR)
        belongs = (lasts >= min_chance) & (lengths <= 1)
        return np.asarray(belongs * (priorities.clip(min=0.01) + _HEALTH_BONUS * is_vital))

    def _said_again_verbatim(self) -> Array:
        """For each candidate, whether its speaker said the very same later. It need not be read."""
        rows = self._search.owners[self._slots]
        fields, times = (
            self._search.memories.rows.values[rows],
            self._search.memories.at.values[rows],
        )
        is_same = (self._similarities >= _SIMILARITY_OF_COPY) & (times[:, None] < times)
        for name in ("who", "is_users"):
            is_same &= fields[name][:, None] == fields[name]
        return np.asarray(is_same.any(axis=1))

    def _rehearsals(self) -> Array:
        """For each candidate, on how many other days its memory's very words were said."""
        spans = self._search.memories.spans.values
        repeated = np.sort(spans["row"][spans["start"] == spans["end"]])
        rows = self._search.owners[self._slots]
        return np.asarray(repeated.searchsorted(rows, "right") - repeated.searchsorted(rows))

    def _best_wording(
        self, position: int, chosen: dict[int, _Chosen]
    ) -> tuple[int, _Chosen] | None:
        """Of a candidate and its repeats, the fullest and latest. None if it is chosen already."""
        if self._is_copy[position] or position in chosen or (best := self._read(position)) is None:
            return None
        if self._search.index.vectors.count:
            similarities = self._similarities[position] * ~self._is_copy
            close = top_k(similarities, _MAX_REPEATS_READ)
            others = close[similarities[close] >= _MIN_REPEAT_SIMILARITY].tolist()
        else:
            others = [*chosen, *range(position + 1, len(self._slots))[:_MAX_REPEATS_READ]]
        self._search.load(self._search.owners[self._slots[others]].tolist())
        for other_position in others:
            other = chosen.get(other_position) or self._read(other_position)
            if other is None or other_position == position or not _repeats(best, other):
                continue
            if other_position in chosen:
                return None
            if not _repeats(other, best) or other.excerpt.memory.at > best.excerpt.memory.at:
                position, best = other_position, other
        return position, best

    def _read_candidate(self, position: int) -> _Chosen | None:
        slot = int(self._slots[position])
        if (excerpt := self._search.excerpt(slot)) is None or not self._is_about(excerpt):
            return None
        memory = excerpt.memory
        section = group_of(memory, self._search.table[slot])
        fuller = _without_requests(self._view.entry(memory.id))
        return _Chosen(excerpt._replace(section=section, fuller=fuller), content_of(excerpt.text))

    def _is_about(self, excerpt: Excerpt) -> bool:
        row = self._search.memories.row(excerpt.memory.id)
        if row is not None and self._own_rows[row]:
            return True
        return self._about_terms <= set(terms(excerpt.text))

    def _pins(self) -> Iterator[Excerpt]:
        """A pinned memory is shown whole, whatever was read from it. The latest comes first."""
        for id in self._search.memories.ids_of(self._pinned_rows[::-1]):
            yield from (whole(memory, PINNED) for memory in self._view.memories([id]))

    def _outdated(self) -> Iterator[Excerpt]:
        """What an earlier release stored has no statements until it is read again, so read some."""
        memories = self._search.memories
        rows, fields = memories.outdated(), memories.rows.values
        rows = rows[self._rows[rows] & fields["is_users"][rows]]
        rows = rows[self._search.index.by_row.values["count"][rows] == 0]
        for row in rows[top_k(fields["salience"][rows], _MAX_OUTDATED_READ)].tolist():
            for entry in self._view.entries([row]):
                memory, analysis = (
                    self._view.memory(entry.id),
                    with_sentences(entry.analysis, entry.text),
                )
                for statement in np.frombuffer(analysis.statements, STATEMENT):
                    start, end = statement[["start", "end"]].item()
                    excerpt = of_sentence(memory, start, end, group_of(memory, statement))
                    if statement["lasts"] >= 100 * MIN_LASTING_CHANCE and self._is_about(excerpt):
                        yield excerpt._replace(fuller=_without_requests(entry))


def _repeats(one: _Chosen, other: _Chosen) -> bool:
    first, second = one.excerpt.memory, other.excerpt.memory
    is_same_source = (first.voice, first.context) == (second.voice, second.context)
    is_same_speaker = (first.who or "user").casefold() == (second.who or "user").casefold()
    return is_same_source and is_same_speaker and one.content.repeats(other.content)


def _without_requests(entry: Entry) -> tuple[tuple[int, int], ...]:
    """The rest of a note is its background, such as a rule's reason. The rest of a turn is not."""
    if entry.episode or len(entry.text) > _MAX_SENTENCE_CHARS:
        return ()
    return tuple(
        (sentence.start, sentence.end)
        for sentence in sentences_of(entry)
        if sentence.kind in ("remark", "finding") and not sentence.is_quoted
    )


def _rows_by(search: StatementSearch, name: str) -> Array:
    """A first name stands for a full one too, and a memory with no speaker is the user's."""
    memories = search.memories
    speakers = memories.rows.values["who"]
    is_by: Array = speakers == code(who_label(name))
    if who_label(name) == who_label("user"):
        return np.asarray(is_by | (speakers == 0))
    if not is_by.any():
        is_by[memories.speakers.get(phrase_code(name))] = True
    return is_by


def _rows_naming(search: StatementSearch, name: str) -> Array:
    memories, name_terms = search.memories, set(terms(name))
    counts = np.zeros(len(memories), dtype=np.uint8)
    for term in name_terms:
        counts[memories.owner.values[memories.words.passages(code(term))]] += 1
    return np.asarray(counts == max(len(name_terms), 1))
