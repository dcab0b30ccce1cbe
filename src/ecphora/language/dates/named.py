"""Resolve dates that are named: "3 March", "Friday", "summer 2019", "the 1970s"."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from ecphora.language.dates import relative
from ecphora.language.dates.lexer import is_content
from ecphora.language.dates.periods import Period, around, days_of, moved, shift
from ecphora.language.dates.rewriting import Scene
from ecphora.language.dates.tense import FUTURE, PAST

_IN = frozenset({"in", "since", "during", "until", "till", "throughout", "circa"})
_NEAR = _IN | {"by", "from", "before", "after", "around", "of", "for", "through"}
_ON = frozenset({"on", "by", "until", "till", "since", "due", "dated"})
_RECENT_YEAR = _NEAR | {"the", "a", "my", "our", "his", "her", "their", "year", "("}
_ALSO_NAMES = frozenset({1, 4, 5, 6})
_LEAP_CYCLE = 4
_LONGEST_LONE_YEAR = 40  # characters, with the space around it
_YEARS_AHEAD = 15  # how far ahead a number is readily taken for a year


def _midnight(scene: Scene, year: int, month: int = 1, day: int = 1) -> datetime:
    return datetime(year, month, day, tzinfo=scene.anchor.tzinfo)


def _full_year(scene: Scene, year: int) -> int:
    if year >= 100:
        return year
    latest = scene.anchor.year + _YEARS_AHEAD
    return latest - (latest - year) % 100


def _choose(scene: Scene, options: list[Period], which: int | None = None) -> Period:
    """One of several occurrences, in order: by "last", "this" or "next", or else by tense."""
    now = scene.anchor
    if which == -1:
        options = [option for option in options if option.end <= now][-1:]
    elif which == 1:
        options = [option for option in options if option.start > now][:1]
    elif (lean := scene.lean) == PAST:
        options = [option for option in options if option.start <= now][-1:] or options
    elif lean == FUTURE:
        options = [option for option in options if option.end > now][:1] or options
    return min(options, key=lambda option: max(option.start - now, now - option.end))


def _yearly(
    scene: Scene, build: Callable[[int], Period], year: int | None, which: int | None = None
) -> Period:
    if year is not None:
        return build(_full_year(scene, year))
    for reach in (2, _LEAP_CYCLE):
        options: list[Period] = []
        for candidate in range(scene.anchor.year - reach, scene.anchor.year + reach + 1):
            with suppress(ValueError):
                options.append(build(candidate))
        if len(options) > 2:
            break
    if which == 0:
        this_year = [option for option in options if option.start.year == scene.anchor.year]
        if this_year and this_year[0].end.year == scene.anchor.year:
            return this_year[0]
    chosen = _choose(scene, options, which)
    return chosen._replace(repeats="year") if which is None else chosen


def _months(scene: Scene, year: int, first: int, count: int, precision: str) -> Period:
    start = _midnight(scene, year, first)
    return Period(start, shift(start, count, "month"), precision)


def stamp(scene: Scene, moment: datetime) -> Period:
    zone = scene.anchor.tzinfo
    local = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    return around(local, "minute")


def figures(scene: Scene, numbers: tuple[int, int, int]) -> Period | None:
    year, month, day = numbers
    return date(scene, month, day, year)


def date(scene: Scene, month: int, day: int, year: int | None = None) -> Period | None:
    if day > 31 and year is None:
        return None
    return _yearly(scene, lambda year: around(_midnight(scene, year, month, day), "day"), year)


def slashed(scene: Scene, month: int, day: int, year: int | None = None) -> Period | None:
    """ "4/22" is as likely to be a score or a fraction, unless it is written "04/22"."""
    if month > 12:
        month, day = day, month
    written = scene.text[scene.opening.first : scene.closing.last]
    if not (1 <= month <= 12 and 1 <= day <= 31) or written == "24/7":
        return None
    found = date(scene, month, day, year)
    if found is None or year or written.startswith("0") or "/0" in written:
        return found
    if written == scene.text or (day > 12 and scene.lean == FUTURE):
        return found
    if is_content(scene.closing.after) and day <= 12:
        return None
    return found._replace(needs=_ON)


def dashed(scene: Scene, month: int, day: int) -> Period | None:
    """ "On 4-22", but not "on 2-3 servers"."""
    if not 1 <= month <= 12 < day or is_content(scene.closing.after):
        return None
    found = date(scene, month, day)
    return found and found._replace(needs=frozenset({"on"}))


def month(
    scene: Scene, month: int, year: int | None = None, which: int | None = None
) -> Period | None:
    if not 1 <= month <= 12:
        return None
    return _yearly(scene, lambda year: _months(scene, year, month, 1, "month"), year, which)


def month_in_figures(scene: Scene, number: int, year: int) -> Period | None:
    """ "2011-12" may be two years, and "1080/2" is a sum."""
    is_plausible = 1900 <= year <= scene.anchor.year + _YEARS_AHEAD and year % 100 + 1 != number
    return month(scene, number, year) if is_plausible else None


def doubtful_month(scene: Scene, number: int) -> Period | None:
    """April, May and June are people too: "a gift for June", but "planned for June"."""
    found = month(scene, number)
    is_name = number in _ALSO_NAMES and scene.lean != FUTURE and not scene.asking
    return found and found._replace(needs=_NEAR - {"from", "for", "by"} if is_name else _NEAR)


def season(scene: Scene, first: int, year: int | None = None, which: int | None = None) -> Period:
    """Meteorological seasons of the northern hemisphere."""
    found = _yearly(scene, lambda year: _months(scene, year, first, 3, "season"), year, which)
    return found._replace(needs=_IN | {"over"}) if year is None and which is None else found


def quarter(scene: Scene, number: int, year: int | None = None) -> Period | None:
    if not 1 <= number <= 4:
        return None
    found = _yearly(scene, lambda year: _months(scene, year, number * 3 - 2, 3, "quarter"), year)
    return found._replace(needs=_NEAR) if year is None else found


def half(scene: Scene, number: int, year: int) -> Period | None:
    return _months(scene, year, number * 6 - 5, 6, "quarter") if number in (1, 2) else None


def year(scene: Scene, number: int) -> Period:
    number = _full_year(scene, number)
    is_recent = 1900 <= number <= scene.anchor.year + _YEARS_AHEAD
    found = around(_midnight(scene, number), "year")
    if len(scene.text) < _LONGEST_LONE_YEAR and scene.text.strip(" .?") == str(number):
        return found
    return found._replace(needs=_RECENT_YEAR if is_recent else _IN | {"year"})


def decade(scene: Scene, number: int, century: int | None = None) -> Period | None:
    """Without "the" or its century, "30s" is a timeout and "her 30s" an age."""
    if century is not None:
        number += century * 100
    elif number < 100:
        if scene.opening.kind != "the" or scene.closing.after in ("timeout", "limit", "delay"):
            return None
        number = scene.anchor.year - (scene.anchor.year - number) % 100
    found = around(_midnight(scene, number), "decade")
    return found._replace(needs=_NEAR | {"early", "mid", "late"})


def century(scene: Scene, number: int) -> Period:
    return around(_midnight(scene, (number - 1) * 100), "century")


def week_number(scene: Scene, number: int, year: int | None = None) -> Period | None:
    """Without a year, "week 2" is more often the second week of a course or a plan."""
    if not 1 <= number <= 53 or (year is None and number < 10):
        return None
    monday = datetime.fromisocalendar(year or scene.anchor.year, number, 1)
    return around(monday.replace(tzinfo=scene.anchor.tzinfo), "week")


def day_of_month(scene: Scene, day: int, weekday: int | None = None) -> Period | None:
    if not 1 <= day <= 31 or (weekday is None and is_content(scene.closing.after)):
        return None
    options = []
    for count in range(-2, 3):
        with suppress(ValueError):
            first = shift(around(scene.anchor, "month").start, count, "month")
            options.append(around(first.replace(day=day), "day"))
    if weekday is not None:
        matching = [option for option in options if option.start.weekday() == weekday]
        return _choose(scene, matching or options)
    needs = _ON if day <= 3 else _ON | {"for", "before", "after"}
    return _choose(scene, options)._replace(repeats="month", needs=needs)


def nth_weekday(scene: Scene, nth: int, weekday: int) -> Period:
    """With no month named, it is this month's, unless it is "my first Monday at work"."""
    if scene.opening.before in ("my", "our", "his", "her", "their", "your"):
        raise ValueError("not counted from the start of a month")
    return relative.nth_weekday(scene, nth, weekday, around(scene.anchor, "month"))


