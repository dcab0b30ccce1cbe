"""Fit the weights of ranking and of knowing, and write src/ecphora/recall/weights.json.

python -m benchmarks.fit DATA FOLDER [--store FILE]

DATA holds the public data sets that docs/benchmarks.md lists. FOLDER keeps the large brain of
benchmarks.speed, so that knowing is also fitted on questions put to 100,000 memories.

Each feature gets three weights, for notes, chat and long messages, in each of three profiles: an
embedder that gives token vectors, one that gives only a vector for each text, and no embedder.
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
from benchmarks.corpora import (
    Corpus,
    Question,
    foreign_questions,
    in_first_person,
    notes_as_turns,
    read_all,
)
from ecphora.core.indexes.arrays import top_k
from ecphora.recall.breadth import repeat_penalty
from ecphora.recall.cue import embed_cue, read_cue
from ecphora.recall.knowing import JUDGED_HITS, knowing_inputs
from ecphora.recall.ranking import WEIGHTS_FILE, TextMix, add_links_vote, rank
from ecphora.recall.search import Search
from ecphora.recall.shortlist import make_shortlist

FOLDS = 5  # of the cross-validation in benchmarks.recall
PROFILES = ("tokens", "vectors", "words")
TEXT_KINDS = len(TextMix._fields)

# These can't be fitted, because no public set has feedback, contexts, stored links or very short
# cues. They are hand-set so that the behaviour tests in tests/ pass.
HAND_SET_WEIGHTS = {
    "looked_up": [4.0] * TEXT_KINDS,
    "only_then": [6.0] * TEXT_KINDS,
    "context": [1.5] * TEXT_KINDS,
    "strength": [0.3] * TEXT_KINDS,
    "earned": [2.5, 1.2, 1.2],  # higher for notes, whose scores lie further apart than turns' do
    "confidence": [2.5] * TEXT_KINDS,
    "trust": [2.0] * TEXT_KINDS,
    "by_link": [1.5] * TEXT_KINDS,
}
# The data has few questions about someone who is not a speaker, so these are hand-set too.
HAND_SET_KNOWING_WEIGHTS = {"about_another": [-4.0] * TEXT_KINDS, "only_name": [-2.5] * TEXT_KINDS}
# How much each family of corpora counts in a loss, however many questions it has. Hand-set.
RANKING_FAMILY_WEIGHTS = {
    "LoCoMo": 1.0,
    "BEAM": 0.25,
    "2Wiki": 0.3,
    "MuSiQue": 0.2,
    "Notes": 0.3,
    "Mixed": 0.3,
}
KNOWING_FAMILY_WEIGHTS = {
    "LoCoMo": 1.0,
    "First person": 0.4,
    "BEAM": 0.1,
    "2Wiki": 0.05,
    "MuSiQue": 0.05,
    "Notes": 0.25,
    "Small brains": 0.7,
    "Small chats": 0.3,
    "Mixed": 0.3,
    "Tuning mixed": 0.1,
    "Crowded LoCoMo": 0.25,
    "Crowded Mixed": 0.3,
    "Crowded Tuning mixed": 0.16,
}
# Where a family has misattributed questions, their share of the weight of its unanswerable ones.
MISATTRIBUTED_SHARE = 0.2
# Among 100,000 memories, a question about a lacking note counts this many times. Hand-set, on the
# notes of benchmarks.buried: the agent can't tell a stray match there from a fact.
CROWDED_CAUTION = 1.25
# The lower bounds of the fit. For knowing, all of these features are bounded at zero.
MIN_WEIGHTS = {
    # An exact word, speaker or date must count, though few questions in the data depend on one.
    "words": 0.5,
    "coverage": 1.0,
    "every_word": 1.0,
    "speaker": 1.5,
    "said_then": 2.0,
    "about_then": 1.0,
    # By kind of text. In a long note, only tokens find what lies far from the opening.
    "completion_relative": (4.3, 0.0, 0.0),
    # A better match must never lower a score.
    "meaning": 0.0,
    "opening": 0.0,
    "completion": 0.0,
    "about": 0.0,
    "dated_for_when": 0.0,
    "by_subject": 0.0,
    "by_name": 0.0,
    "completes": 0.0,
    "familiar": 0.0,
    "then": 0.0,
}
KNOWING_ONLY_FEATURES = (
    "completion_strongest",
    "completion_weakest",
    "completion_lacking",
    "about_another",
    "only_name_in_words",
    "only_name_in_tokens",
    "speaks_of_self",
    "only_asks",
    "by_another",
)
LINKS_FEATURES = ("by_subject", "by_name", "by_link", "completes")  # of the `links` pathway

# The strengths of two L2 penalties.
PULL_TO_ZERO = 1e-4
PULL_TO_FEATURE_MEAN = 6e-4  # keeps a feature's three weights close to each other
SIMILARITY_PULL_SHARE = 0.25  # for knowing: similarities vary little, so they need large weights
INITIAL_WEIGHT = 0.1

# A small brain holds three notes that are asked about, and this many others.
SMALL_BRAIN_EXTRA_NOTES = (0, 0, 0, 3, 3, 12, 12, 40)
CROWDED_BRAIN_MEMORIES = 100_000
MAX_FOREIGN_DOCUMENT_QUESTIONS = 100


@dataclass
class Case:
    """One question and its shortlist. A question's evidence is the memories that answer it."""

    family: str
    fold: int
    limit: int  # how many hits count
    features: dict  # by name: an array with a value for each shortlisted memory
    knowing_inputs: dict  # likewise
    text_mix: TextMix
    is_evidence: np.ndarray  # for each shortlisted memory
    evidence_count: int  # on the shortlist or not; 0 for a question that has no answer
    broad_episodes: np.ndarray | None  # each memory's episode, if the question is a broad one
    is_misattributed: bool = False  # it has no answer only because it names the wrong speaker


