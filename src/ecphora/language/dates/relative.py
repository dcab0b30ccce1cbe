"""Resolve dates that count from now or from another date, and parts and ranges of dates."""

from datetime import datetime, timedelta

from ecphora.language.dates.periods import (
    SECONDS,
    Length,
    Period,
    around,
    days_of,
    moved,
    shift,
    shift_by,
)
from ecphora.language.dates.rewriting import Scene
from ecphora.language.dates.tense import FUTURE, PAST

Clock = tuple[int, int | None]

_HOURS = {"morning": (5, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 29)}
_FEW = 3
_LONGEST_COUNT_OF_WORKDAYS = 400


def today(scene: Scene, offset: int = 0) -> Period:
    return days_of(around(scene.anchor, "day"), offset)


def calendar_unit(scene: Scene, which: int, unit: str) -> Period | None:
    """ "Last week". But "my last day" and "a last minute change" are no dates."""
    if unit == "day" and (which == 0 or (which == 1 and scene.lean == FUTURE)):
        return today(scene, which)
    if unit in ("second", "minute", "day") or scene.opening.before in ("my", "his", "her", "our"):
        return None
    return around(shift(scene.anchor, which, unit), unit)


def after_next(scene: Scene, unit: str, which: int) -> Period:
    return around(shift(scene.anchor, 2 * which, unit), unit)


def ago(scene: Scene, length: Length) -> Period:
    return _counted(scene.anchor, length, -1)


def ahead(scene: Scene, length: Length) -> Period | None:
    """In a story, "two days later" counts from the story; "built in 3 days" is a duration."""
    lean = scene.lean
    is_brief = length[-1][1] in SECONDS
    if lean == PAST or (is_brief and lean != FUTURE):
        return None
    return _counted(scene.anchor, length, 1)


def _counted(origin: datetime, length: Length, direction: int) -> Period:
    """As precise as the last unit named: "two years ago" is a year, not a day."""
    return around(shift_by(origin, length, direction), length[-1][1])


def a_few_ago(scene: Scene, unit: str = "day") -> Period:
    earliest = around(shift(scene.anchor, -_FEW - 2, unit), unit)
    return earliest._replace(end=around(shift(scene.anchor, -2, unit), unit).end)


def few(scene: Scene, unit: str) -> Length:
    return ((_FEW, unit),)


def workdays(scene: Scene, count: int) -> Length | None:
    if count > _LONGEST_COUNT_OF_WORKDAYS:
        return None
    days = 0
    while count:
        days += 1
        count -= (scene.anchor.weekday() + days) % 7 < 5
    return ((days, "day"),)


def from_date(scene: Scene, length: Length, way: str, origin: Period | None = None) -> Period:
    direction = -1 if way == "before" else 1
    if origin is None and length[-1][1] not in ("day", "week", "fortnight"):
        return _counted(scene.anchor, length, direction)
    return around(shift_by(origin.start if origin else scene.anchor, length, direction), "day")


def lasting(scene: Scene, length: Length, origin: Period) -> Period:
    return Period(origin.start, shift_by(origin.start, length, 1), "day")


def stretch(scene: Scene, which: int, length: Length) -> Period:
    """ "The past 3 weeks" runs up to today, and "the next 3 days" from tomorrow."""
    other = shift_by(scene.anchor, length, which)
    if length[-1][1] in SECONDS:
        return Period(min(scene.anchor, other), max(scene.anchor, other), "minute")
    if which < 0:
        return Period(around(other, "day").start, today(scene).end, "day")
    return Period(today(scene).end, around(other, "day").end, "day")


def stretch_of_one(scene: Scene, which: int, unit: str) -> Period | None:
    """ "In the last week". But "the next day" of a story and "the last week of term" are not."""
    if scene.closing.after == "of" or unit in ("second", "minute"):
        return None
    if unit == "day" and which == 1:
        return today(scene, 1) if scene.lean == FUTURE else None
    if unit == "day" and scene.opening.before not in ("in", "over", "within", "during"):
        return None
    return stretch(scene, which, ((1, unit),))


def within(scene: Scene, length: Length) -> Period | None:
    """Without a future tense, "within 5 days" is a rule rather than a date."""
    if scene.lean != FUTURE:
        return None
    found = stretch(scene, 1, length)
    return found._replace(start=min(found.start, around(scene.anchor, found.precision).start))


def less_than(scene: Scene, length: Length, origin: Period | None = None) -> Period:
    return lasting(scene, length, origin or today(scene))


def part_of_unit(scene: Scene, side: str, unit: str) -> Period:
    """ "Earlier this week", "the rest of the year"."""
    whole = around(scene.anchor, unit)
    now = around(scene.anchor, "hour" if unit == "day" else "day")
    if side == "earlier":
        return Period(whole.start, now.end, now.precision)
    return Period(now.start, whole.end, now.precision)


