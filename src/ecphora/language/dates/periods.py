"""Calendar arithmetic on periods of time. Weeks begin on Monday."""

import calendar
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

SECONDS_PER_UNIT = {"second": 1, "minute": 60, "hour": 3600}
_DAYS_PER_UNIT = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS_PER_UNIT = {"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200}

THURSDAY, SATURDAY = 3, 5  # as `datetime.weekday` numbers them


class UnitCount(NamedTuple):
    amount: int
    unit: str


Duration = tuple[UnitCount, ...]
"""A length of time as it was written: "2 years and 1 month" has two parts."""


class Period(NamedTuple):
    """The time from `start` up to, but not including, `end`."""

    start: datetime
    end: datetime
    precision: str
    """The unit that `start` and `end` are exact to, such as "day" or "month"."""
    recurs_every: str | None = None
    """Set if the words fit many periods and this one is a guess: "year" for a bare "March"."""
    only_after: frozenset[str] | None = None
    """If set, the words are a date only after one of these words: "in 2019", but not "is 2019"."""


def shift(moment: datetime, count: int, unit: str) -> datetime:
    """The moment `count` units later.

    Hours and shorter units are elapsed time. Days and longer units keep the time on the clock,
    even across a daylight-saving change. A month after 31 January is the last day of February.
    """
    if unit in SECONDS_PER_UNIT:
        later = moment.astimezone(UTC) + timedelta(seconds=count * SECONDS_PER_UNIT[unit])
        return later.astimezone(moment.tzinfo)
    if unit in _DAYS_PER_UNIT:
        return moment + timedelta(days=count * _DAYS_PER_UNIT[unit])
    year, month_index = divmod(_months_since_year_zero(moment) + count * _MONTHS_PER_UNIT[unit], 12)
    month_start = moment.replace(year=year, month=month_index + 1, day=1)
    _, days_in_month = calendar.monthrange(year, month_start.month)
    return month_start.replace(day=min(moment.day, days_in_month))


def shift_by_duration(moment: datetime, duration: Duration, direction: int) -> datetime:
    """`direction` is 1 for later and -1 for earlier."""
    for amount, unit in duration:
        moment = shift(moment, amount * direction, unit)
    return moment


def period_containing(moment: datetime, unit: str) -> Period:
    """The calendar day, week, month or other unit that a moment falls in."""
    if unit == "fortnight":  # the calendar has no fixed fortnights
        unit = "week"
    start = moment.replace(microsecond=0)
    if unit in SECONDS_PER_UNIT:
        start -= timedelta(seconds=(start.minute * 60 + start.second) % SECONDS_PER_UNIT[unit])
        # Subtraction resets `fold`, which tells apart the hour that repeats when clocks go back.
        start = start.replace(fold=moment.fold)
    else:
        start = start.replace(hour=0, minute=0, second=0, fold=0)
    if unit == "week":
        start -= timedelta(days=start.weekday())
    elif unit in _MONTHS_PER_UNIT:
        months_into_unit = _months_since_year_zero(start) % _MONTHS_PER_UNIT[unit]
        start = shift(start.replace(day=1), -months_into_unit, "month")
    return Period(start, shift(start, 1, unit), unit)


def shift_period(period: Period, count: int, unit: str) -> Period:
    start = shift(period.start, count, unit)
    if period.precision == "day":
        # Shifted by a month, both ends of 30 January would land on the last day of February.
        return period._replace(start=start, end=shift(start, 1, "day"))
    return period._replace(start=start, end=shift(period.end, count, unit))


def days_from_start(period: Period, offset: int, count: int = 1) -> Period:
    """The `count` days that begin `offset` days after the start of a period."""
    start = shift(period.start, offset, "day")
    return Period(start, shift(start, count, "day"), "day")


def _months_since_year_zero(moment: datetime) -> int:
    return moment.year * 12 + moment.month - 1
