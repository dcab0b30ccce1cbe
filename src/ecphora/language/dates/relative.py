"""The functions of the grammar rules for relative dates, parts of periods, and ranges.

Each takes the values of the tokens that its rule matched. It returns None to reject the match, or
raises ValueError for a date that doesn't exist. An `offset` or a `direction` is -1 for "last", 0
for "this" and 1 for "next". An `nth` counts from 1, and is -1 for "the last". A `weekday` counts
from 0 for Monday. "Today" is the day of the anchor, the moment when the text was written.
"""

from datetime import datetime, timedelta

from ecphora.language.dates.periods import (
    SATURDAY,
    SECONDS_PER_UNIT,
    THURSDAY,
    Duration,
    Period,
    UnitCount,
    days_from_start,
    period_containing,
    shift,
    shift_by_duration,
    shift_period,
)
from ecphora.language.dates.rewriting import RuleContext
from ecphora.language.dates.tense import Tense
from ecphora.language.dates.vocabulary import ClockTime

# The start and end, in hours after midnight. The night ends at 05:00 on the next day.
_DAY_PART_HOURS = {
    "morning": (5, 12),
    "afternoon": (12, 18),
    "evening": (17, 24),
    "night": (18, 29),
}
_MIN_FEW, _MAX_FEW = 2, 5  # "a few days ago" covers the time from 5 days ago to 2 days ago
_AVERAGE_DAYS_PER_UNIT = {"week": 7, "month": 30.44, "year": 365.25}
_RESCHEDULING_VERBS = ("moved", "pushed", "changed", "resched", "postponed")  # found as substrings
_RESCHEDULING_LOOKBACK_CHARS = 40


def day_from_today(context: RuleContext, offset: int = 0) -> Period:
    return days_from_start(period_containing(context.anchor, "day"), offset)


def day_before(context: RuleContext, offset: int) -> Period:
    """Read "the day before yesterday", where `offset` is the value of "yesterday"."""
    return day_from_today(context, offset - 1)


def day_after(context: RuleContext, offset: int) -> Period:
    """Read "the day after tomorrow", where `offset` is the value of "tomorrow"."""
    return day_from_today(context, offset + 1)


def calendar_unit(context: RuleContext, offset: int, unit: str) -> Period | None:
    """Read "last week" or "next month", but not "my last day" or "a last minute change"."""
    if unit == "day" and (offset == 0 or (offset == 1 and context.tense == Tense.FUTURE)):
        return day_from_today(context, offset)
    if unit in ("second", "minute", "day") or context.word_before in ("my", "his", "her", "our"):
        return None
    return _unit_from_anchor(context, offset, unit)


def two_units_away(context: RuleContext, unit: str, offset: int) -> Period:
    """Read "the week after next" or "the year before last"."""
    return _unit_from_anchor(context, 2 * offset, unit)


def ago(context: RuleContext, duration: Duration) -> Period:
    return _counted_from_anchor(context, duration, direction=-1)


def ahead(context: RuleContext, duration: Duration) -> Period | None:
    """Read "in 3 days" or "3 days later".

    In the past tense, these phrases are not counted from today, and are rejected: "built in 3
    days", "two days later she left".
    Hours and minutes need the future tense, because "it runs in 5 minutes" may be a duration.
    """
    tense = context.tense
    is_short = duration[-1].unit in SECONDS_PER_UNIT
    if tense == Tense.PAST or (is_short and tense != Tense.FUTURE):
        return None
    return _counted_from_anchor(context, duration, direction=1)


def a_few_ago(context: RuleContext, unit: str = "day") -> Period:
    earliest = _unit_from_anchor(context, -_MAX_FEW, unit)
    latest = _unit_from_anchor(context, -_MIN_FEW, unit)
    return earliest._replace(end=latest.end)


def counted_from_day(
    context: RuleContext, duration: Duration, preposition: str, origin: Period | None = None
) -> Period:
    """Read "2 days before 9 March" or, with no `origin`, "3 weeks from now"."""
    direction = -1 if preposition == "before" else 1
    if origin is None and duration[-1].unit not in ("day", "week", "fortnight"):
        return _counted_from_anchor(context, duration, direction)
    start = origin.start if origin else context.anchor
    return period_containing(shift_by_duration(start, duration, direction), "day")


