"""Suggest what to do: rank whole actions, or the next steps of an attempt that is under way."""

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
from ecphora.outcomes.precedents import Case, Precedents, action_key, has_conflicting_context
from ecphora.outcomes.results import Suggestion

_WARN_BELOW_SUCCESS_CHANCE = 0.45
_MAX_STOP_CHANCE = 0.85  # if the attempt is more likely than this to be over, suggest no step
# A step that has never directly followed the caller's last step must be more likely than this.
_MIN_STEP_CHANCE = 0.02
_WORSE_STEP_FACTOR = 0.02  # scales the score of a step whose rewards are clearly below another's
_MAX_ATTEMPTS_CITED = 5

_random_generators: WeakKeyDictionary[Engine, random.Random] = WeakKeyDictionary()


class _Candidate(NamedTuple):
    action: str
    score: float
    precedents: Precedents  # the past attempts that took this action or step
    step_positions: Sequence[int] = ()  # for a next step: its index in each precedent's steps


def suggest(
    engine: Engine,
    situation: str,
    *,
    done: Sequence[str] | None = None,
    options: Sequence[str] | None = None,
    context: Mapping[str, str] | None = None,
    explore: bool = False,
) -> list[Suggestion]:
    """Rank whole actions or, if `done` is given, next steps. See `Brain.suggest`."""
    steps = None if done is None else precedents.check_steps(done, "done")
    choices = None if options is None else precedents.check_steps(options, "options")
    explore = checks.flag(explore, "explore")
    case = precedents.read_case(engine, situation, context)
    with engine.view() as view:
        rng = _random_generator(engine, view) if explore else None
        if steps is None:
            candidates = _action_candidates(view, case, choices, rng)
        else:
            candidates = _step_candidates(
                precedents.gather(view, case, done=steps), steps, choices, rng
            )
        candidates.sort(key=lambda candidate: -candidate.score)
        return [_suggestion(view, case, candidate) for candidate in candidates]


def _random_generator(engine: Engine, view: View) -> random.Random:
    """The brain's random generator for `explore=True`.

    The `seed` setting is combined with the change feed's position. Rerunning a program from the
    same data then repeats its draws, but processes that start after later writes draw differently.
    """
    if engine not in _random_generators:
        seed = engine.settings.seed
        start = None if seed is None else f"{seed}/{view.index.cursor.number}"
        _random_generators[engine] = random.Random(start)
    return _random_generators[engine]


def _action_candidates(
    view: View, case: Case, options: Sequence[str] | None, rng: random.Random | None
) -> list[_Candidate]:
    # Gather the attempts at all actions together. If one action suddenly fails, something has
    # changed, and old failures of the others count for less.
    """Score each action by its chance of success or, with `rng`, by a random draw of that."""
    # Weigh the attempts at all actions together. If one action suddenly starts to fail, the world
    # has probably changed, so the old outcomes of the other actions should count for less too.
    past = precedents.gather(view, case, options[0] if options and len(options) == 1 else None)
    if options is None:
        options = [attempt.action for attempt in reversed(past.attempts)]
    weights = past.weights(quick_to_adapt=True)
    candidates = []
    for key, action in {action_key(option): option for option in options}.items():
        indexes = past.indexes_by_action.get(key, [])
        tried = past.subset(indexes)
        success_belief = belief(past.rewards[indexes], weights[indexes])
        score = success_belief.draw(rng) if rng else success_belief.mean
        if indexes and not rng and score > 0.5:
            # Pull the score toward 0.5 if this action was tried only in less similar situations
            # than others were. What worked for this exact error then outranks what worked for a
            # similar one.
            score = 0.5 + (score - 0.5) * float(tried.closeness.max() / past.closeness.max()) ** 2
        candidates.append(_Candidate(action, score, tried))
    return candidates


