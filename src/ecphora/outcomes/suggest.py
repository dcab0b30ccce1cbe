"""Rank what to do: whole actions by their learned value, or the next step of a run."""

import random
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.language.shapes import excerpt
from ecphora.outcomes import precedents
from ecphora.outcomes.habits import habit_evidence
from ecphora.outcomes.maths import runs
from ecphora.outcomes.maths.evidence import Floats
from ecphora.outcomes.maths.forecasts import Belief, belief
from ecphora.outcomes.precedents import Case, Precedents, action_key, has_other_context
from ecphora.outcomes.results import Suggestion

_WARN_BELOW = 0.45  # chance of success
_STOP_ABOVE = 0.85  # if runs stop here with a greater chance, no step is suggested
_MIN_STEP_CHANCE = 0.02  # for a step that has never directly followed the last one done
_WORSE_STEP_FACTOR = 0.02  # scales the score of a step that has clearly done worse than a rival
_ATTEMPTS_NAMED = 5

_generators: WeakKeyDictionary[Engine, random.Random] = WeakKeyDictionary()


class _Candidate(NamedTuple):
    action: str
    score: float
    precedents: Precedents
    starts: Sequence[int] = ()  # for a next step: its position in each of those attempts


def suggest(
    engine: Engine,
    situation: str,
    *,
    done: Sequence[str] | None = None,
    options: Sequence[str] | None = None,
    context: Mapping[str, str] | None = None,
    explore: bool = False,
) -> list[Suggestion]:
    steps = None if done is None else precedents.check_steps(done, "done")
    choices = None if options is None else precedents.check_steps(options, "options")
    explore = checks.flag(explore, "explore")
    case = precedents.read_case(engine, situation, context)
    with engine.view() as view:
        rng = _generator(engine, view) if explore else None
        if steps is None:
            candidates = _actions(view, case, choices, rng)
        else:
            candidates = _next_steps(precedents.gather(view, case, done=steps), steps, choices, rng)
        candidates.sort(key=lambda candidate: -candidate.score)
        return [_suggestion(view, case, candidate) for candidate in candidates]


def _generator(engine: Engine, view: View) -> random.Random:
    """The brain's random generator for exploring.

    The seed is mixed with the position in the feed. So a whole program repeats its draws when run
    again, while its successive processes don't all draw the same.
    """
    if engine not in _generators:
        seed = engine.settings.seed
        start = None if seed is None else f"{seed}/{view.index.cursor.number}"
        _generators[engine] = random.Random(start)
    return _generators[engine]


def _actions(
    view: View, case: Case, options: Sequence[str] | None, rng: random.Random | None
) -> list[_Candidate]:
    # Gather the attempts at all actions together. If one action suddenly fails, something has
    # changed, and old failures of the others count for less.
    past = precedents.gather(view, case, options[0] if options and len(options) == 1 else None)
    if options is None:
        options = [attempt.action for attempt in reversed(past.attempts)]
    weights = past.weights(wary=True)
    candidates = []
    for key, action in {action_key(option): option for option in options}.items():
        places = past.places.get(key, [])
        tried = past.at(places)
        value = belief(past.rewards[places], weights[places])
        score = value.draw(rng) if rng else value.mean
        if places and not rng and score > 0.5:
            # Shrink the score toward 0.5 by distance, so that what worked for this exact error
            # outranks what worked for a similar one.
            score = 0.5 + (score - 0.5) * float(tried.closeness.max() / past.closeness.max()) ** 2
        candidates.append(_Candidate(action, score, tried))
    return candidates


def _next_steps(
    past: Precedents, done: Sequence[str], options: Sequence[str] | None, rng: random.Random | None
) -> list[_Candidate]:
    """The usual next step comes first, unless another has clearly led to better ends."""
    chances = runs.next_steps(_runs(past, past.step_weights), done)
    values = runs.credit(_runs(past, past.weights())).get(done[-1] if done else None, {})
    if options is None:
        if chances.get(None, 0.0) > _STOP_ABOVE:
            return []
        options = [
            step
            for step in chances
            if step and (step in values or chances[step] > _MIN_STEP_CHANCE)
        ]

    candidates = []
    for step in dict.fromkeys(options):
        value = values.get(step, Belief())
        score = value.draw(rng) if rng else chances.get(step, 0.0)
        if not rng and any(rival.clearly_beats(value) for rival in values.values()):
            score *= _WORSE_STEP_FACTOR
        starts = runs.places_of(step, [attempt.steps for attempt in past.attempts], done)
        candidates.append(_Candidate(step, score, past.at(list(starts)), list(starts.values())))
    return candidates


def _runs(past: Precedents, weights: Floats) -> list[runs.Run]:
    weighed = zip(past.attempts, weights.tolist(), strict=True)
    return [runs.Run(attempt.steps, attempt.reward, weight) for attempt, weight in weighed]


def _suggestion(view: View, case: Case, candidate: _Candidate) -> Suggestion:
    tried = candidate.precedents
    starts = candidate.starts or [0] * len(tried.attempts)
    remaining = [
        attempt.steps[start:] for attempt, start in zip(tried.attempts, starts, strict=True)
    ]
    ranked = np.argsort(tried.step_weights, kind="stable")[::-1].tolist()
    best = next((place for place in ranked if tried.attempts[place].succeeded), None)
    return Suggestion(
        action=candidate.action,
        score=candidate.score,
        forecast=precedents.forecast(view, tried, [len(steps) for steps in remaining]),
        habit=bool(habit_evidence(case, tried)),
        warning=_warning(case, tried),
        failures=_failures(case, tried),
        steps=() if best is None else remaining[best],
        outcome=None if best is None else tried.attempts[best].outcome,
        attempts=tuple(tried.attempts[place].id for place in ranked[:_ATTEMPTS_NAMED]),
    )


def _failures(case: Case, tried: Precedents) -> tuple[str, ...]:
    """The outcomes of an action's failures in this context since it last worked, oldest first."""
    here = [attempt for attempt in tried.close_matches() if not has_other_context(case, attempt)]
    streak = list(takewhile(lambda attempt: not attempt.succeeded, reversed(here)))
    return tuple(attempt.outcome or "" for attempt in reversed(streak))


def _warning(case: Case, tried: Precedents) -> str | None:
    """What went badly, if the action is now more likely to fail than to work."""
    if tried.belief.mean >= _WARN_BELOW:
        return None
    tries = tried.close_matches() or tried.attempts
    here = [attempt for attempt in tries if not has_other_context(case, attempt)]
    tries = here or tries
    failures = [attempt for attempt in tries if not attempt.succeeded]
    if not failures:
        return None
    streak = len(list(takewhile(lambda attempt: not attempt.succeeded, reversed(tries))))
    warning = f"Failed {len(failures)} of {len(tries)} {'time' if len(tries) == 1 else 'times'}"
    warning += "" if here else " in another context"
    warning += f", including the last {streak}." if 1 < streak < len(tries) else "."
    outcome = next((failure.outcome for failure in reversed(failures) if failure.outcome), None)
    return f"{warning} Last time: {excerpt(outcome)}" if outcome else warning