def edge(scene: Scene, side: str, whole: Period) -> Period:
    """ "Early" and "late" are halves of a week or a month, and thirds of anything longer."""
    if whole.precision in ("week", "month"):
        size = (whole.end - whole.start).days
        halves = {"early": (0, size // 2), "mid": (size // 4, size - size // 4)}
        first, last = halves.get(side, (size // 2, size))
        return days_of(whole, first, last - first)._replace(repeats=whole.repeats)
    months = (whole.end.year - whole.start.year) * 12 + whole.end.month - whole.start.month
    if months < 3:
        return whole
    start = shift(whole.start, ("early", "mid", "late").index(side) * months // 3, "month")
    return Period(start, shift(start, months // 3, "month"), "month", whole.repeats)


def edge_of_unit(scene: Scene, side: str, unit: str) -> Period | None:
    return None if unit == "day" else edge(scene, side, around(scene.anchor, unit))


def nth_day(scene: Scene, day: int, month: Period) -> Period:
    start = month.end - timedelta(days=1) if day == -1 else month.start.replace(day=day)
    return around(start, "day")


def nth_weekday(scene: Scene, nth: int, weekday: int, month: Period) -> Period:
    first = (weekday - month.start.weekday()) % 7
    days = range(first, (month.end - month.start).days, 7)
    if not (nth == -1 or 1 <= nth <= len(days)):
        raise ValueError("the month has no such day")
    return days_of(month, days[-1 if nth == -1 else nth - 1])


def nth_week(scene: Scene, nth: int, whole: Period) -> Period:
    """A week belongs to the month or year that holds its Thursday, as in ISO 8601."""
    return around(nth_weekday(scene, nth, 3, whole).start, "week")


def nth_weekend(scene: Scene, nth: int, whole: Period) -> Period:
    return days_of(nth_weekday(scene, nth, 5, whole), 0, 2)._replace(precision="weekend")


def unit_of(scene: Scene, unit: str, day: Period) -> Period:
    return around(day.start, unit)


def weekday_of(scene: Scene, weekday: int, week: Period, last: int | None = None) -> Period:
    return days_of(week, weekday, 1 if last is None else (last - weekday) % 7 + 1)


def day_part(scene: Scene, part: str, day: Period | None = None, which: int = 0) -> Period:
    day = day or today(scene, which)
    if day.end - day.start > timedelta(days=1):
        return day
    first, last = _HOURS[part]
    return Period(day.start + timedelta(hours=first), day.start + timedelta(hours=last), "hour")


def clock(scene: Scene, time: int | Clock, meridiem: str) -> Clock | None:
    hour, minute = (time, None) if isinstance(time, int) else time
    return (hour % 12 + (12 if meridiem == "pm" else 0), minute) if 1 <= hour <= 12 else None


def at_time(scene: Scene, day: Period, time: Clock) -> Period:
    hour, minute = time
    moment = day.start.replace(hour=hour, minute=minute or 0)
    return around(moment, "hour" if minute is None else "minute")


def between(scene: Scene, left: Period | None = None, right: Period | None = None) -> Period | None:
    """A range takes in both its ends. An end with no year, month or week borrows the other's."""
    if left is None and right is None:
        return None
    left, right = left or today(scene), right or today(scene)
    if scene.opening.kind not in ("from", "between") and _is_a_move(scene):
        return None
    if left.precision == right.precision == "year" and left.needs and _are_amounts(left, right):
        return None
    if left.repeats and not right.repeats:
        left = _latest_before(left, right.end, left.repeats)
    elif right.repeats:
        right = moved(_latest_before(right, left.start, right.repeats), 1, right.repeats)
    if right.start < left.start or (scene.opening.kind == "from" and _is_a_move(scene)):
        return None
    finer = min(left, right, key=lambda period: period.end - period.start)
    return Period(left.start, right.end, finer.precision)


def _is_a_move(scene: Scene) -> bool:
    """ "Moved from Monday to Friday" names two days, and nothing between them."""
    lead_in = scene.text[max(0, scene.opening.first - 40) : scene.opening.first].lower()
    return any(verb in lead_in for verb in ("moved", "pushed", "changed", "resched", "postponed"))


def _are_amounts(left: Period, right: Period) -> bool:
    years = (left.start.year, right.start.year)
    return all(year % 100 == 0 for year in years) or not {1024, 2048}.isdisjoint(years)


def _latest_before(period: Period, limit: datetime, unit: str) -> Period:
    days = {"week": 7, "month": 30.44, "year": 365.25}[unit]
    count = int((limit - period.start).days // days) + 2
    while (found := moved(period, count, unit)).start >= limit:
        count -= 1
    return found