def fold_of(corpus, question_number, corpora):
    """Each conversation goes whole into one fold. A family of one corpus is split by question."""
    family = [other for other in corpora if other.family == corpus.family]
    return (family.index(corpus) if len(family) > 1 else question_number) % FOLDS


def collect_cases(corpora, store, profile):
    """The cases of every corpus, answerable or not, and those of very small brains."""
    cases = []
    for corpus in corpora:
        with corpus.open(store) as brain:
            for fold, question in _questions_with_folds(corpus, corpora):
                cases.append(_make_case(brain, corpus, question, fold, profile))
            if corpus.speakers:
                cases += _first_person_cases(brain, corpus, corpora, profile)
        if corpus.family == "Notes":
            cases += _small_brain_cases(corpus, profile)
    return [case for case in cases if case]


def crowded_cases(corpora, data, folder):
    """By profile, the cases of the mixed corpora when they lie among 100,000 other memories.

    Their notes are also said as turns, or the fit would learn that no turn there has an answer.
    """
    conversation = corpora[0]  # the one that the mixed corpora contain
    mixed = [corpus for corpus in corpora if corpus.family in ("Mixed", "Tuning mixed")]
    cases_by_profile = {profile: [] for profile in PROFILES}
    for corpus in (*mixed, *map(notes_as_turns, mixed)):
        with (
            filler.scratch_copy(folder, data, CROWDED_BRAIN_MEMORIES) as store,
            filler.open_brain(store) as brain,
        ):
            brain.remember_many(corpus.memories)
            for asked in (corpus, conversation) if corpus is mixed[0] else (corpus,):
                crowded = replace(asked, family=f"Crowded {asked.family}")
                for _, question in _questions_with_folds(asked, corpora):
                    for profile, cases in cases_by_profile.items():
                        if case := _make_case(brain, crowded, question, 0, profile):
                            cases.append(case)
    return cases_by_profile


def small_corpora(notes):
    """Yield a fold and a corpus of a few notes, like the brain of a new user.

    Each corpus is asked about three notes that it holds, and about three that it lacks.
    """
    generator = random.Random(0)
    for fold in range(FOLDS):
        fold_notes = notes.memories[fold::FOLDS]
        other_notes = [memory for memory in notes.memories if memory not in fold_notes]
        for extra_count in SMALL_BRAIN_EXTRA_NOTES:
            asked_about = generator.sample(fold_notes, 6)
            held = asked_about[:3]
            questions = [
                question if memory in held else _unanswerable(question.text)
                for memory in asked_about
                for question in notes.questions
                if memory["source"] in question.evidence
            ]
            # Each note has a near miss: a question on its topic that it does not answer.
            questions.append(_unanswerable(notes.unanswerable[int(held[0]["source"])]))
            memories = held + generator.sample(other_notes, extra_count)
            yield fold, Corpus("Small brains", "small", memories, questions, 1)


