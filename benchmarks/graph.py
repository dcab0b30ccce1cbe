"""What `why`, `path` and reading a text cost, against `recall` and embedding.

    python -m benchmarks.graph DATA FOLDER [--size 100000]

The brain is that of benchmarks.speed, with LoCoMo and the cases of tests/graph/why.json added.
"""

import argparse
import json
import statistics
import time
from itertools import pairwise
from pathlib import Path

from benchmarks import filler
from benchmarks.corpora import NOW, locomo
from ecphora.core.models import DEFAULT_MODEL, load_model
from ecphora.memories.analysis import analyse

CASES = Path(__file__).parents[1] / "tests" / "graph" / "why.json"
THINGS = ["Alice", "outage", "NTP", "release", "dog", "painting", "Paris", "family", "Lisbon"]


def milliseconds(function, arguments):
    """The median and the worst processor time of a call."""
    times = []
    for each in arguments:
        start = time.process_time()
        function(*each)
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times), max(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="where the filled brains are kept")
    parser.add_argument("--size", type=int, default=100_000)
    options = parser.parse_args()

    talks = list(locomo(options.data))
    turns = [turn for talk in talks for turn in talk.memories]
    chains = json.loads(CASES.read_text())["chains"]
    model = load_model(DEFAULT_MODEL)
    texts = [turn["text"] for turn in turns[:500]]
    reading, _ = milliseconds(lambda: [analyse(text, None, NOW) for text in texts], [()])
    embedding, _ = milliseconds(lambda: [model.embed([text]) for text in texts], [()])
    print(f"analysing a turn: {reading / embedding:.2f} of embedding it")

    asked = [question.text for talk in talks for question in talk.questions]
    whys = [text for text in asked if text.startswith("Why")] + [case["ask"] for case in chains]
    speakers = list(dict.fromkeys(turn["who"] for turn in turns))
    copy = filler.scratch_copy(options.folder, options.data, options.size)
    with copy as store, filler.open_brain(store) as brain:
        brain.remember_many([*turns, *(note for case in chains for note in case["memories"])])
        plain = [(text,) for text in asked if not text.startswith("Why")][:100]
        milliseconds(brain.recall, plain[:10])
        recall, _ = milliseconds(brain.recall, plain)
        print(f"recall among {brain.health().memories:,} memories: {recall:.1f} ms")
        for verb, arguments in [
            (brain.why, [(text,) for text in whys]),
            (brain.path, list(pairwise(THINGS + speakers))),
            (brain.graph, [(thing,) for thing in THINGS]),
        ]:
            verb(*arguments[0])
            median, worst = milliseconds(verb, arguments)
            print(f"{verb.__name__}: {median / recall:.1f} recalls, at worst {worst / recall:.1f}")


if __name__ == "__main__":
    main()
