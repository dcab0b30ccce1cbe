"""Find the sequences of steps that recur as a unit.

Inside a unit the next step is predictable, and at its edges it is not (Harris, 1955; Saffran,
Aslin and Newport, 1996). So a chunk grows from a step for as long as its neighbour is nearly
always the same.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

Chunk = tuple[str, ...]
Place = tuple[int, int]  # a run, and where in it a chunk starts

_MIN_RUNS = 3
_PREDICTABLE = 0.75  # the share of runs in which the neighbouring step must be the same
_MAX_STEPS = 50


def chunks(runs: Sequence[Sequence[str]]) -> dict[Chunk, list[int]]:
    """Each chunk of two or more steps, with the runs that hold it. A repeated step counts once."""
    squeezed = [[step for step, _ in groupby(steps)] for steps in runs]
    starts: dict[str, list[Place]] = defaultdict(list)
    for run, steps in enumerate(squeezed):
        for position, step in enumerate(steps):
            starts[step].append((run, position))

    found: dict[Chunk, list[int]] = {}
    for step, places in starts.items():
        chunk, places = _grown(squeezed, (step,), places, forward=True)
        if len(chunk) > 1:
            chunk, places = _grown(squeezed, chunk, places, forward=False)
            found[chunk] = sorted({run for run, _ in places})
    return found


def _grown(
    runs: list[list[str]], chunk: Chunk, places: list[Place], *, forward: bool
) -> tuple[Chunk, list[Place]]:
    while len(chunk) < _MAX_STEPS:
        offset = len(chunk) if forward else -1
        beside = {
            (run, start): runs[run][start + offset]
            for run, start in places
            if 0 <= start + offset < len(runs[run])
        }
        if not beside:
            break
        [(step, count)] = Counter(beside.values()).most_common(1)
        kept = [place for place, neighbour in beside.items() if neighbour == step]
        if count < _PREDICTABLE * len(places) or len({run for run, _ in kept}) < _MIN_RUNS:
            break
        chunk = (*chunk, step) if forward else (step, *chunk)
        places = kept if forward else [(run, start - 1) for run, start in kept]
    return chunk, places
