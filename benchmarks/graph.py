"""Time `why`, `path` and `graph` relative to `recall`, and text analysis relative to embedding.

    python -m benchmarks.graph DATA FOLDER [--size 100000]

The brain is that of benchmarks.speed, with LoCoMo and the cases of tests/graph/why.json added.
"""

import argparse
import json
import statistics
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks import filler
from benchmarks.corpora import NOW, locomo
from ecphora.core.models import load_model
from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.memories.analysis import analyse

CASES = Path(__file__).parents[1] / "tests" / "graph" / "why.json"
TOPICS = ["Alice", "outage", "NTP", "release", "dog", "painting", "Paris", "family", "Lisbon"]


class Timing(NamedTuple):
    """Processor time per call, in milliseconds."""

    median: float
    worst: float


def time_calls(function, argument_lists):
    """Call a function once with each list of arguments."""
    times = []
    for arguments in argument_lists:
        start = time.process_time()
        function(*arguments)
        times.append(1000 * (time.process_time() - start))
    return Timing(statistics.median(times), max(times))


def time_once(function):
    return time_calls(function, [()]).median


def report_analysis(texts):
    model = load_model(DEFAULT_MODEL)
    analysis_ms = time_once(lambda: [analyse(text, None, NOW) for text in texts])
    embedding_ms = time_once(lambda: [model.embed([text]) for text in texts])
    print(f"analysing a turn: {analysis_ms / embedding_ms:.2f} of embedding it")


def report_verbs(brain, why_questions, other_questions, speakers):
    recall_arguments = [(text,) for text in other_questions]
    time_calls(brain.recall, recall_arguments[:10])  # to warm up
    recall_ms = time_calls(brain.recall, recall_arguments).median
    print(f"recall among {brain.health().memories:,} memories: {recall_ms:.1f} ms")
    for verb, argument_lists in [
        (brain.why, [(text,) for text in why_questions]),
        (brain.path, list(pairwise(TOPICS + speakers))),
        (brain.graph, [(topic,) for topic in TOPICS]),
    ]:
        verb(*argument_lists[0])  # to warm up
        timing = time_calls(verb, argument_lists)
        median, worst = timing.median / recall_ms, timing.worst / recall_ms
        print(f"{verb.__name__}: {median:.1f} recalls, at worst {worst:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="where the filled brains are kept")
    parser.add_argument("--size", type=int, default=100_000)
    options = parser.parse_args()

    conversations = list(locomo(options.data))
    turns = [turn for conversation in conversations for turn in conversation.memories]
    report_analysis([turn["text"] for turn in turns[:500]])

    cases = json.loads(CASES.read_text())["chains"]
    questions = [
        question.text for conversation in conversations for question in conversation.questions
    ]
    why_questions = [text for text in questions if text.startswith("Why")]
    why_questions += [case["ask"] for case in cases]
    other_questions = [text for text in questions if not text.startswith("Why")][:100]
    speakers = list(dict.fromkeys(turn["who"] for turn in turns))
    copy = filler.scratch_copy(options.folder, options.data, options.size)
    with copy as store, filler.open_brain(store) as brain:
        brain.remember_many([*turns, *(note for case in cases for note in case["memories"])])
        report_verbs(brain, why_questions, other_questions, speakers)


if __name__ == "__main__":
    main()
