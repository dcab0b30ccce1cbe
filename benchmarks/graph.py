"""What `why`, `path` and reading for structure cost, against `recall` and embedding.

    python -m benchmarks.graph DATA [--size 100000] [--store FILE]

The brain holds the LoCoMo turns over and over, and the cases of tests/cases/why.json. The model
embeds each distinct text once, so the brain fills quickly; questions and clauses are never cached.
"""

import argparse
import json
import statistics
import time
from itertools import cycle, islice, pairwise
from pathlib import Path

from benchmarks.corpora import locomo
from ecphora import Brain
from ecphora.learn.structure import read_structure
from ecphora.models import DEFAULT_MODEL, load_model

CASES = Path(__file__).parents[1] / "tests" / "cases" / "why.json"
THINGS = ["Alice", "outage", "NTP", "release", "dog", "painting", "Paris", "family", "Lisbon"]


def milliseconds(function, arguments):
    """The median and the worst processor time of a call."""
    times = []
    for each in arguments:
        start = time.process_time()
        function(*each)
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times), max(times)


def embedder(model):
    known = {}

    def embed(texts):
        if len(texts) == 1:
            return [model.embed(texts)[0].vector]
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, (each.vector for each in model.embed(new)), strict=True))
        return [known[text] for text in texts]

    return embed


def fill(brain, turns, notes, size):
    brain.remember_many(notes)
    copies = (
        {"text": turn["text"], "who": turn["who"], "episode": place // 25}
        for place, turn in enumerate(islice(cycle(turns), size))
    )
    while batch := list(islice(copies, 1000)):
        brain.remember_many(batch)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--store", default=":memory:", help="a file keeps the brain for next time")
    options = parser.parse_args()

    talks = list(locomo(options.data))
    turns = [turn for talk in talks for turn in talk.memories]
    chains = json.loads(CASES.read_text())["chains"]
    model = load_model(DEFAULT_MODEL)
    texts = [turn["text"] for turn in turns[:500]]
    reading, _ = milliseconds(lambda: [read_structure(text, None) for text in texts], [()])
    embedding, _ = milliseconds(lambda: [model.embed([text]) for text in texts], [()])
    print(f"reading a turn for causes and relations: {reading / embedding:.2f} of embedding it")

    asked = [question.text for talk in talks for question in talk.questions]
    whys = [text for text in asked if text.startswith("Why")] + [case["ask"] for case in chains]
    speakers = list(dict.fromkeys(turn["who"] for turn in turns))
    with Brain(options.store, embedder=embedder(model)) as brain:
        if not brain.health().memories:
            fill(brain, turns, [note for case in chains for note in case["memories"]], options.size)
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
