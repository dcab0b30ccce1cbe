"""Measure the speed and size of large brains, as ratios against baselines in the same run.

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
from typing import NamedTuple

import numpy as np

from benchmarks import baselines, filler
from ecphora.core.models import load_model
from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.core.models.files import find_model
from ecphora.sleep.records import SINGLETON_ID, Progress

CUE_COUNT = 200
WARM_UP_CUES = 40
CUES_PER_TURN = 20  # see `time_searches`
PROCESS_STARTS = 7

# Scripts for new processes. The second prints the kilobytes of memory that no other process shares.
# The third only loads the model and embeds a cue, which is the least that a first recall could do.
FIRST_RECALL_SCRIPT = """
import sys, ecphora
ecphora.Brain(sys.argv[1]).recall("When did the festival start?")
"""
PRIVATE_MEMORY_SCRIPT = """
import sys, ecphora
brain = ecphora.Brain(sys.argv[1])
for cue in sys.argv[2:]:
    brain.recall(cue)
print(*(line.split()[1] for line in open("/proc/self/status") if line.startswith("RssAnon")))
"""
BARE_MODEL_SCRIPT = """
import sys, numpy, onnxruntime, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[2])
tokenizer.padding = None
ids = numpy.array([tokenizer.compile().encode("When did the festival start?").ids], dtype="int64")
feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
onnxruntime.InferenceSession(sys.argv[1]).run(None, feed)
"""


class WriteTimes(NamedTuple):
    """The milliseconds of each round of `measure_writes`, in one brain."""

    recall_before: list[float]
    remember: list[float]
    recall_after: list[float]


def seconds(function, *arguments, **options):
    """How long one call of the function takes."""
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def milliseconds(function, *arguments):
    return 1000 * seconds(function, *arguments)


def time_searches(searches, cues):
    """By the name of each search, its milliseconds for each cue.

    The searches take turns, so that a slow spell of the machine affects them all alike.
    """
    times = {name: [] for name in searches}
    for start in range(0, len(cues), CUES_PER_TURN):
        turn = cues[start : start + CUES_PER_TURN]
        for name, search in searches.items():
            times[name] += [milliseconds(search, cue) for cue in turn]
    return times


def run_script(script, *arguments):
    return subprocess.check_output([sys.executable, "-c", script, *map(str, arguments)], text=True)


def new_memories(data, count):
    """Memories that differ on every run, so that a brain won't take them for repeats."""
    return filler.memories(data, count, seed=time.time_ns())


def measure_recall(brain, data, folder, size):
    texts = [memory["text"] for memory in filler.memories(data, size)]
    fts5 = baselines.Fts5(folder / f"fts5-{size}.db")
    if not len(fts5):
        fts5.add(texts)
    bm25 = baselines.Bm25(texts)
    with brain._engine.view() as view:  # the brain's own vectors, to save embedding the texts again
        cosine = baselines.Cosine(view.index.vectors.units(np.arange(size)))
    baseline_searches = {
        "FTS5": lambda cue: fts5.search(cue, 10),
        "FTS5 without stop words": lambda cue: fts5.search(cue, 10, baselines.STOP_WORDS),
        "bm25s and a float32 scan": lambda cue: (bm25.search(cue, 10), cosine.search(cue, 10)),
    }
    searches = {
        "recall": brain.recall,
        **baseline_searches,
        "filtered": lambda cue: brain.recall(cue, tags=["team-3"], since="2023-01-01"),
    }
    cues = filler.cues(data, CUE_COUNT)
    time_searches(searches, cues[:WARM_UP_CUES])
    times = time_searches(searches, cues)
    median, p99 = np.median(times["recall"]), np.percentile(times["recall"], 99)
    print(f"  recall: median {median:.1f} ms, p99 {p99 / median:.1f}x")
    for name in baseline_searches:
        baseline_median = np.median(times[name])
        print(f"  {name}: {baseline_median:.1f} ms, {baseline_median / median:.2f}x recall")
    print(f"  p99 with filters: {np.percentile(times['filtered'], 99) / median:.1f}x the median")


