"""The sleep step that merges duplicate memories into the newest of them.

The older duplicates are superseded, so they stay in history with their dates and sources.

Two texts are duplicates only if they have the same words in the same order. Embeddings can't decide
this: to a model, "Ana owes Ben 20" is nearly the same as "Ben owes Ana 30".
"""

from functools import lru_cache

from ecphora.core import Draft
from ecphora.core.records.links import MERGE
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.core.results import RECORD_KIND
from ecphora.memories.link_kinds import INFERRED_ORIGINS
from ecphora.memories.versions import supersede
from ecphora.sleep.stage import Stage, is_episode_member

_TRAILING_PUNCTUATION = '"“”‘.,;:!。，！'
_ARTICLES = ("the", "The", "a", "an", "An")


def merge(stage: Stage) -> None:
    draft = stage.draft
    for entry in filter(_can_merge, stage.entries):
        for other, _ in stage.similar_earlier(entry):
            if _can_merge(other) and _are_duplicates(draft, entry, other):
                older, newer = sorted((other, entry), key=lambda copy: copy.at)
                if stage.is_current(entry) and _is_safe_to_merge(draft, older, newer):
                    _merge_into(draft, newer, older)
                    stage.tally.merged.add(older.id)


def _can_merge(entry: Entry) -> bool:
    """False for a memory that has a key, is derived from others, or belongs to an episode.

    False too for a dated row, since the same payment can be made twice.
    """
    is_dated_row = entry.state.kind == RECORD_KIND and entry.offset is not None
    return not (entry.key or entry.sources or is_episode_member(entry) or is_dated_row)


def _are_duplicates(draft: Draft, first: Entry, second: Entry) -> bool:
    if first.who != second.who or _normalised_words(first.text) != _normalised_words(second.text):
        return False
    first_state, second_state = draft.state(first.id), draft.state(second.id)
    kinds = {first_state.kind, second_state.kind}
    return (
        first.analysis.when == second.analysis.when  # "yesterday" depends on the day it was said
        and (len(kinds) == 1 or kinds == {"event", "fact"})
        and first_state.context == second_state.context
        and first_state.data == second_state.data
        and first_state.origin == second_state.origin
        and voice_of(first) == voice_of(second)
        and first_state.doubted_by == second_state.doubted_by
        and not (first_state.forgotten or second_state.forgotten)
    )


@lru_cache(maxsize=256)
def _normalised_words(text: str) -> tuple[str, ...]:
    """The words of a text, without articles, initial capitals and closing punctuation."""
    words = (
        word.rstrip(_TRAILING_PUNCTUATION).lstrip('"“') for word in text.replace("’", "'").split()
    )
    # Lower only an initial capital. Other capitals can carry meaning, as in "Mb" and "MB".
    return tuple(
        word.lower() if word.istitle() else word for word in words if word and word not in _ARTICLES
    )


def _is_safe_to_merge(draft: Draft, older: Entry, newer: Entry) -> bool:
    """False if the older copy has a stated (not inferred) link, which merging would hide.

    The exception is a link by which `older` supersedes a third memory. If `older` supersedes
    `newer` itself, someone has already chosen between the two, so they are not merged.
    """
    for link in draft.links(older.id):
        supersedes_another = link.kind == "supersedes" and link.start == older.id
        if link.origin not in INFERRED_ORIGINS and (not supersedes_another or link.end == newer.id):
            return False
    return True


def _merge_into(draft: Draft, newer: Entry, older: Entry) -> None:
    """Give the newer copy the older one's tags, dates and strength, and supersede the older."""
    newer_state, older_state = draft.state(newer.id), draft.state(older.id)
    # Keep one rehearsal (a time when the memory was repeated) for each day, except for the day of
    # the newer copy itself.
    times = (*newer_state.rehearsed, *older_state.rehearsed, older.at)
    rehearsal_by_day = {time.astimezone(draft.zone).date(): time for time in times}
    rehearsal_by_day.pop(newer.at.astimezone(draft.zone).date(), None)
    importances = [
        value for value in (newer_state.importance, older_state.importance) if value is not None
    ]
    draft.change(
        newer.id,
        tags=tuple(dict.fromkeys(newer_state.tags + older_state.tags)),
        pinned=newer_state.pinned or older_state.pinned,
        importance=max(importances, default=None),
        salience=max(newer_state.salience, older_state.salience),
        stability=max(newer_state.stability, older_state.stability),
        used_at=max(newer_state.used_at, older_state.used_at),
        rehearsed=tuple(sorted(rehearsal_by_day.values())),
        confirmed_by=tuple(dict.fromkeys(newer_state.confirmed_by + older_state.confirmed_by)),
    )
    supersede(draft, newer.id, older.id, origin=MERGE, at=newer.at)
