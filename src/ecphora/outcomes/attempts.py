"""Record attempts and how they went. A surprising outcome also becomes a memory."""

import os
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ecphora import checks, memories
from ecphora.core import Draft, Engine, View
from ecphora.errors import InputError, NotFoundError
from ecphora.language.shapes import excerpt
from ecphora.memories.notes import Note
from ecphora.outcomes import precedents
from ecphora.outcomes.maths.forecasts import surprise
from ecphora.outcomes.practice import practice
from ecphora.outcomes.records import Situation, StoredAttempt, StoredSkill, skill_id
from ecphora.outcomes.results import Attempt
from ecphora.outcomes.situations import situation_of
from ecphora.settings import MAX_CUE_CHARS

# An outcome becomes a memory if its reward is at least this far from the expected reward. With no
# evidence the forecast is 0.5, so a first try stays below this, unless the caller gave `expected`.
_MIN_SURPRISE_TO_REMEMBER = 0.6


def attempt(
    engine: Engine,
    situation: str,
    action: str,
    *,
    context: Mapping[str, str] | None = None,
    expected: float | None = None,
    id: str | None = None,
) -> Attempt:
    """Record the start of an attempt, with a forecast of how it will go. See `Brain.attempt`.

    Only the inbox (the queue of deferred writes) passes an `id`. It may run a queued write twice,
    and the second run then returns the attempt that the first one stored.
    """
    action = precedents.check_action(action)
    expected = None if expected is None else checks.number(expected, "expected reward")
    case = precedents.read_case(engine, situation, context, store=True)
    with engine.view() as view:
        forecast = precedents.forecast(view, precedents.gather(view, case, action))
        started = StoredAttempt(
            id=id or os.urandom(8).hex(),
            situation=case.text,
            shape=case.situation.id,
            action=action,
            context=case.context,
            started_at=view.now,
            expected=expected,
            success=forecast.success,
            interval=forecast.interval,
            expected_steps=forecast.steps,
            evidence=forecast.evidence,
            closeness=forecast.closeness,
        )

    def plan(draft: Draft) -> Attempt:
        if id and (existing := draft.get(StoredAttempt, id)):
            return precedents.to_public_attempt(draft, existing)
        draft.put(started)
        stored_situation = draft.get(Situation, started.shape)
        # Store the situation if it is new, or if its stored vector is not from the current model.
        if stored_situation is None or (
            case.situation.vector and stored_situation.model != case.situation.model
        ):
            draft.put(replace(case.situation, sources=(started.id,)))
        return precedents.to_public_attempt(draft, started)

    return engine.commit(plan)


def finish(
    engine: Engine, id: str, reward: float, *, steps: Sequence[str] = (), outcome: str | None = None
) -> Attempt:
    """Record how an attempt went. Repeating the same call changes nothing. See `Brain.finish`."""
    reward = checks.number(int(reward) if isinstance(reward, bool) else reward, "reward")
    steps = precedents.check_steps(steps, "steps")
    is_blank = outcome is None or (isinstance(outcome, str) and not outcome.strip())
    outcome = None if is_blank else checks.text(outcome, "outcome", MAX_CUE_CHARS)
    with engine.view() as view:
        started = _get_attempt(view, id)
    expected = started.success if started.expected is None else started.expected
    ended = replace(
        started, reward=reward, steps=steps, outcome=outcome, surprise=surprise(expected, reward)
    )
    lessons = []
    if ended.surprise >= _MIN_SURPRISE_TO_REMEMBER:
        lessons = memories.prepare(engine, [_lesson(ended, expected)])

    def plan(draft: Draft) -> Attempt:
        stored = _get_attempt(draft, id)
        if stored.finished_at is None:
            stored = _put_finished(draft, ended)
            for lesson in lessons:
                memories.write(draft, lesson)
        elif (stored.reward, stored.steps, stored.outcome) != (reward, steps, outcome):
            raise InputError(
                f"The attempt {id} has already finished, with a reward of {stored.reward:g}: "
                "start another for a new try."
            )
        return precedents.to_public_attempt(draft, stored)

    return engine.commit(plan)


def _get_attempt(view: View, id: object) -> StoredAttempt:
    if not isinstance(id, str):
        raise InputError(f"An attempt's id must be a string, not {type(id).__name__}.")
    if stored := (view.get(StoredAttempt, id) if id.isascii() else None):
        return stored
    raise NotFoundError(f"There is no attempt with the id {id!r:.40} in the brain {view.name}.")


def _put_finished(draft: Draft, ended: StoredAttempt) -> StoredAttempt:
    """Store a finished attempt, and count it as practice if a skill is named after its action."""
    labels = precedents.labels_of(ended)
    finished = replace(ended, labels=labels, finished_at=draft.now, turn=draft.index.cursor.number)
    draft.put(finished)
    if draft.get(Situation, finished.shape) is None:  # erased after the attempt began
        draft.put(replace(situation_of(finished.situation), sources=(finished.id,)))
    if skill := draft.get(StoredSkill, skill_id(finished.action)):
        draft.put(practice(draft, skill, finished.succeeded, finished.reward, draft.now))
    return finished


def _lesson(ended: StoredAttempt, expected: float) -> Note:
    """The memory that a surprising outcome leaves."""
    verdict = "worked" if ended.reward > expected else "failed"
    text = f"{excerpt(ended.action)} unexpectedly {verdict} for: {excerpt(ended.situation)}"
    return Note(
        text=f"{text}\nOutcome: {excerpt(ended.outcome)}" if ended.outcome else text,
        kind="event",
        tags=("outcome",),
        source=f"attempt:{ended.id}",
        context=ended.context,
        valence=ended.reward - expected,
        surprise=ended.surprise,
        sources=(ended.id,),
    )


def attempts(engine: Engine, *, limit: int = 100) -> list[Attempt]:
    """The attempts that most recently started or finished, newest first."""
    limit = checks.count(limit, "limit")
    with engine.view() as view:
        return [
            precedents.to_public_attempt(view, stored)
            for stored in view.find(StoredAttempt, "", limit)
        ]
