"""The `timeline` verb: the memories that were said in a period or mention it, oldest first."""

from datetime import UTC, date, datetime

import numpy as np

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.indexes.arrays import Array, top_k
from ecphora.core.indexes.memories import FORGOTTEN, Memories
from ecphora.core.results import Memory
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.errors import InputError
from ecphora.language.dates import DateMention, find_dates
from ecphora.memories.filters import EARLIEST, LATEST
from ecphora.memories.reworded import corrected_rows, merged_rows
from ecphora.recall.cue import Cue, embed_cue, read_cue
from ecphora.recall.periods import Period
from ecphora.recall.search import Search

# The open ends of periods such as "before June" and "after June".


# The thresholds are hand-set, and checked by tests/timeline/test_timeline.py.
# A span of time that a text mentions counts only if enough of the span lies in the period. So a
# five-day trip is on the timeline of each of its days, but "last week" and "in 2025" are not.
_MIN_SHARE_OF_SPAN = 0.15
_MIN_SHARE_OF_LONG_SPAN = 0.5
_LONG_SPAN_SECONDS = 27 * SECONDS_PER_DAY  # so that any month is long
# With a cue, a memory is listed only if it reaches one of these two thresholds.
_MIN_WORD_MATCH = 0.35  # BM25, as a share of the best among the period's memories
_MIN_COSINE = 0.4

# How many passages to fetch from each index for each memory that is asked for.
_WORD_OVERSAMPLING = 4
_VECTOR_OVERSAMPLING = 2
_JUST_BEFORE_SECONDS = 1e-3  # subtracted from a period's end, which is not itself in the period


def timeline(
    engine: Engine, period: object, *, cue: object, now: object, limit: object
) -> list[Memory]:
    """The memories of a period, or of all time, that match a cue if one is given.

    If more than `limit` qualify, the best matches of the cue are kept. With a period and no cue,
    the earliest are kept. With no period and no cue, the latest are kept.
    """
    max_count = checks.count(limit, "limit")
    zone = engine.zone
    local_now = (checks.optional_moment(now, "now", zone) or engine.now()).astimezone(zone)
    periods = [] if period is None else _read_period(period, local_now)
    cue_text = None if cue is None else checks.cue(cue)
    embedded = embed_cue(engine, cue_text) if cue_text else None
    with engine.view() as view:
        if cue_text is None:
            times = _timeline_times(view, periods)
            rows = _oldest_first(np.flatnonzero(~np.isnan(times)), times)
            rows = rows[:max_count] if periods else rows[-max_count:]
        else:
            embedding = embedded.first_if_usable(view) if embedded else None
            parsed_cue = read_cue(view, cue_text, embedding, local_now)
            times = _timeline_times(view, periods or parsed_cue.periods)
            rows = _rows_matching(view, parsed_cue, ~np.isnan(times), max_count)
            rows = _oldest_first(rows, times)
        return view.memories(view.index.memories.ids_of(rows))


def _read_period(period: object, now: datetime) -> list[Period]:
    """The periods that the caller's `period` names. "Monday and Friday" names two."""
    if isinstance(period, date):
        moment = checks.moment(period, "period", now.tzinfo or UTC).astimezone(now.tzinfo)
        period = moment.date().isoformat()
    text = checks.cue(checks.label(period, "period"), "period").strip().replace("..", " to ")
    dates = _find_dates_in_period(text, now)
    if len(dates) == 1:
        [only_date] = dates
        preposition = text[: only_date.first].strip().lower()
        if preposition == "before":
            return [Period(EARLIEST, only_date.start)]
        if preposition == "until":
            return [Period(EARLIEST, only_date.end)]
        if preposition == "after":
            return [Period(only_date.end, LATEST)]
    return [Period(mention.start, mention.end) for mention in dates]


def _find_dates_in_period(text: str, now: datetime) -> list[DateMention]:
    # `find_dates` skips a bare "June", which could be a name. A period can only be a date, so the
    # text is tried again as "in June" and "on June".
    for prefix in ("", "in ", "on "):
        if dates := find_dates(prefix + text, now, is_question=True):
            return dates
    raise InputError(
        f"The period {text!r:.60} can't be read. Try one like 'last Tuesday', 'March 2026', "
        "'the past 2 weeks' or '2026-03-02 to 2026-03-06'."
    )


