"""Find chunks: sequences of steps that recur as a unit, such as "build, test, ship".

A run is the list of steps of one attempt. Inside a chunk the next step is predictable, and at its
edges it is not (Harris, 1955; Saffran, Aslin and Newport, 1996). So a chunk is grown from a single
step for as long as the neighbouring step is nearly always the same.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

Chunk = tuple[str, ...]
Occurrence = tuple[int, int]  # the index of a run, and the index in that run where a chunk starts

_MIN_RUNS = 3
# A chunk grows only if this share of its occurrences have the same neighbouring step.
_MIN_NEIGHBOUR_SHARE = 0.75
_MAX_STEPS = 50


def chunks(runs: Sequence[Sequence[str]]) -> dict[Chunk, list[int]]:
    """Each chunk of two or more steps, with the indexes of the runs that contain it.

    A step that is repeated in a row ("test, test") counts once.
    """
    without_repeats = [[step for step, _ in groupby(steps)] for steps in runs]
    occurrences_by_step: dict[str, list[Occurrence]] = defaultdict(list)
    for run, steps in enumerate(without_repeats):
        for position, step in enumerate(steps):
            occurrences_by_step[step].append((run, position))

    runs_by_chunk: dict[Chunk, list[int]] = {}
    for step, occurrences in occurrences_by_step.items():
        chunk, occurrences = _grow(without_repeats, (step,), occurrences, forward=True)
        if len(chunk) > 1:
            chunk, occurrences = _grow(without_repeats, chunk, occurrences, forward=False)
            runs_by_chunk[chunk] = sorted({run for run, _ in occurrences})
    return runs_by_chunk


def _grow(
    runs: list[list[str]], chunk: Chunk, occurrences: list[Occurrence], *, forward: bool
) -> tuple[Chunk, list[Occurrence]]:
    """Extend a chunk in one direction. Returns the longer chunk and its occurrences."""
    while len(chunk) < _MAX_STEPS:
        offset = len(chunk) if forward else -1
        neighbours = {
            (run, start): runs[run][start + offset]
            for run, start in occurrences
            if 0 <= start + offset < len(runs[run])
        }
        if not neighbours:
            break
        [(step, count)] = Counter(neighbours.values()).most_common(1)
        kept = [occurrence for occurrence, neighbour in neighbours.items() if neighbour == step]
        run_count = len({run for run, _ in kept})
        if count < _MIN_NEIGHBOUR_SHARE * len(occurrences) or run_count < _MIN_RUNS:
            break
        chunk = (*chunk, step) if forward else (step, *chunk)
        occurrences = kept if forward else [(run, start - 1) for run, start in kept]
    return chunk, occurrences
