"""Measure what reranking gains and costs, in `recall`.

python -m benchmarks.reranking DATA [--store FILE]

Each cell has the figure without the cross-encoder, and then with it. The weights are the shipped
ones. The cost is the CPU time of reranked recalls over that of plain ones, taken in turns.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.corpora import foreign_questions, read_all
from benchmarks.languages import xquad
from benchmarks.recall import auc


def share_of_evidence(question, memories):
    found = question.evidence.intersection(memory.source for memory in memories)
    return len(found) / len(question.evidence)


def ask(brain, corpus, question, rerank, samples):
    started = time.process_time()
    result = brain.recall(question.text, limit=corpus.limit, rerank=rerank)
    samples["seconds"].append(time.process_time() - started)
    memories = [hit.memory for hit in result.hits]
    samples["Right first"].append(share_of_evidence(question, memories[:1]) > 0)
    samples["Recall"].append(share_of_evidence(question, memories))
    samples["knowing"].append(result.knowing)


def measure(corpus, store, unanswerable, plain_samples, reranked_samples):
    with corpus.open(store, reader=None) as plain, corpus.open(store) as reranking:
        ways = ((plain, False, plain_samples), (reranking, True, reranked_samples))
        for brain, rerank, _ in ways:
            brain.recall(corpus.questions[0].text, rerank=rerank)  # to load the models
        for question in corpus.questions:
            for brain, rerank, samples in ways:
                ask(brain, corpus, question, rerank, samples)
        for brain, rerank, samples in ways:
            samples["knowing, unanswerable"] += [
                brain.recall(cue, rerank=rerank).knowing for cue in unanswerable
            ]


def report(samples_by_set):
    shares = ("Right first", "Recall")
    table = Table("Set", *shares, "Knowing AUC", "Cost")
    for name, both in samples_by_set.items():
        figures = [[np.mean(one[share]) for one in both if one[share]] for share in shares]
        pairs = [(one["knowing"], one["knowing, unanswerable"]) for one in both]
        figures.append([auc(*pair) for pair in pairs if all(pair)])
        cells = [", ".join(f"{figure:.3f}" for figure in cell) for cell in figures]
        plain_seconds, reranked_seconds = (sum(one["seconds"]) for one in both)
        table.add_row(name, *cells, f"{reranked_seconds / plain_seconds:.1f}")
    Console(width=120).print(table)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--store", help="a file that keeps the brains between runs")
    arguments = parser.parse_args()
    corpora = read_all(arguments.data)
    sets = [(corpus.family, corpus) for corpus in corpora]
    sets += [(f"XQuAD, {code}", xquad(arguments.data, code, code)) for code in ("en", "de")]
    samples_by_set = defaultdict(lambda: (defaultdict(list), defaultdict(list)))
    with tempfile.TemporaryDirectory() as folder:
        store = arguments.store or Path(folder) / "brains.db"
        for name, corpus in sets:
            unanswerable = (
                foreign_questions(corpus, corpora) if corpus.speakers else corpus.unanswerable
            )
            measure(corpus, store, unanswerable, *samples_by_set[name])
    report(samples_by_set)


if __name__ == "__main__":
    main()
