"""How far to believe that some evidence has the answer to a why-question, and that a span is it.

The extractor alone is easily fooled by a look-alike: the same mishap, but another system. So its
opinion is one of several features in a logistic model. The same model, with the features that are
known so far, decides what is worth reranking and reading. benchmarks/fit_why.py fits the weights.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ecphora.core import View
from ecphora.core.indexes.arrays import Array
from ecphora.core.records.voices import voice_of
from ecphora.graph import lookup
from ecphora.graph.candidates import Reason
from ecphora.graph.evidence import Evidence
from ecphora.graph.questions import overlaps_any
from ecphora.graph.rules import Comparer
from ecphora.graph.statements import Clause
from ecphora.language.dates import DateMention
from ecphora.language.gists import coverage, gist
from ecphora.language.words import search_terms

if TYPE_CHECKING:
    from ecphora.core.models.extractor import Reading

Features = dict[str, float]
Stage = Literal["found", "reranked", "read"]

WEIGHTS_FILE = Path(__file__).with_name("credence.json")
_MAX_SCORE_GAP = 12.0  # evidence that the search didn't find is taken to be this far behind
_STORY_CHARS = 200  # on each side of a cause
_STORY_TERM_WEIGHT = 1.5  # hand-set, so that a term in just two passages counts 0.75
_MEMORIES_IN_LARGE_BRAIN = 1000
_LEAST_CHANCE = 0.002  # keeps a logit finite


class Found(NamedTuple):
    """A hit of the search."""

    id: str
    offset: int  # where the passage that matched starts
    score: float


class Query(NamedTuple):
    question: str  # what the models are asked
    event: Clause  # what is to be explained
    cue: str  # what is searched for
    trail: Sequence[Reason] = ()  # the steps so far, if `event` is the last one's cause
    dates: Sequence[DateMention] = ()  # those that the question names

    def question_for(self, evidence: Evidence) -> str:
        """The extractor can't see when a memory was written, so a date that fits is left out."""
        is_from_then = overlaps_any(self.dates, evidence.centre.at, evidence.centre.at)
        return f"why {self.event.text}" if is_from_then else self.question


def chance(stage: Stage, query: Query, features: Features) -> float:
    """A trail's first step and its later steps have their own weights."""
    weights = _weights()["later" if query.trail else "first"][stage]
    total = weights["bias"] + sum(weights.get(name, 0) * value for name, value in features.items())
    return 1 / (1 + math.exp(-total))


def of_evidence(
    view: View,
    query: Query,
    evidence: Evidence,
    hits: Sequence[Found],
    by_rules: list[Reason],
) -> Features:
    """What is known of a piece of evidence before any model reads it."""
    entries = evidence.entries
    hit_scores = {hit.id: hit.score for hit in hits}
    passed = [entry for step in query.trail for entry in (step.effect.entry, step.cause.entry)]
    passed_ids = {entry.id for entry in passed if entry}
    is_on_trail = not passed_ids.isdisjoint(entries)
    # A trail's own memories match its cue best, so the others are compared with each other.
    best_score = max((score for id, score in hit_scores.items() if id not in passed_ids), default=0)
    gap = min((best_score - hit_scores[id] for id in entries if id in hit_scores), default=math.inf)
    rarities = lookup.rarities(view, query.event.text)
    features = {
        "brain_size": 0 if is_on_trail else _brain_size(view),  # a larger one has more look-alikes
        "score_gap": 0 if is_on_trail else min(max(gap, 0), _MAX_SCORE_GAP),
        "event_in_evidence": _share_in(evidence.text, rarities),
        "shares_no_word": not (by_rules or coverage(gist(query.event.text), gist(evidence.text))),
        "rule_match": max((reason.score for reason in by_rules), default=0.0),
    }
    if query.trail:
        features |= {
            "is_on_trail": is_on_trail,
            "same_story": 0.0 if is_on_trail else _same_story(view, query.event, evidence),
        }
    return features


def of_reading(
    reading: "Reading", is_free: Array, positions: Sequence[int], span: range, reason: Reason
) -> Features:
    """What the extractor thinks of a cause at `positions`. `span` is its own first choice."""
    within = [position for position in positions if position < len(is_free)]
    return {
        "has_answer": _logit(reading.cause[is_free].sum() / 2),
        "answer_is_here": _logit(reading.cause[within].sum() / 2),
        "both_agree": not reason.is_read and positions == span,
        "only_rules": positions != span,
    }


def of_answer(view: View, comparer: Comparer, query: Query, reason: Reason) -> Features:
    """How well a reason's effect fits the event."""
    step = query.trail[-1] if query.trail else None
    comparison = comparer.compare(query.event, step, reason)
    rarities = lookup.rarities(view, query.event.text)
    speaker = reason.effect.entry.who if reason.effect.entry else None
    return {
        "effect_matches": comparison.word_score,
        "effect_is_incompatible": comparison.is_incompatible,
        "event_in_effect": _share_in(f"{speaker or ''} {reason.effect.text}", rarities),
    }


def _share_in(text: str, rarities: Mapping[str, float]) -> float:
    """The share of some terms that a text has, where rare terms count for more."""
    present = set(search_terms(text))
    total = sum(rarities.values()) or 1
    return sum(rarities[term] for term in rarities if term in present) / total


def _same_story(view: View, cause: Clause, evidence: Evidence) -> float:
    """From 0 to 1. Two notes about one incident share a name or a word that few others have.

    A document's sections, or a project's commits, share such words whatever they say.
    """
    if cause.entry is None or voice_of(evidence.centre) == "document":
        return 0.0
    start = max(0, cause.start - _STORY_CHARS)
    story = cause.entry.text[start : cause.start + len(cause.text) + _STORY_CHARS]
    shared = set(search_terms(story)).intersection(search_terms(evidence.text))
    counts = lookup.passage_counts(view, sorted(shared))
    # A shared term is in at least two passages.
    strength = 1 - math.prod(1 - _STORY_TERM_WEIGHT / max(count, 2) for count in counts)
    # In a small brain every word is rare, so sharing one says little.
    return strength * _brain_size(view)


def _brain_size(view: View) -> float:
    return min(len(view.index.memories) / _MEMORIES_IN_LARGE_BRAIN, 1.0)


def _logit(probability: float) -> float:
    probability = min(max(float(probability), _LEAST_CHANCE), 1 - _LEAST_CHANCE)
    return math.log(probability / (1 - probability))


@cache
def _weights() -> dict[str, dict[str, Features]]:
    weights: dict[str, dict[str, Features]] = json.loads(WEIGHTS_FILE.read_bytes())
    return weights