def fit_ranking(cases, without=()):
    """Minimise a listwise softmax loss: each piece of evidence against the other memories.

    `without` names features to leave out, to measure what they add.
    """
    cases = [
        case for case in cases if case.family in RANKING_FAMILY_WEIGHTS and case.is_evidence.any()
    ]
    not_fitted = {*HAND_SET_WEIGHTS, *KNOWING_ONLY_FEATURES, *without}
    names = sorted({name for case in cases for name in case.features} - not_fitted)

    # From here on, an array has a row for each shortlisted memory of each case. `inputs` has a
    # column for each feature and kind of text: the feature times that kind's share.
    inputs = np.concatenate([np.kron(_feature_table(case, names), case.text_mix) for case in cases])
    hand_set = np.array([*HAND_SET_WEIGHTS.values()])
    hand_set_scores = np.concatenate(
        [_feature_table(case, HAND_SET_WEIGHTS) @ hand_set @ case.text_mix for case in cases]
    )
    is_evidence = np.concatenate([case.is_evidence for case in cases])
    case_numbers = np.arange(len(cases)).repeat([len(case.is_evidence) for case in cases])
    family_sizes = Counter(case.family for case in cases)
    case_weights = [
        RANKING_FAMILY_WEIGHTS[case.family] / family_sizes[case.family] / case.evidence_count
        for case in cases
    ]
    row_weights = np.array(case_weights)[case_numbers] * is_evidence
    # Where several hits count, evidence need not rank first. So the odds of the other memories are
    # divided by the mean rank of a hit.
    mean_rank = np.array([(case.limit + 1) / 2 for case in cases])[case_numbers]

    def sum_within_case(values):
        return np.bincount(case_numbers, values)[case_numbers]

    def loss_and_gradient(weights):
        scores = inputs @ weights + hand_set_scores
        odds = np.exp(scores - scores.max() / 2)  # shifted only to avoid overflow
        other_odds = sum_within_case(odds * ~is_evidence) / mean_rank
        total_odds = odds + other_odds
        gradient_by_score = np.where(
            is_evidence,
            -row_weights * other_odds / total_odds,
            odds * sum_within_case(row_weights / total_odds) / mean_rank,
        )
        return row_weights @ np.log(total_odds / odds), gradient_by_score @ inputs

    return _minimise(loss_and_gradient, names, MIN_WEIGHTS) | HAND_SET_WEIGHTS


def fit_knowing(cases, ranking_weights):
    """Fit a logistic regression of whether a question is answerable.

    As in recall, a question's knowing is the highest among its best few hits.
    """
    cases = [case for case in cases if case.family in KNOWING_FAMILY_WEIGHTS]
    names = sorted({name for case in cases for name in case.knowing_inputs})
    names = [name for name in names if name not in HAND_SET_KNOWING_WEIGHTS]
    if "completion" not in names:
        # By words, `only_name` holds for any paraphrase, and the fit would raise the bias for them.
        cases = [case for case in cases if not case.knowing_inputs["only_name"].any()]
    # The axes are the case, the hit, and the input times the share of a kind of text.
    inputs = np.array(
        [np.kron(_best_hits_inputs(case, ranking_weights, names), case.text_mix) for case in cases]
    )
    hand_set = np.array([*HAND_SET_KNOWING_WEIGHTS.values()])
    hand_set_log_odds = np.array(
        [
            _best_hits_inputs(case, ranking_weights, HAND_SET_KNOWING_WEIGHTS)
            @ (hand_set @ case.text_mix)
            for case in cases
        ]
    )
    is_answerable = np.array([case.evidence_count > 0 for case in cases])
    case_weights = _knowing_case_weights(cases)

    def loss_and_gradient(weights):
        by_hit = inputs @ weights + hand_set_log_odds
        log_odds = by_hit.max(axis=1)
        best_hit_inputs = inputs[np.arange(len(cases)), by_hit.argmax(axis=1)]
        loss = case_weights @ np.logaddexp(0, np.where(is_answerable, -log_odds, log_odds))
        gradient_by_case = case_weights * (1 / (1 + np.exp(-log_odds)) - is_answerable)
        return loss, gradient_by_case @ best_hit_inputs

    min_weights = dict.fromkeys(MIN_WEIGHTS, 0)
    pull_share = SIMILARITY_PULL_SHARE if "meaning" in names else 1.0
    fitted = _minimise(loss_and_gradient, names, min_weights, pull_share)
    return fitted | HAND_SET_KNOWING_WEIGHTS


