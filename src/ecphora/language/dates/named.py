"""The functions of the grammar rules for named dates: "3 March", "Friday", "the 1970s".

Each takes the values of the tokens that its rule matched. It returns None to reject the match, or
raises ValueError for a date that doesn't exist. An `offset` is -1 for "last", 0 for "this", 1 for
"next", or None if the text has no such word. A `weekday` counts from 0 for Monday.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from ecphora.language.dates import relative
from ecphora.language.dates.lexer import may_be_noun
from ecphora.language.dates.periods import (
    SATURDAY,
    Period,
    days_from_start,
    period_containing,
    shift,
    shift_period,
)
from ecphora.language.dates.rewriting import RuleContext
from ecphora.language.dates.tense import Tense
from ecphora.language.dates.vocabulary import YearMonthDay
from ecphora.language.grammar import word_set

# Values for `Period.only_after`. The less often a phrase is a date, the smaller the set it gets.
_STRICT_PREPOSITIONS = word_set("in since during until till throughout circa")
_LOOSE_PREPOSITIONS = _STRICT_PREPOSITIONS | word_set("by from before after around of for through")
_WORDS_BEFORE_DAY = word_set("on by until till since due dated")
_WORDS_BEFORE_MODERN_YEAR = _LOOSE_PREPOSITIONS | word_set("the a my our his her their year (")

_MONTHS_THAT_ARE_GIVEN_NAMES = frozenset({1, 4, 5, 6})  # Jan, April, May and June
_MAX_YEARS_AHEAD = 15  # a number that is further in the future is less likely to be a year
_MAX_YEAR_ONLY_TEXT_CHARS = 40  # saves stripping a long text to see whether it is only a year


def timestamp(context: RuleContext, moment: datetime) -> Period:
    zone = context.anchor.tzinfo
    local = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    return period_containing(local, "minute")


def numeric_date(context: RuleContext, parts: YearMonthDay) -> Period | None:
    return date(context, parts.month, parts.day, parts.year)


def date(context: RuleContext, month: int, day: int, year: int | None = None) -> Period | None:
    if day > 31 and year is None:
        return None

    def in_year(year: int) -> Period:
        return period_containing(_midnight(context, year, month, day), "day")

    return _resolve_year(context, in_year, year)


def days_of_month(
    context: RuleContext, first: int, last: int, month: int | Period, year: int | None = None
) -> Period | None:
    """Read "4 to 22 January". `month` is a period in "4 to 22 next month"."""
    if not 1 <= first < last <= 31:
        return None
    if isinstance(month, Period):
        year = month.start.year
        month = month.start.month
    last_day = date(context, month, last, year)
    return Period(last_day.start.replace(day=first), last_day.end, "day") if last_day else None


def date_with_slash(
    context: RuleContext, month: int, day: int, year: int | None = None
) -> Period | None:
    """Read "4/22", if a year, a leading zero or the context shows it is not a score or fraction."""
    if month > 12:
        month, day = day, month
    written = context.text[context.first_token.start : context.last_token.end]
    if not (1 <= month <= 12 and 1 <= day <= 31) or written == "24/7":
        return None
    period = date(context, month, day, year)
    has_leading_zero = written.startswith("0") or "/0" in written
    if period is None or year or has_leading_zero or written == context.text:
        return period
    if day > 12 and context.tense == Tense.FUTURE:  # "we will ship 4/22"
        return period
    if day <= 12 and may_be_noun(context.word_after):  # "3/4 of the tests"
        return None
    return period._replace(only_after=_WORDS_BEFORE_DAY)


def date_with_dash(context: RuleContext, month: int, day: int) -> Period | None:
    """Read "on 4-22", but not "on 2-3 servers"."""
    if not 1 <= month <= 12 < day or may_be_noun(context.word_after):
        return None
    period = date(context, month, day)
    return period._replace(only_after=frozenset({"on"})) if period else None


def whole_month(
    context: RuleContext, month: int, year: int | None = None, offset: int | None = None
) -> Period | None:
    if not 1 <= month <= 12:
        return None
    return _resolve_year(
        context, lambda year: _run_of_months(context, year, month, 1, "month"), year, offset
    )


def numeric_month(context: RuleContext, month: int, year: int) -> Period | None:
    """Read "2026-03", but not "2011-12", which may be two years, or "1080/2", a division."""
    may_be_next_year = month == year % 100 + 1
    if not _is_modern_year(context, year) or may_be_next_year:
        return None
    return whole_month(context, month, year)


def ambiguous_month(context: RuleContext, month: int) -> Period | None:
    """Read a lone month that has another meaning too: "planned for June", not "a gift for June"."""
    period = whole_month(context, month)
    if period is None:
        return None
    may_be_person = month in _MONTHS_THAT_ARE_GIVEN_NAMES and not context.is_question
    if may_be_person and context.tense != Tense.FUTURE:
        return period._replace(only_after=_LOOSE_PREPOSITIONS - {"from", "for", "by"})
    return period._replace(only_after=_LOOSE_PREPOSITIONS)


def season(
    context: RuleContext, first_month: int, year: int | None = None, offset: int | None = None
) -> Period:
    """Seasons are the northern hemisphere's meteorological ones: summer is June to August."""
    period = _resolve_year(
        context, lambda year: _run_of_months(context, year, first_month, 3, "season"), year, offset
    )
    if year is None and offset is None:
        return period._replace(only_after=_STRICT_PREPOSITIONS | {"over"})
    return period


