"""The functions of the grammar rules that make numbers, years, clock times and durations.

Each takes the values of the tokens that its rule matched, and returns None to reject the match.
"""

from ecphora.language.dates.periods import Duration, UnitCount
from ecphora.language.dates.rewriting import RuleContext
from ecphora.language.dates.vocabulary import PLAUSIBLE_YEARS, ClockTime

_MAX_WORKING_DAYS = 400  # they are counted one by one
_WORKING_DAYS_PER_WEEK = 5


def tens_and_ones(context: RuleContext, tens: int, ones: int) -> int | None:
    """Read "twenty-one" as 21. In digits, "20-1" is two numbers."""
    if _is_spelled_out(context) and tens in range(20, 100, 10) and 1 <= ones <= 9:
        return tens + ones
    return None


def spoken_year(
    context: RuleContext, century: int, rest: int, last_digit: int | None = None
) -> int | None:
    """Read "nineteen seventy" as 1970, and "nineteen zero one" as 1901."""
    if not _is_spelled_out(context) or not 17 <= century <= 20:
        return None
    if last_digit is not None:
        return century * 100 + last_digit if rest == 0 and last_digit < 10 else None
    return century * 100 + rest if 10 <= rest < 100 else None


def year_in_thousands(
    context: RuleContext, thousands: int, hundreds: int = 0, rest: int = 0
) -> int | None:
    year = thousands * 1000 + hundreds * 100 + rest
    return year if year in PLAUSIBLE_YEARS else None


def relative_year(context: RuleContext, offset: int) -> int:
    """Read "last year" as a number, so that "March last year" is read like "March 2025"."""
    return context.anchor.year + offset


def twelve_hour_time(
    context: RuleContext, time: int | ClockTime, am_or_pm: str
) -> ClockTime | None:
    hour, minute = ClockTime(time, None) if isinstance(time, int) else time
    if not 1 <= hour <= 12:
        return None
    return ClockTime(hour % 12 + (12 if am_or_pm == "pm" else 0), minute)


def duration(context: RuleContext, count: int, unit: str) -> Duration:
    return (UnitCount(count, unit),)


def joined_durations(context: RuleContext, first: Duration, second: Duration) -> Duration:
    return first + second


def working_days(context: RuleContext, count: int) -> Duration | None:
    """How many calendar days after the anchor it takes for `count` weekdays to pass."""
    if count > _MAX_WORKING_DAYS:
        return None
    calendar_days = 0
    while count:
        calendar_days += 1
        if (context.anchor.weekday() + calendar_days) % 7 < _WORKING_DAYS_PER_WEEK:
            count -= 1
    return (UnitCount(calendar_days, "day"),)


def _is_spelled_out(context: RuleContext) -> bool:
    return context.text[context.first_token.start].isalpha()
