"""The grammar of English dates. Rules apply in order, so small pieces come first.

CAPITALS and lower-case words are kinds of token from the lexer; Capitalised kinds are made here.
"""

from ecphora.language.dates import named, relative
from ecphora.language.dates.periods import Period
from ecphora.language.dates.rewriting import Grammar, Rule, Scene

_CLASSES = {
    "month_name": "MONTH PLAIN_MONTH",
    "day_number": "NUMBER NTH",
    "count": "NUMBER YEAR",
    "unit": "UNIT day week month quarter year century",
    "calendar_unit": "day week month quarter year",
    "which": "last past this next coming",
    "either_way": "last past next coming",
    "place": "NTH last",
    "side": "earlier later rest",
    "way": "from after before",
    "hour": "NUMBER CLOCK",
    "weekdays": "WEEKDAY WEEKDAYS",
    "any_year": "YEAR NAMED_YEAR",
    "mark": "dash slash",
    "until": "to dash",
    "long": "Week Month Year Period",
    "date": "Day Week Month Year Period",
}


def _compound(scene: Scene, tens: int, ones: int) -> int | None:
    is_spelt = scene.text[scene.opening.first].isalpha()
    return tens + ones if is_spelt and tens in range(20, 100, 10) and 1 <= ones <= 9 else None


def _spoken_year(scene: Scene, century: int, rest: int, last: int | None = None) -> int | None:
    """ "Nineteen seventy", "nineteen zero one"."""
    if not scene.text[scene.opening.first].isalpha() or not 17 <= century <= 20:
        return None
    if last is not None:
        return century * 100 + last if rest == 0 and last < 10 else None
    return century * 100 + rest if 10 <= rest < 100 else None


def _thousands(scene: Scene, thousands: int, hundreds: int = 0, rest: int = 0) -> int | None:
    year = thousands * 1000 + hundreds * 100 + rest
    return year if 1000 <= year < 2200 else None


def _days(
    scene: Scene, first: int, last: int, month: int | Period, year: int | None = None
) -> Period | None:
    """ "4 to 22 January"."""
    if not 1 <= first < last <= 31:
        return None
    if isinstance(month, Period):
        year = month.start.year
        month = month.start.month
    end = named.date(scene, month, last, year)
    return end and Period(end.start.replace(day=first), end.end, "day")


def _weekend_after_next(scene: Scene, which: int) -> Period:
    return named.weekend(scene, 2 * which)


def _year_number(scene: Scene, which: int) -> int:
    return scene.anchor.year + which


def _bare_year(scene: Scene, number: int) -> Period:
    is_named = scene.closing.kind == "NAMED_YEAR"
    found = named.year(scene, number)
    return found._replace(needs=None) if is_named else found


_YEAR = "((comma|of|mark|in)? year=any_year)"
_WEEKDAY = "(WEEKDAY comma? the?)?"
_DAYS = "first=day_number (until|and) the? last=day_number"

_NUMBERS = [
    Rule("tens=NUMBER dash? ones=NUMBER", _compound, "NUMBER"),
    Rule("tens=NUMBER dash? ones=NTH", _compound, "NTH"),
    Rule(
        "thousands=NUMBER thousand (hundreds=NUMBER hundred)? (and? rest=NUMBER)?",
        _thousands,
        "YEAR",
    ),
    Rule("century=NUMBER rest=NUMBER last=NUMBER", _spoken_year, "YEAR"),
    Rule("century=NUMBER rest=NUMBER", _spoken_year, "YEAR"),
    Rule("time=hour meridiem=MERIDIEM", relative.clock, "CLOCK"),
]

_LENGTHS = [
    Rule("a? few unit=unit (ago|back)", relative.a_few_ago),
    Rule("the other day", relative.a_few_ago),
    Rule("count=NUMBER working day", relative.workdays, "Length"),
    Rule("count=count unit=unit", lambda scene, count, unit: ((count, unit),), "Length"),
    Rule("a? couple of? unit=unit", lambda scene, unit: ((2, unit),), "Length"),
    Rule("a? few unit=unit", relative.few, "Length"),
    Rule("half a unit=UNIT", lambda scene, unit: ((30, "minute"),), "Length"),
    Rule("a unit=unit", lambda scene, unit: ((1, unit),), "Length"),
    # Each pass joins pairs, so two of them join up to four parts.
    *[Rule("one=Length (comma|and)? two=Length", lambda scene, one, two: one + two, "Length")] * 2,
]

_NAMED = [
    Rule("moment=STAMP", named.stamp),
    Rule(f"{_WEEKDAY} numbers=FIGURES", named.figures),
    Rule("the? side=side (of|in)? (the|this|my)? unit=calendar_unit", relative.part_of_unit),
    Rule("(?<! the) which=which year (?! of)", _year_number, "NAMED_YEAR"),
    Rule("year=YEAR mark month=month_name mark day=NUMBER", named.date),
    Rule(f"(from|between)? the? {_DAYS} of? month=month_name {_YEAR}?", _days),
    Rule(
        f"(from|between)? month=month_name (from|between)? {_DAYS} (?! month_name) {_YEAR}?", _days
    ),
    Rule(f"from first=day_number to month=month_name last=day_number {_YEAR}?", _days),
    Rule("day=NUMBER mark month=month_name mark year=NUMBER", named.date),
    Rule(
        f"{_WEEKDAY} the? day=day_number (of|mark)? month=month_name (?! day_number) {_YEAR}?",
        named.date,
    ),
    Rule(f"{_WEEKDAY} month=month_name (the|mark)? day=day_number {_YEAR}?", named.date),
    Rule(f"{_WEEKDAY} month=NUMBER slash day=NUMBER (comma year=YEAR)?", named.slashed),
    Rule("month=NUMBER dash day=NUMBER", named.dashed),
    Rule("year=YEAR mark number=NUMBER", named.month_in_figures),
    Rule("number=NUMBER mark year=YEAR", named.month_in_figures),
    Rule(f"month=month_name {_YEAR}", named.month),
    Rule("year=YEAR comma? month=month_name", named.month),
    Rule("this? which=which month=month_name", named.month),
    Rule("month=PLAIN_MONTH", named.month),
    Rule("number=MONTH", named.doubtful_month),
    Rule("this? which=which first=SEASON", named.season),
    Rule(f"the? first=SEASON {_YEAR}?", named.season),
    Rule("year=YEAR dash? number=QUARTER", named.quarter),
    Rule(f"number=QUARTER {_YEAR}?", named.quarter),
    Rule(f"the? number=NTH quarter {_YEAR}", named.quarter),
    Rule("year=YEAR dash? number=HALF", named.half),
    Rule(f"number=HALF {_YEAR}", named.half),
    Rule(f"the? number=NTH half {_YEAR}", named.half),
    Rule("the? century=NUMBER? number=DECADE", named.decade),
    Rule("the? number=NTH century", named.century),
    Rule(f"week number=NUMBER {_YEAR}?", named.week_number),
    Rule("number=any_year", _bare_year),
]