def measure_writes(brains_by_size, data):
    """One `remember` in each brain in turn, with a recall before it and another after."""
    memories, cues = new_memories(data, CUE_COUNT), filler.cues(data, CUE_COUNT)
    times_by_size = {size: WriteTimes([], [], []) for size in brains_by_size}
    for memory, cue_before, cue_after in zip(memories, reversed(cues), cues, strict=True):
        for size, brain in brains_by_size.items():
            times = times_by_size[size]
            times.recall_before.append(milliseconds(brain.recall, cue_before))
            times.remember.append(milliseconds(brain.remember, memory["text"]))
            times.recall_after.append(milliseconds(brain.recall, cue_after))
    smallest_write = np.median(times_by_size[min(brains_by_size)].remember)
    for size, times in times_by_size.items():
        write = np.median(times.remember)
        growth = write / smallest_write
        slowdown = np.percentile(times.recall_after, 99) / np.median(times.recall_before)
        print(f"{size:,}: remember {write:.1f} ms, {growth:.2f}x the smallest brain's")
        print(f"  p99 of recall just after a write: {slowdown:.1f}x the median before it")


def measure_remember_many(brain, data, batches=8, batch_size=500):
    """Compare `remember_many` with only embedding the same texts."""
    memories = new_memories(data, batches * batch_size)
    model = load_model(DEFAULT_MODEL)
    embed_seconds = remember_seconds = 0
    for _ in range(batches):
        batch = list(islice(memories, batch_size))
        texts = [baselines.text_with_speaker(memory) for memory in batch]
        embed_seconds += seconds(model.embed, texts)
        remember_seconds += seconds(brain.remember_many, batch)
    rate, ratio = batches * batch_size / remember_seconds, remember_seconds / embed_seconds
    print(f"  remember_many: {rate:.0f} a second, {ratio:.2f}x the embedder's time")


def measure_sleep(brains_by_size, data):
    """Time a sleep after 1,000 new memories, and then a second sleep with nothing new."""
    memories = list(new_memories(data, 1000))
    seconds_by_size = {}
    for size, brain in brains_by_size.items():
        brain._engine.commit(mark_as_slept)
        brain.remember_many(memories)
        first_sleep, second_sleep = seconds(brain.sleep), seconds(brain.sleep)
        seconds_by_size[size] = first_sleep
        share = second_sleep / first_sleep
        print(f"{size:,}: sleep {first_sleep:.2f} s, a second {share:.2%} of that")
    for smaller, larger in pairwise(seconds_by_size):
        growth = seconds_by_size[larger] / seconds_by_size[smaller]
        print(f"  {growth:.2f}x from {smaller:,} to {larger:,}")


def mark_as_slept(draft):
    """Record that sleep has seen every memory so far, so that it handles only those added later."""
    [last_id] = draft.index.memories.ids_of([-1])
    draft.put(Progress(id=SINGLETON_ID, memory=last_id, at=draft.now))


def measure_new_process(store, data, size):
    """The time to a new process's first recall, that process's memory, and the size on disk."""
    model_files = find_model(DEFAULT_MODEL)
    recall_times, bare_model_times = [], []
    for _ in range(PROCESS_STARTS):
        recall_times.append(seconds(run_script, FIRST_RECALL_SCRIPT, store))
        bare_model_times.append(seconds(run_script, BARE_MODEL_SCRIPT, *model_files))
    first_recall = np.median(recall_times)
    ratio = first_recall / np.median(bare_model_times)
    print(f"  a new process's first recall: {first_recall:.2f} s, {ratio:.2f}x a bare model's")
    if sys.platform == "linux":
        kilobytes = int(run_script(PRIVATE_MEMORY_SCRIPT, store, *filler.cues(data, 50)))
        print(f"  private memory: {kilobytes / 1024:.0f} MB")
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
            measure_new_process(store, data, size)
            brains[size] = filler.open_brain(store)
            measure_recall(brains[size], data, folder, size)
        measure_writes(brains, data)
        measure_sleep(brains, data)
        for size, brain in brains.items():
            print(f"{size:,} memories")
            measure_remember_many(brain, data)
            brain.close()


if __name__ == "__main__":
    main()
