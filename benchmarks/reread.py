"""Measure what reading a brain again costs, and what it costs later reads, as ratios of CPU time.

python -m benchmarks.reread DATA [--size 20000] [--embedder default] [--new-terms]

The later reader differs by one unused label in every memory. That is the worst case for reads,
and leaves their answers the same. With `--new-terms` it also finds one more term in each passage.
"""

import argparse
import shutil
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace

from benchmarks import filler
from benchmarks.corpora import NOW
from ecphora import Brain
from ecphora.core.records.header import READER_VERSION
from ecphora.language.codes import pack_codes
from ecphora.memories.analysis import analyse

CUE_COUNT = 200
MEMORIES_PER_WRITE = 2000
UNUSED = pack_codes(["unused"])


@contextmanager
def later_reader(has_new_terms):
    def analyse_with_label(*arguments):
        analysis = analyse(*arguments)
        if has_new_terms:
            passages = (replace(each, terms=each.terms + UNUSED) for each in analysis.passages)
            analysis = replace(analysis, passages=tuple(passages))
        return replace(analysis, labels=analysis.labels + UNUSED)

    with ExitStack() as stack:
        for module in ("core.indexes.memories", "memories.analysis", "memories.reread"):
            stack.enter_context(patch(f"ecphora.{module}.READER_VERSION", READER_VERSION + 1))
        stack.enter_context(patch("ecphora.memories.remember.analyse", analyse_with_label))
        yield


def cpu_seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def fill(brain, memories):
    memories = iter(memories)
    while batch := list(islice(memories, MEMORIES_PER_WRITE)):
        brain.remember_many(batch)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=20_000)
    parser.add_argument("--embedder", default="default")
    parser.add_argument("--new-terms", action="store_true")
    arguments = parser.parse_args()
    memories = list(filler.memories(arguments.data, arguments.size))
    cues = filler.cues(arguments.data, CUE_COUNT)

    def open_brain(path):
        return Brain(path, embedder=arguments.embedder, clock=lambda: NOW, timezone="UTC")

    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / name for name in ("fresh.db", "reread.db")]
        with open_brain(paths[0]) as fresh:
            writing = cpu_seconds(fill, fresh, memories)
            fresh.backup(paths[1])
        with open_brain(paths[1]) as reread, later_reader(arguments.new_terms):
            reread.health()
            reading = cpu_seconds(reread.reindex)
        print(f"reindex: {1000 * reading / len(memories):.2f} ms a memory", end=", ")
        print(f"{reading / writing:.2f}x storing it")

        rebuilds = []
        for path in paths:
            shutil.rmtree(f"{path}.index")
            with open_brain(path) as brain:
                rebuilds.append(cpu_seconds(brain.conflicts))
        print(f"rebuilding the index: {rebuilds[1] / rebuilds[0]:.2f}x")

        with open_brain(paths[0]) as fresh, open_brain(paths[1]) as reread:
            # Each goes first as often as the other, since the second finds the cue's words cached.
            turns = [
                [cpu_seconds(brain.recall, cue) for brain in (fresh, reread)[::order]][::order]
                for cue in cues
                for order in (1, -1)
            ]
        fresh_median, reread_median = np.median(turns, axis=0)
        print(f"recall: {reread_median / fresh_median:.3f}x of {1000 * fresh_median:.1f} ms")


if __name__ == "__main__":
    main()
