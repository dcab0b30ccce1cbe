"""The rules that merge tokens into dates. They apply in order, so the smallest pieces come first.

`rewriting` explains the pattern syntax. A term in a pattern is one of:

- a kind of token from `vocabulary` or `lexer`: MONTH, NUMBER, or a literal word such as `the`;
- a kind that an earlier rule makes: RELATIVE_YEAR, Duration, Day, Week, Month, Year or Period;
- a name from `_KIND_GROUPS`, which matches any of several kinds.

The comment above each rule is an example of what it matches.
"""

from functools import partial

from ecphora.language.dates import named, numbers, relative
from ecphora.language.dates.rewriting import Grammar, Rule

_KIND_GROUPS = {
    "month_name": "MONTH UNAMBIGUOUS_MONTH",
    "day_number": "NUMBER ORDINAL",
    "any_number": "NUMBER YEAR",
    "any_unit": "UNIT day week month quarter year century",
    "calendar_unit": "day week month quarter year",
    "last_this_next": "last past this next coming",
    "last_or_next": "last past next coming",
    "ordinal_or_last": "ORDINAL last",
    "earlier_or_later": "earlier later rest",
    "before_or_after": "from after before",
    "number_or_clock": "NUMBER CLOCK",
    "any_weekday": "WEEKDAY PLURAL_WEEKDAY",
    "any_year": "YEAR RELATIVE_YEAR",
    "separator": "dash slash",
    "to_or_dash": "to dash",
    "long_period": "Week Month Year Period",
    "any_period": "Day Week Month Year Period",
}

_YEAR = "((comma|of|separator|in)? year=any_year)"  # ", 2019" or "of last year"
_LEADING_WEEKDAY = "(WEEKDAY comma? the?)?"  # the "Monday, the" of "Monday, the 3rd of March"
_DAY_RANGE = "first=day_number (to_or_dash|and) the? last=day_number"  # "4 to 22"

_NUMBER_RULES = [
    # twenty-one
    Rule("tens=NUMBER dash? ones=NUMBER", numbers.tens_and_ones, "NUMBER"),
    # twenty-first
    Rule("tens=NUMBER dash? ones=ORDINAL", numbers.tens_and_ones, "ORDINAL"),
    # two thousand and nine
    Rule(
        "thousands=NUMBER thousand (hundreds=NUMBER hundred)? (and? rest=NUMBER)?",
        numbers.year_in_thousands,
        "YEAR",
    ),
    # nineteen zero one
    Rule("century=NUMBER rest=NUMBER last_digit=NUMBER", numbers.spoken_year, "YEAR"),
    # nineteen seventy
    Rule("century=NUMBER rest=NUMBER", numbers.spoken_year, "YEAR"),
    # 3:30 pm
    Rule("time=number_or_clock am_or_pm=AM_OR_PM", numbers.twelve_hour_time, "CLOCK"),
]

_DURATION_RULES = [
    # a few weeks ago
    Rule("a? few unit=any_unit (ago|back)", relative.a_few_ago),
    # the other day
    Rule("the other day", relative.a_few_ago),
    # 5 working days
    Rule("count=NUMBER working day", numbers.working_days, "Duration"),
    # 3 weeks
    Rule("count=any_number unit=any_unit", numbers.duration, "Duration"),
    # a couple of days
    Rule("a? couple of? unit=any_unit", partial(numbers.duration, count=2), "Duration"),
    # a few days
    Rule("a? few unit=any_unit", partial(numbers.duration, count=3), "Duration"),
    # half an hour
    Rule("half a UNIT", partial(numbers.duration, count=30, unit="minute"), "Duration"),
    # a week
    Rule("a unit=any_unit", partial(numbers.duration, count=1), "Duration"),
    # 2 years and 1 month
    Rule("first=Duration (comma|and)? second=Duration", numbers.joined_durations, "Duration"),
    # 1 year, 2 months and 3 days (the rule above joins pairs, so a second pass joins the pairs)
    Rule("first=Duration (comma|and)? second=Duration", numbers.joined_durations, "Duration"),
]

