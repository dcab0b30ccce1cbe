"""Gather precedents (finished attempts in situations like a given one), and forecast from them.

A situation's "shape" is its text with paths, numbers and ids masked: "Timeout after 30 s" has the
shape "Timeout after # s". Each shape is stored once, as a `Situation`, and `StoredAttempt.shape` is
the id of that record. A "context" is the caller's key-value pairs, such as {"os": "linux"}.
"""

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
from ecphora.outcomes.maths.forecasts import Belief, belief, weighted_median
from ecphora.outcomes.records import FINISHED, Situation, StoredAttempt, skill_id
from ecphora.outcomes.results import Attempt, Forecast
from ecphora.outcomes.situations import read_situation, similar_situations
from ecphora.settings import MAX_CUE_CHARS

_MAX_STEPS = 1000
_MAX_PRECEDENTS = 128
_MAX_STEP_PAIRS = 64  # per attempt: how many pairs of consecutive steps get a label
# With no precedents, the number of steps is forecast from this many recent attempts of any kind.
_FALLBACK_ATTEMPTS = 32

# Hand-set factors that reduce the closeness of a past attempt to the case being asked about.
_DIFFERENT_TEXT_FACTOR = 0.95  # the situations differ in their text, if only by a path or number
_MISSING_CONTEXT_FACTOR = 0.85  # the attempt's context lacks a key of the case's context
_CONFLICTING_CONTEXT_FACTOR = 0.5  # the attempt's context has a different value for such a key
# The closeness of an attempt in an unrelated situation, which was gathered only because it includes
# the two steps that the caller has just done.
_SAME_STEPS_ONLY_CLOSENESS = 0.15

_MIN_CLOSE_MATCH_RELEVANCE = 0.4  # a less relevant attempt does not count toward a habit


@dataclass(frozen=True)
class Case:
    """The situation that a caller asks about: its exact text, its shape's record, its context."""

    text: str
    situation: Situation
    context: dict[str, str]


@dataclass(frozen=True)
class Precedents:
    """Finished attempts, oldest first. Every array has one value for each attempt.

    `closeness` (0 to 1) says how like the case an attempt's situation and context are. The
    relevance and the weights are derived from it, as `maths/evidence.py` explains.
    """

    attempts: list[StoredAttempt]
    closeness: Floats
    age_days: Floats

    def subset(self, indexes: Sequence[int]) -> "Precedents":
        chosen = list(indexes)
        attempts = [self.attempts[index] for index in chosen]
        return Precedents(attempts, self.closeness[chosen], self.age_days[chosen])

    @cached_property
    def indexes_by_action(self) -> dict[str, list[int]]:
        """For each `action_key`, the indexes in `attempts` of the attempts at that action."""
        indexes: dict[str, list[int]] = {}
        for index, attempt in enumerate(self.attempts):
            indexes.setdefault(action_key(attempt.action), []).append(index)
        return indexes

    @cached_property
    def rewards(self) -> Floats:
        return np.array([attempt.reward for attempt in self.attempts])

    @cached_property
    def relevance(self) -> Floats:
        return evidence.relevance(self.closeness, self._action_numbers, self.rewards)

    def weights(self, *, quick_to_adapt: bool = False) -> Floats:
        """How much each attempt's reward counts in a chance of success.

        With `quick_to_adapt`, a few unexpected outcomes are enough to discount the older ones.
        """
        return evidence.outcome_weights(
            self.relevance,
            self._action_numbers,
            self.rewards,
            self.age_days,
            quick_to_adapt=quick_to_adapt,
        )

    @cached_property
    def step_weights(self) -> Floats:
        return evidence.step_weights(self.closeness, self.age_days)

    @cached_property
    def belief(self) -> Belief:
        return belief(self.rewards, self.weights())

    def close_matches(self) -> list[StoredAttempt]:
        """The attempts that are relevant enough to be treated as made in the same situation."""
        indexes = np.flatnonzero(self.relevance >= _MIN_CLOSE_MATCH_RELEVANCE)
        return [self.attempts[index] for index in indexes]

    @cached_property
    def _action_numbers(self) -> Ints:
        """Each attempt's action as an integer, so that numpy can compare actions."""
        numbers = np.zeros(len(self.attempts), np.intp)
        for number, indexes in enumerate(self.indexes_by_action.values()):
            numbers[indexes] = number
        return numbers


def read_case(engine: Engine, situation: object, context: object, *, store: bool = False) -> Case:
    """Check a user's situation and context, and embed the situation if it is new."""
    text = checks.text(situation, "situation", MAX_CUE_CHARS)
    checked_context = checks.context(context)
    return Case(text, read_situation(engine, text, to_store=store), checked_context)


