"""When a trail ends by blaming something, add a step that says who recently changed that thing.

After "the outage was caused by a broken JWT config", this finds "Alice changed the JWT config".
No memory calls that change a cause, so the step has the weaker kind "involves".
"""

from datetime import datetime, timedelta

from ecphora.core import View
from ecphora.core.records.memories import Entry
from ecphora.graph import lookup
from ecphora.graph.candidates import Reason
from ecphora.graph.rules import NON_CAUSAL_KINDS
from ecphora.graph.statements import MAX_STEP_CHARS, Clause
from ecphora.language.causes.blame import blamed_thing, find_change_to

_MAX_MEMORIES_READ = 20
_MAX_CHANGE_AGE = timedelta(days=30)  # a change longer than this before the trouble is ignored
# Memories written this close together may tell of their events in any order.
_SAME_CONVERSATION = timedelta(minutes=10)


def recent_change(view: View, last_step: Reason) -> Reason | None:
    """The latest report, from before the trouble, that someone changed what `last_step` blames."""
    trouble = last_step.effect.entry
    if not trouble or last_step.cause_is_whole_memory or last_step.kind in NON_CAUSAL_KINDS:
        return None
    blamed = blamed_thing(last_step.cause.text, last_step.effect.text)
    if not blamed:
        return None
    entries = view.entries(lookup.mentions_of(view, blamed.lower(), _MAX_MEMORIES_READ).rows)
    for entry in sorted(entries, key=_earliest_time, reverse=True):
        if not _may_precede(entry, trouble):
            continue
        if span := find_change_to(blamed, entry.text[:MAX_STEP_CHARS]):
            start, end = span
            change = Clause(entry.text[start:end], entry, start)
            return Reason("involves", cause=change, effect=last_step.cause)
    return None


def _may_precede(change: Entry, trouble: Entry) -> bool:
    """Whether a change may have come first. A change after the trouble is more likely its fix."""
    has_own_date = bool(change.analysis.when)
    if not has_own_date and abs(change.at - trouble.at) <= _SAME_CONVERSATION:
        return True
    return timedelta(0) < _latest_time(trouble) - _earliest_time(change) <= _MAX_CHANGE_AGE


def _earliest_time(entry: Entry) -> datetime:
    """The start of the first date in a memory's text, or else when the memory was written."""
    if not entry.analysis.when:
        return entry.at
    start, _ = entry.analysis.when[0]
    return start


def _latest_time(entry: Entry) -> datetime:
    """The end of the first date in a memory's text, or else when the memory was written."""
    if not entry.analysis.when:
        return entry.at
    _, end = entry.analysis.when[0]
    return end
