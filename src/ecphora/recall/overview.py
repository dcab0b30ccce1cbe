"""Answer a cue that has a time and no topic: "what did we do last week?", "what's coming up?".

No words or meaning can rank such memories, so they are chosen from the whole index.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array, top_k
from ecphora.language.dates.order import Order
from ecphora.recall.candidates import Candidate, Candidates, promote_in_order
from ecphora.recall.moments import places_in_order
from ecphora.recall.search import Search

# These constants are hand-set. tests/recall/test_ordering.py checks their effect.
_RELEVANCE = 0.9
_STALE_RELEVANCE = 0.45  # "partial": of the last memories there are, when none is from "lately"
_MIN_SUBSTANTIAL_TERMS = 3  # "thanks, see you" has fewer
_MAX_COUNTED_TERMS = 12
_QUESTION_PENALTY = 0.5
_REPLY_PENALTY = 1
_BULK_PENALTY = 1  # one pasted log would fill the room of many memories
_CONTEXT_WEIGHT = 2
# Each memory chosen from a stretch of the period costs the next from there this much substance.
_CROWDING_PENALTY = 0.5
_MAX_CONSIDERED = 2000  # the most substantial of a longer period


def give_overview(search: Search, candidates: Candidates, limit: int) -> None:
    """Promote up to `limit` memories of the cue's time, adding them to the candidates if needed."""
    asked, period = search.cue.asked, search.period_match
    order = asked.order if asked else None
    relevance = _RELEVANCE
    rows = np.arange(len(search.memories))
    if period is not None and order is not Order.UPCOMING:
        rows = np.flatnonzero(period.holds(rows))
    rows = _eligible(search, rows)
    # A document that was merely saved or imported then is not what happened.
    is_timeless = search.memories.rows.values["is_timeless"]
    if order in (None, Order.RECENT) and not is_timeless[rows].all():
        rows = rows[~is_timeless[rows]]
        for row in [row for row in candidates if is_timeless[row]]:
            del candidates[row]
    if order is Order.RECENT and not len(rows):
        rows, relevance = _eligible(search, np.arange(len(search.memories))), _STALE_RELEVANCE
        rows = _in_order(search, rows, limit)
    elif order in (None, Order.RECENT):
        rows = _spread_over_time(search, rows, limit)
    else:
        rows = _in_order(search, rows, limit)
    if order is Order.UPCOMING:
        for row in candidates.keys() - set(rows.tolist()):
            del candidates[row]
    elif period is None:
        for candidate in candidates.values():
            candidate.relevance = 0.0
    chosen = [candidates.setdefault(row, Candidate(row, 0, {}, 0.0)) for row in rows.tolist()]
    for candidate in chosen:
        candidate.relevance = relevance
    promote_in_order(candidates, chosen)


def _eligible(search: Search, rows: Array) -> Array:
    rows = search.only_allowed(rows)
    return np.asarray(rows[search.speaker_penalty(rows) == 0])


def _in_order(search: Search, rows: Array, limit: int) -> Array:
    assert search.cue.asked is not None
    order = search.cue.asked.order
    is_substantial = search.memories.rows.values["terms"][rows] >= _MIN_SUBSTANTIAL_TERMS
    if order is not Order.UPCOMING and is_substantial.any():
        rows = rows[is_substantial]
    if order in (Order.FIRST, Order.UPCOMING):
        rows = rows[::-1]  # `top_k` gives a tie to the later position
    if order is Order.UPCOMING:
        places = places_in_order(search.memories, search.cue, rows)
    else:  # "the first thing I told you" is about the telling
        places = search.memories.at.values[rows] * (1 if order is Order.FIRST else -1)
    best = top_k(-places, limit)
    return np.asarray(rows[best[places[best] < np.inf]])


def _spread_over_time(search: Search, rows: Array, limit: int) -> Array:
    """The most substantial memories, taken in turn from `limit` equal stretches of their time."""
    if not len(rows):
        return rows
    substance = _substance(search, rows)
    best = top_k(substance, max(_MAX_CONSIDERED, limit))
    rows, substance = rows[best], substance[best]
    periods = search.cue.periods
    start = min(period.start for period in periods).timestamp()
    end = max(period.end for period in periods).timestamp()
    times = search.memories.at.values[rows].clip(start, end)
    stretches = (times - times.min()) * limit // (np.ptp(times) + 1)
    # The rows are best first, so a stable sort numbers them from the best in each stretch.
    by_stretch = stretches.argsort(kind="stable")
    sorted_stretches = stretches[by_stretch]
    places = np.arange(len(rows)) - sorted_stretches.searchsorted(sorted_stretches)
    substance[by_stretch] -= _CROWDING_PENALTY * np.log2(1 + places)
    return np.asarray(rows[top_k(substance, limit)])


def _substance(search: Search, rows: Array) -> Array:
    """How much a memory has to say. A greeting has few terms, and none that is new to the brain."""
    table = search.memories.rows.values.take(rows)
    substance = np.log1p(table["terms"].clip(max=_MAX_COUNTED_TERMS))
    substance += (table["terms"] >= _MIN_SUBSTANTIAL_TERMS) + table["salience"]
    substance += table["fresh"].clip(max=_MAX_COUNTED_TERMS) / _MAX_COUNTED_TERMS
    # The user's turn says what a conversation was about, and the reply is mostly advice.
    substance -= _REPLY_PENALTY * (table["is_turn"] & ~table["is_users"])
    substance -= _QUESTION_PENALTY * table["asks"] + _BULK_PENALTY * np.log(table["passages"])
    return np.asarray(substance + _CONTEXT_WEIGHT * search.context_match(rows))
