"""`remember` and `recall` against neural-memory, on LoCoMo.

python -m benchmarks.peer DATA FOLDER [--minutes 10]

neural-memory is installed in FOLDER, and runs in a process of its own. Both write one brain to
SQLite, a turn at a time and taking turns, until the turns or the peer's minutes run out.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import venv
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks import filler
from benchmarks.corpora import locomo
from benchmarks.speed import seconds

PEER = "neural-memory==4.63.0"
QUESTIONS = 100
SERVE = """
import asyncio, json, sys, time
from datetime import datetime
from neural_memory import Brain, MemoryEncoder, ReflexPipeline
from neural_memory.storage.sql import SQLStorage
from neural_memory.storage.sql.sqlite_dialect import SQLiteDialect

async def serve():
    storage, brain = SQLStorage(SQLiteDialect(db_path="peer.db")), Brain.create("peer")
    await storage.initialize()
    await storage.save_brain(brain)
    storage.set_brain(brain.id)
    encoder, pipeline = MemoryEncoder(storage, brain.config), ReflexPipeline(storage, brain.config)
    for text, at in map(json.loads, sys.stdin):
        start = time.perf_counter()
        await (encoder.encode(text, datetime.fromisoformat(at)) if at else pipeline.query(text))
        print(time.perf_counter() - start, flush=True)
    await storage.close()

asyncio.run(serve())
"""


@contextmanager
def peer(environment, scratch):
    """A function that has the peer remember a dated text, or recall a cue, and gives its time."""
    python = environment / "bin" / "python"
    if not python.exists():
        venv.create(environment, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", PEER], check=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    at_home = os.environ | {"HOME": scratch}
    with subprocess.Popen([python, "-c", SERVE], cwd=scratch, env=at_home, **pipes) as process:

        def ask(text, at=None):
            print(json.dumps([text, at]), file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield ask


def load(brain, ask, talks, allowance):
    """The times of each write, ours and theirs, and the questions on the talks that were begun."""
    times, questions = [], []
    for talk in talks:
        questions += [question.text for question in talk.questions]
        for turn in talk.memories:
            at = turn["at"].replace(tzinfo=None).isoformat()
            theirs = ask(f"{turn['who']}: {turn['text']}", at)
            ours = turn | {"episode": f"{talk.name} {turn['episode']}"}
            times.append((seconds(brain.remember, **ours), theirs))
            allowance -= theirs
            if allowance < 0:
                return times, questions
    return times, questions


def report(verb, times):
    ours, theirs = 1000 * np.median(times, axis=0)
    print(f"{verb}: {ours:.1f} ms against {theirs:.1f} ms, {theirs / ours:.1f}x faster")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        peer(options.folder.resolve() / "peer", scratch) as ask,
        filler.open_brain(Path(scratch) / "ours.db") as brain,
    ):
        writes, questions = load(brain, ask, locomo(options.data), 60 * options.minutes)
        print(f"{len(writes):,} turns; medians")
        report("remember", writes)
        cues = random.Random(0).sample(questions, QUESTIONS)
        theirs = [ask(cue) for cue in cues]
        ours = [seconds(brain.recall, cue) for cue in cues]
        report("recall", list(zip(ours, theirs, strict=True)))


if __name__ == "__main__":
    main()
