"""What a sleep costs as a brain grows.

    python -m benchmarks.sleep 10000 100000

At each size, 1,000 new notes are written and slept on; then a second sleep has nothing new. The
notes are random words with Zipf's frequencies, with no model, and one in twenty repeats another.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from ecphora import Brain

NEW = 1000
VOCABULARY = 50_000


def notes(chance, count):
    frequencies = 1 / np.arange(1, VOCABULARY + 1)
    words = chance.choice(VOCABULARY, (count, 12), p=frequencies / frequencies.sum())
    texts = [" ".join(f"w{word}" for word in row) for row in words.tolist()]
    return [f"{texts[n - 7]}." if n % 20 == 19 else text for n, text in enumerate(texts)]


def timed(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", type=int, nargs="*", default=[10_000, 100_000])
    chance, size = np.random.default_rng(0), 0
    print(
        "| Memories | Sleep, CPU ms | Against writing the 1,000 | Second sleep, against the first |"
    )
    print("|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        Brain(Path(folder) / "brain.db", embedder=None) as brain,
    ):
        for wanted in sorted(parser.parse_args().sizes):
            while size < wanted:
                size += len(brain.remember_many(notes(chance, min(wanted - size, 10_000))))
            brain.sleep()
            new = notes(chance, NEW)
            writing = timed(lambda new=new: brain.remember_many(new))
            first, second = timed(brain.sleep), timed(brain.sleep)
            print(
                f"| {size:,} | {1000 * first:.0f} | {first / writing:.2f} | {second / first:.2%} |"
            )
            size += NEW


if __name__ == "__main__":
    main()
