"""Fit the weights of recall and of knowing, and write src/ecphora/recall/weights.json.

python -m benchmarks.fit DATA FOLDER [--store FILE]

FOLDER keeps the large brain of benchmarks.speed, among whose memories knowing is fitted too.
"""

import argparse
import json
import random
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks import filler
from benchmarks.corpora import Corpus, Question, foreign_questions, read_all
from ecphora.core.indexes.arrays import best
from ecphora.recall import knowing, ranking
from ecphora.recall.cue import read_cue, to_embed
from ecphora.recall.search import Search
from ecphora.recall.shortlist import shortlist

FOLDS = 5
PROFILES = ("tokens", "vectors", "words")

# No public set has feedback, contexts, stored links or very short cues; behaviour tests set these.
SET_WEIGHTS = {
    "looked_up": [4.0] * 3,
    "only_then": [6.0] * 3,
    "context": [1.5] * 3,
    "strength": [0.3] * 3,
    "earned": [2.5, 1.2, 1.2],  # scores of notes lie further apart than those of turns
    "confidence": [2.5] * 3,
    "trust": [2.0] * 3,
    "by_link": [1.5] * 3,
}
FAMILY_SHARES = {
    "LoCoMo": 1.0,
    "BEAM": 0.25,
    "2Wiki": 0.3,
    "MuSiQue": 0.2,
    "Notes": 0.3,
    "Mixed": 0.3,
}
KNOWING_SHARES = {"LoCoMo": 1.0, "Notes": 0.25, "Small brains": 0.7, "Crowded": 0.5, "Mixed": 0.3}
# An exact word or number must count, though the data seldom turns on one. And more of a match is
# never worse, whatever a fit might make of it.
FLOORS = {"words": 0.5, "coverage": 1.0, "speaker": 1.5, "said_then": 2.0, "about_then": 1.0}
FLOORS |= dict.fromkeys(("meaning", "opening", "completion", "about", "dated_for_when"), 0.0)
FLOORS |= {"every_word": 1.0}
FLOORS |= dict.fromkeys(("by_subject", "by_name", "completes", "familiar", "then"), 0.0)
FOR_KNOWING = ("completion_weakest", "completion_lacking")
SPREAD = ("by_subject", "by_name", "by_link", "completes")
SHRINKAGE = 1e-4  # toward zero
COHESION = 6e-4  # of a feature's three weights toward each other


@dataclass
class Case:
    """One question, and the shortlist that the pathways voted on."""

    family: str
    fold: int
    limit: int
    features: dict
    blend: np.ndarray
    signs: dict
    is_evidence: np.ndarray
    evidence: int  # how many memories answer it, on the shortlist or not; 0 if none does


def fold_of(corpus, question, corpora):
    """Conversations are left out whole. The other sets are one corpus each, split by question."""
    family = [other for other in corpora if other.family == corpus.family]
    return (family.index(corpus) if len(family) > 1 else question) % FOLDS


def collect(corpora, store, profile):
    """The cases of every corpus, the unanswerable ones, and those of very small brains."""
    cases = []
    for corpus in corpora:
        with corpus.open(store) as brain:
            for place, question in enumerate(corpus.questions):
                fold = fold_of(corpus, place, corpora)
                cases.append(_case(brain, corpus, question.text, question.evidence, fold, profile))
            if corpus.speakers:
                fold = fold_of(corpus, 0, corpora)
                foreign = foreign_questions(corpus, corpora)
                cases += [_case(brain, corpus, text, (), fold, profile) for text in foreign]
            cases += [
                _case(brain, corpus, text, (), place % FOLDS, profile)
                for place, text in enumerate(corpus.unanswerable)
            ]
        if corpus.family == "Notes":
            for fold, small in small_brains(corpus):
                with small.open(":memory:") as brain:
                    cases += [
                        _case(brain, small, question.text, question.evidence, fold, profile)
                        for question in small.questions
                    ]
    return [case for case in cases if case]


def crowded(corpora, data, folder):
    """By profile, the cases of the mixed corpus when it lies among 100,000 other memories."""
    talk, both = corpora[0], replace(corpora[-1], family="Crowded")
    asked = [
        (question.text, question.evidence) for question in talk.questions[::3] + both.questions
    ]
    asked += [(text, ()) for text in (*foreign_questions(talk, corpora)[::2], *both.unanswerable)]
    with filler.scratch_copy(folder, data, 100_000) as store, filler.open_brain(store) as brain:
        brain.remember_many(both.memories)
        return {
            profile: [*filter(None, (_case(brain, both, *each, 0, profile) for each in asked))]
            for profile in PROFILES
        }


def small_brains(notes):
    """Brains of a few notes, asked about those and as often about notes that they lack."""
    chance = random.Random(0)
    for fold in range(FOLDS):
        pool = notes.memories[fold::FOLDS]
        others = [memory for memory in notes.memories if memory not in pool]
        for extra in (0, 0, 0, 3, 3, 12, 12, 40):
            held, lacked = (chosen := chance.sample(pool, 6))[:3], chosen[3:]
            questions = [
                replace(question, evidence=question.evidence if memory in held else frozenset())
                for memory in (*held, *lacked)
                for question in notes.questions
                if memory["source"] in question.evidence
            ]
            near_miss = notes.unanswerable[int(held[0]["source"])]
            questions.append(Question(near_miss, frozenset()))
            memories = held + chance.sample(others, extra)
            yield fold, Corpus("Small brains", "small", memories, questions, 1)


