"""Gather the finished attempts that bear on a situation, and forecast from these precedents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from statistics import median

import numpy as np

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.records.base import make_id
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.errors import InputError
from ecphora.outcomes.maths import evidence
from ecphora.outcomes.maths.evidence import Floats, Ints
from ecphora.outcomes.maths.forecasts import Belief, belief, typical
from ecphora.outcomes.records import FINISHED, Situation, StoredAttempt, skill_id
from ecphora.outcomes.results import Attempt, Forecast
from ecphora.outcomes.situations import read_situation, similar_situations
from ecphora.settings import MAX_CUE_CHARS

_MAX_STEPS = 1000
_MAX_PRECEDENTS = 128
_MAX_STEP_PAIRS = 64
_FALLBACK_ATTEMPTS = 32  # with no precedents, steps are forecast from this many of any kind

# Hand-set factors on the closeness of a precedent.
_OTHER_DETAILS = 0.95  # the same shape, but other paths or numbers
_NO_CONTEXT = 0.85  # it lacks a name that the present context has
_OTHER_CONTEXT = 0.5  # it has another value for that name
_ONLY_THE_STEPS = 0.15  # an unrelated situation in which the same last steps were taken

_MIN_RELEVANCE = 0.4  # the relevance from which an attempt is counted toward a habit or a warning


@dataclass(frozen=True)
class Case:
    """The situation at hand."""

    text: str
    situation: Situation
    context: dict[str, str]


@dataclass(frozen=True)
class Precedents:
    """Finished attempts, oldest first, with how close and how old each is."""

    attempts: list[StoredAttempt]
    closeness: Floats
    age_days: Floats

    def at(self, places: Sequence[int]) -> "Precedents":
        chosen = list(places)
        attempts = [self.attempts[place] for place in chosen]
        return Precedents(attempts, self.closeness[chosen], self.age_days[chosen])

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """The positions of the attempts in the list, by action."""
        places: dict[str, list[int]] = {}
        for place, attempt in enumerate(self.attempts):
            places.setdefault(action_key(attempt.action), []).append(place)
        return places

    @cached_property
    def rewards(self) -> Floats:
        return np.array([attempt.reward for attempt in self.attempts])

    @cached_property
    def relevance(self) -> Floats:
        return evidence.relevance(self.closeness, self._actions, self.rewards)

    def weights(self, *, wary: bool = False) -> Floats:
        outcomes = (self._actions, self.rewards, self.age_days)
        return evidence.outcome_weights(self.relevance, *outcomes, wary=wary)

    @cached_property
    def step_weights(self) -> Floats:
        return evidence.step_weights(self.closeness, self.age_days)

    @cached_property
    def belief(self) -> Belief:
        return belief(self.rewards, self.weights())

    def close_matches(self) -> list[StoredAttempt]:
        """The attempts that are relevant enough to count as tries at this very situation."""
        return [self.attempts[place] for place in np.flatnonzero(self.relevance >= _MIN_RELEVANCE)]

    @cached_property
    def _actions(self) -> Ints:
        numbers = np.zeros(len(self.attempts), np.intp)
        for number, places in enumerate(self.places.values()):
            numbers[places] = number
        return numbers


def read_case(engine: Engine, situation: object, context: object, *, store: bool = False) -> Case:
    """Check a user's situation and context, and embed the situation if it is new."""
    text = checks.text(situation, "situation", MAX_CUE_CHARS)
    checked = checks.context(context)
    return Case(text, read_situation(engine, text, to_store=store), checked)


def check_action(action: object, name: str = "action") -> str:
    return checks.text(action, name, MAX_CUE_CHARS)


def check_steps(steps: object, name: str) -> tuple[str, ...]:
    """Steps or options, in order and with their repeats. A single string is one of them."""
    if steps is None or isinstance(steps, str):
        steps = [] if steps is None else [steps]
    if not isinstance(steps, Iterable) or isinstance(steps, bytes | Mapping):
        raise InputError(f"The {name} must be a list of strings, not {type(steps).__name__}.")
    found = tuple(check_action(step, f"item in {name}") for step in islice(steps, _MAX_STEPS + 1))
    if len(found) > _MAX_STEPS:
        raise InputError(f"The {name} can hold at most {_MAX_STEPS:,} items: give fewer.")
    return found


def action_key(action: str) -> str:
    """Actions that differ only in spacing are the same. Paths and numbers are not masked."""
    return " ".join(action.split())