def counted_weekday(scene: Scene, count: int, number: int) -> Period:
    """ "Two Sundays from now", "three Fridays ago"."""
    if scene.closing.kind == "ago":
        return moved(weekday(scene, number, -1), 1 - count, "week")
    return moved(coming_weekday(scene, number), count - 1, "week")


def weekday(scene: Scene, number: int, which: int | None = None) -> Period:
    """ "Last Friday" is the latest one; "next Friday" is the one in next week."""
    today = around(scene.anchor, "day")
    ahead = number - scene.anchor.weekday()
    if which == 1:
        return days_of(today, ahead + 7)
    lean = PAST if which == -1 else scene.lean
    if which == 0 and (ahead == 0 or not lean):
        return days_of(today, ahead % 7)
    found = days_of(today, ahead % 7 - 7 if lean == PAST else ahead % 7)
    return found._replace(repeats="week") if which is None else found


def coming_weekday(scene: Scene, number: int) -> Period:
    return days_of(around(scene.anchor, "day"), (number - scene.anchor.weekday()) % 7 or 7)


def weekend(scene: Scene, which: int | None = None) -> Period:
    current = days_of(around(scene.anchor, "week"), 5, 2)._replace(precision="weekend")
    if which:
        return moved(current, which, "week")
    is_over = scene.lean == PAST and scene.anchor < current.start
    return moved(current, -1, "week") if is_over else current
