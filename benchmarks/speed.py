"""Speed and size of large brains, as ratios against baselines in the same run.

python -m benchmarks.speed DATA FOLDER [--sizes 10000 100000 1000000]

The brains are kept in FOLDER between runs, since filling them takes most of the time.
"""

import argparse
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from benchmarks import baselines, filler
from ecphora.core.models import DEFAULT_MODEL, load_model
from ecphora.core.models.files import find_model
from ecphora.sleep.records import LAST, Progress

CUES = 200
FIRST_RECALL = """
import sys, ecphora
ecphora.Brain(sys.argv[1]).recall("When did the festival start?")
"""
PRIVATE_MEMORY = """
import sys, ecphora
brain = ecphora.Brain(sys.argv[1])
for cue in sys.argv[2:]:
    brain.recall(cue)
print(*(line.split()[1] for line in open("/proc/self/status") if line.startswith("RssAnon")))
"""
BARE_MODEL = """
import sys, numpy, onnxruntime, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[2])
tokenizer.padding = None
ids = numpy.array([tokenizer.compile().encode("When did the festival start?").ids], dtype="int64")
feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
onnxruntime.InferenceSession(sys.argv[1]).run(None, feed)
"""


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def in_turn(searches, cues):
    """Milliseconds for each search of each cue. They take turns, so noise falls on all alike."""
    times = {name: [] for name in searches}
    for first in range(0, len(cues), 20):
        for name, search in searches.items():
            times[name] += [1000 * seconds(search, cue) for cue in cues[first : first + 20]]
    return times


def python(code, *arguments):
    return subprocess.check_output([sys.executable, "-c", code, *map(str, arguments)], text=True)


def measure_recall(brain, data, folder, size):
    texts = [memory["text"] for memory in filler.memories(data, size)]
    fts5 = baselines.Fts5(folder / f"fts5-{size}.db")
    if not len(fts5):
        fts5.add(texts)
    bm25 = baselines.Bm25(texts)
    with brain._engine.view() as view:  # the brain's own vectors, to spare embedding them again
        cosine = baselines.Cosine(view.index.vectors.units(np.arange(size)))
    searches = {
        "recall": brain.recall,
        "FTS5": lambda cue: fts5.search(cue, 10),
        "FTS5 without stop words": lambda cue: fts5.search(cue, 10, baselines.STOP_WORDS),
        "bm25s and a float32 scan": lambda cue: (bm25.search(cue, 10), cosine.search(cue, 10)),
        "filtered": lambda cue: brain.recall(cue, tags=["team-3"], since="2023-01-01"),
    }
    cues = filler.cues(data, CUES)
    in_turn(searches, cues[:40])
    times = in_turn(searches, cues)
    median = np.median(times["recall"])
    print(
        f"  recall: median {median:.1f} ms, p99 {np.percentile(times['recall'], 99) / median:.1f}x"
    )
    for name in ("FTS5", "FTS5 without stop words", "bm25s and a float32 scan"):
        theirs = np.median(times[name])
        print(f"  {name}: {theirs:.1f} ms, {theirs / median:.2f}x recall")
    print(f"  p99 with filters: {np.percentile(times['filtered'], 99) / median:.1f}x the median")


def measure_writes(brains, data):
    """One `remember` in each brain in turn, with a recall before it and another after."""
    new, cues = filler.memories(data, CUES, seed=time.time_ns()), filler.cues(data, CUES)
    times = {size: [] for size in brains}
    for memory, cue, other in zip(new, cues, reversed(cues), strict=True):
        for size, brain in brains.items():
            calls = ((brain.recall, other), (brain.remember, memory["text"]), (brain.recall, cue))
            times[size].append([1000 * seconds(*call) for call in calls])
    _, smallest, _ = np.median(times[min(brains)], axis=0)
    for size in brains:
        before, write, _ = np.median(times[size], axis=0)
        _, _, after = np.percentile(times[size], 99, axis=0)
        print(f"{size:,}: remember {write:.1f} ms, {write / smallest:.2f}x the smallest brain's")
        print(f"  p99 of recall just after a write: {after / before:.1f}x the median before it")


def measure_bulk(brain, data, rounds=8, count=500):
    new, model = (
        filler.memories(data, rounds * count, seed=time.time_ns()),
        load_model(DEFAULT_MODEL),
    )
    embedding = remembering = 0
    for _ in range(rounds):
        items = list(islice(new, count))
        texts = [
            f"{item['who']}: {item['text']}" if "who" in item else item["text"] for item in items
        ]
        embedding += seconds(model.embed, texts)
        remembering += seconds(brain.remember_many, items)
    rate = rounds * count / remembering
    print(
        f"  remember_many: {rate:.0f} a second, {remembering / embedding:.2f}x the embedder's time"
    )


def measure_sleep(brains, data):
    """A sleep after 1,000 new memories, and a second with nothing new."""
    new, firsts = list(filler.memories(data, 1000, seed=time.time_ns())), {}
    for size, brain in brains.items():
        brain._engine.commit(mark_as_slept)
        brain.remember_many(new)
        firsts[size], second = seconds(brain.sleep), seconds(brain.sleep)
        print(f"{size:,}: sleep {firsts[size]:.2f} s, a second {second / firsts[size]:.2%} of that")
    for smaller, larger in pairwise(firsts):
        print(f"  {firsts[larger] / firsts[smaller]:.2f}x from {smaller:,} to {larger:,}")


def mark_as_slept(draft):
    """To spare a sleep over the whole brain."""
    (last,) = draft.index.memories.ids_of([-1])
    draft.put(Progress(id=LAST, memory=last, at=draft.now))


def measure_process(store, data, size):
    model = find_model(DEFAULT_MODEL)
    pairs = [
        (seconds(python, FIRST_RECALL, store), seconds(python, BARE_MODEL, *model))
        for _ in range(7)
    ]
    first, bare = np.median(pairs, axis=0)
    print(f"  a new process's first recall: {first:.2f} s, {first / bare:.2f}x a bare model's")
    if sys.platform == "linux":
        private = int(python(PRIVATE_MEMORY, store, *filler.cues(data, 50))) / 1024
        print(f"  private memory: {private:.0f} MB")
    files = [store, *Path(f"{store}.index").rglob("*.snapshot")]
    print(f"  disk: {sum(file.stat().st_size for file in files) / size:.0f} bytes a memory")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    arguments = parser.parse_args()
    data, folder = arguments.data, arguments.folder
    brains = {}
    with ExitStack() as stack:
        for size in arguments.sizes:
            print(f"{size:,} memories")
            store = stack.enter_context(filler.scratch_copy(folder, data, size))
            measure_process(store, data, size)
            brains[size] = filler.open_brain(store)
            measure_recall(brains[size], data, folder, size)
        measure_writes(brains, data)
        measure_sleep(brains, data)
        for size, brain in brains.items():
            print(f"{size:,} memories")
            measure_bulk(brain, data)
            brain.close()


if __name__ == "__main__":
    main()
