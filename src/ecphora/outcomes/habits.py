"""List habits: actions that reliably work, and routines (sequences of steps that recur)."""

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
    has_conflicting_context,
    oldest_first,
)
from ecphora.outcomes.records import FINISHED, Situation, StoredAttempt
from ecphora.outcomes.results import Habit
from ecphora.outcomes.situations import situation_of

_MAX_ATTEMPTS_READ = 10_000
_MAX_PAIRS_TESTED = 1000  # pairs of an action and a `Situation`
_MIN_ROUTINE_SUCCESSES = 3


def habits(engine: Engine) -> list[Habit]:
    """Reliable actions first, then routines. Within each kind, the most attempted comes first."""
    with engine.view() as view:
        attempts = oldest_first(view.find(StoredAttempt, FINISHED, _MAX_ATTEMPTS_READ))
        all_habits = list(_reliable_actions(view, attempts))
    all_habits += _routines(attempts)
    return sorted(all_habits, key=lambda habit: (habit.kind, -habit.attempts, habit.action))


def habit_evidence(case: Case, precedents: Precedents) -> list[StoredAttempt]:
    """The attempts that show an action to be a habit in this case, or [] if it is no habit.

    `precedents` must all be attempts at that one action.
    """
    tries = [
        attempt
        for attempt in precedents.close_matches()
        if not has_conflicting_context(case, attempt)
    ]
    return tries if is_habit(attempt.reward for attempt in tries) else []


def _reliable_actions(view: View, attempts: list[StoredAttempt]) -> Iterator[Habit]:
    """Test each (action, situation) pair for a habit. Pairs with the most successes go first.

    The test of one pair also counts the attempts in similar situations, so those situations are not
    tested again for that action.
    """
    successes: dict[tuple[str, str], list[StoredAttempt]] = defaultdict(list)  # by pair
    successes_by_action: Counter[str] = Counter()
    for attempt in attempts:
        if attempt.succeeded:
            successes[action_key(attempt.action), attempt.shape].append(attempt)
            successes_by_action[action_key(attempt.action)] += 1
    pairs = [pair for pair in successes if successes_by_action[pair[0]] >= MIN_SUCCESSES]
    pairs.sort(key=lambda pair: -len(successes[pair]))

    tested_pairs: set[tuple[str, str]] = set()
    ids_in_habits: set[str] = set()
    for action, situation_id in pairs[:_MAX_PAIRS_TESTED]:
        if (action, situation_id) in tested_pairs:
            continue
        latest = successes[action, situation_id][-1]
        situation = view.get(Situation, situation_id) or situation_of(latest.situation)
        case = Case(latest.situation, situation, {})
        precedents = gather(view, case, action)
        tested_pairs.update((action, attempt.shape) for attempt in precedents.close_matches())
        tries = habit_evidence(case, precedents)
        ids = {attempt.id for attempt in tries}
        # Skip a duplicate: if half or more of these attempts already support a habit, this is the
        # same habit with its situation worded differently.
        if len(ids - ids_in_habits) > len(ids) / 2:
            ids_in_habits |= ids
            yield _action_habit(latest, tries)


def _action_habit(latest_success: StoredAttempt, tries: list[StoredAttempt]) -> Habit:
    step_counts = Counter(attempt.steps for attempt in reversed(tries) if attempt.succeeded)
    return Habit(
        kind="action",
        action=latest_success.action,
        situation=latest_success.situation,
        steps=max(step_counts, key=step_counts.__getitem__, default=()),
        attempts=len(tries),
        success_rate=fmean(attempt.reward for attempt in tries),
    )


def _routines(attempts: list[StoredAttempt]) -> Iterator[Habit]:
    for steps, indexes in chunks([attempt.steps for attempt in attempts]).items():
        successes = [attempts[index] for index in indexes if attempts[index].succeeded]
        if len(successes) >= _MIN_ROUTINE_SUCCESSES:
            yield Habit(
                kind="routine",
                action=" → ".join(steps),
                situation=successes[-1].situation,
                steps=steps,
                attempts=len(indexes),
                success_rate=fmean(attempts[index].reward for index in indexes),
            )