_NAMED_DATE_RULES = [
    # 2026-03-02T09:30Z
    Rule("moment=TIMESTAMP", named.timestamp),
    # Monday, 2026-03-02
    Rule(f"{_LEADING_WEEKDAY} parts=NUMERIC_DATE", named.numeric_date),
    # earlier this year (must run before the next rule, which would consume "this year")
    Rule(
        "the? side=earlier_or_later (of|in)? (the|this|my)? unit=calendar_unit",
        relative.earlier_or_later_in_unit,
    ),
    # last year
    Rule("(?<! the) offset=last_this_next year (?! of)", numbers.relative_year, "RELATIVE_YEAR"),
    # 2026-Mar-02
    Rule("year=YEAR separator month=month_name separator day=NUMBER", named.date),
    # from 4 to 22 January
    Rule(f"(from|between)? the? {_DAY_RANGE} of? month=month_name {_YEAR}?", named.days_of_month),
    # January 4 to 22
    Rule(
        f"(from|between)? month=month_name (from|between)? {_DAY_RANGE} (?! month_name) {_YEAR}?",
        named.days_of_month,
    ),
    # from 4 to January 22
    Rule(
        f"from first=day_number to month=month_name last=day_number {_YEAR}?", named.days_of_month
    ),
    # 02-Mar-26
    Rule("day=NUMBER separator month=month_name separator year=NUMBER", named.date),
    # Monday, the 2nd of March 2026
    Rule(
        f"{_LEADING_WEEKDAY} the? day=day_number (of|separator)? month=month_name "
        f"(?! day_number) {_YEAR}?",
        named.date,
    ),
    # March 2, 2026
    Rule(
        f"{_LEADING_WEEKDAY} month=month_name (the|separator)? day=day_number {_YEAR}?", named.date
    ),
    # on 4/22
    Rule(
        f"{_LEADING_WEEKDAY} month=NUMBER slash day=NUMBER (comma year=YEAR)?",
        named.date_with_slash,
    ),
    # on 4-22
    Rule("month=NUMBER dash day=NUMBER", named.date_with_dash),
    # 2026-03
    Rule("year=YEAR separator month=NUMBER", named.numeric_month),
    # 03/2026
    Rule("month=NUMBER separator year=YEAR", named.numeric_month),
    # March 2026
    Rule(f"month=month_name {_YEAR}", named.whole_month),
    # 2026, March
    Rule("year=YEAR comma? month=month_name", named.whole_month),
    # last March
    Rule("this? offset=last_this_next month=month_name", named.whole_month),
    # January
    Rule("month=UNAMBIGUOUS_MONTH", named.whole_month),
    # in June
    Rule("month=MONTH", named.ambiguous_month),
    # last summer
    Rule("this? offset=last_this_next first_month=SEASON", named.season),
    # the summer of 2019
    Rule(f"the? first_month=SEASON {_YEAR}?", named.season),
    # 2025-Q3
    Rule("year=YEAR dash? number=QUARTER", named.quarter),
    # Q3 2025
    Rule(f"number=QUARTER {_YEAR}?", named.quarter),
    # the third quarter of 2025
    Rule(f"the? number=ORDINAL quarter {_YEAR}", named.quarter),
    # 2025 H1
    Rule("year=YEAR dash? number=HALF", named.half_year),
    # H1 2025
    Rule(f"number=HALF {_YEAR}", named.half_year),
    # the first half of 2025
    Rule(f"the? number=ORDINAL half {_YEAR}", named.half_year),
    # the nineteen seventies
    Rule("the? century=NUMBER? first_year=DECADE", named.decade),
    # the 19th century
    Rule("the? number=ORDINAL century", named.century),
    # week 23 of 2025
    Rule(f"week number=NUMBER {_YEAR}?", named.numbered_week),
    # in 2019
    Rule("year=any_year", named.whole_year),
]

_RELATIVE_DATE_RULES = [
    # 3 days ago
    Rule("duration=Duration (ago|back)", relative.ago),
    # the day before yesterday
    Rule("the? day before offset=RELATIVE_DAY", relative.day_before),
    # the day after tomorrow
    Rule("the? day after offset=RELATIVE_DAY", relative.day_after),
    # yesterday
    Rule("offset=RELATIVE_DAY", relative.day_from_today),
    # the week after next
    Rule(
        "the? unit=calendar_unit (after|before) the? offset=last_or_next (?! any_unit|WEEKDAY)",
        relative.two_units_away,
    ),
    # the last week of March
    Rule("the? nth=ordinal_or_last week (of|in)? period=long_period", relative.nth_week),
    # the first weekend in March
    Rule("the? nth=ordinal_or_last weekend (of|in) period=long_period", relative.nth_weekend),
    # we will ship within the next 5 days
    Rule("within the? (next|coming) duration=Duration", relative.within),
    # the past 3 weeks
    Rule("(the|this)? direction=last_or_next duration=Duration", relative.rolling_window),
    # the past week
    Rule("(the|this) direction=past unit=any_unit", relative.rolling_window_of_one_unit),
    # in the last month
    Rule("the direction=last unit=any_unit", relative.rolling_window_of_one_unit),
    # over the next month
    Rule("the direction=next unit=any_unit", relative.rolling_window_of_one_unit),
    # last week
    Rule(
        "(?<! the) (the (?= coming|this))? this? offset=last_this_next unit=any_unit",
        relative.calendar_unit,
    ),
    # the weekend after next
    Rule("the? weekend (after|before) the? offset=last_or_next", named.two_weekends_away),
    # 3 weekends ago
    Rule("count=NUMBER weekend ago", named.weekends_ago),
    # last weekend
    Rule("this? offset=last_this_next weekend", named.weekend),
    # over the weekend
    Rule("(the|on) weekend", named.weekend),
]

