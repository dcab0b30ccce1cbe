"""The `activity` and `episodes` verbs: count memories by day and by episode.

The counts come from the index alone, and leave out forgotten memories.
"""

from collections.abc import Iterator
from datetime import datetime, time
from typing import NamedTuple

import numpy as np

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.memories import FORGOTTEN
from ecphora.memories.filters import Filters, check_filters
from ecphora.timeline.results import Day, Episode

# Where clocks go back at midnight, the last hour of the day comes twice. `fold=1` is the second.
_END_OF_DAY = time.max.replace(fold=1)


class _MemoriesByTime(NamedTuple):
    """Memories, oldest first. Each array has a value for each memory."""

    rows: Array  # in the index
    times: Array  # when each was said, in Unix seconds


def activity(engine: Engine, *, since: object, until: object) -> list[Day]:
    """The days on which anything was said, oldest first."""
    period = check_filters(engine.zone, since=since, until=until)
    with engine.view() as view:
        return list(_count_by_day(view, _memories_in(view, period).times))


def episodes(
    engine: Engine, *, since: object, until: object, offset: object, limit: object
) -> list[Episode]:
    """Episodes, starting with the one that ended last. Only memories in the period are counted."""
    period = check_filters(engine.zone, since=since, until=until)
    page_start = checks.count(offset, "offset", 0, checks.NO_LIMIT)
    page_size = checks.count(limit, "limit")
    with engine.view() as view:
        memories = _memories_in(view, period)
        groups = _episode_numbers(view, memories)
        # These arrays have a value for each episode. A position is a position in `memories`.
        _, first_positions, sizes = np.unique(groups, return_index=True, return_counts=True)
        _, positions_from_end = np.unique(groups[::-1], return_index=True)
        end_times = memories.times[-1 - positions_from_end]

        page = positions_from_end.argsort()[page_start : page_start + page_size]
        first_ids = view.index.memories.ids_of(memories.rows[first_positions[page]])
        episode_by_first_id = dict(zip(first_ids, page.tolist(), strict=True))
        return [
            Episode(
                name=first.episode,
                first=first,
                ended_at=_local_time(view, end_times[episode_by_first_id[first.id]]),
                memories=int(sizes[episode_by_first_id[first.id]]),
            )
            for first in view.memories(first_ids)
        ]


def _memories_in(view: View, period: Filters) -> _MemoriesByTime:
    memories = view.index.memories
    times = memories.at.values
    is_counted = memories.status.values < FORGOTTEN
    if period.since:
        is_counted &= times >= period.since.timestamp()
    if period.until:
        is_counted &= times < period.until.timestamp()
    rows = np.flatnonzero(is_counted)
    rows = rows[times[rows].argsort(kind="stable")]
    return _MemoriesByTime(rows, times[rows])


def _count_by_day(view: View, times: Array) -> Iterator[Day]:
    """Count ascending Unix `times` by local day. With daylight saving, not all days are 24 h."""
    counted = 0
    while counted < len(times):
        day = _local_time(view, times[counted]).date()
        day_end = datetime.combine(day, _END_OF_DAY, view.zone).timestamp()
        count = max(int(times.searchsorted(day_end, side="right")) - counted, 1)
        yield Day(day=day, memories=count)
        counted += count


def _episode_numbers(view: View, memories: _MemoriesByTime) -> Array:
    """For each memory, a number that it shares with the other memories of its episode.

    The memories that are in no episode are grouped by day, under negative numbers.
    """
    index = view.index.memories
    table = index.rows.values
    day_sizes = [day.memories for day in _count_by_day(view, memories.times)]
    day_numbers = np.repeat(np.arange(len(day_sizes)), np.array(day_sizes, dtype=np.intp))
    first_passages = table["first"][memories.rows]  # `index.episode` is indexed by passage
    episode_numbers = index.episode.values[first_passages]
    return np.where(table["in_episode"][memories.rows], episode_numbers, -1 - day_numbers)


def _local_time(view: View, unix_seconds: float) -> datetime:
    return checks.unix_time(unix_seconds).astimezone(view.zone)
