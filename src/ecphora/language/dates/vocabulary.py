"""The words that dates are made of, and what each word means."""

from typing import Any, NamedTuple

from ecphora.language.grammar import word_set

PLAUSIBLE_YEARS = range(1000, 2200)


class Meaning(NamedTuple):
    """What a word means in a date. "March" is the kind MONTH with the value 3."""

    kind: str
    """What grammar rules match on: a category in capitals, or a word in lower case ("ago")."""
    value: Any
    """What a rule's function is given."""


class ClockTime(NamedTuple):
    """The value of a CLOCK token."""

    hour: int
    minute: int | None
    """None if only the hour was written: "3pm" covers an hour, and "3:00pm" covers a minute."""


class YearMonthDay(NamedTuple):
    """The value of a NUMERIC_DATE token. It may be impossible, or have a two-digit year."""

    year: int
    month: int
    day: int


def _numbered(kind: str, words: str, first: int = 0, step: int = 1) -> dict[str, Meaning]:
    """Words whose values count up from `first`. A slash joins the spellings of one word."""
    return {
        spelling: Meaning(kind, first + index * step)
        for index, spellings in enumerate(words.split())
        for spelling in spellings.split("/")
    }


def _named(kind: str, words: str) -> dict[str, Meaning]:
    """Words whose value is their first spelling: "hour/hours/hr" all have the value "hour"."""
    groups = [spellings.split("/") for spellings in words.split()]
    return {spelling: Meaning(kind, group[0]) for group in groups for spelling in group}


def _literal(words: str) -> dict[str, Meaning]:
    """Words that grammar rules name directly: both kind and value are the first spelling."""
    return {word: Meaning(value, value) for word, (_, value) in _named("", words).items()}


DATE_WORDS: dict[str, Meaning] = {
    **_numbered(
        "MONTH",
        "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug "
        "september/sep/sept october/oct november/nov december/dec",
        first=1,
    ),
    **_numbered(
        "WEEKDAY",
        "monday/mon tuesday/tue/tues wednesday/wed/weds thursday/thu/thur/thurs friday/fri "
        "saturday/sat sunday/sun",
    ),
    **_numbered(
        "PLURAL_WEEKDAY", "mondays tuesdays wednesdays thursdays fridays saturdays sundays"
    ),
    **_numbered(
        "NUMBER",
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen",
    ),
    **_numbered("NUMBER", "twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    **_numbered(
        "ORDINAL",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
        "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
        first=1,
    ),
    "thirtieth": Meaning("ORDINAL", 30),
    "noughties": Meaning("DECADE", 2000),
    **_numbered(
        "DECADE", "twenties thirties forties fifties sixties seventies eighties nineties", 20, 10
    ),
    **_numbered(
        "RELATIVE_DAY", "yesterday/yday today tomorrow/tmrw/tmr/tomorow/tommorow", first=-1
    ),
    # A season's value is its first month.
    **_numbered("SEASON", "spring summer autumn/fall winter", first=3, step=3),
    **_numbered("QUARTER", "q1 q2 q3 q4", first=1),
    **_numbered("HALF", "h1 h2", first=1),
    **_named("UNIT", "minute/minutes/min/mins hour/hours/hr/hrs fortnight/fortnights"),
    **_named("UNIT", "decade/decades"),
    # The singular, "second", is read as an ordinal.
    "seconds": Meaning("UNIT", "second"),
    "secs": Meaning("UNIT", "second"),
    **_literal("day/days week/weeks/wk/wks month/months year/years/yr/yrs quarter/quarters"),
    **_literal("century/centuries weekend/weekends tonight/tonite now half hundred thousand"),
    **_named("DAY_PART", "morning afternoon evening night"),
    **_named("EARLY_MID_LATE", "early/beginning/start mid/middle late/end"),
    **_literal("earlier later rest/remainder ago back hence before after within less than future"),
    **_literal("the my a/an of in on at and from between for few/several couple other"),
    **_literal("to/until/till/til/through/thru starting/commencing working/business"),
    **_named("AM_OR_PM", "am/a.m pm/p.m"),
    "noon": Meaning("CLOCK", ClockTime(12, None)),
    "midday": Meaning("CLOCK", ClockTime(12, None)),
    # The value is how many days, weeks or years away the word points.
    "last": Meaning("last", -1),
    "previous": Meaning("last", -1),
    "past": Meaning("past", -1),
    "this": Meaning("this", 0),
    "current": Meaning("this", 0),
    "next": Meaning("next", 1),
    "coming": Meaning("coming", 1),
    "upcoming": Meaning("coming", 1),
    ",": Meaning("comma", None),
    "/": Meaning("slash", None),
    **dict.fromkeys("-–—", Meaning("dash", None)),
}

_TRIGGER_KINDS = word_set(
    """MONTH WEEKDAY PLURAL_WEEKDAY RELATIVE_DAY SEASON DECADE DAY_PART UNIT QUARTER HALF
    tonight day week month year quarter century weekend"""
)
_WORDS_OF_SPELLED_YEARS = word_set("thousand nineteen twenty")
TRIGGER_WORDS = _WORDS_OF_SPELLED_YEARS | {
    word for word, meaning in DATE_WORDS.items() if meaning.kind in _TRIGGER_KINDS
}
"""Every date has a digit or one of these words, so a text with neither is skipped."""

# These are also common words, so the lexer checks their neighbours: "on sat" but not "we sat".
AMBIGUOUS_WORDS = word_set("may mar sat sun wed mon")
# Unlike "March" or "June", these words are dates even when they stand alone.
UNAMBIGUOUS_MONTHS = word_set("january february july september october november december")

# A number before one of these words is an amount, and not a date: "2000 ms".
WORDS_AFTER_AMOUNTS = word_set(
    """
    ms s sec kb mb gb tb kib mib gib bytes bits px pixels rpm rps qps hz mhz km m cm mm kg g lbs
    miles meters metres feet ft percent dollars euros pounds usd eur times tokens rows lines words
    characters chars steps iterations epochs requests items records files calories points
    """
)

# A number after one of these words is an identifier or a score, and not a date: "port 2019".
WORDS_BEFORE_IDS = word_set(
    """
    version versions v ver port ports line lines build issue ticket pr id pid room page pages
    number no error code rfc iso chapter step score scored rated ratio python node
    """
)