def _knowing_case_weights(cases):
    """Within a family, the answerable cases together count as much as the unanswerable ones."""
    groups = [(case.family, case.evidence_count > 0, case.is_misattributed) for case in cases]
    group_sizes = Counter(groups)

    def weight(family, is_answerable, is_misattributed):
        if is_answerable:
            return KNOWING_FAMILY_WEIGHTS[family]
        if (family, False, True) not in group_sizes:
            caution = CROWDED_CAUTION if family.startswith("Crowded") else 1
            return KNOWING_FAMILY_WEIGHTS[family] * caution
        share = MISATTRIBUTED_SHARE if is_misattributed else 1 - MISATTRIBUTED_SHARE
        return KNOWING_FAMILY_WEIGHTS[family] * share

    return np.array([weight(*group) / group_sizes[group] for group in groups])


def evidence_found(case, ranking_weights):
    """The share of a case's evidence that is among its hits."""
    hits = top_k(_scores(case, ranking_weights), case.limit)
    return case.is_evidence[hits].sum() / case.evidence_count


def _unanswerable(text):
    return Question(text, evidence=frozenset())


def _questions_with_folds(corpus, corpora):
    """Yield a fold and a question: the corpus's own questions, then those that it can't answer."""
    for number, question in enumerate(corpus.questions):
        yield fold_of(corpus, number, corpora), question
    foreign = foreign_questions(corpus, corpora) if corpus.speakers else []
    unanswerable = (*foreign, *corpus.misattributed, *_off_topic(corpus, corpora))
    for number, text in enumerate((*unanswerable, *corpus.unanswerable)):
        yield fold_of(corpus, number, corpora), _unanswerable(text)


def _off_topic(corpus, corpora):
    """For long texts, the questions of another corpus of the same kind."""
    families = ("BEAM",) if corpus.family == "BEAM" else ("2Wiki", "MuSiQue")
    if corpus.family not in families:
        return []
    alike = [other for other in corpora if other.family in families]
    questions = alike[alike.index(corpus) - 1].questions
    return [question.text for question in questions[:MAX_FOREIGN_DOCUMENT_QUESTIONS]]


def _small_brain_cases(notes, profile):
    """Each small corpus is stored as notes, and again as the turns of one conversation."""
    for fold, as_notes in small_corpora(notes):
        turns = [memory | {"who": "user", "episode": "chat"} for memory in as_notes.memories]
        for corpus in (as_notes, replace(as_notes, family="Small chats", memories=turns)):
            with corpus.open(":memory:") as brain:
                for question in corpus.questions:
                    yield _make_case(brain, corpus, question, fold, profile)


def _first_person_cases(brain, corpus, corpora, profile):
    """A conversation's questions without its speakers' names, as a user asks about themselves."""
    nameless = replace(corpus, family="First person")
    for fold, question in _questions_with_folds(corpus, corpora):
        if question.evidence or question.text not in corpus.misattributed:
            text = in_first_person(question.text, corpus.speakers)
            yield _make_case(brain, nameless, replace(question, text=text), fold, profile)


