"""Merge duplicates into their newest copy. The others stay in history, with dates and sources.

Two texts are duplicates only if they have the same words in the same order. Embeddings can't decide
this: to a model, "Ana owes Ben 20" is nearly the same as "Ben owes Ana 30".
"""

from functools import lru_cache

from ecphora.core import Draft
from ecphora.core.records.links import MERGE
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.memories.link_kinds import INFERRED_ORIGINS
from ecphora.memories.versions import supersede
from ecphora.sleep.stage import Stage, is_episode_member

_CLOSING_MARKS = '"“”‘.,;:!。，！'
_ARTICLES = ("the", "The", "a", "an", "An")


def merge(stage: Stage) -> None:
    draft = stage.draft
    for entry in filter(_can_merge, stage.entries):
        for other, _ in stage.similar_earlier(entry):
            if _can_merge(other) and _are_copies(draft, entry, other):
                older, newer = sorted((other, entry), key=lambda copy: copy.at)
                if stage.is_current(entry) and _is_safe_to_merge(draft, older, newer):
                    _absorb(draft, newer, older)
                    stage.tally.merged.add(older.id)


def _can_merge(entry: Entry) -> bool:
    return not (entry.key or entry.sources or is_episode_member(entry))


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
    """The words of a text, without articles, initial capitals and closing punctuation."""
    words = (word.rstrip(_CLOSING_MARKS).lstrip('"“') for word in text.replace("’", "'").split())
    # Lower only an initial capital. Other capitals can carry meaning, as in "Mb" and "MB".
    return tuple(
        word.lower() if word.istitle() else word for word in words if word and word not in _ARTICLES
    )


def _is_safe_to_merge(draft: Draft, older: Entry, newer: Entry) -> bool:
    """False if merging would hide a link of the older copy that was not merely inferred.

    A link by which it supersedes a third memory is no obstacle. One by which it supersedes `newer`
    is: someone has already chosen between the two.
    """
    for link in draft.links(older.id):
        supersedes_another = link.kind == "supersedes" and link.start == older.id
        if link.origin not in INFERRED_ORIGINS and (not supersedes_another or link.end == newer.id):
            return False
    return True


def _absorb(draft: Draft, newer: Entry, older: Entry) -> None:
    """Give the newer copy the older one's tags, dates and strength, and supersede the older."""
    kept, merged = draft.state(newer.id), draft.state(older.id)
    times = (*kept.rehearsed, *merged.rehearsed, older.at)
    by_day = {time.astimezone(draft.zone).date(): time for time in times}
    by_day.pop(newer.at.astimezone(draft.zone).date(), None)
    importances = [value for value in (kept.importance, merged.importance) if value is not None]
    draft.change(
        newer.id,
        tags=tuple(dict.fromkeys(kept.tags + merged.tags)),
        pinned=kept.pinned or merged.pinned,
        importance=max(importances, default=None),
        salience=max(kept.salience, merged.salience),
        stability=max(kept.stability, merged.stability),
        used_at=max(kept.used_at, merged.used_at),
        rehearsed=tuple(sorted(by_day.values())),
        confirmed_by=tuple(dict.fromkeys(kept.confirmed_by + merged.confirmed_by)),
    )
    supersede(draft, newer.id, older.id, origin=MERGE, at=newer.at)