_PART_OF_PERIOD_RULES = [
    # the first week of next month (repeats a rule above, which ran before "next month" was read)
    Rule("the? nth=ordinal_or_last week (of|in) period=long_period", relative.nth_week),
    # the last Friday of March
    Rule("the? nth=ordinal_or_last weekday=WEEKDAY (of|in) period=Month", relative.nth_weekday),
    # from the 4th to the 9th of next month
    Rule(f"(from|between)? the? {_DAY_RANGE} (of|in)? month=Month", named.days_of_month),
    # the last day of next month
    Rule("the? nth=ordinal_or_last day? of month=Month", relative.nth_day),
    # next week from Monday to Wednesday
    Rule(
        "week=Week (from|between) weekday=WEEKDAY (to_or_dash|and) last_weekday=WEEKDAY",
        relative.days_of_week,
    ),
    # Tuesday last week
    Rule("weekday=WEEKDAY (of|comma)? week=Week", relative.days_of_week),
    # last week on Tuesday
    Rule("week=Week (on|comma)? weekday=WEEKDAY", relative.days_of_week),
    # Friday the 13th
    Rule("weekday=WEEKDAY comma? the day=day_number", named.day_of_month),
    # Friday 13th
    Rule("weekday=WEEKDAY day=ORDINAL", named.day_of_month),
    # the second Tuesday
    Rule("the? nth=ORDINAL weekday=WEEKDAY", named.nth_weekday_of_this_month),
    # on the 15th
    Rule("the day=day_number", named.day_of_month),
    # two Fridays ago
    Rule("count=NUMBER weekday=any_weekday (ago|later|from now)", named.counted_weekday),
    # this coming Friday
    Rule("this? coming weekday=WEEKDAY", named.coming_weekday),
    # last Friday
    Rule("this? offset=last_this_next weekday=WEEKDAY", named.nearby_weekday),
    # Friday
    Rule("weekday=WEEKDAY", named.nearby_weekday),
    # the week of 9 March
    Rule(
        "the? unit=calendar_unit (of|starting|EARLY_MID_LATE) on? day=Day",
        relative.unit_containing_day,
    ),
    # late 2019
    Rule("the? part=EARLY_MID_LATE (of|in|dash)? period=long_period", relative.part_of_period),
    # the end of the month
    Rule("the? part=EARLY_MID_LATE of the? unit=calendar_unit", relative.part_of_current_unit),
]

_COUNTED_DATE_RULES = [
    # for 3 days starting on Monday
    Rule(
        "for duration=Duration comma? (starting (from|on)?|from) origin=Day",
        relative.period_starting,
    ),
    # we will ship within 5 days
    Rule("within duration=Duration (from (now|Day))?", relative.within),
    # less than 2 weeks from now
    Rule("less than duration=Duration (from|after) (now|origin=Day)", relative.period_starting),
    # 2 days before 9 March
    Rule(
        "duration=Duration preposition=before_or_after (now|origin=Day)", relative.counted_from_day
    ),
    # in 3 days
    Rule("in duration=Duration", relative.ahead),
    # 3 days later
    Rule("duration=Duration (later|hence|in the future)", relative.ahead),
]

_TIME_OF_DAY_RULES = [
    # tonight
    Rule("tonight", partial(relative.part_of_day, part="night")),
    # Monday in the morning
    Rule("day=Day comma? (in the|at)? EARLY_MID_LATE? dash? part=DAY_PART", relative.part_of_day),
    # morning of 9 March
    Rule("part=DAY_PART (of|on|comma)? day=Day", relative.part_of_day),
    # last night
    Rule("(?<! the) offset=last_this_next part=DAY_PART", relative.part_of_day),
    # tomorrow at 3pm
    Rule("day=Day comma? at? time=CLOCK (?! to_or_dash|and)", relative.time_on_day),
    # 09:15 on Monday
    Rule("(?<! to_or_dash|and) time=CLOCK (on|comma)? day=Day", relative.time_on_day),
]

_RANGE_RULES = [
    # between March and June 2019
    Rule("between (now|first=any_period) (and|to_or_dash) (now|last=any_period)", relative.between),
    # from Monday to Wednesday
    Rule("from? (now|first=any_period) to_or_dash (now|last=any_period)", relative.between),
]

GRAMMAR = Grammar(
    _KIND_GROUPS,
    [
        *_NUMBER_RULES,
        *_DURATION_RULES,
        *_NAMED_DATE_RULES,
        *_RELATIVE_DATE_RULES,
        *_PART_OF_PERIOD_RULES,
        *_COUNTED_DATE_RULES,
        *_TIME_OF_DAY_RULES,
        *_RANGE_RULES,
    ],
)
