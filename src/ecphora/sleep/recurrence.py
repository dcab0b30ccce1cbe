"""Notice events that keep happening, and keep what they have in common as a pattern."""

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

_GAP = "…"  # stands for what varies
_MIN_DAYS = 3
_MIN_SHARED_WORDS = 0.6  # the share of an event's words that a template must cover
_MIN_TERMS = 2
_MAX_EVENT_CHARS = 300
_SOURCES_KEPT = 50

Words = tuple[str, ...]


@dataclass
class _Recurrence:
    """A pattern under construction, with a template such as "Backup timed out on …"."""

    key: str
    template: Words
    who: str | None
    count: int
    first: datetime
    last: datetime
    sources: list[str]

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
    """Add each new event to the pattern of a similar one, or start a pattern with such events."""
    by_key: dict[str, _Recurrence] = {}
    joined: dict[str, _Recurrence] = {}  # by the id of an event

    def recurrence_of(event: Entry) -> _Recurrence | None:
        if event.id not in joined and (pattern := stage.pattern_of(event.id)):
            return by_key.setdefault(pattern.key or "", _read(pattern))
        return joined.get(event.id)

    for event in filter(_is_event, stage.entries):
        similar = [
            other for other, _ in stage.similar_earlier(event) if _is_comparable(event, other)
        ]
        known = {other.id: recurrence_of(other) for other in similar}
        fitting = (one for one in known.values() if one and _fits(one.template, event))
        if recurrence := next(fitting, None):
            recurrence.add(event.id, _times(stage.draft, event))
        elif recurrence := _new_recurrence(
            stage.draft, event, [one for one in similar if not known[one.id]]
        ):
            by_key[recurrence.key] = recurrence
            joined |= dict.fromkeys(recurrence.sources, recurrence)
        else:
            continue
        joined[event.id] = recurrence
        stage.pattern_gaps[event.id] = 1 / math.sqrt(recurrence.count)
    for recurrence in {one.key: one for one in joined.values()}.values():
        stage.keep_pattern(recurrence.note())


def _new_recurrence(view: View, event: Entry, similar: list[Entry]) -> _Recurrence | None:
    """A pattern for an event and those like it, if they fall on enough different days."""
    template, members = _words(event.text), [event]
    for other in similar:
        narrower = _common(template, _words(other.text))
        if all(_fits(narrower, member) for member in (*members, other)):
            template = narrower
            members.append(other)
    times = [time for member in members for time in _times(view, member)]
    days = {time.astimezone(view.zone).date() for time in times}
    if len(days) < _MIN_DAYS or len(terms(" ".join(template))) < _MIN_TERMS:
        return None
    ids = [member.id for member in sorted(members, key=lambda member: member.at)]
    key = f"pattern:{make_id(event.id)}"
    return _Recurrence(key, template, event.who, len(times), min(times), max(times), ids)


def _read(pattern: Entry) -> _Recurrence:
    data = json.loads(pattern.state.data or "{}")
    first, last = (datetime.fromisoformat(data[end]) for end in ("first", "last"))
    template, key = tuple(data["template"].split()), pattern.key or ""
    return _Recurrence(key, template, pattern.who, data["count"], first, last, data["sources"])


def _is_event(entry: Entry) -> bool:
    is_plain = not (entry.key or entry.sources or entry.state.origin or is_episode_member(entry))
    return is_plain and entry.state.kind == "event" and len(entry.text) <= _MAX_EVENT_CHARS


def _is_comparable(event: Entry, other: Entry) -> bool:
    return _is_event(other) and other.who == event.who


def _times(view: View, event: Entry) -> list[datetime]:
    return [event.at, *view.state(event.id).rehearsed]


@lru_cache(maxsize=1024)
def _words(text: str) -> Words:
    words = (word.strip(".,;:!()\"'") for word in shape(text).split())
    return tuple(_GAP if "#" in word else word for word in words if word)


def _common(template: Words, words: Words) -> Words:
    """The template, with a gap for each run of words that the other text lacks."""
    present = {word.casefold() for word in words}
    kept = (word if word.casefold() in present else _GAP for word in template)
    return tuple(word for word, _ in groupby(kept))


def _fits(template: Words, event: Entry) -> bool:
    """Whether an event has all the template's words, in order, and is mostly made of them."""
    wanted = [word.casefold() for word in template if word != _GAP]
    words = [word.casefold() for word in _words(event.text) if word != _GAP]
    if len(wanted) < _MIN_SHARED_WORDS * len(words) or _is_negated(wanted) != _is_negated(words):
        return False
    remaining = iter(words)
    return all(word in remaining for word in wanted)


def _is_negated(words: list[str]) -> bool:
    return any(word in ("no", "not", "never") or word.endswith(("n't", "n’t")) for word in words)
