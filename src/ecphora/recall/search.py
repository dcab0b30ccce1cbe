"""Measure how any memory matches a cue: in words, meaning, speaker, subject, period and context.

The index numbers memories by row. A memory's text is split into one or more passages, which are
numbered through the whole brain. Words and vectors are indexed by passage.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from ecphora.core import View
from ecphora.core.indexes.arrays import Array, isin_sorted
from ecphora.core.indexes.memories import context_label
from ecphora.core.models.base import unit
from ecphora.language.codes import code
from ecphora.language.words import terms
from ecphora.recall.asked_names import find_asked_names
from ecphora.recall.cue import Cue
from ecphora.recall.periods import PeriodMatch, match_periods

# These constants are hand-set. benchmarks/recall.py and benchmarks/buried.py measure their effect.
_MEANING_WEIGHT = 2  # in `quick_score`, where words have a weight of 1
_COMMON_SUBJECT_MEMORIES = 30  # a subject that this many memories share is too common to use
_FULL_SUBJECT_WEIGHT = 10  # a subject matches fully if its terms' `Cue.weights` add up to this
_MAX_RARE_SPEAKER_SHARE = 0.03  # a speaker with a smaller share of all memories counts as rare
# A passage with no embedding gets an estimated cosine: at least this, if its word score is best.
_UNEMBEDDED_BEST_COSINE = 0.75


class Match(NamedTuple):
    """How some memories match the cue. Each array has a value for each memory."""

    passage: Array  # the number of the memory's best passage, by words and meaning together
    words: Array  # the highest BM25 of its passages, divided by the highest in the brain
    meaning: Array  # the highest cosine of its passages
    opening: Array  # the cosine of its first passage


def quick_score(words: Array, meaning: Array) -> Array:
    """Words and meaning as one number, for choices that don't need a full ranking."""
    scores: Array = words + _MEANING_WEIGHT * meaning
    return scores


