"""The sleep step that sums up attempts as patterns, so that recall can find them.

A pattern is a memory that sleep writes, such as "retry: failed 4 of 10 times, in situations like:
Timeout after 30 s".
"""

from ecphora import checks
from ecphora.core import View
from ecphora.core.records.base import make_id
from ecphora.language.shapes import excerpt
from ecphora.memories.notes import Note
from ecphora.outcomes.precedents import Case, action_key, gather
from ecphora.outcomes.records import Situation, StoredAttempt
from ecphora.outcomes.situations import situation_of
from ecphora.sleep.progress import PATTERN
from ecphora.sleep.stage import Stage

_MIN_ATTEMPTS = 3
_PATTERNS_PER_STAGE = 16


def summarise_attempts(stage: Stage, waiting: list[StoredAttempt]) -> list[StoredAttempt]:
    """Write patterns for the first few `waiting` attempts. Returns the attempts still to do."""
    for _ in range(_PATTERNS_PER_STAGE):
        if not waiting:
            break
        latest = waiting[0]
        tries = _similar_attempts(stage.draft, latest, latest.action)
        if len(tries) >= _MIN_ATTEMPTS:
            patterns = (stage.pattern_of(attempt.id) for attempt in reversed(tries))
            existing = next(filter(None, patterns), None)
            if existing or _is_informative(stage.draft, tries):
                stage.write_pattern(_pattern_note(tries, existing.key if existing else None))
        # Drop the waiting attempts that were just covered: the same action in the same situations.
        situation_ids = {attempt.shape for attempt in (latest, *tries)}
        action = action_key(latest.action)
        waiting = [
            attempt
            for attempt in waiting
            if attempt.shape not in situation_ids or action_key(attempt.action) != action
        ]
    return waiting


def _similar_attempts(
    view: View, attempt: StoredAttempt, action: str | None
) -> list[StoredAttempt]:
    """Recent attempts in situations like this attempt's, oldest first.

    If `action` is given, only the attempts at that action are returned.
    """
    situation = view.get(Situation, attempt.shape) or situation_of(attempt.situation)
    return gather(view, Case(attempt.situation, situation, {}), action).close_matches()


def _is_informative(view: View, tries: list[StoredAttempt]) -> bool:
    """False for an action that always works in a situation where most other actions work too."""
    if not all(attempt.succeeded for attempt in tries):
        return True
    action = action_key(tries[-1].action)
    others = [
        attempt
        for attempt in _similar_attempts(view, tries[-1], None)
        if action_key(attempt.action) != action
    ]
    return 2 * sum(attempt.succeeded for attempt in others) <= len(others)


def _pattern_note(tries: list[StoredAttempt], key: str | None) -> Note:
    latest, ids = tries[-1], [attempt.id for attempt in tries]
    failures = sum(not attempt.succeeded for attempt in tries)
    summary = f"failed {failures}" if failures else f"worked {len(tries)}"
    data = {"count": len(tries), "failures": failures, "sources": ids}
    return Note(
        text=f"{excerpt(latest.action)}: {summary} of {len(tries)} times, "
        f"in situations like: {excerpt(latest.situation)}",
        key=key or f"pattern:{make_id(latest.id)}",
        kind=PATTERN,
        tags=("outcome",),
        context=dict(set.intersection(*(set(attempt.context.items()) for attempt in tries))),
        data=checks.json_data(data),
        sources=tuple(ids),
    )