def quarter(context: RuleContext, number: int, year: int | None = None) -> Period | None:
    if not 1 <= number <= 4:
        return None
    first_month = (number - 1) * 3 + 1
    period = _resolve_year(
        context, lambda year: _run_of_months(context, year, first_month, 3, "quarter"), year
    )
    return period._replace(only_after=_LOOSE_PREPOSITIONS) if year is None else period


def half_year(context: RuleContext, number: int, year: int) -> Period | None:
    if number not in (1, 2):
        return None
    return _run_of_months(context, year, 1 if number == 1 else 7, 6, "quarter")


def whole_year(context: RuleContext, year: int) -> Period:
    """Read "in 2019" or "last year", but not "the port is 2019"."""
    year = _expand_short_year(context, year)
    period = period_containing(_midnight(context, year), "year")
    text = context.text
    is_whole_text = len(text) < _MAX_YEAR_ONLY_TEXT_CHARS and text.strip(" .?") == str(year)
    if is_whole_text or context.last_token.kind == "RELATIVE_YEAR":
        return period
    if _is_modern_year(context, year):
        return period._replace(only_after=_WORDS_BEFORE_MODERN_YEAR)
    return period._replace(only_after=_STRICT_PREPOSITIONS | {"year"})


def decade(context: RuleContext, first_year: int, century: int | None = None) -> Period | None:
    """Read "the 1930s" or "the 30s". Without "the", "30s" is a timeout and "her 30s" an age."""
    if century is not None:
        first_year += century * 100
    elif first_year < 100:
        if context.first_token.kind != "the" or context.word_after in ("timeout", "limit", "delay"):
            return None
        first_year = _latest_year_ending_in(first_year, context.anchor.year)
    period = period_containing(_midnight(context, first_year), "decade")
    return period._replace(only_after=_LOOSE_PREPOSITIONS | {"early", "mid", "late"})


def century(context: RuleContext, number: int) -> Period:
    return period_containing(_midnight(context, (number - 1) * 100), "century")


def numbered_week(context: RuleContext, number: int, year: int | None = None) -> Period | None:
    """Read an ISO week. Without a year, "week 2" is more often part of a course or a plan."""
    if not 1 <= number <= 53 or (year is None and number < 10):
        return None
    monday = datetime.fromisocalendar(year or context.anchor.year, number, 1)
    return period_containing(monday.replace(tzinfo=context.anchor.tzinfo), "week")


def day_of_month(context: RuleContext, day: int, weekday: int | None = None) -> Period | None:
    """Read "the 15th" or "Friday the 13th", as a day within two months of the anchor."""
    if not 1 <= day <= 31 or (weekday is None and may_be_noun(context.word_after)):
        return None
    candidates = []
    for months_away in range(-2, 3):
        with suppress(ValueError):  # the month is too short
            this_month = period_containing(context.anchor, "month")
            month_start = shift(this_month.start, months_away, "month")
            candidates.append(period_containing(month_start.replace(day=day), "day"))
    if weekday is not None:
        matching = [period for period in candidates if period.start.weekday() == weekday]
        return _choose_occurrence(context, matching or candidates)
    # "For the first" and "after the second" are seldom dates, unlike "for the 15th".
    only_after = _WORDS_BEFORE_DAY if day <= 3 else _WORDS_BEFORE_DAY | {"for", "before", "after"}
    period = _choose_occurrence(context, candidates)
    return period._replace(recurs_every="month", only_after=only_after)


def nth_weekday_of_this_month(context: RuleContext, nth: int, weekday: int) -> Period:
    """Read "the second Tuesday", but not "my first Monday at work"."""
    if context.word_before in ("my", "our", "his", "her", "their", "your"):
        # Returning None would let a later rule read the weekday as a date by itself.
        raise ValueError("not counted from the start of a month")
    return relative.nth_weekday(context, nth, weekday, period_containing(context.anchor, "month"))


