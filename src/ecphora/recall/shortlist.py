"""Gather the few dozen memories that are worth scoring in full."""

from dataclasses import dataclass

import numpy as np

from ecphora.core.indexes.arrays import Array, among, best, top
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.indexes.memories import SUPERSEDED, context_label
from ecphora.core.indexes.vectors import smallest
from ecphora.recall.search import Match, Search, lookup
from ecphora.recall.spreading import Spread, spread

_FINALISTS = 50
_WITH_NEIGHBOURS = 20
_FORERUNNERS = 6


@dataclass(frozen=True)
class Shortlist:
    rows: Array
    table: Array  # their rows of the index
    match: Match
    held: Array  # for each term of the cue, which of their best passages hold it
    neighbours: Array  # as `_neighbours` gives them
    episodes: Array  # a number for each one's episode
    first_pass: Array  # the rough score that chose them
    spread: Spread
    forerunners: int  # how many of the rows are superseded, and only lead to others

    def of_turns(self, feature: Array) -> Array:
        """A feature that only turns have. A note gets their mean, so the two compete fairly."""
        is_turn = self.table["in_episode"]
        if is_turn.all():
            return feature
        return np.where(is_turn, feature, feature[is_turn].mean() if is_turn.any() else 0.0)

    def best_in_episode(self, scores: Array) -> Array:
        """For each row, the highest of the scores in its episode, along the last axis."""
        order = self.episodes.argsort()
        ordered = self.episodes[order]
        starts = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1])))
        highest = np.maximum.reduceat(scores[..., order], starts, axis=-1)
        return np.asarray(highest[..., ordered[starts].searchsorted(self.episodes)])


def shortlist(search: Search, limit: int, *, with_forerunners: bool) -> Shortlist:
    """`with_forerunners` adds superseded memories, which lead to the ones that replaced them."""
    memories, wanted = search.memories, max(_FINALISTS, 2 * limit)
    rows = gather(search, wanted)
    match = search.match(rows)
    rough = _first_pass(search, rows, match)
    order = best(rough, wanted)
    reached = spread(search, rows[order], match.passage[order], rough[order])
    # In a crowd, few of a conversation's turns are listed by their own match, so more are fetched.
    leading = order if len(search.of_rare_speakers) else order[:_WITH_NEIGHBOURS]
    near = _neighbours(search, rows[leading]).ravel()
    added = _allowed(search, np.concatenate((near[near != NO_ROW], reached.rows)))
    forerunners = _forerunners(search) if with_forerunners else added[:0]
    rows = np.unique(np.concatenate((rows[order], added, forerunners)))
    match = search.match(rows)
    held, rough = search.holds(match.passage), _first_pass(search, rows, match)
    episodes = memories.episode.values[match.passage]
    table, near = memories.rows.values.take(rows), _neighbours(search, rows)
    return Shortlist(rows, table, match, held, near, episodes, rough, reached, len(forerunners))


def _neighbours(search: Search, rows: Array) -> Array:
    """The rows one before, one after, two before and two after in each row's episode."""
    table = search.memories.rows.values
    before, after = table["before"][rows], table["after"][rows]
    earlier = np.where(before == NO_ROW, NO_ROW, table["before"][before])
    later = np.where(after == NO_ROW, NO_ROW, table["after"][after])
    return np.stack((before, after, earlier, later))


def speaker_fit(search: Search, rows: Array) -> Array:
    """Where the cue names speakers: 0 for what they said or what is about them, else -1."""
    cue, memories = search.cue, search.memories
    if not cue.speakers:
        return np.zeros(len(rows))
    who, is_turn = (memories.rows.values[field][rows] for field in ("who", "in_episode"))
    is_theirs = (who[:, None] == cue.speakers).any(axis=1)
    for name in cue.speaker_names:
        is_theirs |= among(memories.subjects.get(name), rows)
        if not is_turn.all():  # in a conversation, a name is mostly just a form of address
            is_theirs |= (
                among(memories.words.passages(name), memories.rows.values["first"][rows]) & ~is_turn
            )
    return np.where(is_theirs, 0.0, -1.0)


def context_fit(search: Search, rows: Array) -> Array:
    """The share of the cue's context that each row was written in."""
    context = search.cue.context
    fit = np.zeros(len(rows))
    for name, value in context.items():
        fit += np.isin(rows, search.memories.labelled(context_label(name, value)), kind="table")
    return fit / max(len(context), 1)


def gather(search: Search, wanted: int) -> Array:
    """The rows that the cue's words, meaning, subjects, period and context each call up."""
    memories, scores = search.memories, search.allowed_scores
    theirs = search.of_rare_speakers
    parts = [top(scores, 2 * wanted), theirs[top(scores[theirs], wanted)]]
    if search.direction is not None:
        distances = search.index.vectors.distances(search.direction, search.barred)
        parts += [smallest(distances, 5 * wanted), theirs[smallest(distances[theirs], 2 * wanted)]]
    passages = np.concatenate(parts)
    found = [memories.owner.values[passages], np.fromiter(search.about, dtype=np.intp)]
    if search.timely is not None and search.speaks_of is not None:
        found.append(_among(search, scores, search.timely + search.speaks_of, wanted))
    for name, value in search.cue.context.items():
        in_context = np.zeros(len(memories), dtype=np.float32)
        in_context[memories.labelled(context_label(name, value))] = 1
        found.append(_among(search, scores, in_context, wanted // 2))
    if search.cue.speakers and not search.cue.has_topic:
        said = memories.rows.values["who"] == search.cue.speakers[0]
        found.append(said.nonzero()[0][-wanted:])  # the cue is a name and no more
    rows = _allowed(search, np.unique(np.concatenate(found)))
    if len(rows) < wanted and len(passages) >= 2 * wanted:  # a few long texts took every place
        by_row = np.maximum.reduceat(scores, memories.rows.values["first"])
        rest = np.arange(len(memories))[-wanted:] if search.direction is not None else rows
        rows = _allowed(search, np.unique(np.concatenate((rows, top(by_row, wanted), rest))))
    return rows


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
    return np.asarray(rows[top(rough, _FORERUNNERS)])


def _first_pass(search: Search, rows: Array, match: Match) -> Array:
    """A rough score from what is cheap to know. It need only keep the right memory listed."""
    table = search.memories.rows.values.take(rows)
    rough = match.words + 1.5 * (match.meaning + match.opening) + lookup(search.about, rows)
    rough -= 0.15 * np.log(np.minimum(table["passages"], 6))
    rough += 0.1 * (np.log1p(np.minimum(table["fresh"], 11)) - 1) * table["in_episode"]
    rough += speaker_fit(search, rows) + 0.3 * context_fit(search, rows)
    if search.timely is not None and search.speaks_of is not None:
        rough += 0.7 * np.maximum(search.timely[rows], search.speaks_of[rows])
    return np.asarray(rough)
