"""The graph's vertices for days, weeks, months and years.

Each is named as in ISO 8601: "2026-03-10", "2026-W11", "2026-03" or "2026".
"""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from ecphora.core import View
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.graph import lookup
from ecphora.graph.edges import Edge, Vertex

_DAY_CHARS, _MONTH_CHARS, _YEAR_CHARS = len("2026-03-10"), len("2026-03"), len("2026")
_MAX_DAYS_BY_NAME_LENGTH = {_DAY_CHARS: 1, _MONTH_CHARS: 31, _YEAR_CHARS: 366}

# How many days a span must last to be shown as a week, a month or a year.
_MIN_WEEK_DAYS = 4
_MIN_MONTH_DAYS = 20
_MIN_YEAR_DAYS = 180


def period_vertex(view: View, start: datetime, end: datetime) -> Vertex:
    """The day, week, month or year that is nearest in length to a span of time."""
    first_day, days = start.astimezone(view.zone).date(), (end - start).days
    if days < _MIN_WEEK_DAYS:
        return _time_vertex(first_day.isoformat())
    if days < _MIN_MONTH_DAYS:
        middle_day = first_day + timedelta(days=days // 2)
        return _week_vertex(middle_day)
    if days < _MIN_YEAR_DAYS:
        return _time_vertex(first_day.isoformat()[:_MONTH_CHARS])
    return _time_vertex(first_day.isoformat()[:_YEAR_CHARS])


def calendar_edges(period: Vertex) -> Iterator[Edge]:
    """The edges to a day from its week and its month, or to a week or a month from its year."""
    name = period.key
    if len(name) == _DAY_CHARS:
        yield Edge(_week_vertex(date.fromisoformat(name)), "contains", period, None)
        yield Edge(_time_vertex(name[:_MONTH_CHARS]), "contains", period, None)
    elif len(name) > _YEAR_CHARS:
        yield Edge(_time_vertex(name[:_YEAR_CHARS]), "contains", period, None)


def rows_in_period(view: View, period: Vertex, limit: int) -> list[int]:
    """The index rows of current memories, newest first, that belong to a period.

    Up to `limit` of them were said in the period, and up to `limit` mention a date in the period.
    """
    name = period.key
    if "W" in name:
        first_day, days = date.fromisoformat(name), 7
    else:
        first_day = date.fromisoformat((name + "-01-01")[:_DAY_CHARS])
        days = _MAX_DAYS_BY_NAME_LENGTH[len(name)]
    day_after = first_day + timedelta(days=min(days, (date.max - first_day).days))
    if days > 7:  # 31 or 366 days may run past the end of a shorter month or year
        day_after = day_after.replace(day=1)
    start = datetime.combine(first_day, time(), view.zone)
    end = datetime.combine(day_after, time(), view.zone)

    memories = view.index.memories
    said_rows = lookup.current_rows(view, memories.said_within(start, end))
    # A date that is longer than the period is left out: "in 2026" is not about each day of 2026.
    spans = memories.spans_overlapping(start, end)
    fits_in_period = spans["end"] - spans["start"] <= (days + 1) * SECONDS_PER_DAY
    dated_rows = lookup.current_rows(view, spans["row"][fits_in_period])
    return sorted({*said_rows[-limit:].tolist(), *dated_rows[-limit:].tolist()}, reverse=True)


def _time_vertex(name: str) -> Vertex:
    return Vertex(name, name, "time")


def _week_vertex(day: date) -> Vertex:
    year, week, _ = day.isocalendar()
    return _time_vertex(f"{year:04}-W{week:02}")
