"""Read causes out of memories at the time of asking, so that a cause needs no signal word.

A search finds the likeliest memories, and the cross-encoder puts them in order. In each, the
extractor points at the words of a cause and of its effect. credence.py then says how far to believe
that, and likewise any cause that the rules found there.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ecphora.core import Engine, View
from ecphora.core.indexes.arrays import Array
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.graph import credence
from ecphora.graph.candidates import Reason
from ecphora.graph.credence import Features, Found, Query
from ecphora.graph.evidence import Evidence, evidence_around
from ecphora.graph.rewording import reworded
from ecphora.graph.rules import Comparer, may_follow
from ecphora.graph.spans import likeliest_span, reasons_in
from ecphora.language.gists import are_same_clause
from ecphora.language.words import terms

if TYPE_CHECKING:
    from ecphora.core.models.cross_encoder import CrossEncoder
    from ecphora.core.models.extractor import Extractor

# These were chosen on the tuning half of benchmarks/why.py.
_MAX_HITS = 6
_MAX_RULES_CHECKED = 3
_MAX_RERANKED = 4
_MAX_READ = 3
_MIN_PROMISE_TO_RERANK = 0.03
_MIN_PROMISE_TO_READ = 0.06
_MIN_CREDENCE = 0.45
_VETO_LOGIT = -2.3  # a chance of 9%: below it, the extractor overrules any match of the rules
_MIN_LOGIT_TO_LEAP = -1.0  # 27%: for a trail to go on in another memory, where no rule matches
_MIN_MATCH_TO_LEAP_TO_DOCUMENT = 0.7
_SURE_CREDENCE = 0.75  # after this, only the rules' other matches are still read


Search = Callable[[Engine, str, int], list[Found]]  # takes a cue and a limit


class Lead(NamedTuple):
    """Evidence that may have the answer."""

    evidence: Evidence
    by_rules: list[Reason]  # the rules' matches that are in it
    features: Features


class CauseReader:
    """No model runs inside a view, since that would make the brain's other threads wait."""

    def __init__(
        self, engine: Engine, search: Search, cross_encoder: "CrossEncoder", extractor: "Extractor"
    ) -> None:
        self._engine = engine
        self._search = search
        self._cross_encoder = cross_encoder
        self._extractor = extractor

    def reasons(self, query: Query, by_rules: list[Reason]) -> list[Reason]:
        """The reasons that are believed, each with its credence as its score."""
        leads = self.leads(query, by_rules)
        leads = _best(leads, "found", query, _MIN_PROMISE_TO_RERANK)[:_MAX_RERANKED]
        leads = _best(self.reranked(query, leads), "reranked", query, _MIN_PROMISE_TO_READ)
        believed: list[Reason] = []
        for lead in leads[:_MAX_READ]:
            if lead.by_rules or not any(one.score >= _SURE_CREDENCE for one in believed):
                for reason, features in self.answers(query, lead):
                    score = credence.chance("read", query, features)
                    if score >= _MIN_CREDENCE:
                        believed.append(replace(reason, score=score))
        return believed

    def leads(self, query: Query, by_rules: list[Reason]) -> list[Lead]:
        """The evidence around the trail's last cause, the search's hits, and the rules' matches."""
        hits = self._search(self._engine, query.cue, _MAX_HITS)
        by_rules = by_rules[:_MAX_RULES_CHECKED]
        with self._engine.view() as view:
            shown = _distinct_evidence(view, query, hits, by_rules)
            leads = []
            for evidence in filter(lambda one: _has_more_to_say(one, query), shown):
                inside = [reason for reason in by_rules if evidence.positions_of(reason.cause)]
                features = credence.of_evidence(view, query, evidence, hits, inside)
                leads.append(Lead(evidence, inside, features))
        return [lead for lead in leads if _may_be_relevant(query, lead)]

    def reranked(self, query: Query, leads: list[Lead]) -> list[Lead]:
        """The cross-encoder is no help for a later step, whose question is a whole clause."""
        logits = [0.0] * len(leads)
        if len(leads) > 1 and not query.trail:
            logits = self._cross_encoder.scores(
                query.question, [one.evidence.text for one in leads]
            )
        return [
            lead._replace(features=lead.features | {"relevance_gap": max(logits) - logit})
            for lead, logit in zip(leads, logits, strict=True)
        ]

    def answers(self, query: Query, lead: Lead) -> list[tuple[Reason, Features]]:
        """The extractor's answer and the rules' matches in one piece of evidence."""
        evidence = lead.evidence
        reading = self._extractor.read(*reworded(query.question_for(evidence), evidence))
        is_free = _free_words(evidence, query)[: len(reading.cause)]
        span = likeliest_span(evidence, reading.cause, is_free)
        answers = []
        with self._engine.view() as view:
            comparer = Comparer(view)
            for reason, positions in reasons_in(evidence, lead.by_rules, reading, span):
                features = (
                    lead.features
                    | credence.of_reading(reading, is_free, positions, span, reason)
                    | credence.of_answer(view, comparer, query, reason)
                )
                if _may_answer(comparer, query, reason, features):
                    answers.append((reason, features))
        return answers


