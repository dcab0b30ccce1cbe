"""How the time to import a folder of small notes grows with their number, by words only.

    python -m benchmarks.notes [NOTES]

Each step is run on a tenth of the notes and then on all, so a linear step has a ratio of 10.
"""

import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ecphora import Brain
from ecphora.importers import import_into


def write_notes(folder: Path, count: int) -> None:
    """Half have one name, as a site's pages do, and every fifth links to another."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=6)) for _ in range(3000)]
    for number in range(count):
        path = folder / (f"page {number}/index.md" if number % 2 else f"note {number}.md")
        path.parent.mkdir(parents=True, exist_ok=True)
        link = "" if number % 5 else f" See [[note {rng.randrange(count)}]]."
        path.write_text(f"## Notes\n{' '.join(rng.choices(words, k=40))}.{link}\n")


def timed_steps(count: int) -> Iterator[tuple[str, float]]:
    """The processor's seconds for each step."""
    with (
        tempfile.TemporaryDirectory() as home,
        Brain(Path(home, "brain.db"), embedder=None) as brain,
    ):
        folder = Path(home, "notes")
        write_notes(folder, count)
        for step in ("first import", "unchanged", "moved folder"):
            if step == "moved folder":
                folder = folder.rename(folder.with_name("moved"))
            start = time.process_time()
            import_into(brain, folder)
            yield step, time.process_time() - start
            assert sum(1 for _ in brain.memories()) == count


def main(count: int) -> None:
    list(timed_steps(10))  # loads the code
    small = dict(timed_steps(count // 10))
    for step, seconds in timed_steps(count):
        print(f"{step}: {count:,} notes in {seconds:.1f} s, ratio {seconds / small[step]:.1f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000)
