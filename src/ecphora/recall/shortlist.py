"""Pick the few dozen memories that are worth ranking in full.

The shortlist starts with the "finalists", the memories that scored best in the first pass. Added to
them are the turns around the best finalists, the memories that spreading activation reaches, and a
few superseded memories that match the cue.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ecphora.core.indexes.arrays import Array, top_k, top_k_positive
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.indexes.memories import SUPERSEDED
from ecphora.recall.breadth import is_broad, telling_bonus
from ecphora.recall.first_pass import first_pass_scores, gather_rows
from ecphora.recall.search import Match, Search, quick_score
from ecphora.recall.spreading import Spread, spread_activation

# These counts are hand-set. benchmarks/buried.py compares the results with ranking every memory.
_MIN_FINALISTS = 50
_FINALISTS_PER_HIT = 2
_MAX_FINALISTS_WITH_NEIGHBOURS = 20
# The answers to a broad cue (breadth.py) lie less often beside the best matches, and more often
# far below them.
_MIN_BROAD_FINALISTS = 90
_MAX_BROAD_FINALISTS_WITH_NEIGHBOURS = 10
_MAX_SUPERSEDED = 6
_MAX_SUPERSEDED_COMPARED = 48  # this many are picked by word score, then scored by meaning too


class Neighbours(NamedTuple):
    """The turns around memories in their episodes. Each array has a value for each memory."""

    before: Array
    after: Array
    two_before: Array
    two_after: Array


@dataclass(frozen=True, kw_only=True)
class Shortlist:
    """Each array has a value for each shortlisted memory, in the order of `rows`."""

    rows: Array  # the memories' row numbers in the index, ascending
    table: Array  # the contents of those rows, with fields such as "passages" and "pinned"
    match: Match
    has_term: Array  # for each cue term (first axis), whether the memory's best passage has it
    neighbours: Neighbours  # as row numbers, with NO_ROW where there is no such turn
    episodes: Array  # a number that is the same for the turns of one episode
    first_pass_scores: Array
    spread: Spread
    is_broad: bool  # the cue is a broad one, and turns are among its matches
    superseded_count: int  # how many superseded memories were added: see `make_shortlist`

    @property
    def passage_in_memory(self) -> Array:
        """Which of each memory's passages matched best, counting from 0."""
        return np.asarray(self.match.passage - self.table["first"])

    def fill_in_notes(self, feature: Array) -> Array:
        """For a feature that only turns have, give each note the mean value of the turns.

        A note is a memory that is in no episode. Without this, the feature would favour turns.
        """
        is_turn = self.table["in_episode"]
        if is_turn.all():
            return feature
        mean_of_turns = feature[is_turn].mean() if is_turn.any() else 0.0
        return np.where(is_turn, feature, mean_of_turns)

    def best_in_episode(self, scores: Array) -> Array:
        """Replace each memory's score with the highest in its episode, along the last axis."""
        order = self.episodes.argsort()
        sorted_episodes = self.episodes[order]
        starts_episode = np.concatenate(([True], sorted_episodes[1:] != sorted_episodes[:-1]))
        starts = np.flatnonzero(starts_episode)
        best_by_episode = np.maximum.reduceat(scores[..., order], starts, axis=-1)
        episode_positions = sorted_episodes[starts].searchsorted(self.episodes)
        return np.asarray(best_by_episode[..., episode_positions])


def make_shortlist(search: Search, limit: int, *, include_superseded: bool) -> Shortlist:
    """A shortlist that is long enough for `limit` hits.

    A superseded memory can be a hit only if the caller asks for history. It is shortlisted anyway,
    so that it can pass its score to the memory that superseded it.
    """
    finalist_count = max(_MIN_FINALISTS, _FINALISTS_PER_HIT * limit)
    gathered = gather_rows(search, finalist_count)
    match = search.match(gathered)
    scores = first_pass_scores(search, gathered, match)
    table = search.memories.rows.values.take(gathered)
    order = top_k(scores, finalist_count)
    if is_broad_search := is_broad(search.cue) and bool(table["in_episode"][order].any()):
        scores = scores + telling_bonus(table)
        order = top_k(scores, max(finalist_count, _MIN_BROAD_FINALISTS))
    finalists = gathered[order]
    spread = spread_activation(search, finalists, match.passage[order], scores[order])
    turns_around = _turns_around(search, finalists, is_broad=is_broad_search)
    related = search.only_allowed(np.concatenate((turns_around, spread.rows)))
    superseded = _best_superseded(search) if include_superseded else np.zeros(0, dtype=np.intp)

    rows = np.unique(np.concatenate((finalists, related, superseded)))
    match = search.match(rows)
    return Shortlist(
        rows=rows,
        table=search.memories.rows.values.take(rows),
        match=match,
        has_term=search.has_terms(match.passage),
        neighbours=_neighbours(search, rows),
        episodes=search.memories.episode.values[match.passage],
        first_pass_scores=first_pass_scores(search, rows, match),
        spread=spread,
        is_broad=is_broad_search,
        superseded_count=len(superseded),
    )


def _turns_around(search: Search, finalists: Array, *, is_broad: bool) -> Array:
    """The rows of the neighbours of the best finalists. `finalists` is sorted best first."""
    # If the cue names a speaker with few memories, that speaker's turns may rank low among the
    # finalists. In that case, take the neighbours of all the finalists.
    if not len(search.rare_speaker_passages):
        count = _MAX_BROAD_FINALISTS_WITH_NEIGHBOURS if is_broad else _MAX_FINALISTS_WITH_NEIGHBOURS
        finalists = finalists[:count]
    rows = np.concatenate(_neighbours(search, finalists))
    return np.asarray(rows[rows != NO_ROW])


def _neighbours(search: Search, rows: Array) -> Neighbours:
    table = search.memories.rows.values
    before, after = table["before"][rows], table["after"][rows]
    return Neighbours(
        before=before,
        after=after,
        two_before=np.where(before == NO_ROW, NO_ROW, table["before"][before]),
        two_after=np.where(after == NO_ROW, NO_ROW, table["after"][after]),
    )


def _best_superseded(search: Search) -> Array:
    """The rows of the superseded memories that match the cue best."""
    if search.excluded is None:  # nothing is hidden, so nothing has been superseded
        return np.zeros(0, dtype=np.intp)
    rows = np.flatnonzero(search.memories.status.values == SUPERSEDED)
    word_scores = search.word_scores[search.first_passages(rows)]
    rows = rows[top_k(word_scores, _MAX_SUPERSEDED_COMPARED)]
    match = search.match(rows)
    return np.asarray(
        rows[top_k_positive(quick_score(match.words, match.meaning), _MAX_SUPERSEDED)]
    )
