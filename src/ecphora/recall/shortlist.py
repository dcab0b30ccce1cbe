"""Gather the few dozen memories that are worth scoring in full."""

from dataclasses import dataclass

import numpy as np

from ecphora.indexes.arrays import Array, best
from ecphora.indexes.memories import NO_ROW, SUPERSEDED, context_label
from ecphora.recall.search import Match, Search, lookup
from ecphora.recall.spreading import Spread, spread

_FINALISTS = 44
_WITH_NEIGHBOURS = 14
_FORERUNNERS = 6


@dataclass(frozen=True)
class Shortlist:
    rows: Array
    table: Array  # their rows of the index
    match: Match
    held: Array  # for each term of the cue, which of their best passages hold it
    first_pass: Array  # the rough score that chose them
    spread: Spread
    forerunners: int  # how many of the rows are superseded, and only lead to others


def shortlist(search: Search, limit: int, *, with_forerunners: bool) -> Shortlist:
    """`with_forerunners` adds superseded memories, which lead to the ones that replaced them."""
    memories, wanted = search.memories, max(_FINALISTS, 2 * limit)
    rows = _gather(search, wanted)
    match = search.match(rows)
    rough = _first_pass(search, rows, match)
    order = best(rough, wanted)
    reached = spread(search, rows[order], match.passage[order], rough[order])
    near = neighbours(search, rows[order[:_WITH_NEIGHBOURS]]).ravel()
    added = _allowed(search, np.concatenate((near[near != NO_ROW], reached.rows)))
    forerunners = _forerunners(search) if with_forerunners else added[:0]
    rows = np.unique(np.concatenate((rows[order], added, forerunners)))
    match = search.match(rows)
    held, rough = search.holds(match.passage), _first_pass(search, rows, match)
    return Shortlist(
        rows, memories.rows.values[rows], match, held, rough, reached, len(forerunners)
    )


def neighbours(search: Search, rows: Array) -> Array:
    """The rows one before, one after, two before and two after in each row's episode."""
    table = search.memories.rows.values
    before, after = table["before"][rows], table["after"][rows]
    earlier = np.where(before == NO_ROW, NO_ROW, table["before"][before])
    later = np.where(after == NO_ROW, NO_ROW, table["after"][after])
    return np.stack((before, after, earlier, later))


def speaker_fit(search: Search, rows: Array) -> Array:
    """-1 where the cue names speakers and a row has another one; else 0."""
    speakers = search.cue.speakers
    if not speakers:
        return np.zeros(len(rows))
    who = search.memories.rows.values["who"][rows]
    return np.where((who[:, None] == speakers).any(axis=1), 0.0, -1.0 * (who != 0))


def context_fit(search: Search, rows: Array) -> Array:
    """The share of the cue's context that each row was written in."""
    context = search.cue.context
    fit = np.zeros(len(rows))
    for name, value in context.items():
        fit += np.isin(rows, search.memories.labelled(context_label(name, value)), kind="table")
    return fit / max(len(context), 1)


def _gather(search: Search, wanted: int) -> Array:
    memories, scores = search.memories, search.allowed_scores
    passages = _top(scores, 2 * wanted)
    if search.direction is not None:
        nearest = search.index.vectors.nearest(search.direction, 4 * wanted, search.barred)
        passages = np.concatenate((passages, nearest))
    found = [memories.owner.values[passages], np.fromiter(search.about, dtype=np.intp)]
    if search.timely is not None and search.speaks_of is not None:
        found.append(_among(search, scores, search.timely + search.speaks_of, wanted))
    for name, value in search.cue.context.items():
        in_context = np.zeros(len(memories), dtype=np.float32)
        in_context[memories.labelled(context_label(name, value))] = 1
        found.append(_among(search, scores, in_context, wanted // 2))
    if search.cue.speakers and not (search.cue.weights > 0.5 * search.cue.rarity).any():
        said = memories.rows.values["who"] == search.cue.speakers[0]
        found.append(said.nonzero()[0][-wanted:])  # the cue is a name and no more
    rows = _allowed(search, np.unique(np.concatenate(found)))
    if len(rows) < wanted and len(passages) >= 2 * wanted:  # a few long texts took every place
        by_row = np.maximum.reduceat(scores, memories.rows.values["first"])
        rest = np.arange(len(memories))[-wanted:] if search.direction is not None else rows
        rows = _allowed(search, np.unique(np.concatenate((rows, _top(by_row, wanted), rest))))
    return rows


def _top(scores: Array, count: int) -> Array:
    """The places of the highest scores above zero."""
    found = np.flatnonzero(scores > 0)
    return np.asarray(found[best(scores[found], count)])


def _among(search: Search, scores: Array, fit: Array, count: int) -> Array:
    """Of the rows with any fit, those that best combine it with the cue's words."""
    rows = _allowed(search, np.flatnonzero(fit > 0))
    words = scores[search.memories.rows.values["first"][rows]] / search.best_words
    return np.asarray(rows[best(fit[rows] + 2 * words, count)])


def _allowed(search: Search, rows: Array) -> Array:
    if search.barred is None:
        return rows
    return np.asarray(rows[~search.barred[search.memories.rows.values["first"][rows]]])


def _forerunners(search: Search) -> Array:
    memories = search.memories
    if search.barred is None:
        return np.zeros(0, dtype=np.intp)
    rows = np.flatnonzero(memories.status.values == SUPERSEDED)
    rows = rows[best(search.word_scores[memories.rows.values["first"][rows]], 8 * _FORERUNNERS)]
    match = search.match(rows)
    rough = match.words + 2 * match.meaning
    return np.asarray(rows[_top(rough, _FORERUNNERS)])


def _first_pass(search: Search, rows: Array, match: Match) -> Array:
    rough = match.words + 2 * match.meaning + lookup(search.about, rows)
    rough += 0.4 * speaker_fit(search, rows) + 0.3 * context_fit(search, rows)
    if search.timely is not None and search.speaks_of is not None:
        rough += 0.7 * np.maximum(search.timely[rows], search.speaks_of[rows])
    return np.asarray(rough)
