"""Calendar arithmetic on half-open periods. Weeks begin on Monday."""

import calendar
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

SECONDS = {"second": 1, "minute": 60, "hour": 3600}
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200}

Length = tuple[tuple[int, str], ...]
"""Counts of units, such as 2 years and 1 month."""


class Period(NamedTuple):
    start: datetime
    end: datetime
    precision: str
    repeats: str | None = None
    """The unit that the words left open: "March" comes round each year."""
    needs: frozenset[str] | None = None
    """If set, the words are a date only after one of these: "in 2019", but not "port 2019"."""


def shift(moment: datetime, count: int, unit: str) -> datetime:
    """Hours are elapsed time; days and longer keep the time on the clock."""
    if unit in SECONDS:
        later = moment.astimezone(UTC) + timedelta(seconds=count * SECONDS[unit])
        return later.astimezone(moment.tzinfo)
    if unit in _DAYS:
        return moment + timedelta(days=count * _DAYS[unit])
    year, month = divmod(moment.year * 12 + moment.month - 1 + count * _MONTHS[unit], 12)
    first = moment.replace(year=year, month=month + 1, day=1)
    return first.replace(day=min(moment.day, calendar.monthrange(year, month + 1)[1]))


def shift_by(moment: datetime, length: Length, direction: int) -> datetime:
    for count, unit in length:
        moment = shift(moment, count * direction, unit)
    return moment


def around(moment: datetime, unit: str) -> Period:
    """The calendar day, week, month or other unit that holds a moment."""
    if unit == "fortnight":
        unit = "week"
    start = moment.replace(microsecond=0)
    if unit in SECONDS:
        start -= timedelta(seconds=(start.minute * 60 + start.second) % SECONDS[unit])
        start = start.replace(fold=moment.fold)
    else:
        start = start.replace(hour=0, minute=0, second=0, fold=0)
    if unit == "week":
        start -= timedelta(days=start.weekday())
    elif unit in _MONTHS:
        months = start.year * 12 + start.month - 1
        start = shift(start.replace(day=1), -(months % _MONTHS[unit]), "month")
    return Period(start, shift(start, 1, unit), unit)


def moved(period: Period, count: int, unit: str) -> Period:
    start = shift(period.start, count, unit)
    if period.precision == "day":  # months differ in length
        return period._replace(start=start, end=shift(start, 1, "day"))
    return period._replace(start=start, end=shift(period.end, count, unit))


def days_of(period: Period, first: int, count: int = 1) -> Period:
    """Some days of a period, counted from 0."""
    start = shift(period.start, first, "day")
    return Period(start, shift(start, count, "day"), "day")
