"""The first pass: gather a few hundred memories from the indexes, and give each a rough score.

The rough score only has to get the right memories onto the shortlist, which is ranked in full.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array, top_k, top_k_positive
from ecphora.core.indexes.memories import context_label
from ecphora.core.indexes.vectors import nearest_k
from ecphora.language.dates.order import Order
from ecphora.recall.moments import due_times, places_in_order
from ecphora.recall.search import Match, Search, quick_score

# The constants of this module are hand-set: benchmarks/fit.py does not fit them.
# benchmarks/recall.py measures their effect, and benchmarks/buried.py compares the results with
# those of skipping the first pass and ranking every memory.

# Weights in the rough score. The matches of words, subject and speaker each have a weight of 1.
_MEANING_WEIGHT = 1.5  # applied to two cosines: the closest passage's and the first passage's
_PERIOD_WEIGHT = 0.7
_CONTEXT_WEIGHT = 0.3
_NEW_TERMS_WEIGHT = 0.1  # a turn with terms that were new to the brain more often states a fact
_LENGTH_PENALTY = 0.15  # a memory of many passages has more chances to match by accident
MAX_COUNTED_NEW_TERMS = 11
_MAX_PENALISED_PASSAGES = 6

# How many passages to fetch from an index for each memory wanted. More are fetched from the vector
# index, because its scan compares only sign bits and so is less exact.
_WORD_OVERSAMPLING = 2
_VECTOR_OVERSAMPLING = 5
_RARE_SPEAKER_VECTOR_OVERSAMPLING = 2
_WORDS_WEIGHT_IN_GROUP = 2  # see `_best_in_group`

# For a cue that asks for an order in time. Hundreds of memories may fit its topic, and the newest
# need not be among those that fit best.
_MIN_SHARE_OF_BEST_MATCH = 0.6
_MAX_GATHERED_IN_ORDER = 200  # by words, and as many by meaning
_RESERVED_FINALISTS = 20


def first_pass_scores(search: Search, rows: Array, match: Match) -> Array:
    """A rough score for each memory, from the index alone. `match` is `search.match(rows)`."""
    table = search.memories.rows.values.take(rows)
    meaning = match.meaning + match.opening
    log_passages = np.log(np.minimum(table["passages"], _MAX_PENALISED_PASSAGES))
    # Subtract 1, so that a turn with about two new terms gets 0, as a memory in no episode does.
    log_new_terms = np.log1p(np.minimum(table["fresh"], MAX_COUNTED_NEW_TERMS)) - 1
    scores = match.words + _MEANING_WEIGHT * meaning + search.subject_match(rows)
    scores -= _LENGTH_PENALTY * log_passages
    scores += _NEW_TERMS_WEIGHT * log_new_terms * table["in_episode"]
    scores += search.speaker_penalty(rows) + _CONTEXT_WEIGHT * search.context_match(rows)
    if (period := search.period_match) is not None:
        scores += _PERIOD_WEIGHT * np.maximum(period.said_then[rows], period.about_then[rows])
    if search.cue.asked and len(rows) > _RESERVED_FINALISTS:
        # Just enough to be finalists: the best matches keep the places that spread activation.
        reserved = _first_in_order(search, rows, match)
        scores[reserved] = np.maximum(scores[reserved], np.sort(scores)[-_RESERVED_FINALISTS])
    return np.asarray(scores)


def gather_rows(search: Search, count: int) -> Array:
    """The allowed rows that best match the cue's words, meaning, subjects, period or context.

    Each of those is searched separately, so the result usually has several times `count` rows.
    """
    memories, cue = search.memories, search.cue
    passages = _best_passages(search, count)
    row_lists = [
        memories.owner.values[passages],
        np.fromiter(search.subject_matches, dtype=np.intp),
    ]
    if (period := search.period_match) is not None:
        row_lists.append(_best_in_group(search, period.said_then + period.about_then, count))
    if cue.asked and cue.asked.order is Order.UPCOMING:
        row_lists.append(_best_in_group(search, 1.0 * (due_times(memories, cue) < np.inf), count))
    for name, value in cue.context.items():
        in_context = np.zeros(len(memories), dtype=np.float32)
        in_context[memories.labelled(context_label(name, value))] = 1
        row_lists.append(_best_in_group(search, in_context, count // 2))
    if cue.speakers and not cue.has_topic:
        # "What did Ana say?" has no words to search for, so take her latest memories.
        is_by_speaker = memories.rows.values["who"] == cue.speakers[0]
        row_lists.append(is_by_speaker.nonzero()[0][-count:])
    rows = search.only_allowed(np.unique(np.concatenate(row_lists)))
    if len(rows) < count and len(passages) >= _WORD_OVERSAMPLING * count:
        # Many passages gave few rows, so a few long memories must have supplied them all.
        return _with_more_memories(search, rows, count)
    return rows


def _best_passages(search: Search, count: int) -> Array:
    """The best passages by words and by meaning, overall and among `rare_speaker_passages`."""
    word_scores, rare = search.allowed_word_scores, search.rare_speaker_passages
    passage_lists = [
        top_k_positive(word_scores, _WORD_OVERSAMPLING * count),
        rare[top_k_positive(word_scores[rare], count)],
    ]
    is_in_order = search.cue.asked is not None and search.cue.has_topic
    if is_in_order:
        passage_lists.append(_good_matches_in_order(search, word_scores))
    if search.cue_vector is not None:
        distances = search.index.vectors.distances(search.cue_vector, search.excluded)
        passage_lists += [
            nearest_k(distances, _VECTOR_OVERSAMPLING * count),
            rare[nearest_k(distances[rare], _RARE_SPEAKER_VECTOR_OVERSAMPLING * count)],
        ]
        if is_in_order:
            # Unrelated vectors differ in half of their sign bits.
            closeness = len(search.cue_vector) / 2 - distances
            passage_lists.append(_good_matches_in_order(search, closeness))
    return np.concatenate(passage_lists)


def _good_matches_in_order(search: Search, scores: Array) -> Array:
    """Of the passages that score nearly as well as the best, those first in the cue's order."""
    passages = np.flatnonzero(scores > _MIN_SHARE_OF_BEST_MATCH * scores.max(initial=0))
    places = places_in_order(search.memories, search.cue, search.memories.owner.values[passages])
    return np.asarray(passages[top_k(-places, _MAX_GATHERED_IN_ORDER)])