def period_starting(
    context: RuleContext, duration: Duration, origin: Period | None = None
) -> Period:
    """The period that lasts for `duration` from the start of `origin`, or of today."""
    start = (origin or day_from_today(context)).start
    return Period(start, shift_by_duration(start, duration, 1), "day")


def rolling_window(context: RuleContext, direction: int, duration: Duration) -> Period:
    """Read "the past 3 weeks", which includes today, or "the next 3 days", from tomorrow."""
    far_end = shift_by_duration(context.anchor, duration, direction)
    if duration[-1].unit in SECONDS_PER_UNIT:
        return Period(min(context.anchor, far_end), max(context.anchor, far_end), "minute")
    far_day, today = period_containing(far_end, "day"), day_from_today(context)
    if direction < 0:
        return Period(far_day.start, today.end, "day")
    return Period(today.end, far_day.end, "day")


def rolling_window_of_one_unit(context: RuleContext, direction: int, unit: str) -> Period | None:
    """Read "in the last week", but not "the last week of term" or "the next day" of a story."""
    if context.word_after == "of" or unit in ("second", "minute"):
        return None
    if unit == "day" and direction == 1:
        return day_from_today(context, 1) if context.tense == Tense.FUTURE else None
    if unit == "day" and context.word_before not in ("in", "over", "within", "during"):
        return None
    return rolling_window(context, direction, (UnitCount(1, unit),))


def within(context: RuleContext, duration: Duration) -> Period | None:
    """Read "within 5 days", including today. It is a date only in the future tense."""
    if context.tense != Tense.FUTURE:
        return None
    window = rolling_window(context, 1, duration)
    present = period_containing(context.anchor, window.precision)
    return window._replace(start=min(window.start, present.start))


def earlier_or_later_in_unit(context: RuleContext, side: str, unit: str) -> Period:
    """Read "earlier this week", "later this week" or "the rest of the year"."""
    whole = period_containing(context.anchor, unit)
    present = period_containing(context.anchor, "hour" if unit == "day" else "day")
    if side == "earlier":
        return Period(whole.start, present.end, present.precision)
    return Period(present.start, whole.end, present.precision)