def labels_of(attempt: StoredAttempt) -> tuple[str, ...]:
    """The labels by which a finished attempt is found."""
    scopes = [*_narrow_scopes(attempt.situation, attempt.shape, attempt.context), attempt.shape]
    pairs = list(dict.fromkeys(pairwise(attempt.steps)))[:_MAX_STEP_PAIRS]
    return (
        FINISHED,
        skill_id(attempt.action),
        *(_label(scope, action) for scope in scopes for action in (None, attempt.action)),
        *(make_id("steps", pair) for pair in pairs),
    )


def gather(
    view: View, case: Case, action: str | None = None, done: Sequence[str] = ()
) -> Precedents:
    """The newest attempts of the closest situations, and those that took the last steps `done`."""
    ids: dict[str, None] = {}

    def take(label: str, limit: int = _MAX_PRECEDENTS) -> None:
        for id in view.index.catalog.ids(StoredAttempt.prefix, label, limit):
            if len(ids) < _MAX_PRECEDENTS:
                ids[id] = None

    for scope in _narrow_scopes(case.text, case.situation.id, case.context):
        take(_label(scope, action), _MAX_PRECEDENTS // 3)
    if len(done) >= 2:
        take(make_id("steps", tuple(done[-2:])), _MAX_PRECEDENTS // 8)
    shapes = similar_situations(view, case.situation)
    for shape in shapes:
        take(_label(shape, action))
        if len(ids) == _MAX_PRECEDENTS:
            break

    attempts = oldest_first(view.get_many(StoredAttempt, ids).values())
    closeness = [
        shapes.get(attempt.shape, _ONLY_THE_STEPS) * _agreement(case, attempt)
        for attempt in attempts
    ]
    ages = [(view.now - attempt.order[0]).total_seconds() / SECONDS_PER_DAY for attempt in attempts]
    return Precedents(attempts, np.array(closeness), np.array(ages))


def oldest_first(attempts: Iterable[StoredAttempt]) -> list[StoredAttempt]:
    return sorted(attempts, key=lambda attempt: attempt.order)


def has_other_context(case: Case, attempt: StoredAttempt) -> bool:
    """Whether the two contexts give different values to a name."""
    return any(attempt.context.get(name, value) != value for name, value in case.context.items())


def forecast(view: View, precedents: Precedents, lengths: Sequence[int] = ()) -> Forecast:
    """When forecasting the rest of a run, `lengths` gives the steps that each attempt had left."""
    if precedents.attempts:
        counts = lengths or [len(attempt.steps) for attempt in precedents.attempts]
        steps = typical(np.array(counts, float), precedents.step_weights)
    else:
        latest = view.find(StoredAttempt, FINISHED, _FALLBACK_ATTEMPTS)
        steps = float(median([len(attempt.steps) for attempt in latest] or [0]))
    return Forecast(
        success=precedents.belief.mean,
        interval=precedents.belief.interval,
        steps=steps,
        evidence=len(precedents.attempts),
        closeness=float(precedents.closeness.max(initial=0)),
    )


def present(view: View, attempt: StoredAttempt) -> Attempt:
    """A stored attempt as users see it."""
    finished = attempt.finished_at
    return Attempt(
        id=attempt.id,
        situation=attempt.situation,
        action=attempt.action,
        context=dict(attempt.context),
        expected=attempt.expected,
        forecast=Forecast(
            success=attempt.success,
            interval=attempt.interval,
            steps=attempt.expected_steps,
            evidence=attempt.evidence,
            closeness=attempt.closeness,
        ),
        started_at=attempt.started_at.astimezone(view.zone),
        finished_at=finished.astimezone(view.zone) if finished else None,
        reward=attempt.reward if finished else None,
        steps=attempt.steps,
        outcome=attempt.outcome,
        surprise=attempt.surprise if finished else None,
    )


def _narrow_scopes(text: str, shape: str, context: dict[str, str]) -> list[str]:
    """Labels for attempts with this exact text, and for those with this shape and context.

    They are fetched first, so that many merely similar attempts can't crowd them out.
    """
    in_context = [make_id(shape, sorted(context.items()))] if context else []
    return [make_id(text), *in_context]


def _label(scope: str, action: str | None) -> str:
    return scope if action is None else make_id(scope, action_key(action))


def _agreement(case: Case, attempt: StoredAttempt) -> float:
    """A factor up to 1 for how far an attempt has the case's exact text and context."""
    agreement = 1.0 if attempt.situation == case.text else _OTHER_DETAILS
    for name, value in case.context.items():
        if name not in attempt.context:
            agreement *= _NO_CONTEXT ** (1 / len(case.context))
        elif attempt.context[name] != value:
            agreement *= _OTHER_CONTEXT ** (1 / len(case.context))
    return agreement