def _make_case(brain, corpus, question, fold, profile):
    """Run recall as far as its features. None if nothing is shortlisted."""
    engine = brain._engine
    embedding = None if profile == "words" else embed_cue(engine, question.text).embeddings[0]
    if profile == "vectors":
        embedding = embedding._replace(tokens=b"")
    with engine.view() as view:
        search = Search(view, read_cue(view, question.text, embedding), excluded=None)
        shortlist = make_shortlist(search, corpus.limit, include_superseded=False)
        if not len(shortlist.rows):
            return None
        ranking = rank(search, shortlist)
        labels = [f"source:{source}" for source in question.evidence]
        evidence_rows = [row for label in labels for row in search.memories.labelled(label)]
        return Case(
            family=corpus.family,
            fold=fold,
            limit=corpus.limit,
            features=ranking.features,
            knowing_inputs=knowing_inputs(search, ranking.features),
            text_mix=ranking.text_mix,
            is_evidence=np.isin(shortlist.rows, evidence_rows),
            evidence_count=len(question.evidence),
            is_misattributed=question.text in corpus.misattributed and not question.evidence,
            broad_episodes=shortlist.episodes if shortlist.is_broad else None,
        )


def _scores(case, ranking_weights):
    """The scores that `rank` would give a case's shortlist under these weights."""
    mixed_weights = np.array([*ranking_weights.values()]) @ case.text_mix
    weighted_features = _feature_table(case, ranking_weights) * mixed_weights
    is_links_feature = [name in LINKS_FEATURES for name in ranking_weights]
    links_vote = weighted_features[:, is_links_feature].sum(axis=1)
    scores = add_links_vote(weighted_features.sum(axis=1) - links_vote, links_vote)
    if case.broad_episodes is None:
        return scores
    return scores - repeat_penalty(scores, case.broad_episodes)


def _best_hits_inputs(case, ranking_weights, names):
    """A row for each hit that knowing judges, and a column for each of the named inputs."""
    # If there are too few hits they are repeated, so that every case has the same shape.
    hits = np.resize(top_k(_scores(case, ranking_weights), JUDGED_HITS), JUDGED_HITS)
    zeros = np.zeros(len(case.is_evidence))
    return np.array([case.knowing_inputs.get(name, zeros)[hits] for name in names]).T


def _feature_table(case, names):
    """A row for each shortlisted memory, and a column for each of the named features."""
    zeros = np.zeros(len(case.is_evidence))
    return np.array([case.features.get(name, zeros) for name in names], dtype=float).T


def _minimise(loss_and_gradient, names, min_weights, pull_share=1.0):
    """By feature name, the best weights for notes, for chat and for long messages."""

    def with_penalties(weights):
        loss, gradient = loss_and_gradient(weights)
        feature_means = weights.reshape(-1, TEXT_KINDS).mean(axis=1).repeat(TEXT_KINDS)
        pull = PULL_TO_ZERO * weights + PULL_TO_FEATURE_MEAN * (weights - feature_means)
        pull *= pull_share
        return loss + pull @ weights, gradient + 2 * pull

    lowest = [np.broadcast_to(min_weights.get(name, -np.inf), TEXT_KINDS) for name in names]
    bounds = [(weight, None) for weight in np.ravel(lowest)]
    initial = np.full(len(bounds), INITIAL_WEIGHT)
    solution = minimize(with_penalties, initial, jac=True, method="L-BFGS-B", bounds=bounds)
    return dict(zip(names, solution.x.round(2).reshape(-1, TEXT_KINDS).tolist(), strict=True))


def _as_json(weights):
    """Indented JSON, but with each list of weights on one line."""
    text = json.dumps(weights, indent=2)
    return re.sub(r"\[[^]]*\]", lambda match: json.dumps(json.loads(match[0])), text) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--store", default=":memory:", help="a file that keeps the brains between runs"
    )
    arguments = parser.parse_args()
    corpora = read_all(arguments.data)
    crowded = crowded_cases(corpora, arguments.data, arguments.folder)
    weights = {"ranking": {}, "knowing": {}}
    for profile in PROFILES:
        cases = collect_cases(corpora, arguments.store, profile)
        ranking_weights = fit_ranking(cases)
        weights["ranking"][profile] = ranking_weights
        weights["knowing"][profile] = fit_knowing(cases + crowded[profile], ranking_weights)
    WEIGHTS_FILE.write_text(_as_json(weights), encoding="utf-8")


if __name__ == "__main__":
    main()