def part_of_period(context: RuleContext, part: str, period: Period) -> Period:
    """Read "early", "mid" or "late" as half of a week or a month, or a third of anything longer."""
    if period.precision in ("week", "month"):
        days = (period.end - period.start).days
        first_day, end_day = {
            "early": (0, days // 2),
            "mid": (days // 4, days - days // 4),
            "late": (days // 2, days),
        }[part]
        half = days_from_start(period, first_day, end_day - first_day)
        return half._replace(recurs_every=period.recurs_every)
    months = (period.end.year - period.start.year) * 12 + period.end.month - period.start.month
    if months < 3:
        return period
    thirds_before = ("early", "mid", "late").index(part)
    start = shift(period.start, thirds_before * months // 3, "month")
    return Period(start, shift(start, months // 3, "month"), "month", period.recurs_every)


def part_of_current_unit(context: RuleContext, part: str, unit: str) -> Period | None:
    """Read "the end of the month", but not the idiom "at the end of the day"."""
    if unit == "day":
        return None
    return part_of_period(context, part, period_containing(context.anchor, unit))


def nth_day(context: RuleContext, nth: int, month: Period) -> Period:
    start = month.end - timedelta(days=1) if nth == -1 else month.start.replace(day=nth)
    return period_containing(start, "day")


def nth_weekday(context: RuleContext, nth: int, weekday: int, period: Period) -> Period:
    first_offset = (weekday - period.start.weekday()) % 7
    day_offsets = range(first_offset, (period.end - period.start).days, 7)
    if not (nth == -1 or 1 <= nth <= len(day_offsets)):
        raise ValueError("the month has no such day")
    return days_from_start(period, day_offsets[-1 if nth == -1 else nth - 1])


def nth_week(context: RuleContext, nth: int, period: Period) -> Period:
    """A week belongs to the month or year that contains its Thursday, as in ISO 8601."""
    return period_containing(nth_weekday(context, nth, THURSDAY, period).start, "week")


def nth_weekend(context: RuleContext, nth: int, period: Period) -> Period:
    saturday = nth_weekday(context, nth, SATURDAY, period)
    return days_from_start(saturday, 0, 2)._replace(precision="weekend")


def unit_containing_day(context: RuleContext, unit: str, day: Period) -> Period:
    return period_containing(day.start, unit)


def days_of_week(
    context: RuleContext, weekday: int, week: Period, last_weekday: int | None = None
) -> Period:
    """One day of a week, or the days from `weekday` through `last_weekday`."""
    count = 1 if last_weekday is None else (last_weekday - weekday) % 7 + 1
    return days_from_start(week, weekday, count)


def part_of_day(
    context: RuleContext, part: str, day: Period | None = None, offset: int = 0
) -> Period:
    """Read "Monday morning" or, with an `offset` instead of a `day`, "last night"."""
    day = day or day_from_today(context, offset)
    if day.end - day.start > timedelta(days=1):  # "4 to 9 June in the morning"
        return day
    start_hour, end_hour = _DAY_PART_HOURS[part]
    return Period(
        day.start + timedelta(hours=start_hour), day.start + timedelta(hours=end_hour), "hour"
    )


def time_on_day(context: RuleContext, day: Period, time: ClockTime) -> Period:
    moment = day.start.replace(hour=time.hour, minute=time.minute or 0)
    return period_containing(moment, "hour" if time.minute is None else "minute")


def between(
    context: RuleContext, first: Period | None = None, last: Period | None = None
) -> Period | None:
    """The range from the start of `first` to the end of `last`. A missing period is "now".

    If one period's year or week was guessed, it is moved next to the other period: in "from June to
    August 2019", June is in 2019 too.
    """
    if first is None and last is None:
        return None
    first, last = first or day_from_today(context), last or day_from_today(context)
    if context.first_token.kind not in ("from", "between") and _is_rescheduling(context):
        return None
    if _are_amounts_not_years(first, last):
        return None
    if first.recurs_every and not last.recurs_every:
        first = _latest_occurrence_before(first, last.end, first.recurs_every)
    elif last.recurs_every:
        too_early = _latest_occurrence_before(last, first.start, last.recurs_every)
        last = shift_period(too_early, 1, last.recurs_every)
    if last.start < first.start:
        return None
    if context.first_token.kind == "from" and _is_rescheduling(context):
        return None
    shorter = min(first, last, key=lambda period: period.end - period.start)
    return Period(first.start, last.end, shorter.precision)


def _unit_from_anchor(context: RuleContext, count: int, unit: str) -> Period:
    """The calendar week, month or other unit that is `count` units after the anchor's."""
    return period_containing(shift(context.anchor, count, unit), unit)


def _counted_from_anchor(context: RuleContext, duration: Duration, direction: int) -> Period:
    """The result is as precise as the last unit named: "two years ago" is a year, not a day."""
    moment = shift_by_duration(context.anchor, duration, direction)
    return period_containing(moment, duration[-1].unit)


def _is_rescheduling(context: RuleContext) -> bool:
    """Whether the text is like "moved from Monday to Friday", which is two days and no range."""
    start = context.first_token.start
    preceding = context.text[max(0, start - _RESCHEDULING_LOOKBACK_CHARS) : start].lower()
    return any(verb in preceding for verb in _RESCHEDULING_VERBS)


def _are_amounts_not_years(first: Period, last: Period) -> bool:
    """Whether the range is like "from 1000 to 2000" or "from 1024 to 2048"."""
    if not (first.precision == last.precision == "year" and first.only_after):
        return False
    years = (first.start.year, last.start.year)
    return all(year % 100 == 0 for year in years) or 1024 in years or 2048 in years


def _latest_occurrence_before(period: Period, limit: datetime, unit: str) -> Period:
    """Shift a period by whole units, to the latest position that starts before `limit`."""
    # Months and years vary in length, so overestimate the count and then step back.
    count = int((limit - period.start).days // _AVERAGE_DAYS_PER_UNIT[unit]) + 2
    while (occurrence := shift_period(period, count, unit)).start >= limit:
        count -= 1
    return occurrence
