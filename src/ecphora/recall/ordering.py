"""Put in order of time the memories that fit a cue for the latest, the first or what is coming up.

Time decides only among memories that fit the topic about as well as the best does, so one that is
newer but on another matter gains nothing. What a memory gains is its `time` vote.
"""

import re
from datetime import timedelta
from heapq import nlargest
from itertools import compress

import numpy as np

from ecphora.core.indexes.arrays import Array
from ecphora.core.records.memories import Entry
from ecphora.language.dates.order import Order, is_bare_question
from ecphora.language.dates.tense import Tense, tense_around
from ecphora.recall.candidates import Candidate, Candidates, promote_in_order
from ecphora.recall.knowing import MIN_KNOWN, MIN_PARTIAL
from ecphora.recall.moments import due_times, places_in_order
from ecphora.recall.pathways import Features
from ecphora.recall.search import Search

# These constants are hand-set, on the tuning half of benchmarks/time_order.jsonl.
# The weights in `topic_fit`, which add up to 1.
_FIT_WEIGHTS = {"meaning": 0.45, "completion": 0.35, "coverage": 0.2}
_MIN_SHARE_OF_BEST_FIT = 0.7
_MIN_SHARE_IF_DATED = 0.4  # the right date is evidence in itself, so the fit may be worse
_UNRELATED_FIT = 0.05  # what a memory on another matter gets by chance
_MIN_FIT = 0.17  # below this, a memory is off the topic even if none fits better
_RUNNER_UP_RELEVANCE = 0.6  # each memory has this share of the relevance of the one before it
_JUST_BELOW = 0.01
# People use "recently" and dates loosely, so those leave most places to the best matches.
_MAX_LOOSELY_PROMOTED = 3
_MAX_CUE_CHARS = 120  # in a longer cue, a date is more often an aside
_MISREMEMBERED_BY = timedelta(days=14)
_MAX_JUDGED_PERIOD = timedelta(days=100)  # see `_is_own_past`
_MAX_BEFORE_FIRST_MEMORY = timedelta(days=365)

_ABOUT_SELF = re.compile(r"^(?!.*\byour?\b).*\b(?:i|my)\b", re.IGNORECASE)


def topic_fit(features: Features) -> Array:
    """How well each memory is about the cue's topic, whatever its form and its neighbours."""
    weights = {name: weight for name, weight in _FIT_WEIGHTS.items() if name in features}
    fit = sum(weight * features[name] for name, weight in weights.items()) / sum(weights.values())
    # Another speaker's memory has -1, which takes it out of the running.
    return np.asarray(fit + features["speaker"])


def put_in_order(search: Search, candidates: Candidates) -> None:
    """Promote the candidates that fit the topic and have the time that the cue asks for."""
    cue = search.cue
    if not cue.has_time:
        return
    allowed = [candidate for candidate in candidates.values() if search.allows(candidate.row)]
    if not allowed:
        return
    if cue.asked is None:
        if len(cue.text) <= _MAX_CUE_CHARS and _is_own_past(search):
            _put_period_first(search, candidates, allowed)
    elif cue.asked.order is Order.UPCOMING:
        _put_soonest_first(search, candidates, allowed)
    else:
        _put_latest_or_earliest_first(search, candidates, allowed)


def _put_latest_or_earliest_first(
    search: Search, candidates: Candidates, allowed: list[Candidate]
) -> None:
    assert search.cue.asked is not None
    if (period := search.period_match) is not None:
        in_period = [candidate for candidate in allowed if period.holds(candidate.row)]
        allowed = _fitting(in_period, allowed, _MIN_SHARE_IF_DATED)
        if not allowed and _is_own_past(search):
            _doubt_period(search, candidates)
    telling = _that_tell(search, _fitting(allowed, allowed, _MIN_SHARE_IF_DATED))
    fitting = _fitting(telling, telling)
    ordered = _in_order(search, fitting)
    if search.cue.asked.order is Order.RECENT:
        promote_in_order(candidates, ordered[:_MAX_LOOSELY_PROMOTED])
    elif ordered:
        promote_in_order(candidates, ordered)
        # They are all relevant to the topic, but the cue asks for one of them.
        best_relevance = max(candidate.relevance for candidate in fitting)
        for candidate in candidates.values():
            candidate.relevance = min(candidate.relevance, best_relevance * _RUNNER_UP_RELEVANCE**2)
        for position, candidate in enumerate(ordered):
            candidate.relevance = best_relevance * _RUNNER_UP_RELEVANCE**position


def _put_period_first(search: Search, candidates: Candidates, allowed: list[Candidate]) -> None:
    """A cue about the invoice of May is after that one, though June's may match a little better."""
    period = search.period_match
    assert period is not None
    in_period = [candidate for candidate in allowed if period.holds(candidate.row)]
    fitting = _fitting(_fitting(in_period, allowed, _MIN_SHARE_IF_DATED), in_period)
    best = max(allowed, key=lambda candidate: candidate.score)
    if fitting and not period.holds(best.row):
        fitting = nlargest(_MAX_LOOSELY_PROMOTED, fitting, key=lambda candidate: candidate.score)
        for candidate in fitting:
            candidate.relevance = max(candidate.relevance, best.relevance)
        promote_in_order(candidates, fitting)
    elif not fitting:
        _doubt_period(search, candidates)


