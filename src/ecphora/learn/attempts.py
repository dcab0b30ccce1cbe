"""Record attempts and how they went. A surprising outcome also becomes a memory."""

import os
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from ecphora import checks
from ecphora.engine import Draft, Engine, View, precedents
from ecphora.engine.situations import situation_of
from ecphora.errors import InputError, NotFoundError
from ecphora.learn.notes import Note
from ecphora.learn.skills import practice
from ecphora.records.outcomes import Situation, StoredAttempt, StoredSkill, skill_id
from ecphora.results.outcomes import Attempt
from ecphora.rules.forecasts import surprise
from ecphora.settings import LONGEST_CUE
from ecphora.text.shapes import excerpt

# With no evidence the forecast is 0.5, so no first outcome is this surprising.
_MEMORABLE = 0.6


def attempt(
    engine: Engine,
    situation: str,
    action: str,
    *,
    context: Mapping[str, str] | None = None,
    expected: float | None = None,
    id: str | None = None,
) -> Attempt:
    """With an `id`, starting it again changes nothing."""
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
    outcome = None if is_blank else checks.text(outcome, "outcome", LONGEST_CUE)
    with engine.view() as view:
        started = _get(view, id)
    expected = started.success if started.expected is None else started.expected
    ended = replace(
        started, reward=reward, steps=steps, outcome=outcome, surprise=surprise(expected, reward)
    )
    lessons = []
    if ended.surprise >= _MEMORABLE:
        # Reading text for a memory takes imports that most outcomes, and so most hooks, can skip.
        from ecphora.learn.remember import prepare, write

        lessons = prepare(engine, [_lesson(ended, expected)])

    def plan(draft: Draft) -> Attempt:
        stored = _get(draft, id)
        if stored.finished_at is None:
            stored = _close(draft, ended)
            for lesson in lessons:
                write(draft, lesson)
        elif (stored.reward, stored.steps, stored.outcome) != (reward, steps, outcome):
            raise InputError(
                f"The attempt {id} has already finished, with a reward of {stored.reward:g}: "
                "start another for a new try."
            )
        return precedents.present(draft, stored)

    return engine.commit(plan)


def inherited_situations(draft: Draft, erased: Collection[str]) -> list[Situation]:
    """The situations that would go with erased attempts, each handed to another that has it."""
    inherited = []
    for shape in {attempt.shape for attempt in draft.get_many(StoredAttempt, erased).values()}:
        situation = draft.get(Situation, shape)
        others = draft.find(StoredAttempt, shape, len(erased) + 1)
        heirs = [other.id for other in others if other.id not in erased]
        if situation and heirs:
            inherited.append(replace(situation, sources=(heirs[0],)))
    return inherited


def _get(view: View, id: object) -> StoredAttempt:
    if not isinstance(id, str):
        raise InputError(f"An attempt's id must be a string, not {type(id).__name__}.")
    if found := (view.get(StoredAttempt, id) if id.isascii() else None):
        return found
    raise NotFoundError(f"There is no attempt with the id {id!r:.40} in the brain {view.name}.")


def _close(draft: Draft, ended: StoredAttempt) -> StoredAttempt:
    labels = precedents.labels_of(ended)
    closed = replace(ended, labels=labels, finished_at=draft.now, turn=draft.index.cursor.number)
    draft.put(closed)
    if draft.get(Situation, closed.shape) is None:  # erased with another attempt meanwhile
        draft.put(replace(situation_of(closed.situation), sources=(closed.id,)))
    if skill := draft.get(StoredSkill, skill_id(closed.action)):
        draft.put(practice(draft, skill, closed.succeeded, closed.reward, draft.now))
    return closed


def _lesson(ended: StoredAttempt, expected: float) -> Note:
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
