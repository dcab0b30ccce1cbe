"""Recall and knowing when what is asked for lies among very many other memories.

python -m benchmarks.buried DATA FOLDER [--size 100000]

A LoCoMo conversation and the short notes are put into the brain of benchmarks.speed. The shipped
weights were fitted on both, so compare the columns with each other.
"""

import argparse
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import filler
from benchmarks.corpora import foreign_questions, locomo, mixed
from benchmarks.recall import auc


def ask(brain, talk):
    """For each question, the share of its evidence among the hits, and the knowing."""
    shares, feelings = [], []
    for question in talk.questions:
        result = brain.recall(question.text, now=talk.now)
        found = question.evidence.intersection(hit.memory.source for hit in result.hits)
        shares.append(len(found) / len(question.evidence))
        feelings.append(result.knowing)
    return shares, feelings


def measure_in_full(brain, talk):
    """With a shortlist as long as the brain, every pathway scores every memory."""
    with patch("ecphora.recall.shortlist._FINALISTS", brain.health().memories):
        print(f"  scoring every memory in full: recall@10 {np.mean(ask(brain, talk)[0]):.3f}")


def measure(brain, talk, foreign, notes):
    shares, own = ask(brain, talk)
    others = [brain.recall(text, now=talk.now).knowing for text in foreign]
    print(f"  conversation: recall@10 {np.mean(shares):.3f}, knowing AUC {auc(own, others):.3f}")
    held = [brain.recall(question.text) for question in notes.questions]
    lacked = [brain.recall(text) for text in notes.unanswerable]
    for name, results in (("notes that it holds", held), ("notes that it lacks", lacked)):
        print(f"  {name}: {dict(Counter(result.verdict for result in results).most_common())}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="where the filled brains are kept")
    parser.add_argument("--size", type=int, default=100_000)
    options = parser.parse_args()
    talks, (both,) = list(locomo(options.data)), mixed(options.data)
    foreign = foreign_questions(talks[0], talks)
    with filler.scratch_copy(options.folder, options.data, options.size) as large:
        for name, store in (("Alone", ":memory:"), (f"Among {options.size:,}", large)):
            with filler.open_brain(store) as brain:
                brain.remember_many(both.memories)
                print(name)
                measure(brain, talks[0], foreign, both)
                measure_in_full(brain, talks[0])


if __name__ == "__main__":
    main()
