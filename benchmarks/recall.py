"""Quality of recall and of knowing, through the public API, beside BM25 alone and cosine alone.

python -m benchmarks.recall DATA [--store FILE] [--sleeps N] [--no-baselines]

The "held out" column asks each question under weights that were fitted without its conversation,
or without its fifth of the questions where a set is one corpus.
"""

import argparse
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table
from scipy.stats import mannwhitneyu

from benchmarks import baselines, fit
from benchmarks.corpora import foreign_questions, read_all
from ecphora.recall import ranking

SPREAD_OUT = "LoCoMo, spread out"  # the questions with more than one turn of evidence
AROUND = ("completion_before", "completion_around", "completion_episode")
PATHWAYS = {
    "words": ("words", "coverage", "every_word"),
    "meaning": ("meaning", "opening"),
    "completion": ("completion", "completion_relative", *AROUND),
    "speaker": ("speaker",),
    "time": ("said_then", "about_then", "only_then", "dated_for_when"),
    "episode": (
        *AROUND,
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
    "form": ("length", "passages", "fresh", "first_person", "asks"),
}


class Scores:
    """Recall of each question, by column and by row of the report."""

    def __init__(self):
        self.columns = defaultdict(lambda: defaultdict(list))

    def add(self, column, family, evidence, share):
        self.columns[column][family].append(share)
        if family == "LoCoMo" and evidence > 1:
            self.columns[column][SPREAD_OUT].append(share)

    def add_found(self, column, corpus, question, sources):
        share = len(question.evidence.intersection(sources)) / len(question.evidence)
        self.add(column, corpus.family, len(question.evidence), share)

    def mean(self, column, row):
        return np.mean(self.columns[column][row])


def ask(brain, corpus, question, scores, column):
    result = brain.recall(question.text, limit=corpus.limit, now=corpus.now)
    scores.add_found(column, corpus, question, [hit.memory.source for hit in result.hits])
    return result.knowing


def run_baselines(corpus, scores):
    """Each is tried with and without the speaker before the text, and shown at its better."""
    plain = [memory["text"] for memory in corpus.memories]
    spoken = [
        f"{one['who']}: {one['text']}" if "who" in one else one["text"] for one in corpus.memories
    ]
    searchers = {}
    for variant, texts in (("plain", plain), ("spoken", spoken)):
        if not searchers or texts != plain:
            searchers = {
                "BM25": baselines.Bm25(texts),
                "cosine": baselines.Cosine(baselines.embed_all(texts)),
            }
        for name, searcher in searchers.items():
            for question in corpus.questions:
                found = searcher.search(question.text, corpus.limit)
                sources = [corpus.memories[place]["source"] for place in found]
                scores.add_found((name, variant), corpus, question, sources)


@contextmanager
def weights_in_use(worth, knowing):
    weights = ranking.weights()
    shipped = weights["ranking"]["tokens"], weights["knowing"]["tokens"]
    weights["ranking"]["tokens"], weights["knowing"]["tokens"] = worth, knowing
    try:
        yield
    finally:
        weights["ranking"]["tokens"], weights["knowing"]["tokens"] = shipped


def run_ecphora(corpus, corpora, store, fitted, sleeps, scores, feelings):
    with corpus.open(store) as brain:
        for place, question in enumerate(corpus.questions):
            ask(brain, corpus, question, scores, "shipped")
            with weights_in_use(*fitted[fit.fold_of(corpus, place, corpora)]):
                feeling = ask(brain, corpus, question, scores, "held out")
            if corpus.speakers:
                feelings["own"].append(feeling)
                feelings["own words"].append(brain.knows(question.text))
        with weights_in_use(*fitted[fit.fold_of(corpus, 0, corpora)]):
            for text in foreign_questions(corpus, corpora) if corpus.speakers else ():
                feelings["foreign"].append(brain.recall(text, now=corpus.now).knowing)
                feelings["foreign words"].append(brain.knows(text))
        if sleeps:
            with tempfile.TemporaryDirectory() as folder:
                brain.copy(copy := Path(folder) / "copy.db", [brain.name])
                with corpus.open(copy) as slept:
                    for _ in range(sleeps):
                        slept.sleep()
                    for question in corpus.questions:
                        ask(slept, corpus, question, scores, "shipped, after sleep")


def without_each_pathway(cases):
    """Held-out recall on the same shortlists, with the weights fitted again without a pathway."""
    scores = Scores()
    for pathway, features in {"": (), **PATHWAYS}.items():
        for fold in range(fit.FOLDS):
            worth = fit.fit_ranking([case for case in cases if case.fold != fold], features)
            held = [case for case in cases if case.fold == fold and case.evidence]
            for case, share in zip(held, fit.recall_of(held, worth), strict=True):
                scores.add(pathway, case.family, case.evidence, share)
    return scores


def auc(positive, negative):
    return mannwhitneyu(positive, negative).statistic / len(positive) / len(negative)


def report(corpora, scores, ablated, feelings):
    console = Console(width=120)
    limits = {corpus.family: corpus.limit for corpus in corpora} | {SPREAD_OUT: 10}
    columns = [column for column in scores.columns if isinstance(column, str)]
    names = [name for name in ("BM25", "cosine") if (name, "plain") in scores.columns]
    table = Table("Set", "Questions", *names, *columns, title="Recall")
    for row, shares in scores.columns["held out"].items():
        figures = [
            max(scores.mean((name, kind), row) for kind in ("plain", "spoken")) for name in names
        ]
        figures += [scores.mean(column, row) for column in columns]
        table.add_row(f"{row} @{limits[row]}", str(len(shares)), *(f"{one:.3f}" for one in figures))
    console.print(table)
    table = Table("Pathway", *limits, title="What each pathway adds, held out")
    for pathway in PATHWAYS:
        gains = (ablated.mean("", row) - ablated.mean(pathway, row) for row in limits)
        table.add_row(pathway, *(f"{gain:+.3f}" for gain in gains))
    console.print(table)
    console.print(
        f"Knowing AUC on LoCoMo, held out: {auc(feelings['own'], feelings['foreign']):.3f}"
    )
    console.print(
        f"knows() AUC, shipped weights: {auc(feelings['own words'], feelings['foreign words']):.3f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--store", help="a file that keeps the brains between runs")
    parser.add_argument("--sleeps", type=int, default=0)
    parser.add_argument("--no-baselines", action="store_true")
    arguments = parser.parse_args()
    corpora, scores, feelings = read_all(arguments.data), Scores(), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        store = arguments.store or Path(folder) / "brains.db"
        cases, fitted = fit.collect(corpora, store, "tokens"), []
        for fold in range(fit.FOLDS):
            seen = [case for case in cases if case.fold != fold]
            fitted.append((worth := fit.fit_ranking(seen), fit.fit_knowing(seen, worth)))
        for corpus in corpora:
            run_ecphora(corpus, corpora, store, fitted, arguments.sleeps, scores, feelings)
            if not arguments.no_baselines:
                run_baselines(corpus, scores)
    report(corpora, scores, without_each_pathway(cases), feelings)


if __name__ == "__main__":
    main()
