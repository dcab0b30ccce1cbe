"""Fit the multilingual model's weights, and write src/ecphora/recall/multilingual.json.

python -m benchmarks.fit_multilingual DATA [--store FILE]

The data in other languages is small, and has no links, dates or long messages. So the fit starts
from the default model's weights and is pulled towards them, and only the features that measure a
match may move. Run it again after benchmarks.fit.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import languages
from benchmarks.corpora import Question, notes
from benchmarks.fit import LINKS_FEATURES, _as_json, small_corpora
from ecphora.core.indexes.arrays import top_k
from ecphora.core.models.base import quantize, unit
from ecphora.recall.cue import embed_cue, read_cue
from ecphora.recall.knowing import JUDGED_HITS, knowing_inputs
from ecphora.recall.ranking import MULTILINGUAL_WEIGHTS_FILE, load_weights, rank
from ecphora.recall.search import Search
from ecphora.recall.shortlist import make_shortlist

QUESTIONS_PER_PARAGRAPH = 3
# The model is weaker in most languages than in the four of XQuAD that are fitted on. To stand in
# for those, each question is also asked with this share of another one mixed into its embedding.
BLURRED_SHARE = 0.45

# How much each family of cases counts in a loss. Hand-set. Ranking is fitted on notes alone: on
# chat, the default model's weights did better than a fit to two conversations.
RANKING_FAMILIES = {"XQuAD": 0.5, "Blurred": 0.5, "Notes": 0.3}
KNOWING_FAMILIES = {
    "XQuAD": 0.7,
    "Blurred": 0.1,
    "Short notes": 1.0,
    "Notes": 0.1,
    "Small brains": 0.5,
    "LoCoMo": 0.7,
}
# The features that are fitted, each with its lower bound. A better match must never lower a score.
MIN_RANKING_WEIGHTS = {
    "words": 0,
    "coverage": 0,
    "meaning": 0,
    "opening": 0,
    "completion": 0,
    "completion_relative": 0,
    "about": 1.2,  # a subject must still count, though its rules misread other languages
    "length": None,
    "passages": None,
}
MIN_KNOWING_WEIGHTS = {
    "coverage": 0,
    "familiar": 0,
    "meaning": 0,
    "completion": 0,
    "completion_strongest": None,
    "completion_weakest": 0,
    "rivals_meaning": None,
    "completion_lacking": None,
    "meaning_if_speaker": None,
    "completion_if_speaker": None,
    "bias_if_speaker": None,
    "size": None,
    "bias": None,
}
PULL_TO_DEFAULT = 1.5e-4  # the strength of an L2 penalty


class Case(NamedTuple):
    """One cue. Each array has a value for each shortlisted memory."""

    family: str
    features: dict
    knowing_inputs: dict
    text_mix: np.ndarray
    is_evidence: np.ndarray
    is_answerable: bool


def fitted_corpora(data):
    """The corpora that are fitted on. benchmarks.languages reports the rest as held out."""
    (english_notes,) = notes()
    conversations = languages.conversations(data)[: languages.FITTED_CONVERSATIONS]
    # Short cues and long ones, so that a cue's length does not give away whether it has an answer.
    off_topic_questions = english_notes.questions[::3] + conversations[0].questions[::3]
    off_topic = tuple(question.text for question in off_topic_questions)
    for language in languages.xquad_languages(data):
        for asked_in in dict.fromkeys((language, "en")):
            corpus = languages.xquad(
                data,
                language,
                asked_in,
                articles=slice(0, None, 2),
                per_paragraph=QUESTIONS_PER_PARAGRAPH,
            )
            yield replace(corpus, unanswerable=off_topic)
    for language in languages.FITTED_LANGUAGES:
        for asked_in in dict.fromkeys((language, "en")):
            for kept in (slice(None), slice(8), slice(8, None), slice(4), slice(12, None)):
                yield languages.short_notes(language, asked_in, kept=kept)
                yield languages.short_notes(language, asked_in, kept=kept, as_chat=True)
    yield english_notes
    for number, (_, corpus) in enumerate(small_corpora(english_notes)):
        yield replace(corpus, name=f"small-{number}")
    yield from conversations


def collect_cases(corpus, store):
    questions = corpus.questions + [Question(cue, frozenset()) for cue in corpus.unanswerable]
    generator = np.random.default_rng(0)
    with corpus.open(store, embedder="multilingual", reader=None) as brain:
        engine = brain._engine
        embeddings = [embed_cue(engine, question.text).embeddings[0] for question in questions]
        for question, embedding in zip(questions, embeddings, strict=True):
            yield _case(engine, corpus.family, question, embedding)
            if corpus.family == "XQuAD" and question.evidence:
                other = embeddings[generator.integers(len(embeddings))]
                yield _case(engine, "Blurred", question, _blur(embedding, other, generator))


def _blur(embedding, other, generator):
    """Mix two embeddings' vectors, and put some of the other's tokens in place of the first's."""
    vector = (1 - BLURRED_SHARE) * unit(embedding.vector) + BLURRED_SHARE * unit(other.vector)
    tokens, other_tokens = (
        np.frombuffer(one.tokens, np.uint8).reshape(len(one.words), -1).copy()
        for one in (embedding, other)
    )
    is_replaced = generator.random(len(tokens)) < BLURRED_SHARE
    tokens[is_replaced] = generator.choice(other_tokens, is_replaced.sum())
    return embedding._replace(vector=quantize(vector), tokens=tokens.tobytes())


