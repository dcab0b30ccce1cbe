"""When each memory's event happened, or will: by a date in its text, or else by when it was said.

These work from the index alone, so that the first pass can use them. Times are Unix times.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.memories import Memories
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.language.dates.order import Order
from ecphora.recall.cue import Cue

# A date that had begun when it was said is a plan only if it is short, like "today" or "this
# weekend". "This year has been hard" is not coming up.
_MAX_BEGUN_PLAN_SECONDS = 3 * SECONDS_PER_DAY
_NEVER = np.inf


def places_in_order(memories: Memories, cue: Cue, rows: Array) -> Array:
    """A number for each row that is lowest for what the cue asks for: the latest, first or next.

    It is infinite for a memory that has no place in that order.
    """
    assert cue.asked is not None
    if cue.asked.order is Order.UPCOMING:
        return due_times(memories, cue)[rows]
    if cue.asked.order is Order.FIRST:
        return _event_times(memories, cue, rows, np.fmin)
    times = _event_times(memories, cue, rows, np.fmax)
    return np.where(times == _NEVER, _NEVER, -times)


def due_times(memories: Memories, cue: Cue) -> Array:
    """For every row, the start of its next date (in the cue's periods, if any), else infinity."""
    spans, now = memories.spans.values, cue.now.timestamp()
    spans = spans[(spans["end"] > now) & (spans["start"] < spans["end"])]
    lengths = spans["end"] - spans["start"]
    had_begun = spans["start"] <= memories.at.values[spans["row"]]
    is_due = ~had_begun | (lengths <= _MAX_BEGUN_PLAN_SECONDS)
    if cue.periods:
        is_due &= np.logical_or.reduce(
            [
                (spans["start"] < period.end.timestamp())
                & (spans["end"] > period.start.timestamp())
                for period in cue.periods
            ]
        )
    times = np.full(len(memories), _NEVER)
    np.minimum.at(times, spans["row"][is_due], spans["start"][is_due])
    return times


def _event_times(memories: Memories, cue: Cue, rows: Array, choose: np.ufunc) -> Array:
    """`choose` picks between the times of a memory that has several."""
    assert cue.asked is not None
    spans, said_at = memories.spans.values, memories.at.values
    spans = spans[np.isin(spans["row"], rows, kind="table")]
    said = said_at[spans["row"]]
    is_repeat = spans["start"] == spans["end"]
    # "In May" stands at the middle of May, and "today" at the moment when it was said.
    has_ended = spans["end"] <= said
    times = np.where(has_ended, (spans["start"] + spans["end"]) / 2, said)
    times = np.where(is_repeat, spans["start"], times)
    if cue.asked.is_past and cue.asked.order is not Order.FIRST:
        # A plan that is still ahead has not happened. For what holds now, as in "the latest
        # deadline", it is the time of saying that counts, whatever date was set.
        times[spans["start"] > cue.now.timestamp()] = np.nan
    by_row = np.full(len(memories), np.nan)
    choose.at(by_row, spans["row"], times)
    is_dated = memories.rows.values["dated"][rows]
    chosen = np.where(is_dated, by_row[rows], choose(by_row[rows], said_at[rows]))
    return np.where(np.isnan(chosen), _NEVER, chosen)
