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

# An outcome this surprising becomes a memory. With no evidence the forecast is 0.5, so the very
# first outcome of an action never is.
_MEMORABLE_SURPRISE = 0.6


def attempt(
    engine: Engine,
    situation: str,
    action: str,
    *,
    context: Mapping[str, str] | None = None,
    expected: float | None = None,
    id: str | None = None,
) -> Attempt:
    """The inbox passes an `id`, so that storing the same write twice makes one attempt."""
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
        if id and (earlier := draft.get(StoredAttempt, id)):
            return precedents.present(draft, earlier)
        draft.put(started)
        known = draft.get(Situation, started.shape)
        if known is None or (case.situation.vector and known.model != case.situation.model):
            draft.put(replace(case.situation, sources=(started.id,)))
        return precedents.present(draft, started)

    return engine.commit(plan)


def finish(
    engine: Engine, id: str, reward: float, *, steps: Sequence[str] = (), outcome: str | None = None
) -> Attempt:
    reward = checks.number(int(reward) if isinstance(reward, bool) else reward, "reward")
    steps = precedents.check_steps(steps, "steps")
    is_blank = outcome is None or (isinstance(outcome, str) and not outcome.strip())
    outcome = None if is_blank else checks.text(outcome, "outcome", MAX_CUE_CHARS)
    with engine.view() as view:
        started = _get(view, id)
    expected = started.success if started.expected is None else started.expected
    ended = replace(
        started, reward=reward, steps=steps, outcome=outcome, surprise=surprise(expected, reward)
    )
    lessons = []
    if ended.surprise >= _MEMORABLE_SURPRISE:
        lessons = memories.prepare(engine, [_lesson(ended, expected)])

    def plan(draft: Draft) -> Attempt:
        stored = _get(draft, id)
        if stored.finished_at is None:
            stored = _put_finished(draft, ended)
            for lesson in lessons:
                memories.write(draft, lesson)
        elif (stored.reward, stored.steps, stored.outcome) != (reward, steps, outcome):
            raise InputError(
                f"The attempt {id} has already finished, with a reward of {stored.reward:g}: "
                "start another for a new try."
            )
        return precedents.present(draft, stored)

    return engine.commit(plan)


def _get(view: View, id: object) -> StoredAttempt:
    if not isinstance(id, str):
        raise InputError(f"An attempt's id must be a string, not {type(id).__name__}.")
    if found := (view.get(StoredAttempt, id) if id.isascii() else None):
        return found
    raise NotFoundError(f"There is no attempt with the id {id!r:.40} in the brain {view.name}.")


def _put_finished(draft: Draft, ended: StoredAttempt) -> StoredAttempt:
    labels = precedents.labels_of(ended)
    finished = replace(ended, labels=labels, finished_at=draft.now, turn=draft.index.cursor.number)
    draft.put(finished)
    if draft.get(Situation, finished.shape) is None:  # it was erased since the attempt began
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
    """The attempts that were last started or finished, newest first."""
    limit = checks.count(limit, "limit")
    with engine.view() as view:
        return [precedents.present(view, found) for found in view.find(StoredAttempt, "", limit)]
