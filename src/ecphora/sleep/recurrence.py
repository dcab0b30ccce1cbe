"""The sleep step that notices events that keep happening, and sums them up as patterns.

A pattern is a memory that sleep writes, such as "Happened 5 times: Backup timed out on …". The text
after the colon is its template: the words that the events share, with a gap where they differ.
"""

import json
import math
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import groupby

from ecphora import checks
from ecphora.core import View
from ecphora.core.records.base import make_id
from ecphora.core.records.memories import Entry
from ecphora.language.shapes import shape
from ecphora.language.words import terms
from ecphora.memories.notes import Note
from ecphora.sleep.progress import PATTERN
from ecphora.sleep.stage import Stage, is_episode_member

_GAP = "…"  # in a template, stands for the words that vary
_MIN_DAYS = 3  # the events of a new pattern must fall on this many different days
_MIN_TEMPLATE_COVERAGE = 0.6  # the share of an event's words that a template must cover
_MIN_TERMS = 2  # search terms in a template; words such as "the" do not count
_MAX_EVENT_CHARS = 300
_SOURCES_KEPT = 50

Words = tuple[str, ...]


@dataclass
class _Recurrence:
    """A pattern's data, in a form that can be updated as events are added."""

    key: str
    template: Words
    who: str | None
    count: int
    first: datetime
    last: datetime
    sources: list[str]  # the ids of the latest events

    def add(self, id: str, times: list[datetime]) -> None:
        self.count += len(times)
        self.first, self.last = min(self.first, *times), max(self.last, *times)
        self.sources = [*self.sources, id][-_SOURCES_KEPT:]

    def note(self) -> Note:
        template = " ".join(self.template)
        span = {"first": self.first.isoformat(), "last": self.last.isoformat()}
        data = {"template": template, "count": self.count, **span, "sources": self.sources}
        return Note(
            text=f"Happened {self.count} times: {template}",
            who=self.who,
            key=self.key,
            kind=PATTERN,
            data=checks.json_data(data),
            sources=tuple(self.sources),
        )


def find_recurrences(stage: Stage) -> None:
    """Add each new event to the pattern of a similar event, or else try to start a pattern."""
    by_key: dict[str, _Recurrence] = {}
    by_event_id: dict[str, _Recurrence] = {}

    def recurrence_of(event: Entry) -> _Recurrence | None:
        if event.id not in by_event_id and (pattern := stage.pattern_of(event.id)):
            return by_key.setdefault(pattern.key or "", _recurrence_from_pattern(pattern))
        return by_event_id.get(event.id)

    for event in filter(_is_countable_event, stage.entries):
        similar = [
            other for other, _ in stage.similar_earlier(event) if _is_comparable(event, other)
        ]
        recurrences = {other.id: recurrence_of(other) for other in similar}
        unassigned = [other for other in similar if not recurrences[other.id]]
        fitting = (
            candidate
            for candidate in recurrences.values()
            if candidate and _fits(candidate.template, event)
        )
        if recurrence := next(fitting, None):
            recurrence.add(event.id, _occurrence_times(stage.draft, event))
        elif recurrence := _new_recurrence(stage.draft, event, unassigned):
            by_key[recurrence.key] = recurrence
            by_event_id |= dict.fromkeys(recurrence.sources, recurrence)
        else:
            continue
        by_event_id[event.id] = recurrence
        stage.pattern_rarity[event.id] = 1 / math.sqrt(recurrence.count)
    changed = {recurrence.key: recurrence for recurrence in by_event_id.values()}
    for recurrence in changed.values():
        stage.write_pattern(recurrence.note())


def _new_recurrence(view: View, event: Entry, similar: list[Entry]) -> _Recurrence | None:
    """A pattern for an event and the similar ones, or None if they are too few or too unlike."""
    template, members = _masked_words(event.text), [event]
    for other in similar:
        narrower = _narrow_template(template, _masked_words(other.text))
        if all(_fits(narrower, member) for member in (*members, other)):
            template = narrower
            members.append(other)
    times = [time for member in members for time in _occurrence_times(view, member)]
    days = {time.astimezone(view.zone).date() for time in times}
    if len(days) < _MIN_DAYS or len(terms(" ".join(template))) < _MIN_TERMS:
        return None
    ids = [member.id for member in sorted(members, key=lambda member: member.at)]
    key = f"pattern:{make_id(event.id)}"
    return _Recurrence(key, template, event.who, len(times), min(times), max(times), ids)


def _recurrence_from_pattern(pattern: Entry) -> _Recurrence:
    data = json.loads(pattern.state.data or "{}")
    first, last = (datetime.fromisoformat(data[field]) for field in ("first", "last"))
    template, key = tuple(data["template"].split()), pattern.key or ""
    return _Recurrence(key, template, pattern.who, data["count"], first, last, data["sources"])


def _is_countable_event(entry: Entry) -> bool:
    is_plain = not (entry.key or entry.sources or entry.state.origin or is_episode_member(entry))
    return is_plain and entry.state.kind == "event" and len(entry.text) <= _MAX_EVENT_CHARS


def _is_comparable(event: Entry, other: Entry) -> bool:
    return _is_countable_event(other) and other.who == event.who


def _occurrence_times(view: View, event: Entry) -> list[datetime]:
    return [event.at, *view.state(event.id).rehearsed]


@lru_cache(maxsize=1024)
def _masked_words(text: str) -> Words:
    """The words of a text, with a gap for each path, number or id (which `shape` turns to "#")."""
    words = (word.strip(".,;:!()\"'") for word in shape(text).split())
    return tuple(_GAP if "#" in word else word for word in words if word)


def _narrow_template(template: Words, words: Words) -> Words:
    """The template, with one gap in place of each series of its words that `words` lacks."""
    other_words = {word.casefold() for word in words}
    kept = (word if word.casefold() in other_words else _GAP for word in template)
    return tuple(word for word, _ in groupby(kept))


def _fits(template: Words, event: Entry) -> bool:
    """Whether an event has all the template's words, in order, and is mostly made of them."""
    template_words = [word.casefold() for word in template if word != _GAP]
    words = [word.casefold() for word in _masked_words(event.text) if word != _GAP]
    if len(template_words) < _MIN_TEMPLATE_COVERAGE * len(words) or _is_negated(
        template_words
    ) != _is_negated(words):
        return False
    remaining = iter(words)  # `in` consumes the iterator, which enforces the order
    return all(word in remaining for word in template_words)


def _is_negated(words: list[str]) -> bool:
    return any(word in ("no", "not", "never") or word.endswith(("n't", "n’t")) for word in words)
