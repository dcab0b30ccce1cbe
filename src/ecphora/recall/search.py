"""What the pathways share during one recall: the cue's match with any passage or memory."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ecphora.core import View
from ecphora.core.indexes.arrays import Array, among
from ecphora.core.models.base import unit
from ecphora.core.view import DAY
from ecphora.recall.cue import Cue

_TOO_MANY = 30  # memories about one subject, for it to single any out
_RARE_SPEAKER = 0.03  # of the brain's memories
_AFTERWARDS = 9 * DAY  # people tell of a day for about this long after it


class Match(NamedTuple):
    """For each of some rows: its best passage, and how the memory matches."""

    passage: Array
    words: Array  # BM25, as a share of the best in the brain
    meaning: Array  # the cosine of the passage closest in meaning
    opening: Array  # the cosine of its first passage


class Search:
    def __init__(self, view: View, cue: Cue, barred: Array | None) -> None:
        self.view = view
        self.cue = cue
        self.index = view.index
        self.memories = view.index.memories
        self.barred = barred  # by passage
        self._mean = view.index.vectors.mean()
        self.matches = self.memories.words.matches(cue.terms, cue.aliases)
        self.word_scores = np.zeros(len(self.memories.owner), dtype=np.float32)
        for (passages, worth), weight in zip(self.matches, cue.weights.tolist(), strict=True):
            np.add.at(self.word_scores, passages, worth * weight)
        self.allowed_scores = self.word_scores if barred is None else self.word_scores * ~barred
        self.best_words = (
            float(self.allowed_scores.max(initial=0)) or float(cue.weights.sum()) or 1.0
        )

    def allows(self, row: int) -> bool:
        return self.barred is None or not self.barred[self.memories.rows.values["first"][row]]

    @cached_property
    def direction(self) -> Array | None:
        """The cue's vector, less what all of this brain's memories have in common."""
        embedding, vectors = self.cue.embedding, self.index.vectors
        if embedding is None or len(embedding.vector) != vectors.size or not vectors.count:
            return None
        return unit(unit(embedding.vector) - self._mean)

    def match(self, rows: Array) -> Match:
        table = self.memories.rows.values
        first, counts = table["first"][rows], table["passages"][rows]
        if counts.max(initial=1) == 1:
            meaning = self.cosines(first)
            return Match(first, self.word_scores[first] / self.best_words, meaning, meaning)
        starts = counts.cumsum() - counts
        passages = np.arange(counts.sum()) + (first - starts).repeat(counts)
        words, meaning = self.word_scores[passages] / self.best_words, self.cosines(passages)
        order = np.lexsort((-(words + 2 * meaning), starts.repeat(counts)))
        best_words, best_meaning = (np.maximum.reduceat(part, starts) for part in (words, meaning))
        return Match(passages[order[starts]], best_words, best_meaning, meaning[starts])

    def cosines(self, passages: Array) -> Array:
        """Between the cue and passages, each less the brain's mean."""
        if self.direction is None:
            return np.zeros(len(passages), dtype=np.float32)
        vectors, mean = self.index.vectors, self._mean
        values = vectors.values.values.take(passages, axis=0).astype(np.float32)
        lengths = np.maximum(vectors.lengths.values[passages], 1)
        along = values @ self.direction / lengths - mean @ self.direction
        cosines: Array = along / np.sqrt(1.000001 + mean @ mean - values @ (2 * mean) / lengths)
        if vectors.count < len(vectors.filled):
            # A memory that waits for its vector is taken to match in meaning as it does in words.
            guess = self.word_scores[passages] / self.best_words * cosines.max(initial=0.75)
            return np.where(vectors.filled.values[passages], cosines, guess)
        return cosines

    def holds(self, passages: Array) -> Array:
        """For each term of the cue, which of the passages hold it."""
        held = [among(found, passages) for found, _ in self.matches]
        return np.array(held).reshape(len(held), len(passages))

    def coverage(self, held: Array) -> Array:
        """The share of the cue, by weight, that each passage holds."""
        coverage: Array = self.cue.weights @ held / max(self.cue.weights.sum(), 1e-6)
        return coverage

    @cached_property
    def timely(self) -> Array | None:
        """For each row, how well it fits the cue's period: said in it, soon after, or about it."""
        if not self.cue.periods:
            return None
        fit = np.zeros(len(self.memories), dtype=np.float32)
        at = self.memories.at.values
        for start, end in self.cue.periods:
            last = end.timestamp()
            later = np.flatnonzero((at >= last) & (at < last + _AFTERWARDS))
            fit[later] = np.maximum(fit[later], 0.6 * (1 - (at[later] - last) / _AFTERWARDS))
            fit[self.memories.said_within(start, end)] = 1
        return fit

    @cached_property
    def speaks_of(self) -> Array | None:
        """For each row, how much of a time in its text lies in the cue's period."""
        if not self.cue.periods:
            return None
        fit = np.zeros(len(self.memories), dtype=np.float32)
        for start, end in self.cue.periods:
            spans = self.memories.speaking_of(start, end)
            shared = np.minimum(spans["end"], end.timestamp()) - np.maximum(
                spans["start"], start.timestamp()
            )
            np.maximum.at(fit, spans["row"], np.sqrt(shared / (spans["end"] - spans["start"])))
        return fit

    @cached_property
    def of_rare_speakers(self) -> Array:
        """The opening passages of the named speakers who say so little that others drown them."""
        said = [self.memories.speakers.get(name) for name in self.cue.speaker_names]
        said = [rows for rows in said if len(rows) < _RARE_SPEAKER * len(self.memories)]
        if not said:
            return np.zeros(0, dtype=np.intp)
        return np.asarray(self.memories.rows.values["first"][np.unique(np.concatenate(said))])

    @cached_property
    def about(self) -> dict[int, float]:
        """The rows that are about something the cue names, each with a weight up to 1."""
        found: dict[int, float] = {}
        for subject, rarity in self.cue.subjects.items():
            rows = self.memories.subjects.latest(subject, _TOO_MANY)
            for row in rows if len(rows) < _TOO_MANY else ():
                found[row] = max(found.get(row, 0), min(rarity / 10, 1) / len(rows) ** 0.5)
        return found


def lookup(values: dict[int, float], rows: Array) -> Array:
    return (
        np.array([values.get(row, 0.0) for row in rows.tolist()]) if values else np.zeros(len(rows))
    )
