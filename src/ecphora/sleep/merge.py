"""Fold duplicates into their newest copy. The others stay in history with their dates and sources.

Two texts are duplicates only if they have the same words in the same order. Closeness of meaning
is no test: to a model, "Ana owes Ben 20" is all but "Ben owes Ana 30".
"""

from functools import lru_cache

from ecphora.core import Draft
from ecphora.core.records.links import MERGE
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.memories.link_kinds import GUESSED
from ecphora.memories.versions import supersede
from ecphora.sleep.stage import Stage, is_turn

_CLOSING_MARKS = '"“”‘.,;:!。，！'
_ARTICLES = ("the", "The", "a", "an", "An")


def merge(stage: Stage) -> None:
    draft = stage.draft
    for entry in filter(_can_merge, stage.entries):
        for other, _ in stage.earlier(entry):
            if _can_merge(other) and _are_copies(draft, entry, other):
                older, newer = sorted((other, entry), key=lambda copy: copy.at)
                if stage.is_current(entry) and _stands_alone(draft, older, newer):
                    _absorb(draft, newer, older)
                    stage.tally.merged.add(older.id)


def _can_merge(entry: Entry) -> bool:
    return not (entry.key or entry.sources or is_turn(entry))


def _are_copies(draft: Draft, first: Entry, second: Entry) -> bool:
    if first.who != second.who or _wording(first.text) != _wording(second.text):
        return False
    one, other = draft.state(first.id), draft.state(second.id)
    kinds = {one.kind, other.kind}
    return (
        first.analysis.when == second.analysis.when  # "yesterday" depends on the day it was said
        and (len(kinds) == 1 or kinds == {"event", "fact"})
        and (one.context, one.data, one.origin) == (other.context, other.data, other.origin)
        and voice_of(first) == voice_of(second)
        and one.doubted_by == other.doubted_by
        and not (one.forgotten or other.forgotten)
    )


@lru_cache(maxsize=256)
def _wording(text: str) -> tuple[str, ...]:
    """The words without their case, articles and closing marks. Signs and numbers stay whole."""
    words = (word.rstrip(_CLOSING_MARKS).lstrip('"“') for word in text.replace("’", "'").split())
    # A capital inside a word can be its sense, as in "Mb" and "MB".
    return tuple(
        word.lower() if word.istitle() else word for word in words if word and word not in _ARTICLES
    )


def _stands_alone(draft: Draft, older: Entry, newer: Entry) -> bool:
    """False if a stated link needs the older one, or the two have changed places before."""
    for link in draft.links(older.id):
        is_its_history = link.kind == "supersedes" and link.start == older.id
        if link.origin not in GUESSED and (not is_its_history or link.end == newer.id):
            return False
    return True


def _absorb(draft: Draft, newer: Entry, older: Entry) -> None:
    """The copy that stays takes on the other's standing. Repetition adds no confidence."""
    own, other = draft.state(newer.id), draft.state(older.id)
    times = (*own.rehearsed, *other.rehearsed, older.at)
    by_day = {time.astimezone(draft.zone).date(): time for time in times}
    by_day.pop(newer.at.astimezone(draft.zone).date(), None)
    importances = [value for value in (own.importance, other.importance) if value is not None]
    draft.change(
        newer.id,
        tags=tuple(dict.fromkeys(own.tags + other.tags)),
        pinned=own.pinned or other.pinned,
        importance=max(importances, default=None),
        salience=max(own.salience, other.salience),
        stability=max(own.stability, other.stability),
        used_at=max(own.used_at, other.used_at),
        rehearsed=tuple(sorted(by_day.values())),
        confirmed_by=tuple(dict.fromkeys(own.confirmed_by + other.confirmed_by)),
    )
    supersede(draft, newer.id, older.id, origin=MERGE, at=newer.at)
