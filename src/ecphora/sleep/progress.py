"""Find what was stored since the last sleep, and decide whether another sleep is due."""

from bisect import bisect_right
from datetime import timedelta

import numpy as np

from ecphora.core import Engine, View
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.memories import ERASED
from ecphora.core.records.memories import Entry
from ecphora.language.codes import code
from ecphora.outcomes.records import FINISHED, StoredAttempt
from ecphora.sleep.records import SINGLETON_ID, Progress, Report
from ecphora.sleep.results import SleepReport
from ecphora.working.fading import by_priority
from ecphora.working.records import UNPINNED_LABEL, StoredItem

PATTERN = "pattern"  # the kind of the memories that sleep itself writes

_DUE_COUNT = 200  # a sleep is due after this many new memories and attempts
_DUE_SALIENT_COUNT = 20  # or after this many new memories with high salience
_HIGH_SALIENCE = 0.7  # also the importance at which an item of working memory is promoted
_MAX_WAIT = timedelta(days=1)


def progress(view: View) -> Progress:
    return view.get(Progress, SINGLETON_ID) or Progress(id=SINGLETON_ID)


def first_new_row(view: View) -> int:
    """The index row of the first memory that sleep has not reviewed."""
    memories, saved = view.index.memories, progress(view)
    if (row := memories.row(saved.memory)) is not None:
        return row + 1
    # The last reviewed memory was erased, so find the row by that memory's revision instead.
    row = bisect_right(memories.rows.values["revision"], saved.revision)
    # Copying a brain renumbers its revisions, so that row may be too late. Step back over every
    # memory that was recorded after the last sleep.
    while (
        row and saved.at and all(entry.recorded_at > saved.at for entry in view.entries([row - 1]))
    ):
        row -= 1
    return row


def new_rows(view: View, start: int, end: int | None = None) -> Array:
    """The index rows from `start` up to `end`, without patterns and erased memories."""
    memories = view.index.memories
    is_pattern = memories.rows.values["kind"][start:end] == code(PATTERN)
    return start + np.flatnonzero(~is_pattern & (memories.status.values[start:end] != ERASED))


def new_attempts(view: View, enough: int | None = None) -> list[StoredAttempt]:
    """The attempts that have finished since the last sleep, newest first.

    With `enough`, the search may stop once it has found that many.
    """
    last, limit = progress(view).attempt, 1
    while True:
        latest = view.find(StoredAttempt, FINISHED, limit)
        new = [attempt for attempt in latest if last is None or attempt.order > last]
        if len(new) < limit or (enough and limit >= enough):
            return new
        limit *= 4


def items_to_promote(view: View) -> list[StoredItem]:
    """The important items of working memory that have not yet been made into memories."""
    items = by_priority(view, view.find(StoredItem, UNPINNED_LABEL))
    return [item for item in items if item.importance >= _HIGH_SALIENCE and not item.sources]


def is_due(view: View) -> bool:
    """Whether a sleep is worth running. Any one of these is enough:

    - Many memories and attempts are new.
    - Several new memories have high salience.
    - A new memory or attempt has waited a day.
    - An important item of working memory has not been touched for `working_half_life` seconds.
    - Some memories were last read by an earlier version.
    """
    if len(view.index.memories.outdated()):
        return True
    rows, attempts = new_rows(view, first_new_row(view)), new_attempts(view, _DUE_COUNT)
    if len(rows) + len(attempts) >= _DUE_COUNT:
        return True
    if (
        view.index.memories.rows.values["salience"][rows] >= _HIGH_SALIENCE
    ).sum() >= _DUE_SALIENT_COUNT:
        return True
    arrivals = [entry.recorded_at for entry in view.entries(rows[:1])]
    arrivals += [attempt.order[0] for attempt in attempts[-1:]]
    if any(view.now - at >= _MAX_WAIT for at in arrivals):
        return True
    ages = ((view.now - item.touched_at).total_seconds() for item in items_to_promote(view))
    return any(age >= view.settings.working_half_life for age in ages)


def last_sleep(engine: Engine) -> SleepReport | None:
    """The report of the last sleep that did anything."""
    with engine.view() as view:
        if (report := view.get(Report, SINGLETON_ID)) is None:
            return None
        patterns = [entry.text for entry in view.get_many(Entry, report.patterns).values()]
    at = report.at.astimezone(engine.zone)
    return SleepReport(at=at, dry_run=False, patterns=patterns, **report.counts)
