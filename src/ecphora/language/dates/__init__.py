"""Find the dates that an English text speaks of, each at its true precision."""

from datetime import UTC, datetime
from typing import NamedTuple

from ecphora.language.dates.grammar import GRAMMAR
from ecphora.language.dates.lexer import Token, may_hold_date, runs
from ecphora.language.dates.periods import Period, around, shift

__all__ = ["DateMention", "find_dates"]


class DateMention(NamedTuple):
    """`text[first:last]` speaks of the time from `start` up to, but not including, `end`."""

    first: int
    last: int
    start: datetime
    end: datetime
    precision: str
    """The unit that the ends are exact to: second, minute, hour, day, weekend, week, month,
    season, quarter, year, decade or century. A range spans several."""


def find_dates(text: str, anchor: datetime, *, asking: bool = False) -> list[DateMention]:
    """The dates in a text, in order, resolved against an aware `anchor` and in its time zone.

    With `asking`, the text is a cue: it leans to the past unless its tense is future, and
    "since March" runs up to today.
    """
    if not may_hold_date(text):
        return []
    mentions = []
    for run in runs(text):
        for token in GRAMMAR.fold(run, text, anchor, asking):
            if isinstance(token.value, Period) and (mention := _mention(token, anchor, asking)):
                mentions.append(mention)
    return mentions


def _mention(token: Token, anchor: datetime, asking: bool) -> DateMention | None:
    start, end, precision, _, needs = token.value
    if needs and token.before not in needs:
        return None
    try:
        if asking and token.before == "since":
            end = max(end, around(anchor, "day").end)
        elif asking and precision in ("second", "minute", "hour"):
            # Nobody who asks remembers the time that well.
            start, end = shift(start, -30, "minute"), shift(end, 30, "minute")
        # Going through UTC mends a time that the clocks skipped.
        start, end = start.astimezone(UTC), end.astimezone(UTC)
        if start >= end:
            return None
        zone = anchor.tzinfo
        return DateMention(
            token.first, token.last, start.astimezone(zone), end.astimezone(zone), precision
        )
    except (ValueError, OverflowError):
        return None