_RELATIVE = [
    Rule("length=Length (ago|back)", relative.ago),
    Rule("the? day before offset=TODAY", lambda scene, offset: relative.today(scene, offset - 1)),
    Rule("the? day after offset=TODAY", lambda scene, offset: relative.today(scene, offset + 1)),
    Rule("offset=TODAY", relative.today),
    Rule(
        "the? unit=calendar_unit (after|before) the? which=either_way (?! unit|WEEKDAY)",
        relative.after_next,
    ),
    Rule("the? nth=place week (of|in)? whole=long", relative.nth_week),
    Rule("the? nth=place weekend (of|in) whole=long", relative.nth_weekend),
    Rule("within the? (next|coming) length=Length", relative.within),
    Rule("(the|this)? which=either_way length=Length", relative.stretch),
    Rule("(the|this) which=past unit=unit", relative.stretch_of_one),
    Rule("the which=last unit=unit", relative.stretch_of_one),
    Rule("the which=next unit=unit", relative.stretch_of_one),
    Rule("(?<! the) (the (?= coming|this))? this? which=which unit=unit", relative.calendar_unit),
    Rule("the? weekend (after|before) the? which=either_way", _weekend_after_next),
    Rule("count=NUMBER weekend ago", lambda scene, count: named.weekend(scene, -count)),
    Rule("this? which=which weekend", named.weekend),
    Rule("(the|on) weekend", named.weekend),
]

_PARTS = [
    # Again, as "next month" has only now become a month.
    Rule("the? nth=place week (of|in) whole=long", relative.nth_week),
    Rule("the? nth=place weekday=WEEKDAY (of|in) month=Month", relative.nth_weekday),
    Rule(f"(from|between)? the? {_DAYS} (of|in)? month=Month", _days),
    Rule("the? day=place day? of month=Month", relative.nth_day),
    Rule("week=Week (from|between) weekday=WEEKDAY (until|and) last=WEEKDAY", relative.weekday_of),
    Rule("weekday=WEEKDAY (of|comma)? week=Week", relative.weekday_of),
    Rule("week=Week (on|comma)? weekday=WEEKDAY", relative.weekday_of),
    Rule("weekday=WEEKDAY comma? the day=day_number", named.day_of_month),
    Rule("weekday=WEEKDAY day=NTH", named.day_of_month),
    Rule("the? nth=NTH weekday=WEEKDAY", named.nth_weekday),
    Rule("the day=day_number", named.day_of_month),
    Rule("count=NUMBER number=weekdays (ago|later|from now)", named.counted_weekday),
    Rule("this? coming number=WEEKDAY", named.coming_weekday),
    Rule("this? which=which number=WEEKDAY", named.weekday),
    Rule("number=WEEKDAY", named.weekday),
    Rule("the? unit=calendar_unit (of|starting|EDGE) on? day=Day", relative.unit_of),
    Rule("the? side=EDGE (of|in|dash)? whole=long", relative.edge),
    Rule("the? side=EDGE of the? unit=calendar_unit", relative.edge_of_unit),
]

_COUNTED = [
    Rule("for length=Length comma? (starting (from|on)?|from) origin=Day", relative.lasting),
    Rule("within length=Length (from (now|Day))?", relative.within),
    Rule("less than length=Length (from|after) (now|origin=Day)", relative.less_than),
    Rule("length=Length way=way (now|origin=Day)", relative.from_date),
    Rule("in length=Length", relative.ahead),
    Rule("length=Length (later|hence|in the future)", relative.ahead),
]

_TIMES = [
    Rule("tonight", lambda scene: relative.day_part(scene, "night")),
    Rule("day=Day comma? (in the|at)? EDGE? dash? part=DAYPART", relative.day_part),
    Rule("part=DAYPART (of|on|comma)? day=Day", relative.day_part),
    Rule("(?<! the) which=which part=DAYPART", relative.day_part),
    Rule("day=Day comma? at? time=CLOCK (?! until|and)", relative.at_time),
    Rule("(?<! until|and) time=CLOCK (on|comma)? day=Day", relative.at_time),
]

_RANGES = [
    Rule("between (now|left=date) (and|until) (now|right=date)", relative.between),
    Rule("from? (now|left=date) until (now|right=date)", relative.between),
]

GRAMMAR = Grammar(
    _CLASSES, [*_NUMBERS, *_LENGTHS, *_NAMED, *_RELATIVE, *_PARTS, *_COUNTED, *_TIMES, *_RANGES]
)
