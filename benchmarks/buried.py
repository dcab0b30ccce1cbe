"""Measure recall and knowing when what is asked for lies among very many other memories.

python -m benchmarks.buried DATA FOLDER [--size 100000] [--quick]

A LoCoMo conversation and the short notes are put into an empty brain, and then into the large brain
of benchmarks.speed. The shipped weights were fitted on both, which flatters the figures, so only
compare the two runs with each other. The blind notes are then buried in the same way, as notes and
as turns. Nothing was fitted on the questions about them.
"""

import argparse
from collections import Counter
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks import filler
from benchmarks.corpora import blind_mixed, foreign_questions, locomo, mixed, notes_as_turns
from benchmarks.recall import auc


class Answers(NamedTuple):
    recall: float  # the mean share of a question's evidence that is among its hits
    knowings: list[float]  # for each question


def ask_all(brain, conversation):
    shares, knowings = [], []
    for question in conversation.questions:
        result = brain.recall(question.text, now=conversation.now)
        evidence_hits = question.evidence.intersection(hit.memory.source for hit in result.hits)
        shares.append(len(evidence_hits) / len(question.evidence))
        knowings.append(result.knowing)
    return Answers(np.mean(shares), knowings)


def measure_conversation(brain, conversation, unanswerable):
    answers = ask_all(brain, conversation)
    negatives = [brain.recall(text, now=conversation.now).knowing for text in unanswerable]
    knowing_auc = auc(answers.knowings, negatives)
    print(f"  conversation: recall@10 {answers.recall:.3f}, knowing AUC {knowing_auc:.3f}")


def measure_notes(brain, notes, name="notes"):
    """Count the verdicts on questions that the notes answer, and on questions that they don't."""
    answerable = [question.text for question in notes.questions]
    for title, cues in (
        (f"{name} that it holds", answerable),
        (f"{name} that it lacks", notes.unanswerable),
    ):
        verdicts = Counter(brain.recall(cue).verdict for cue in cues)
        print(f"  {title}: {dict(verdicts.most_common())}")


def measure_without_shortlist(brain, conversation):
    """Make the shortlist as long as the brain, to show what the first pass loses."""
    with patch("ecphora.recall.shortlist._MIN_FINALISTS", brain.health().memories):
        answers = ask_all(brain, conversation)
    print(f"  scoring every memory in full: recall@10 {answers.recall:.3f}")


@contextmanager
def buried(corpus, size, options):
    """A brain that holds the corpus and `size` other memories."""
    copy = filler.scratch_copy(options.folder, options.data, size) if size else None
    with copy or nullcontext(":memory:") as store, filler.open_brain(store) as brain:
        brain.remember_many(corpus.memories)
        yield brain


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="where the filled brains are kept")
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--quick", action="store_true", help="don't score every memory in full")
    options = parser.parse_args()
    conversations = list(locomo(options.data))
    conversation = conversations[0]
    [conversation_with_notes] = mixed(options.data)
    unanswerable = foreign_questions(conversation, conversations)
    [blind] = blind_mixed(options.data)
    for size in (0, options.size):
        print(f"Among {size:,}" if size else "Alone")
        with buried(conversation_with_notes, size, options) as brain:
            measure_conversation(brain, conversation, unanswerable)
            measure_notes(brain, conversation_with_notes)
            if not options.quick:
                measure_without_shortlist(brain, conversation)
        for name, corpus in (("blind notes", blind), ("blind turns", notes_as_turns(blind))):
            with buried(corpus, size, options) as brain:
                measure_notes(brain, corpus, name)


if __name__ == "__main__":
    main()