def _step_candidates(
    past: Precedents, done: Sequence[str], options: Sequence[str] | None, rng: random.Random | None
) -> list[_Candidate]:
    """Score each step by how often it came next, marked down if another earned clearly more.

    With `rng`, the score is instead a random draw of the step's chance of success.
    """
    chances = runs.next_steps(_runs(past, past.step_weights), done)
    beliefs = runs.credit(_runs(past, past.weights())).get(done[-1] if done else None, {})
    if options is None:
        if chances.get(None, 0.0) > _MAX_STOP_CHANCE:  # None stands for stopping
            return []
        options = [
            step
            for step in chances
            if step and (step in beliefs or chances[step] > _MIN_STEP_CHANCE)
        ]

    candidates = []
    for step in dict.fromkeys(options):
        step_belief = beliefs.get(step, Belief())
        score = step_belief.draw(rng) if rng else chances.get(step, 0.0)
        if not rng and any(rival.clearly_beats(step_belief) for rival in beliefs.values()):
            score *= _WORSE_STEP_FACTOR
        positions = runs.step_positions(step, [attempt.steps for attempt in past.attempts], done)
        candidates.append(
            _Candidate(step, score, past.subset(list(positions)), list(positions.values()))
        )
    return candidates


def _runs(past: Precedents, weights: Floats) -> list[runs.Run]:
    pairs = zip(past.attempts, weights.tolist(), strict=True)
    return [runs.Run(attempt.steps, attempt.reward, weight) for attempt, weight in pairs]


def _suggestion(view: View, case: Case, candidate: _Candidate) -> Suggestion:
    tried = candidate.precedents
    starts = candidate.step_positions or [0] * len(tried.attempts)
    remaining_steps = [
        attempt.steps[start:] for attempt, start in zip(tried.attempts, starts, strict=True)
    ]
    ranked = np.argsort(tried.step_weights, kind="stable")[::-1].tolist()
    best_success = next((index for index in ranked if tried.attempts[index].succeeded), None)
    return Suggestion(
        action=candidate.action,
        score=candidate.score,
        forecast=precedents.forecast(view, tried, [len(steps) for steps in remaining_steps]),
        habit=bool(habit_evidence(case, tried)),
        warning=_warning(case, tried),
        failures=_failures(case, tried),
        steps=() if best_success is None else remaining_steps[best_success],
        outcome=None if best_success is None else tried.attempts[best_success].outcome,
        attempts=tuple(tried.attempts[index].id for index in ranked[:_MAX_ATTEMPTS_CITED]),
    )


def _failures(case: Case, tried: Precedents) -> tuple[str, ...]:
    """The outcomes of an action's failures in this context since it last worked, oldest first."""
    in_context = [
        attempt for attempt in tried.close_matches() if not has_conflicting_context(case, attempt)
    ]
    streak = list(takewhile(lambda attempt: not attempt.succeeded, reversed(in_context)))
    return tuple(attempt.outcome or "" for attempt in reversed(streak))


def _warning(case: Case, tried: Precedents) -> str | None:
    """A summary of the failures, if the action is more likely to fail than to work."""
    if tried.belief.mean >= _WARN_BELOW_SUCCESS_CHANCE:
        return None
    tries = tried.close_matches() or tried.attempts
    in_context = [attempt for attempt in tries if not has_conflicting_context(case, attempt)]
    tries = in_context or tries
    failures = [attempt for attempt in tries if not attempt.succeeded]
    if not failures:
        return None
    streak = len(list(takewhile(lambda attempt: not attempt.succeeded, reversed(tries))))
    warning = f"Failed {len(failures)} of {len(tries)} {'time' if len(tries) == 1 else 'times'}"
    warning += "" if in_context else " in another context"
    warning += f", including the last {streak}." if 1 < streak < len(tries) else "."
    outcome = next((failure.outcome for failure in reversed(failures) if failure.outcome), None)
    return f"{warning} Last time: {excerpt(outcome)}" if outcome else warning