def _first_in_order(search: Search, rows: Array, match: Match) -> Array:
    """Like `_good_matches_in_order`, by words and meaning together: positions in `rows`."""
    scores = quick_score(match.words, match.meaning) + search.speaker_penalty(rows)
    good = np.flatnonzero(scores > _MIN_SHARE_OF_BEST_MATCH * scores.max())
    places = places_in_order(search.memories, search.cue, rows[good])
    best = top_k(-places, _RESERVED_FINALISTS)
    return np.asarray(good[best[places[best] < np.inf]])


def _best_in_group(search: Search, membership: Array, count: int) -> Array:
    """The best rows in a group (a period or a context), scored by `membership` and word match.

    `membership` says for every row how well it matches the group. It is zero outside the group.
    """
    rows = search.only_allowed(np.flatnonzero(membership > 0))
    words = search.relative_word_scores(search.first_passages(rows))
    return np.asarray(rows[top_k(membership[rows] + _WORDS_WEIGHT_IN_GROUP * words, count)])


def _with_more_memories(search: Search, rows: Array, count: int) -> Array:
    """Add the best rows by words, counting each memory once however many passages it has."""
    memories = search.memories
    scores_by_row = np.maximum.reduceat(search.allowed_word_scores, memories.rows.values["first"])
    row_lists = [rows, top_k_positive(scores_by_row, count)]
    if search.cue_vector is not None:
        # A memory with none of the cue's words may still match in meaning, so add the latest.
        row_lists.append(np.arange(len(memories))[-count:])
    return search.only_allowed(np.unique(np.concatenate(row_lists)))