def _case(engine, family, question, embedding):
    with engine.view() as view:
        search = Search(view, read_cue(view, question.text, embedding), excluded=None)
        shortlist = make_shortlist(search, 10, include_superseded=False)
        ranking = rank(search, shortlist)
        labels = [f"source:{source}" for source in question.evidence]
        evidence_rows = [row for label in labels for row in search.memories.labelled(label)]
        return Case(
            family=family,
            features=ranking.features,
            knowing_inputs=knowing_inputs(search, ranking.features),
            text_mix=np.array(ranking.text_mix),
            is_evidence=np.isin(shortlist.rows, evidence_rows),
            is_answerable=bool(question.evidence),
        )


def fit_ranking(cases):
    """Minimise a softmax loss: the evidence against the other shortlisted memories."""
    default = load_weights()["ranking"]["tokens"]
    cases = [case for case in cases if case.family in RANKING_FAMILIES and case.is_evidence.any()]
    inputs = np.concatenate([_inputs(case.features, case, MIN_RANKING_WEIGHTS) for case in cases])
    # Links never change which memory is first, so they are left out.
    fixed = {
        name: default[name] for name in default.keys() - {*MIN_RANKING_WEIGHTS, *LINKS_FEATURES}
    }
    fixed_scores = np.concatenate([_weigh(case.features, case, fixed) for case in cases])
    case_numbers = np.arange(len(cases)).repeat([len(case.is_evidence) for case in cases])
    targets = np.concatenate([case.is_evidence / case.is_evidence.sum() for case in cases])
    shares = _shares(cases, RANKING_FAMILIES)[case_numbers]

    def loss_and_gradient(weights):
        odds = np.exp(inputs @ weights + fixed_scores)
        chances = odds / np.bincount(case_numbers, odds)[case_numbers]
        return -(shares * targets) @ np.log(chances), (shares * (chances - targets)) @ inputs

    return _minimise(loss_and_gradient, default, MIN_RANKING_WEIGHTS)


def fit_knowing(cases, ranking_weights):
    """Fit a logistic regression of whether a cue is answerable, on its most relevant hit."""
    cases = [case for case in cases if case.family in KNOWING_FAMILIES]
    default = load_weights()["knowing"]["tokens"]
    ranking_weights = load_weights()["ranking"]["tokens"] | ranking_weights
    ranking_weights |= {name: [0, 0, 0] for name in LINKS_FEATURES}
    fixed = {name: default[name] for name in default if name not in MIN_KNOWING_WEIGHTS}
    inputs, fixed_log_odds = [], []
    for case in cases:
        best = top_k(_weigh(case.features, case, ranking_weights), JUDGED_HITS)
        hits = np.resize(best, JUDGED_HITS)  # repeats them if there are too few
        inputs.append(_inputs(case.knowing_inputs, case, MIN_KNOWING_WEIGHTS)[hits])
        fixed_log_odds.append(_weigh(case.knowing_inputs, case, fixed)[hits])
    inputs, fixed_log_odds = np.array(inputs), np.array(fixed_log_odds)
    is_answerable = np.array([case.is_answerable for case in cases])
    shares = _shares(cases, KNOWING_FAMILIES)

    def loss_and_gradient(weights):
        by_hit = inputs @ weights + fixed_log_odds
        log_odds, best_inputs = by_hit.max(axis=1), inputs[range(len(cases)), by_hit.argmax(axis=1)]
        loss = shares @ np.logaddexp(0, np.where(is_answerable, -log_odds, log_odds))
        return loss, (shares * (expit(log_odds) - is_answerable)) @ best_inputs

    return _minimise(loss_and_gradient, default, MIN_KNOWING_WEIGHTS)


def _shares(cases, family_weights):
    """Each case's share of a loss. A family's answerable cases count as much as its others."""
    groups = [(case.family, case.is_answerable) for case in cases]
    sizes = Counter(groups)
    return np.array([family_weights[group[0]] / sizes[group] for group in groups])


def _inputs(features, case, names):
    """A row for each memory, and a column for each of the named features and each kind of text."""
    zeros = np.zeros(len(case.is_evidence))
    table = np.array([features.get(name, zeros) for name in names], dtype=float).T
    return (table[:, :, None] * case.text_mix).reshape(len(table), -1)


def _weigh(features, case, weights):
    return _inputs(features, case, weights) @ np.ravel([*weights.values()])


def _minimise(loss_and_gradient, default, min_weights):
    """By feature name, the best weights for notes, for chat and for long messages."""
    start = np.array([default[name] for name in min_weights])

    def with_penalty(weights):
        loss, gradient = loss_and_gradient(weights)
        change = weights - start.ravel()
        return loss + PULL_TO_DEFAULT * change @ change, gradient + 2 * PULL_TO_DEFAULT * change

    bounds = [(lowest, None) for lowest in min_weights.values() for _ in range(start.shape[1])]
    solution = minimize(with_penalty, start.ravel(), jac=True, method="L-BFGS-B", bounds=bounds)
    return dict(zip(min_weights, solution.x.round(2).reshape(start.shape).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--store", default=":memory:", help="keeps the brains between runs")
    arguments = parser.parse_args()
    corpora = fitted_corpora(arguments.data)
    cases = [case for corpus in corpora for case in collect_cases(corpus, arguments.store)]
    ranking = fit_ranking(cases)
    weights = {"ranking": ranking, "knowing": fit_knowing(cases, ranking)}
    MULTILINGUAL_WEIGHTS_FILE.write_text(_as_json(weights), encoding="utf-8")


if __name__ == "__main__":
    main()
