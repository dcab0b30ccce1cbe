"""Sum up what an action has come to in a kind of situation, as a pattern that recall can find."""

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

_FEWEST = 3  # attempts
_KINDS_IN_A_STAGE = 16


def count_outcomes(stage: Stage, waiting: list[StoredAttempt]) -> list[StoredAttempt]:
    """Count the kinds of the first few attempts. Returns the attempts that are still waiting."""
    for _ in range(_KINDS_IN_A_STAGE):
        if not waiting:
            break
        latest = waiting[0]
        tries = _tries_like(stage.draft, latest, latest.action)
        if len(tries) >= _FEWEST:
            known = next(filter(None, (stage.pattern_of(one.id) for one in tries[::-1])), None)
            if known or _teaches(stage.draft, tries):
                stage.keep_pattern(_note(tries, known.key if known else None))
        shapes, action = {one.shape for one in (latest, *tries)}, action_key(latest.action)
        waiting = [
            one for one in waiting if one.shape not in shapes or action_key(one.action) != action
        ]
    return waiting


def _tries_like(view: View, attempt: StoredAttempt, action: str | None) -> list[StoredAttempt]:
    """The latest attempts, at one action or at any, in situations of this kind; oldest first."""
    situation = view.get(Situation, attempt.shape) or situation_of(attempt.situation)
    return gather(view, Case(attempt.situation, situation, {}), action).of_this_kind()


def _teaches(view: View, tries: list[StoredAttempt]) -> bool:
    """That an action always works is no news where most other things work too."""
    if not all(attempt.succeeded for attempt in tries):
        return True
    action = action_key(tries[-1].action)
    others = [one for one in _tries_like(view, tries[-1], None) if action_key(one.action) != action]
    return 2 * sum(attempt.succeeded for attempt in others) <= len(others)


def _note(tries: list[StoredAttempt], key: str | None) -> Note:
    latest, ids = tries[-1], [attempt.id for attempt in tries]
    failures = sum(not attempt.succeeded for attempt in tries)
    record = f"failed {failures}" if failures else f"worked {len(tries)}"
    data = {"count": len(tries), "failures": failures, "sources": ids}
    return Note(
        text=f"{excerpt(latest.action)}: {record} of {len(tries)} times, "
        f"in situations like: {excerpt(latest.situation)}",
        key=key or f"pattern:{make_id(latest.id)}",
        kind=PATTERN,
        tags=("outcome",),
        context=dict(set.intersection(*(set(attempt.context.items()) for attempt in tries))),
        data=checks.plain_data(data),
        sources=tuple(ids),
    )