def _best(leads: list[Lead], stage: credence.Stage, query: Query, least: float) -> list[Lead]:
    promise = [credence.chance(stage, query, lead.features) for lead in leads]
    return [leads[place] for place in np.argsort(promise)[::-1] if promise[place] >= least]


def _distinct_evidence(
    view: View, query: Query, hits: list[Found], by_rules: list[Reason]
) -> list[Evidence]:
    shown: list[Evidence] = []
    for step in query.trail[-1:]:
        if step.cause.entry:
            shown.append(evidence_around(view, step.cause.entry, step.cause.start, step.cause.text))
    entries = view.get_many(Entry, [hit.id for hit in hits])
    for hit in hits:
        entry = entries.get(hit.id)
        if entry and not any(evidence.covers(entry) for evidence in shown):
            shown.append(evidence_around(view, entry, hit.offset, query.cue))
    for reason in by_rules:
        effect = reason.effect
        if effect.entry and not any(evidence.positions_of(reason.cause) for evidence in shown):
            shown.append(evidence_around(view, effect.entry, effect.start, effect.text))
    return shown


def _free_words(evidence: Evidence, query: Query) -> Array:
    """The words that may be in a cause: no speaker's name, and none that the trail has used."""
    is_free = np.array([word.entry is not None for word in evidence.words], dtype=np.bool_)
    for step in query.trail:
        is_free[evidence.positions_of(step.cause) + evidence.positions_of(step.effect)] = False
    return is_free


def _has_more_to_say(evidence: Evidence, query: Query) -> bool:
    free_words = compress(evidence.words, _free_words(evidence, query))
    return bool(terms(" ".join(word.text for word in free_words)))


def _may_be_relevant(query: Query, lead: Lead) -> bool:
    """A trail goes on in another memory only if that has a word of the trail's last cause.

    Asked why a bare phrase, the extractor will often point at any cause that it is shown.
    """
    if not query.trail or lead.by_rules:
        return True
    return bool(lead.features["is_on_trail"] or lead.features["event_in_evidence"])


def _may_answer(comparer: Comparer, query: Query, reason: Reason, features: Features) -> bool:
    """False for what is refused whatever its credence."""
    if not query.trail:
        if features["has_answer"] < _VETO_LOGIT:
            return False
        return not comparer.is_about_another(query.event, reason)
    # A second cause of an earlier effect is a branch beside the trail, and no step of it.
    is_branch = any(are_same_clause(reason.effect.text, step.effect.text) for step in query.trail)
    is_related = features["is_on_trail"] or not reason.is_read or _may_leap(reason, features)
    return bool(is_related) and not is_branch and may_follow(reason, query.trail[-1])


def _may_leap(reason: Reason, features: Features) -> bool:
    """Whether a trail may go on in another memory on the extractor's word alone.

    A project's commits and records all speak of the same things, so they must match closely.
    """
    is_document = reason.effect.entry and voice_of(reason.effect.entry) == "document"
    least_match = _MIN_MATCH_TO_LEAP_TO_DOCUMENT if is_document else 0
    return features["effect_matches"] > least_match and features["has_answer"] >= _MIN_LOGIT_TO_LEAP
