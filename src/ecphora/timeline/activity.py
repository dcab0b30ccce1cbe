"""How much was said and when, counted in the index. Forgotten memories are left out."""

from collections.abc import Iterator
from datetime import date, datetime, time

import numpy as np

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.memories import FORGOTTEN
from ecphora.memories.filters import Filters, check_filters
from ecphora.timeline.results import Day, Episode


def activity(engine: Engine, *, since: object, until: object) -> list[Day]:
    """The days on which anything was said, oldest first."""
    period = check_filters(engine.zone, since=since, until=until)
    with engine.view() as view:
        _, times = _said_in(view, period)
        return [Day(day=day, memories=count) for day, count in _days(view, times)]


def episodes(
    engine: Engine, *, since: object, until: object, offset: object, limit: object
) -> list[Episode]:
    """The latest to end comes first. Only the part of each that is in the period counts."""
    period = check_filters(engine.zone, since=since, until=until)
    skipped, most = checks.count(offset, "offset", 0, 2**40), checks.count(limit, "limit")
    with engine.view() as view:
        rows, times = _said_in(view, period)
        groups = _groups(view, rows, times)
        _, firsts, counts = np.unique(groups, return_index=True, return_counts=True)
        _, from_the_end = np.unique(groups[::-1], return_index=True)
        page = from_the_end.argsort()[skipped : skipped + most]
        ids = view.index.memories.ids_of(rows[firsts[page]])
        places = dict(zip(ids, page.tolist(), strict=True))
        return [
            Episode(
                name=first.episode,
                first=first,
                ended_at=_moment(view, times[-1 - from_the_end[places[first.id]]]),
                memories=int(counts[places[first.id]]),
            )
            for first in view.memories(ids)
        ]


def _said_in(view: View, period: Filters) -> tuple[Array, Array]:
    """Rows and their times, oldest first."""
    memories = view.index.memories
    times, wanted = memories.at.values, memories.status.values < FORGOTTEN
    if period.since:
        wanted &= times >= period.since.timestamp()
    if period.until:
        wanted &= times < period.until.timestamp()
    rows = np.flatnonzero(wanted)
    rows = rows[times[rows].argsort(kind="stable")]
    return rows, times[rows]


def _days(view: View, times: Array) -> Iterator[tuple[date, int]]:
    """Each day with its count. Days differ in length, so the end of each is worked out."""
    done = 0
    while done < len(times):
        day = _moment(view, times[done]).date()
        end = datetime.combine(day, time.max.replace(fold=1), view.zone).timestamp()
        count = max(int(times.searchsorted(end, side="right")) - done, 1)
        yield day, count
        done += count


def _groups(view: View, rows: Array, times: Array) -> Array:
    """For each row, the first row of its episode; for one in none, a negative number by day."""
    memories = view.index.memories
    table = memories.rows.values
    counts = np.array([count for _, count in _days(view, times)], dtype=np.intp)
    days = np.repeat(np.arange(len(counts)), counts)
    starts = memories.episode.values[table["first"][rows]]
    return np.where(table["in_episode"][rows], starts, -1 - days)


def _moment(view: View, seconds: float) -> datetime:
    return checks.unix_time(seconds).astimezone(view.zone)