def counted_weekday(context: RuleContext, count: int, weekday: int) -> Period:
    """Read "two Sundays from now" or "three Fridays ago"."""
    if context.last_token.kind == "ago":
        return shift_period(nearby_weekday(context, weekday, offset=-1), 1 - count, "week")
    return shift_period(coming_weekday(context, weekday), count - 1, "week")


def nearby_weekday(context: RuleContext, weekday: int, offset: int | None = None) -> Period:
    """Read "Friday", which is past or coming according to the tense.

    "Last Friday" is the latest Friday before today, and "next Friday" is the Friday of next week.
    """
    today = period_containing(context.anchor, "day")
    days_within_week = weekday - context.anchor.weekday()
    if offset == 1:
        return days_from_start(today, days_within_week + 7)
    days_ahead = days_within_week % 7
    if offset == 0 and days_ahead == 0:  # "this Friday", written on a Friday
        return today
    is_past = offset == -1 or context.tense == Tense.PAST
    period = days_from_start(today, days_ahead - 7 if is_past else days_ahead)
    return period._replace(recurs_every="week") if offset is None else period


def coming_weekday(context: RuleContext, weekday: int) -> Period:
    """The first such weekday after today."""
    days_ahead = (weekday - context.anchor.weekday()) % 7 or 7
    return relative.day_from_today(context, days_ahead)


def weekend(context: RuleContext, offset: int | None = None) -> Period:
    """The weekend `offset` weeks from this week's weekend.

    With no offset, a text in the past tense means the latest weekend that has begun.
    """
    this_week = period_containing(context.anchor, "week")
    this_weekend = days_from_start(this_week, SATURDAY, 2)._replace(precision="weekend")
    if offset:
        return shift_period(this_weekend, offset, "week")
    if context.tense == Tense.PAST and context.anchor < this_weekend.start:
        return shift_period(this_weekend, -1, "week")
    return this_weekend


def two_weekends_away(context: RuleContext, offset: int) -> Period:
    """Read "the weekend after next" or "the weekend before last"."""
    return weekend(context, 2 * offset)


def weekends_ago(context: RuleContext, count: int) -> Period:
    return weekend(context, -count)


def _midnight(context: RuleContext, year: int, month: int = 1, day: int = 1) -> datetime:
    return datetime(year, month, day, tzinfo=context.anchor.tzinfo)


def _run_of_months(
    context: RuleContext, year: int, first_month: int, count: int, precision: str
) -> Period:
    start = _midnight(context, year, first_month)
    return Period(start, shift(start, count, "month"), precision)


def _is_modern_year(context: RuleContext, year: int) -> bool:
    return 1900 <= year <= context.anchor.year + _MAX_YEARS_AHEAD


def _expand_short_year(context: RuleContext, year: int) -> int:
    """Turn 19 into 2019, and 89 into 1989."""
    if year >= 100:
        return year
    return _latest_year_ending_in(year, context.anchor.year + _MAX_YEARS_AHEAD)


def _latest_year_ending_in(last_two_digits: int, max_year: int) -> int:
    return max_year - (max_year - last_two_digits) % 100


def _resolve_year(
    context: RuleContext,
    in_year: Callable[[int], Period],
    year: int | None,
    offset: int | None = None,
) -> Period:
    """The period that `in_year` builds for `year`, or for the likeliest year if none is written."""
    if year is not None:
        return in_year(_expand_short_year(context, year))
    this_year = context.anchor.year
    for years_each_way in (2, 4):  # only 29 February needs the wider search
        candidates: list[Period] = []
        for candidate_year in range(this_year - years_each_way, this_year + years_each_way + 1):
            with suppress(ValueError):
                candidates.append(in_year(candidate_year))
        if len(candidates) > 2:
            break
    if offset == 0:
        # "This March" is in the current year. "This winter" spans two years, so the tense decides.
        for period in candidates:
            if period.start.year == period.end.year == this_year:
                return period
    chosen = _choose_occurrence(context, candidates, offset)
    return chosen._replace(recurs_every="year") if offset is None else chosen


def _choose_occurrence(
    context: RuleContext, candidates: list[Period], offset: int | None = None
) -> Period:
    """Pick from candidates in time order: by "last" or "next", else by tense, else the nearest."""
    now = context.anchor
    if offset == -1:
        candidates = [period for period in candidates if period.end <= now][-1:]
    elif offset == 1:
        candidates = [period for period in candidates if period.start > now][:1]
    elif (tense := context.tense) == Tense.PAST:
        candidates = [period for period in candidates if period.start <= now][-1:] or candidates
    elif tense == Tense.FUTURE:
        candidates = [period for period in candidates if period.end > now][:1] or candidates
    return min(candidates, key=lambda period: max(period.start - now, now - period.end))
