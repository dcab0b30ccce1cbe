"""Tell from a brain's contents that a cue with a word such as "first" asks for no order in time."""

import re
from datetime import datetime
from functools import reduce

import numpy as np

from ecphora.core import View
from ecphora.core.records.memories import Entry
from ecphora.language.codes import code
from ecphora.language.dates.order import Asked, Order
from ecphora.language.dates.tense import Tense, tense_around
from ecphora.language.words import terms

# Both are hand-set.
_MAX_MEMORIES_READ = 16
_MAX_NOUN_USES_PER_PHRASE = 8

_POSSESSIVE_AT_END = re.compile(r"(?:\b(?:my|your|his|her|their)|['’]s) $", re.IGNORECASE)


def has_other_sense(view: View, text: str, asked: Asked, now: datetime) -> bool:
    if asked.phrase and _is_a_name(view, text, asked, asked.phrase):
        return True
    # In a brain with no dates ahead, "what's next?" can only be after a memory that says so.
    is_doubtful = asked.order is Order.UPCOMING and not asked.is_firm and bool(asked.words)
    return is_doubtful and not (view.index.memories.spans.values["end"] > now.timestamp()).any()


def _is_a_name(view: View, text: str, asked: Asked, phrase: str) -> bool:
    """If a memory says "first aid" or "my first car", the cue asks for those very words."""
    memories = view.index.memories
    by_term = [memories.words.passages(code(term)) for term in terms(phrase)]
    passages = reduce(np.intersect1d, by_term)
    passages = passages[~memories.hidden.values[passages]][-_MAX_MEMORIES_READ:]
    entries = view.get_many(Entry, memories.ids_of(memories.owner.values[passages]))
    written = re.compile(r"\b" + r"[\s_-]+".join(map(re.escape, phrase.split())), re.IGNORECASE)
    uses = [use for entry in entries.values() if (use := written.search(entry.text))]
    if asked.order is not Order.LATEST:
        return bool(uses)
    # What is first stays first. But "my last order was late" was only the last at the time, and so
    # was one "the last release" among a hundred releases.
    count = sum(tense_around(use.string, use.end(), use.end()) is not Tense.PAST for use in uses)
    if _POSSESSIVE_AT_END.search(text[: asked.words[0][0]]):
        return count > 0
    return 0 < len(by_term[-1]) <= _MAX_NOUN_USES_PER_PHRASE * count
