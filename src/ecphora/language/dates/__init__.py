"""Find the dates in an English text, each as a period: "March 2024" is the whole month.

`lexer` finds runs of date words. The rules in `grammar`, applied by `rewriting`, merge each run's
tokens into periods, by calling the functions in `named` and `relative`.
"""

from datetime import UTC, datetime
from typing import NamedTuple

from ecphora.language.dates.grammar import GRAMMAR
from ecphora.language.dates.lexer import Token, may_hold_date, token_runs
from ecphora.language.dates.periods import Period, period_containing, shift

__all__ = ["DateMention", "find_dates"]

# People misremember clock times, so a time in a question is widened by this much on each side.
_QUESTION_MARGIN_MINUTES = 30


class DateMention(NamedTuple):
    """`text[first:last]` refers to the time from `start` up to, but not including, `end`."""

    first: int
    last: int
    start: datetime
    end: datetime
    precision: str
    """The unit that `start` and `end` are exact to: second, minute, hour, day, weekend, week,
    month, season, quarter, year, decade or century. "4 to 9 June" has the precision "day"."""


def find_dates(text: str, anchor: datetime, *, is_question: bool = False) -> list[DateMention]:
    """The dates in a text, in the order that they are written.

    `anchor` is when the text was written, which "yesterday" counts from. It must have a time zone,
    and the results are in that zone.

    Set `is_question` if the text is a question or a search cue. Then "Friday" means the past Friday
    unless the tense is future, "since March" runs up to today, and clock times are widened.
    """
    if not may_hold_date(text):
        return []
    mentions = []
    for run in token_runs(text):
        for token in GRAMMAR.rewrite(run, text, anchor, is_question):
            if isinstance(token.value, Period) and (
                mention := _as_mention(token, anchor, is_question)
            ):
                mentions.append(mention)
    return mentions


def _as_mention(token: Token, anchor: datetime, is_question: bool) -> DateMention | None:
    period: Period = token.value
    if period.only_after and token.word_before not in period.only_after:
        return None
    start, end = period.start, period.end
    try:
        if is_question and token.word_before == "since":
            end = max(end, period_containing(anchor, "day").end)
        elif is_question and period.precision in ("second", "minute", "hour"):
            start = shift(start, -_QUESTION_MARGIN_MINUTES, "minute")
            end = shift(end, _QUESTION_MARGIN_MINUTES, "minute")
        # Converting to UTC and back turns a time that daylight saving skipped into a real time.
        start, end = start.astimezone(UTC), end.astimezone(UTC)
        if start >= end:
            return None
        zone = anchor.tzinfo
        return DateMention(
            token.start, token.end, start.astimezone(zone), end.astimezone(zone), period.precision
        )
    except (ValueError, OverflowError):  # outside the years that `datetime` can hold
        return None
