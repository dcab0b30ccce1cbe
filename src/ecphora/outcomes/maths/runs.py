"""What past runs of steps say about the next step: which is likely, and which is worth taking."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ecphora.outcomes.maths.forecasts import Belief

_MAX_MATCH = 6
# Hand-set weights of three signs that a place in a past run is like the present: it follows the
# same step; the same set of steps came before it; and its step is new, or a repeat, in both.
_LAST_STEP_MATCHES = 3.0
_SAME_STEPS_DONE = 3.0
_REPEATS_ALIKE = 1.0
_LAMBDA = 0.5  # the λ of `credit`: how far a step is judged by what really followed it


class Run(NamedTuple):
    """The steps of a past attempt, its reward, and how much it counts."""

    steps: Sequence[str]
    reward: float
    weight: float


def overlap(steps: Sequence[str], position: int, done: Sequence[str]) -> int:
    """How many steps before `position` repeat the end of `done`. A shared start counts as one."""
    length = 0
    while length < min(position, len(done), _MAX_MATCH):
        if steps[position - 1 - length] != done[-1 - length]:
            return length
        length += 1
    return length + (length == position == len(done))


def next_steps(runs: Sequence[Run], done: Sequence[str]) -> dict[str | None, float]:
    """The chance of each step coming after `done`. None stands for stopping.

    Every place in every run votes for the step taken there, by how much its past looks like `done`:
    the same last steps, and the same steps done at all. This is the exemplar model of Nosofsky
    (1986), over contexts of varying length.
    """
    finished = set(done)
    votes: dict[str | None, float] = defaultdict(float)
    for steps, _, weight in runs:
        before: set[str] = set()
        shared = 0
        for position, step in enumerate([*steps, None]):
            matched = overlap(steps, position, done)
            likeness = _SAME_STEPS_DONE * (shared + 1) / (len(before) + len(finished) - shared + 1)
            likeness += _LAST_STEP_MATCHES * (matched > 0)
            likeness += _REPEATS_ALIKE * ((step in before) == (step in finished))
            votes[step] += weight * max(matched, 1) * math.exp(likeness)
            if step is not None and step not in before:
                before.add(step)
                shared += step in finished
    total = sum(votes.values())
    return {step: vote / total for step, vote in votes.items()} if total else {}


def places_of(step: str, runs: Sequence[Sequence[str]], done: Sequence[str]) -> dict[int, int]:
    """The runs that took `step` after the last step done, or else at all, and where each did."""
    best = {}
    for run, steps in enumerate(runs):
        places = [position for position, taken in enumerate(steps) if taken == step]
        if places:
            best[run] = max(places, key=lambda position: overlap(steps, position, done))
    following = {run: place for run, place in best.items() if overlap(runs[run], place, done)}
    return following or best


def credit(runs: Sequence[Run]) -> dict[str | None, dict[str, Belief]]:
    """The value of each step, by the step before it (None at the start). Runs go oldest first.

    A step is credited partly with what followed it and partly with the best that could have, so
    one that was followed by a blunder takes less of the blame. This is the Q(λ) of Peng and
    Williams (1996), with each run replayed backward (Lin, 1992).
    """
    values: dict[str | None, dict[str, Belief]] = defaultdict(dict)
    for steps, reward, weight in runs:
        target = reward
        credited = set()
        for position in reversed(range(len(steps))):
            previous, step = steps[position - 1] if position else None, steps[position]
            choices = values[previous]
            # A loop is one piece of evidence, however often it went round.
            if (previous, step) not in credited:
                credited.add((previous, step))
                choices[step] = choices.get(step, Belief()).after(target, weight)
            best = max(choices.values(), key=lambda choice: choice.mean)
            target = _LAMBDA * target + (1 - _LAMBDA) * _observed(best, target)
    return dict(values)


def _observed(choice: Belief, otherwise: float) -> float:
    """A belief's mean without its prior, or `otherwise` if it has no evidence.

    With the prior, the reward would be pulled toward 0.5 at each step back through a long run.
    """
    tried = choice.successes + choice.failures - 2
    return min(max((choice.successes - 1) / tried, 0.0), 1.0) if tried > 1e-9 else otherwise
