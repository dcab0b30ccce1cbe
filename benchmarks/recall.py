"""Measure the quality of recall and of knowing, beside BM25 alone and cosine alone.

python -m benchmarks.recall DATA [--store FILE] [--sleeps N] [--no-baselines]

A figure of recall is the share of a question's evidence (the memories that answer it) that is among
the hits. The "shipped" column uses weights.json, which was fitted on these very questions. The
"held out" column asks each question under weights that were fitted without its conversation, or
without its fifth of the questions where a set is one corpus.
"""

import argparse
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Table
from scipy.stats import mannwhitneyu

from benchmarks import baselines, fit
from benchmarks.corpora import foreign_questions, questions_about_strangers, read_all
from ecphora.recall.breadth import broad_name
from ecphora.recall.ranking import Weights, load_weights

SPREAD_OUT = "LoCoMo, spread out"  # the questions with more than one turn of evidence
ALL_PATHWAYS = "all"  # the column in which no pathway is left out

# These belong to two pathways, and are left out with either.
EPISODE_COMPLETION_FEATURES = ("completion_before", "completion_around", "completion_episode")
FEATURES_BY_PATHWAY = {
    "words": ("words", "coverage", "every_word"),
    "meaning": ("meaning", "opening"),
    "completion": (
        "completion",
        "completion_relative",
        "completion_loose",
        *EPISODE_COMPLETION_FEATURES,
    ),
    "speaker": ("speaker",),
    "time": ("said_then", "about_then", "only_then", "dated_for_when"),
    "episode": (
        *EPISODE_COMPLETION_FEATURES,
        "words_before",
        "words_asked",
        "words_two_before",
        "meaning_before",
        "meaning_after",
        "opens",
        "episode_best",
    ),
    "subject": ("about",),
    "links": ("by_subject", "by_name", "completes"),
    "form": ("length", "passages", "fresh", "first_person", "asks", "dated"),
}


class FittedWeights(NamedTuple):
    ranking: Weights
    knowing: Weights


class RecallTable:
    """The share of evidence found for each question, by column and by row of the report."""

    def __init__(self):
        self.columns = defaultdict(lambda: defaultdict(list))

    def add(self, column, family, evidence_count, share):
        self.columns[column][family].append(share)
        if family == "LoCoMo" and evidence_count > 1:
            self.columns[column][SPREAD_OUT].append(share)

    def add_hits(self, column, corpus, question, hit_sources):
        share = len(question.evidence.intersection(hit_sources)) / len(question.evidence)
        self.add(column, corpus.family, len(question.evidence), share)

    def mean(self, column, row):
        return np.mean(self.columns[column][row])


@dataclass
class KnowingSamples:
    """Values of knowing, for a conversation's own questions and for those that it can't answer."""

    answerable: list[float] = field(default_factory=list)
    unanswerable: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))


@dataclass
class Results:
    ecphora: RecallTable = field(default_factory=RecallTable)
    # By the baseline's name. Each table has a column for each form of the texts.
    baselines: dict[str, RecallTable] = field(default_factory=lambda: defaultdict(RecallTable))
    from_recall: KnowingSamples = field(default_factory=KnowingSamples)
    from_knows: KnowingSamples = field(default_factory=KnowingSamples)


def ask(brain, corpus, question, table, column):
    """Add a question's recall to a column of the table, and return its knowing."""
    result = brain.recall(question.text, limit=corpus.limit, now=corpus.now)
    table.add_hits(column, corpus, question, [hit.memory.source for hit in result.hits])
    return result.knowing


def run_baselines(corpus, results):
    """Try each baseline with and without the speaker before the text. The better one is shown."""
    plain = [memory["text"] for memory in corpus.memories]
    with_speaker = [baselines.text_with_speaker(memory) for memory in corpus.memories]
    searchers = {}
    for column, texts in (("plain", plain), ("with speaker", with_speaker)):
        if not searchers or texts != plain:  # a corpus with no speakers is indexed only once
            searchers = {
                "BM25": baselines.Bm25(texts),
                "cosine": baselines.Cosine(baselines.embed_all(texts)),
            }
        for name, searcher in searchers.items():
            for question in corpus.questions:
                positions = searcher.search(question.text, corpus.limit)
                sources = [corpus.memories[position]["source"] for position in positions]
                results.baselines[name].add_hits(column, corpus, question, sources)


@contextmanager
def using_weights(fitted):
    """Make recall use other weights for a while, by changing its cached copy of weights.json."""
    ranking, knowing = load_weights()["ranking"], load_weights()["knowing"]
    shipped = FittedWeights(ranking["tokens"], knowing["tokens"])
    ranking["tokens"], knowing["tokens"] = fitted.ranking, fitted.knowing
    try:
        yield
    finally:
        ranking["tokens"], knowing["tokens"] = shipped.ranking, shipped.knowing