def _timeline_times(view: View, periods: list[Period]) -> Array:
    """For each row, the memory's Unix time on the timeline, or NaN if it is not on the timeline."""
    memories = view.index.memories
    times = np.full(len(memories), np.nan) if periods else memories.at.values.copy()
    for period in periods:
        # Each step overwrites the one before, so the time when a memory was first said wins.
        _set_times_of_mentions(times, memories, period)
        _set_times_of_repeats(times, memories, period)
        _set_times_said(times, memories, period)
    times[memories.status.values >= FORGOTTEN] = np.nan
    times[merged_rows(view) + corrected_rows(view)] = np.nan
    return times


def _set_times_of_mentions(times: Array, memories: Memories, period: Period) -> None:
    """Fill in `times` for the memories whose text mentions a time in the period."""
    spans = memories.spans_overlapping(period.start, period.end)
    overlap_start = np.maximum(spans["start"], period.start.timestamp())
    overlap_end = np.minimum(spans["end"], period.end.timestamp())
    lengths = spans["end"] - spans["start"]
    min_shares = np.where(lengths > _LONG_SPAN_SECONDS, _MIN_SHARE_OF_LONG_SPAN, _MIN_SHARE_OF_SPAN)
    overlaps_enough = (overlap_end - overlap_start) / lengths > min_shares
    # Use the moment in the overlap that is closest to when the memory was said. So what was said
    # on Thursday about Tuesday comes at the end of Tuesday.
    said_at = memories.at.values[spans["row"]]
    # A timeless text's "today" or "this week" was read against a time that is not its own.
    distances = np.maximum(spans["start"] - said_at, said_at - spans["end"])
    is_timeless = memories.rows.values["is_timeless"][spans["row"]]
    overlaps_enough &= ~is_timeless | (distances > 0)
    listed_at = np.clip(said_at, overlap_start, overlap_end - _JUST_BEFORE_SECONDS)
    times[spans["row"][overlaps_enough]] = listed_at[overlaps_enough]


def _set_times_of_repeats(times: Array, memories: Memories, period: Period) -> None:
    """Fill in `times` for the memories that were said again in the period."""
    spans = memories.spans.values
    is_repeat = spans["start"] == spans["end"]  # the index keeps a repeat as a span of no length
    repeats = spans[is_repeat & _is_within(spans["start"], period)]
    times[repeats["row"]] = repeats["start"]


def _set_times_said(times: Array, memories: Memories, period: Period) -> None:
    """Fill in `times` for the memories that were first said in the period."""
    said_at = memories.at.values
    is_timeless = memories.rows.values["is_timeless"]
    np.copyto(times, said_at, where=_is_within(said_at, period) & ~is_timeless)


def _is_within(unix_times: Array, period: Period) -> Array:
    return (unix_times >= period.start.timestamp()) & (unix_times < period.end.timestamp())


def _oldest_first(rows: Array, times: Array) -> Array:
    rows = np.sort(rows)  # so that memories with equal times stay in the order of recording
    return rows[times[rows].argsort(kind="stable")]


def _rows_matching(view: View, cue: Cue, is_allowed: Array, limit: int) -> Array:
    """The best of the allowed rows that match a cue well in words or in meaning."""
    row_of_passage = view.index.memories.owner.values
    excluded = ~is_allowed[row_of_passage]
    search = Search(view, cue, excluded)
    word_scores = search.allowed_word_scores
    passages = np.flatnonzero(word_scores)
    passages = passages[top_k(word_scores[passages], _WORD_OVERSAMPLING * limit)]
    if search.cue_vector is not None:
        count = _VECTOR_OVERSAMPLING * limit
        nearest = view.index.vectors.nearest(search.cue_vector, count, excluded)
        passages = np.concatenate((passages, nearest))
    rows = np.unique(row_of_passage[passages])
    match = search.match(rows)
    # A score of 1 or more means that the memory reaches one of the two thresholds.
    scores = np.maximum(match.words / _MIN_WORD_MATCH, match.meaning / _MIN_COSINE)
    order = top_k(scores, limit)
    return np.asarray(rows[order[scores[order] >= 1]])
