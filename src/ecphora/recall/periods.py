"""Match memories with the periods that a cue names, such as "last Tuesday" or "in March"."""

from datetime import datetime
from typing import NamedTuple

import numpy as np

from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.memories import Memories
from ecphora.core.view import SECONDS_PER_DAY

# People often tell of an event some days after it. So a memory that was said just after a period
# matches the period in part, and the match falls to zero over the next days. Both values are
# hand-set; the LoCoMo questions of benchmarks/recall.py measure their effect.
_MATCH_JUST_AFTER = 0.6
_FADE_SECONDS = 9 * SECONDS_PER_DAY

# Just below 0.38, the `about_then` of a text that mentions a week when the cue names a day in it.
_MIN_ABOUT_THEN = 0.35


class Period(NamedTuple):
    start: datetime
    end: datetime  # not included


class PeriodMatch(NamedTuple):
    """Two measures, from 0 to 1, for every row of the index."""

    said_then: Array  # 1 if the memory was said in the period, and less if soon after it
    about_then: Array  # how well a time mentioned in the text fits the period: see `_about_then`

    def holds(self, rows: Array | int) -> Array:
        """Whether each memory was said in the period, or is about it."""
        return np.asarray((self.said_then[rows] == 1) | (self.about_then[rows] > _MIN_ABOUT_THEN))


def match_periods(memories: Memories, periods: list[Period]) -> PeriodMatch:
    """With several periods, each memory gets its best match with any of them."""
    return PeriodMatch(_said_then(memories, periods), _about_then(memories, periods))


def _said_then(memories: Memories, periods: list[Period]) -> Array:
    match = np.zeros(len(memories), dtype=np.float32)
    said_at = memories.at.values
    for period in periods:
        end = period.end.timestamp()
        soon_after = np.flatnonzero((said_at >= end) & (said_at < end + _FADE_SECONDS))
        unfaded_share = 1 - (said_at[soon_after] - end) / _FADE_SECONDS
        match[soon_after] = np.maximum(match[soon_after], _MATCH_JUST_AFTER * unfaded_share)
        match[memories.said_within(period.start, period.end)] = 1
    return match


def _about_then(memories: Memories, periods: list[Period]) -> Array:
    """For a time span that a memory mentions: the square root of the share inside the period.

    For a cue that names one day, a text that mentions that day's week gets sqrt(1/7), or 0.38.
    """
    match = np.zeros(len(memories), dtype=np.float32)
    for period in periods:
        spans = memories.spans_overlapping(period.start, period.end)
        overlap_start = np.maximum(spans["start"], period.start.timestamp())
        overlap_end = np.minimum(spans["end"], period.end.timestamp())
        shares = (overlap_end - overlap_start) / (spans["end"] - spans["start"])
        np.maximum.at(match, spans["row"], np.sqrt(shares))
    return match
