"""The actions that have proved reliable, and the runs of steps that recur."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean

from ecphora.core import Engine, View
from ecphora.outcomes.maths.chunks import chunks
from ecphora.outcomes.maths.habits import MIN_SUCCESSES, is_habit
from ecphora.outcomes.precedents import (
    Case,
    Precedents,
    action_key,
    gather,
    has_other_context,
    oldest_first,
)
from ecphora.outcomes.records import FINISHED, Situation, StoredAttempt
from ecphora.outcomes.results import Habit
from ecphora.outcomes.situations import situation_of

_LATEST_ATTEMPTS = 10_000
_MAX_TESTED = 1000  # pairs of an action and a shape
_MIN_SUCCESSFUL_RUNS = 3


def habits(engine: Engine) -> list[Habit]:
    """Reliable actions and then routines, each with the most used first."""
    with engine.view() as view:
        attempts = oldest_first(view.find(StoredAttempt, FINISHED, _LATEST_ATTEMPTS))
        found = list(_reliable_actions(view, attempts))
    found += _routines(attempts)
    return sorted(found, key=lambda habit: (habit.kind, -habit.attempts, habit.action))


def habit_evidence(case: Case, precedents: Precedents) -> list[StoredAttempt]:
    """The attempts that show one action to be a habit in this case. Empty if it is not one."""
    tries = [
        attempt for attempt in precedents.close_matches() if not has_other_context(case, attempt)
    ]
    return tries if is_habit(attempt.reward for attempt in tries) else []


def _reliable_actions(view: View, attempts: list[StoredAttempt]) -> Iterator[Habit]:
    """Test each pair of an action and a situation for a habit, the most successful first.

    A test covers similar situations too, so those are not tested again.
    """
    successes: dict[tuple[str, str], list[StoredAttempt]] = defaultdict(list)
    totals: Counter[str] = Counter()
    for attempt in attempts:
        if attempt.succeeded:
            successes[action_key(attempt.action), attempt.shape].append(attempt)
            totals[action_key(attempt.action)] += 1
    pairs = [pair for pair in successes if totals[pair[0]] >= MIN_SUCCESSES]
    pairs.sort(key=lambda pair: -len(successes[pair]))

    tested: set[tuple[str, str]] = set()
    counted: set[str] = set()
    for action, shape in pairs[:_MAX_TESTED]:
        if (action, shape) in tested:
            continue
        latest = successes[action, shape][-1]
        situation = view.get(Situation, shape) or situation_of(latest.situation)
        case = Case(latest.situation, situation, {})
        precedents = gather(view, case, action)
        tested.update((action, attempt.shape) for attempt in precedents.close_matches())
        tries = habit_evidence(case, precedents)
        ids = {attempt.id for attempt in tries}
        # If most of these attempts already back another habit, this is that habit in other words.
        if len(ids - counted) > len(ids) / 2:
            counted |= ids
            yield _habit(latest, tries)


def _habit(latest: StoredAttempt, tries: list[StoredAttempt]) -> Habit:
    runs = Counter(attempt.steps for attempt in reversed(tries) if attempt.succeeded)
    return Habit(
        kind="action",
        action=latest.action,
        situation=latest.situation,
        steps=max(runs, key=runs.__getitem__, default=()),
        attempts=len(tries),
        success_rate=fmean(attempt.reward for attempt in tries),
    )


def _routines(attempts: list[StoredAttempt]) -> Iterator[Habit]:
    for steps, places in chunks([attempt.steps for attempt in attempts]).items():
        good = [attempts[place] for place in places if attempts[place].succeeded]
        if len(good) >= _MIN_SUCCESSFUL_RUNS:
            yield Habit(
                kind="routine",
                action=" → ".join(steps),
                situation=good[-1].situation,
                steps=steps,
                attempts=len(places),
                success_rate=fmean(attempts[place].reward for place in places),
            )
