"""The words that dates are made of, each with its kind and value."""

from typing import Any

from ecphora.language.grammar import word_set

Meaning = tuple[str, Any]


def _numbered(kind: str, names: str, first: int = 0, step: int = 1) -> dict[str, Meaning]:
    """Consecutive values; spellings of one value are joined by a slash."""
    return {
        spelling: (kind, first + place * step)
        for place, name in enumerate(names.split())
        for spelling in name.split("/")
    }


def _named(kind: str, names: str) -> dict[str, Meaning]:
    """The value is the first spelling. Without a kind, so is the kind."""
    groups = [name.split("/") for name in names.split()]
    return {spelling: (kind or group[0], group[0]) for group in groups for spelling in group}


WORDS: dict[str, Meaning] = {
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
    **_numbered("WEEKDAYS", "mondays tuesdays wednesdays thursdays fridays saturdays sundays"),
    **_numbered(
        "NUMBER",
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen",
    ),
    **_numbered("NUMBER", "twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    **_numbered(
        "NTH",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
        "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
        first=1,
    ),
    "thirtieth": ("NTH", 30),
    "noughties": ("DECADE", 2000),
    **_numbered(
        "DECADE", "twenties thirties forties fifties sixties seventies eighties nineties", 20, 10
    ),
    **_numbered("TODAY", "yesterday/yday today tomorrow/tmrw/tmr/tomorow/tommorow", first=-1),
    **_numbered("SEASON", "spring summer autumn/fall winter", first=3, step=3),
    **_numbered("QUARTER", "q1 q2 q3 q4", first=1),
    **_numbered("HALF", "h1 h2", first=1),
    **_named("UNIT", "minute/minutes/min/mins hour/hours/hr/hrs fortnight/fortnights"),
    **_named("UNIT", "decade/decades"),
    "seconds": ("UNIT", "second"),
    "secs": ("UNIT", "second"),
    **_named("", "day/days week/weeks/wk/wks month/months year/years/yr/yrs quarter/quarters"),
    **_named("", "century/centuries weekend/weekends tonight/tonite now half hundred thousand"),
    **_named("DAYPART", "morning afternoon evening night"),
    **_named("EDGE", "early/beginning/start mid/middle late/end"),
    **_named(
        "", "earlier later rest/remainder ago back hence before after within less than future"
    ),
    **_named("", "the my a/an of in on at and from between for few/several couple other"),
    **_named("", "to/until/till/til/through/thru starting/commencing working/business"),
    **_named("MERIDIEM", "am/a.m pm/p.m"),
    "noon": ("CLOCK", (12, None)),
    "midday": ("CLOCK", (12, None)),
    "last": ("last", -1),
    "previous": ("last", -1),
    "past": ("past", -1),
    "this": ("this", 0),
    "current": ("this", 0),
    "next": ("next", 1),
    "coming": ("coming", 1),
    "upcoming": ("coming", 1),
    ",": ("comma", None),
    "/": ("slash", None),
    **dict.fromkeys("-–—", ("dash", None)),
}

_ANCHORING = word_set(
    """MONTH WEEKDAY WEEKDAYS TODAY SEASON DECADE DAYPART UNIT QUARTER HALF
    tonight day week month year quarter century weekend"""
)
_SPELT_OUT = {"thousand", "nineteen", "twenty"}
TRIGGERS = frozenset({word for word, (kind, _) in WORDS.items() if kind in _ANCHORING} | _SPELT_OUT)
"""Every date holds a digit or one of these words."""

# These are also names or common words, so they are dates only in the right company.
DOUBTFUL = frozenset({"may", "mar", "sat", "sun", "wed", "mon"})
PLAIN_MONTHS = frozenset(
    {"january", "february", "july", "september", "october", "november", "december"}
)

# A number before one of these is an amount.
MEASURES = word_set(
    """
    ms s sec kb mb gb tb kib mib gib bytes bits px pixels rpm rps qps hz mhz km m cm mm kg g lbs
    miles meters metres feet ft percent dollars euros pounds usd eur times tokens rows lines words
    characters chars steps iterations epochs requests items records files calories points
    """
)

# A number after one of these is a label.
LABELS = word_set(
    """
    version versions v ver port ports line lines build issue ticket pr id pid room page pages
    number no error code rfc iso chapter step score scored rated ratio python node
    """
)