def fit_ranking(cases, without=()):
    """Listwise softmax: each piece of evidence against all that is not evidence."""
    cases = [case for case in cases if case.family in FAMILY_SHARES and case.is_evidence.any()]
    names = sorted(
        {name for case in cases for name in case.features} - {*SET_WEIGHTS, *FOR_KNOWING, *without}
    )
    table = np.concatenate([np.kron(_table(case, names), case.blend) for case in cases])
    set_weights = np.array([*SET_WEIGHTS.values()])
    given = np.concatenate([_table(case, SET_WEIGHTS) @ set_weights @ case.blend for case in cases])
    is_evidence = np.concatenate([case.is_evidence for case in cases])
    owner = np.arange(len(cases)).repeat([len(case.is_evidence) for case in cases])
    sizes = Counter(case.family for case in cases)
    shares = np.array(
        [FAMILY_SHARES[case.family] / sizes[case.family] / case.evidence for case in cases]
    )
    shares = shares[owner] * is_evidence
    # Where several hits are read, evidence need not come first, so its rivals count for less.
    room = np.array([(case.limit + 1) / 2 for case in cases])[owner]

    def loss(weights):
        scores = table @ weights + given
        odds = np.exp(scores - scores.max() / 2)
        rivals = np.bincount(owner, odds * ~is_evidence)[owner] / room
        totals = odds + rivals
        pressure = np.bincount(owner, shares / totals)[owner]
        slope = np.where(is_evidence, -shares * rivals / totals, odds * pressure / room)
        return shares @ np.log(totals / odds), slope @ table

    return _minimise(loss, names, FLOORS) | SET_WEIGHTS


def fit_knowing(cases, worth):
    """Logistic regression on the best of the judged hits, as `knowing` takes it."""
    cases = [case for case in cases if case.family in KNOWING_SHARES]
    names = sorted({name for case in cases for name in case.signs})
    signs = np.array([np.kron(judged_signs(case, worth, names), case.blend) for case in cases])
    answerable = np.array([case.evidence > 0 for case in cases])
    sizes = Counter((case.family, case.evidence > 0) for case in cases)
    shares = np.array(
        [KNOWING_SHARES[case.family] / sizes[case.family, case.evidence > 0] for case in cases]
    )

    def loss(weights):
        strongest = signs[np.arange(len(cases)), (signs @ weights).argmax(axis=1)]
        odds = strongest @ weights
        value = shares @ np.logaddexp(0, np.where(answerable, -odds, odds))
        slope = shares * (1 / (1 + np.exp(-odds)) - answerable)
        return value, slope @ strongest

    return _minimise(loss, names, dict.fromkeys(FLOORS, 0))


def judged_signs(case, worth, names):
    judged = np.resize(best(score(case, worth), knowing.JUDGED), knowing.JUDGED)
    return np.array([case.signs.get(name, case.signs["bias"] * 0)[judged] for name in names]).T


def score(case, worth):
    weighed = _table(case, worth) * (np.array([*worth.values()]) @ case.blend)
    spread = weighed[:, [name in SPREAD for name in worth]].sum(axis=1)
    return ranking.behind_the_best(weighed.sum(axis=1) - spread, spread)


def recall_of(cases, worth):
    """For each case, the share of its evidence among the hits."""
    return [
        case.is_evidence[best(score(case, worth), case.limit)].sum() / case.evidence
        for case in cases
    ]


def _case(brain, corpus, text, evidence, fold, profile):
    engine = brain._engine
    embedding = None if profile == "words" else engine.embed([to_embed(text)])[1][0]
    if profile == "vectors":
        embedding = embedding._replace(tokens=b"")
    with engine.view() as view:
        search = Search(view, read_cue(view, text, embedding), None)
        found = shortlist(search, corpus.limit, with_forerunners=False)
        if not len(found.rows):
            return None
        features = ranking.rank(search, found).features
        rows = [row for source in evidence for row in search.memories.labelled(f"source:{source}")]
        signs = knowing.signs(search, features)
    is_evidence = np.isin(found.rows, rows)
    return Case(
        corpus.family,
        fold,
        corpus.limit,
        features,
        ranking.blend_of(found.table),
        signs,
        is_evidence,
        len(evidence),
    )


def _table(case, names):
    absent = np.zeros(len(case.is_evidence))
    return np.array([case.features.get(name, absent) for name in names], dtype=float).T


def _minimise(loss, names, floors):
    """By name, the weights for notes, for chat and for long messages."""

    def penalised(weights):
        value, slope = loss(weights)
        apart = weights - weights.reshape(-1, 3).mean(axis=1).repeat(3)
        pull = SHRINKAGE * weights + COHESION * apart
        return value + pull @ weights, slope + 2 * pull

    bounds = [(floors.get(name), None) for name in np.repeat(names, 3)]
    found = minimize(
        penalised, np.full(len(bounds), 0.1), jac=True, method="L-BFGS-B", bounds=bounds
    )
    return dict(zip(names, found.x.round(2).reshape(-1, 3).tolist(), strict=True))


def _as_json(weights):
    """A feature to a line."""
    text = json.dumps(weights, indent=2)
    return re.sub(r"\[[^]]*\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--store", default=":memory:", help="a file that keeps the brains between runs"
    )
    arguments = parser.parse_args()
    corpora = read_all(arguments.data)
    in_crowd = crowded(corpora, arguments.data, arguments.folder)
    weights = {"ranking": {}, "knowing": {}}
    for profile in PROFILES:
        cases = collect(corpora, arguments.store, profile)
        weights["ranking"][profile] = worth = fit_ranking(cases)
        weights["knowing"][profile] = fit_knowing(cases + in_crowd[profile], worth)
    ranking.WEIGHTS_FILE.write_text(_as_json(weights), encoding="utf-8")


if __name__ == "__main__":
    main()