def fit_without_fold(cases, fold):
    training_cases = [case for case in cases if case.fold != fold]
    ranking_weights = fit.fit_ranking(training_cases)
    return FittedWeights(ranking_weights, fit.fit_knowing(training_cases, ranking_weights))


def run_ecphora(brain, corpus, corpora, weights_by_fold, results):
    """Ask a corpus's questions. Knowing is measured only on conversations with named speakers."""
    for number, question in enumerate(corpus.questions):
        ask(brain, corpus, question, results.ecphora, "shipped")
        with using_weights(weights_by_fold[fit.fold_of(corpus, number, corpora)]):
            knowing = ask(brain, corpus, question, results.ecphora, "held out")
        if corpus.speakers:
            results.from_recall.answerable.append(knowing)
            results.from_knows.answerable.append(brain.knows(question.text))
    if corpus.speakers:
        with using_weights(weights_by_fold[fit.fold_of(corpus, 0, corpora)]):
            for kind, texts in (
                ("another conversation's questions", foreign_questions(corpus, corpora)),
                ("questions about the wrong speaker", corpus.misattributed),
                ("questions about a stranger", questions_about_strangers(corpus)),
            ):
                for text in texts:
                    knowing = brain.recall(text, now=corpus.now).knowing
                    results.from_recall.unanswerable[kind].append(knowing)
                    results.from_knows.unanswerable[kind].append(brain.knows(text))


def run_after_sleep(brain, corpus, sleeps, results):
    """The sleeps run on a copy, because the brain may be kept for the next run."""
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "copy.db"
        brain.copy(store, [brain.name])
        with corpus.open(store) as copy:
            for _ in range(sleeps):
                copy.sleep()
            for question in corpus.questions:
                ask(copy, corpus, question, results.ecphora, "shipped, after sleep")


def ablate_pathways(cases):
    """Held-out recall on the same shortlists, with the weights fitted again without a pathway."""
    table = RecallTable()
    for column, left_out in {ALL_PATHWAYS: (), **FEATURES_BY_PATHWAY}.items():
        without = (*left_out, *map(broad_name, left_out))
        for fold in range(fit.FOLDS):
            weights = fit.fit_ranking([case for case in cases if case.fold != fold], without)
            for case in cases:
                if case.fold == fold and case.evidence_count:
                    share = fit.evidence_found(case, weights)
                    table.add(column, case.family, case.evidence_count, share)
    return table


def auc(positives, negatives):
    """The area under the ROC curve: the chance that a positive scores above a negative."""
    return mannwhitneyu(positives, negatives).statistic / len(positives) / len(negatives)


def report(corpora, results, ablations):
    console = Console(width=120)
    limits = {corpus.family: corpus.limit for corpus in corpora} | {SPREAD_OUT: 10}
    console.print(_recall_report(results, limits))
    console.print(_ablation_report(ablations, limits))
    for title, samples in (
        ("Knowing AUC on LoCoMo, held out", results.from_recall),
        ("knows() AUC, shipped weights", results.from_knows),
    ):
        console.print(f"{title}, against")
        for kind, knowings in samples.unanswerable.items():
            console.print(f"  {kind}: {auc(samples.answerable, knowings):.3f}")


def _recall_report(results, limits):
    ecphora = results.ecphora
    table = Table("Set", "Questions", *results.baselines, *ecphora.columns, title="Recall")
    for row, shares in ecphora.columns["held out"].items():
        figures = [
            max(baseline.mean(column, row) for column in baseline.columns)
            for baseline in results.baselines.values()
        ]
        figures += [ecphora.mean(column, row) for column in ecphora.columns]
        cells = [f"{figure:.3f}" for figure in figures]
        table.add_row(f"{row} @{limits[row]}", str(len(shares)), *cells)
    return table


def _ablation_report(ablations, rows):
    table = Table("Pathway", *rows, title="What each pathway adds, held out")
    for pathway in FEATURES_BY_PATHWAY:
        gains = (ablations.mean(ALL_PATHWAYS, row) - ablations.mean(pathway, row) for row in rows)
        table.add_row(pathway, *(f"{gain:+.3f}" for gain in gains))
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--store", help="a file that keeps the brains between runs")
    parser.add_argument("--sleeps", type=int, default=0)
    parser.add_argument("--no-baselines", action="store_true")
    arguments = parser.parse_args()
    corpora, results = read_all(arguments.data), Results()
    with tempfile.TemporaryDirectory() as folder:
        store = arguments.store or Path(folder) / "brains.db"
        cases = fit.collect_cases(corpora, store, "tokens")
        weights_by_fold = [fit_without_fold(cases, fold) for fold in range(fit.FOLDS)]
        for corpus in corpora:
            with corpus.open(store) as brain:
                run_ecphora(brain, corpus, corpora, weights_by_fold, results)
                if arguments.sleeps:
                    run_after_sleep(brain, corpus, arguments.sleeps, results)
            if not arguments.no_baselines:
                run_baselines(corpus, results)
    report(corpora, results, ablate_pathways(cases))


if __name__ == "__main__":
    main()