class Search:
    """One cue, matched against one view of a brain. Every stage of a recall shares it."""

    def __init__(self, view: View, cue: Cue, excluded: Array | None) -> None:
        """`excluded` is true for each passage whose memory must not be a hit. None allows all."""
        self.view = view
        self.cue = cue
        self.index = view.index
        self.memories = view.index.memories
        self.excluded = excluded
        self._mean_vector = view.index.vectors.mean()
        self._passages_by_term: list[Array] = []
        self.word_scores = np.zeros(len(self.memories.owner), dtype=np.float32)  # BM25, by passage
        term_matches = self.memories.words.matches(cue.terms, cue.aliases)
        for (passages, scores), weight in zip(term_matches, cue.weights.tolist(), strict=True):
            self._passages_by_term.append(passages)
            np.add.at(self.word_scores, passages, scores * weight)
        self.allowed_word_scores = self.word_scores
        if excluded is not None:
            self.allowed_word_scores = self.word_scores * ~excluded
        # Word scores are divided by this, so the fallbacks keep it from being zero.
        self.best_word_score = (
            float(self.allowed_word_scores.max(initial=0)) or float(cue.weights.sum()) or 1.0
        )

    def first_passages(self, rows: Array) -> Array:
        passages: Array = self.memories.rows.values["first"][rows]
        return passages

    def allows(self, row: int) -> bool:
        """Whether a memory may be a hit."""
        return self.excluded is None or not self.excluded[self.memories.rows.values["first"][row]]

    def only_allowed(self, rows: Array) -> Array:
        if self.excluded is None:
            return rows
        return np.asarray(rows[~self.excluded[self.first_passages(rows)]])

    # Words and meaning

    @cached_property
    def cue_vector(self) -> Array | None:
        """The cue's unit vector, or None if the search must go by words alone.

        The brain's mean vector is subtracted, so that what all memories share does not count.
        """
        embedding, vectors = self.cue.embedding, self.index.vectors
        if embedding is None or len(embedding.vector) != vectors.size or not vectors.count:
            return None
        return unit(unit(embedding.vector) - self._mean_vector)

    def match(self, rows: Array) -> Match:
        first_passages = self.first_passages(rows)
        passage_counts = self.memories.rows.values["passages"][rows]
        if passage_counts.max(initial=1) == 1:
            meaning = self._cosines(first_passages)
            words = self.relative_word_scores(first_passages)
            return Match(passage=first_passages, words=words, meaning=meaning, opening=meaning)
        # Put all the memories' passages in one array. `starts` is where each memory begins in it.
        starts = passage_counts.cumsum() - passage_counts
        offsets = (first_passages - starts).repeat(passage_counts)
        passages = np.arange(passage_counts.sum()) + offsets
        words, meaning = self.relative_word_scores(passages), self._cosines(passages)
        # Sort by memory, and within each memory put the best passage first.
        order = np.lexsort((-quick_score(words, meaning), starts.repeat(passage_counts)))
        return Match(
            passage=passages[order[starts]],
            words=np.maximum.reduceat(words, starts),
            meaning=np.maximum.reduceat(meaning, starts),
            opening=meaning[starts],
        )

    def relative_word_scores(self, passages: Array) -> Array:
        """The BM25 of each passage, divided by the highest in the brain."""
        scores: Array = self.word_scores[passages] / self.best_word_score
        return scores

    def has_terms(self, passages: Array, only: Iterable[bool] | None = None) -> Array:
        """For each cue term (first axis) and passage (second), whether the passage has the term.

        `only` says for each term whether to include it.
        """
        by_term = self._passages_by_term if only is None else compress(self._passages_by_term, only)
        has_term = [isin_sorted(with_term, passages) for with_term in by_term]
        return np.array(has_term).reshape(len(has_term), len(passages))

    def coverage(self, has_term: Array) -> Array:
        """The weighted share of the cue's terms in each passage. `has_term` is from `has_terms`."""
        coverage: Array = self.cue.weights @ has_term / max(self.cue.weights.sum(), 1e-6)
        return coverage

    def is_rare_term(self) -> Array:
        """For each cue term, whether it is a number, or a word that the model spells out in pieces.

        Such a term is an identifier, an unusual name or a foreign word. The model can hardly tell
        it from others of its kind, and a memory does not contain it by chance.
        """
        embedding = self.cue.embedding
        words = embedding.words if embedding else ()  # a word is listed once for each of its tokens
        said = self.cue.text.split()
        rare = {word for word in words if words.count(word) > said.count(word)}
        rare |= {word for word in words if any(map(str.isdigit, word))}
        return np.isin(self.cue.terms, [code(term) for word in rare for term in terms(word)])

    def _cosines(self, passages: Array) -> Array:
        """The cosine of the cue with each passage, after subtracting the mean vector from both."""
        if self.cue_vector is None:
            return np.zeros(len(passages), dtype=np.float32)
        vectors, mean = self.index.vectors, self._mean_vector
        values = vectors.values.values.take(passages, axis=0).astype(np.float32)
        lengths = np.maximum(vectors.lengths.values[passages], 1)
        # With v = values / lengths, the cosine is (v - mean) . cue / |v - mean|. Both parts are
        # multiplied out, to save building v - mean. 1.000001 is |v| squared, plus enough to keep
        # rounding from making the sum negative.
        dot_products = values @ self.cue_vector / lengths - mean @ self.cue_vector
        squared_norms = 1.000001 + mean @ mean - values @ (2 * mean) / lengths
        cosines: Array = dot_products / np.sqrt(squared_norms)
        if vectors.count < len(vectors.filled):
            # A passage that has not been embedded yet gets an estimate from its word score.
            best_cosine = cosines.max(initial=_UNEMBEDDED_BEST_COSINE)
            estimates = self.relative_word_scores(passages) * best_cosine
            return np.where(vectors.filled.values[passages], cosines, estimates)
        return cosines

    # Speakers, subjects, periods and context

    @cached_property
    def asked_names(self) -> list[str]:
        return find_asked_names(self.cue, self.memories)

    @cached_property
    def is_asked_name(self) -> Array:
        """For each cue term, whether it is part of one of the `asked_names`."""
        codes = {code(term) for name in self.asked_names for term in terms(name)}
        return np.array([term in codes for term in self.cue.terms.tolist()], dtype=np.bool_)

    def speaker_penalty(self, rows: Array) -> Array:
        """-1 for a memory that is neither by nor about a speaker whom the cue names, else 0."""
        cue, memories = self.cue, self.memories
        if not cue.speakers:
            return np.zeros(len(rows))
        table = memories.rows.values
        is_note = ~table["in_episode"][rows]
        is_by_or_about = (table["who"][rows][:, None] == cue.speakers).any(axis=1)
        for name in cue.speaker_names:
            is_by_or_about |= isin_sorted(memories.subjects.get(name), rows)
            # A note (a memory in no episode) that contains the name is about that speaker. A turn
            # that contains it is usually just addressing them, as in "Thanks, Ana!".
            if is_note.any():
                has_name = isin_sorted(memories.words.passages(name), self.first_passages(rows))
                is_by_or_about |= has_name & is_note
        return np.where(is_by_or_about, 0.0, -1.0)

    @cached_property
    def rare_speaker_passages(self) -> Array:
        """The first passage of each memory whose speaker is named in the cue and has few memories.

        In a large brain, other memories would push these off the shortlist.
        """
        max_rows = _MAX_RARE_SPEAKER_SHARE * len(self.memories)
        rows_by_speaker = [self.memories.speakers.get(name) for name in self.cue.speaker_names]
        rows_by_speaker = [rows for rows in rows_by_speaker if len(rows) < max_rows]
        if not rows_by_speaker:
            return np.zeros(0, dtype=np.intp)
        return self.first_passages(np.unique(np.concatenate(rows_by_speaker)))

    @cached_property
    def subject_matches(self) -> dict[int, float]:
        """{row: score from 0 to 1} for each memory that is about a subject named in the cue.

        The score is higher for a subject with a rare name, and for one with few memories.
        """
        matches: dict[int, float] = {}
        for subject, weight in self.cue.subjects.items():
            rows = self.memories.subjects.latest(subject, _COMMON_SUBJECT_MEMORIES)
            if 0 < len(rows) < _COMMON_SUBJECT_MEMORIES:
                match = min(weight / _FULL_SUBJECT_WEIGHT, 1) / len(rows) ** 0.5
                for row in rows:
                    matches[row] = max(matches.get(row, 0), match)
        return matches

    def subject_match(self, rows: Array) -> Array:
        """`subject_matches` as an array for the given rows."""
        matches = self.subject_matches
        if not matches:
            return np.zeros(len(rows))
        return np.array([matches.get(row, 0.0) for row in rows.tolist()])

    @cached_property
    def period_match(self) -> PeriodMatch | None:
        """None if the cue names no period."""
        return match_periods(self.memories, self.cue.periods) if self.cue.periods else None

    def context_match(self, rows: Array) -> Array:
        """For each memory, the share of the cue's context values that its own context has too."""
        shared_values = np.zeros(len(rows))
        for name, value in self.cue.context.items():
            rows_with_value = self.memories.labelled(context_label(name, value))
            shared_values += np.isin(rows, rows_with_value, kind="table")
        return shared_values / max(len(self.cue.context), 1)
