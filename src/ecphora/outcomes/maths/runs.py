"""Predict the next step from past runs: which step is likely, and which leads to a good reward.

A run is the list of steps of one past attempt. `done` is always the steps taken so far in the
current attempt.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ecphora.outcomes.maths.forecasts import Belief

_MAX_OVERLAP_STEPS = 6
# Hand-set weights for three ways in which a position in a past run can resemble the current one.
_SAME_LAST_STEP_WEIGHT = 3.0  # the step just before is the same
_SAME_STEPS_DONE_WEIGHT = 3.0  # the same steps came before, in any order
_SAME_REPEAT_WEIGHT = 1.0  # the step would be a repeat in both runs, or new in both
_LAMBDA = 0.5  # in `credit`: the weight of what really followed a step, against the best option


class Run(NamedTuple):
    """The steps of a past attempt, its reward, and how much it counts."""

    steps: Sequence[str]
    reward: float
    weight: float


def overlap(steps: Sequence[str], position: int, done: Sequence[str]) -> int:
    """How many of the steps just before `position` match the last steps of `done`.

    If the match reaches back to the start of both lists, the start counts as one more step.
    """
    length = 0
    while length < min(position, len(done), _MAX_OVERLAP_STEPS):
        if steps[position - 1 - length] != done[-1 - length]:
            return length
        length += 1
    return length + (length == position == len(done))


def next_steps(runs: Sequence[Run], done: Sequence[str]) -> dict[str | None, float]:
    """The chance of each step coming after `done`. None stands for stopping.

    Every position in every run votes for the step that was taken there. A vote is larger the more
    the steps before that position resemble `done`. This is the exemplar model of Nosofsky (1986).
    """
    done_set = set(done)
    votes: dict[str | None, float] = defaultdict(float)
    for steps, _, weight in runs:
        earlier_steps: set[str] = set()
        shared_count = 0
        for position, step in enumerate([*steps, None]):
            matched = overlap(steps, position, done)
            union_count = len(earlier_steps) + len(done_set) - shared_count
            similarity = _SAME_STEPS_DONE_WEIGHT * (shared_count + 1) / (union_count + 1)
            similarity += _SAME_LAST_STEP_WEIGHT * (matched > 0)
            similarity += _SAME_REPEAT_WEIGHT * ((step in earlier_steps) == (step in done_set))
            votes[step] += weight * max(matched, 1) * math.exp(similarity)
            if step is not None and step not in earlier_steps:
                earlier_steps.add(step)
                shared_count += step in done_set
    total = sum(votes.values())
    return {step: vote / total for step, vote in votes.items()} if total else {}


def step_positions(step: str, runs: Sequence[Sequence[str]], done: Sequence[str]) -> dict[int, int]:
    """Where past runs took `step`: a map from a run's index to the step's index in that run.

    If some runs took it directly after the last step of `done`, only those runs are returned.
    """
    best_positions = {}
    for run, steps in enumerate(runs):
        positions = [position for position, taken in enumerate(steps) if taken == step]
        if positions:
            best_positions[run] = max(
                positions, key=lambda position: overlap(steps, position, done)
            )
    following = {
        run: index for run, index in best_positions.items() if overlap(runs[run], index, done)
    }
    return following or best_positions


def credit(runs: Sequence[Run]) -> dict[str | None, dict[str, Belief]]:
    """Each step's chance of leading to success, as `result[previous_step][step]`.

    The previous step is None at the start of a run. `runs` must be oldest first.

    A step is credited partly with the reward that followed it, and partly with the value of the
    best known next step. So a good step that was followed by a mistake takes less of the blame.
    This is the Q(λ) of Peng and Williams (1996), with each run replayed backward (Lin, 1992).
    """
    values: dict[str | None, dict[str, Belief]] = defaultdict(dict)
    for steps, reward, weight in runs:
        target = reward
        credited = set()
        for position in reversed(range(len(steps))):
            previous, step = steps[position - 1] if position else None, steps[position]
            choices = values[previous]
            # A pair of steps that repeats within one run, as in a loop, counts only once.
            if (previous, step) not in credited:
                credited.add((previous, step))
                choices[step] = choices.get(step, Belief()).after(target, weight)
            best = max(choices.values(), key=lambda choice: choice.mean)
            target = _LAMBDA * target + (1 - _LAMBDA) * _mean_without_prior(best, target)
    return dict(values)


def _mean_without_prior(belief: Belief, default: float) -> float:
    """A belief's mean without its prior, or `default` if it has no evidence.

    With the prior, the reward would be pulled toward 0.5 at each step back through a long run.
    """
    evidence = belief.successes + belief.failures - 2
    return min(max((belief.successes - 1) / evidence, 0.0), 1.0) if evidence > 1e-9 else default