def _is_own_past(search: Search) -> bool:
    """Whether the cue's periods are ones that the brain could have been told of at the time.

    A document tells of "the 1998 final" with no date that can be read, and was not said then.
    """
    first_said = np.fmin.reduce(search.memories.at.values)
    return all(
        period.start < search.cue.now
        and period.end - period.start <= _MAX_JUDGED_PERIOD
        and (period.end + _MAX_BEFORE_FIRST_MEMORY).timestamp() > first_said
        for period in search.cue.periods
    )


def _doubt_period(search: Search, candidates: Candidates) -> None:
    """Nothing of the cue's period fits its topic, so what was found is from another time."""
    cue, period = search.cue, search.period_match
    assert period is not None
    # "The job failed last night" and "why did it fail last night?" need what came before.
    if not is_bare_question(cue.text) or cue.question_kind == "why":
        return
    if any(period.end > cue.now for period in cue.periods):
        return
    near_period = period.said_then + period.about_then
    has_anything = near_period.any()
    start = min(period.start for period in cue.periods)
    # What seems like last week may have been the week before.
    just_before = search.memories.said_within(start - _MISREMEMBERED_BY, start)
    for candidate in candidates.values():
        if not near_period[candidate.row]:
            may_be_meant = has_anything and candidate.row in just_before
            ceiling = (MIN_KNOWN if may_be_meant else MIN_PARTIAL) - _JUST_BELOW
            candidate.relevance = min(candidate.relevance, ceiling)


def _put_soonest_first(search: Search, candidates: Candidates, allowed: list[Candidate]) -> None:
    assert search.cue.asked is not None
    times = due_times(search.memories, search.cue)
    due = [candidate for candidate in allowed if times[candidate.row] < np.inf]
    fitting = _fitting(_fitting(due, allowed, _MIN_SHARE_IF_DATED), due)
    best_relevance = max(candidate.relevance for candidate in allowed)
    is_firm = search.cue.asked.is_firm
    if not is_firm and not search.cue.periods:
        # "When is the report due?" is about one thing. A date that is ahead only breaks a near tie.
        fitting = _fitting(fitting, allowed)
        fitting = nlargest(1, fitting, key=lambda candidate: candidate.score)
    ordered = _in_order(search, fitting)
    for candidate in ordered:
        candidate.relevance = best_relevance
    if is_firm and not ordered:
        # The turns around a memory may show its topic. If nothing at all is clearly on the topic,
        # the best guesses are among what is ahead.
        min_relevance = MIN_PARTIAL if best_relevance >= MIN_PARTIAL else 0.0
        ordered = [candidate for candidate in due if candidate.relevance >= min_relevance]
        ordered.sort(key=lambda candidate: -candidate.relevance)
    if is_firm:
        others = [candidate for candidate in allowed if times[candidate.row] == np.inf]
        for candidate in others:
            # With no date, it may or may not be ahead.
            candidate.relevance = min(candidate.relevance, MIN_KNOWN - _JUST_BELOW)
        for candidate, entry in _with_entries(search, others):
            if entry.analysis.when or _tense(entry) is Tense.PAST:
                del candidates[candidate.row]
    promote_in_order(candidates, ordered)


def _fitting(
    candidates: list[Candidate], rivals: list[Candidate], share: float = _MIN_SHARE_OF_BEST_FIT
) -> list[Candidate]:
    """The candidates that fit the topic nearly as well as the best of the rivals."""
    best_fit = max((rival.fit for rival in rivals), default=0.0)
    min_fit = max(_UNRELATED_FIT + share * (best_fit - _UNRELATED_FIT), _MIN_FIT)
    return [candidate for candidate in candidates if candidate.fit > min_fit]


def _that_tell(search: Search, candidates: list[Candidate]) -> list[Candidate]:
    """Leave out bare questions, and mere plans if the cue asks what has happened.

    In a chat, the newest turn on a topic is often the very question that is being asked.
    """
    assert search.cue.asked is not None
    wants_event = search.cue.asked.is_past and search.cue.asked.order is not Order.FIRST
    if _ABOUT_SELF.search(search.cue.text):
        # An assistant's "Have a great trip!" is not the user's last trip.
        table = search.memories.rows.values[[candidate.row for candidate in candidates]]
        is_own = table["is_users"] | ~table["is_turn"]
        candidates = list(compress(candidates, is_own)) or candidates
    return [
        candidate
        for candidate, entry in _with_entries(search, candidates)
        if not is_bare_question(entry.text)
        and not (wants_event and not entry.analysis.when and _tense(entry) is Tense.FUTURE)
    ]


def _in_order(search: Search, candidates: list[Candidate]) -> list[Candidate]:
    """Sort by time, and leave out those with no place in the order."""
    rows = np.array([candidate.row for candidate in candidates], dtype=np.intp)
    places = places_in_order(search.memories, search.cue, rows)
    # Memories of one moment, such as the parts of a document, stay in order of score.
    scores = np.array([candidate.score for candidate in candidates])
    order = np.lexsort((-scores, places))
    return [candidates[position] for position in order if places[position] < np.inf]


def _with_entries(search: Search, candidates: list[Candidate]) -> list[tuple[Candidate, Entry]]:
    ids = search.memories.ids_of([candidate.row for candidate in candidates])
    entries = search.view.get_many(Entry, ids)
    pairs = zip(candidates, ids, strict=True)
    return [(candidate, entries[id]) for candidate, id in pairs if id in entries]


def _tense(entry: Entry) -> Tense | None:
    """Of a memory's first sentence."""
    return tense_around(entry.text, 0, 0)