def check_action(action: object, argument: str = "action") -> str:
    return checks.text(action, argument, MAX_CUE_CHARS)


def check_steps(steps: object, argument: str) -> tuple[str, ...]:
    """Validate a list of steps or options, keeping its order and its repeats.

    A single string counts as a list of one. `argument` names the list in error messages.
    """
    if steps is None or isinstance(steps, str):
        steps = [] if steps is None else [steps]
    if not isinstance(steps, Iterable) or isinstance(steps, bytes | Mapping):
        raise InputError(f"The {argument} must be a list of strings, not {type(steps).__name__}.")
    checked = tuple(
        check_action(step, f"item in {argument}") for step in islice(steps, _MAX_STEPS + 1)
    )
    if len(checked) > _MAX_STEPS:
        raise InputError(f"The {argument} can hold at most {_MAX_STEPS:,} items: give fewer.")
    return checked


def action_key(action: str) -> str:
    """The form in which actions are compared: spacing is ignored, but paths and numbers count."""
    return " ".join(action.split())


def labels_of(attempt: StoredAttempt) -> tuple[str, ...]:
    """The labels under which a finished attempt is indexed.

    `gather` looks it up by a "scope" (its exact text, its shape and context, or its shape alone),
    with or without its action, and by each pair of consecutive steps.
    """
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
    """The precedents for a case: the newest attempts in the most similar situations.

    - `action`: gather only attempts at this action.
    - `done`: the caller's steps so far. Attempts that include the last two of them in a row are
      gathered too, whatever their situation.
    """
    ids: dict[str, None] = {}  # an ordered set

    def add_labelled(label: str, limit: int = _MAX_PRECEDENTS) -> None:
        for id in view.index.catalog.ids(StoredAttempt.prefix, label, limit):
            if len(ids) < _MAX_PRECEDENTS:
                ids[id] = None

    for scope in _narrow_scopes(case.text, case.situation.id, case.context):
        add_labelled(_label(scope, action), _MAX_PRECEDENTS // 3)
    if len(done) >= 2:
        add_labelled(make_id("steps", tuple(done[-2:])), _MAX_PRECEDENTS // 8)
    closeness_by_shape = similar_situations(view, case.situation)
    for shape in closeness_by_shape:
        add_labelled(_label(shape, action))
        if len(ids) == _MAX_PRECEDENTS:
            break

    attempts = oldest_first(view.get_many(StoredAttempt, ids).values())
    closeness = [
        closeness_by_shape.get(attempt.shape, _SAME_STEPS_ONLY_CLOSENESS)
        * _text_and_context_factor(case, attempt)
        for attempt in attempts
    ]
    ages = [(view.now - attempt.order[0]).total_seconds() / SECONDS_PER_DAY for attempt in attempts]
    return Precedents(attempts, np.array(closeness), np.array(ages))


def oldest_first(attempts: Iterable[StoredAttempt]) -> list[StoredAttempt]:
    return sorted(attempts, key=lambda attempt: attempt.order)


def has_conflicting_context(case: Case, attempt: StoredAttempt) -> bool:
    """Whether the contexts have different values for a key, as with os=linux and os=windows."""
    return any(attempt.context.get(key, value) != value for key, value in case.context.items())


def forecast(view: View, precedents: Precedents, steps_left: Sequence[int] = ()) -> Forecast:
    """The chance of success, and the number of steps to expect.

    To forecast the rest of an attempt that is under way, pass `steps_left`: for each precedent, how
    many steps it still had to take at the same point.
    """
    if precedents.attempts:
        step_counts = steps_left or [len(attempt.steps) for attempt in precedents.attempts]
        steps = weighted_median(np.array(step_counts, float), precedents.step_weights)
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


def to_public_attempt(view: View, attempt: StoredAttempt) -> Attempt:
    """Convert a stored attempt to the public `Attempt`."""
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
    """The scopes that are narrower than a shape: the exact text, and the shape with a context.

    `gather` looks these up first, so that many merely similar attempts cannot crowd out exact ones.
    """
    in_context = [make_id(shape, sorted(context.items()))] if context else []
    return [make_id(text), *in_context]


def _label(scope: str, action: str | None) -> str:
    return scope if action is None else make_id(scope, action_key(action))


def _text_and_context_factor(case: Case, attempt: StoredAttempt) -> float:
    """1 if an attempt has the case's exact text and context, and less for each difference."""
    factor = 1.0 if attempt.situation == case.text else _DIFFERENT_TEXT_FACTOR
    for key, value in case.context.items():
        if key not in attempt.context:
            factor *= _MISSING_CONTEXT_FACTOR ** (1 / len(case.context))
        elif attempt.context[key] != value:
            factor *= _CONFLICTING_CONTEXT_FACTOR ** (1 / len(case.context))
    return factor
