"""Operations that learn from outcomes: attempts, forecasts, habits and skills."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from ecphora import Attempt, Forecast, Habit, Skill, Suggestion
from ecphora.operations import arguments
from ecphora.operations.plain_text import count_text, list_renderer, one_line
from ecphora.operations.table import operation
from ecphora.operations.topics import LEARNING

if TYPE_CHECKING:
    from ecphora import Brain


# For the `warnings` operation. An attempt with a reward below the minimum counts as a failure.
_MAX_ATTEMPTS_SEARCHED = 500
_MAX_WARNINGS = 20
_MIN_SUCCESS_REWARD = 0.5

Situation = Annotated[str, "The task or the error at hand."]
AttemptContext = Annotated[dict[str, str] | None, "Names and values, such as project=shop."]
SkillName = Annotated[str, "The skill's name."]


def chance_text(forecast: Forecast) -> str:
    """The chance of success with its interval, such as "80% (55% to 95%, from 6 attempts)"."""
    if not forecast.evidence:
        return "unknown, as nothing like it has been tried"
    low, high = forecast.interval
    evidence = count_text(forecast.evidence, "attempt")
    return f"{forecast.success:.0%} ({low:.0%} to {high:.0%}, from {evidence})"


def _started_text(attempt: Attempt) -> str:
    return f"Started attempt {attempt.id}. Chance of success: {chance_text(attempt.forecast)}."


@operation(LEARNING, "write", _started_text)
def attempt(
    brain: "Brain",
    situation: Situation,
    action: Annotated[str, "What is being tried."],
    *,
    context: AttemptContext = None,
    expected: Annotated[float | None, "The reward that you expect, from 0 to 1."] = None,
) -> Attempt:
    """Record that an action is being tried; then `finish` it."""
    return brain.attempt(situation, action, context=context, expected=expected)


def _reward_text(attempt: Attempt) -> str:
    if attempt.reward is None:
        return "unfinished"
    return f"reward {attempt.reward:g}, surprise {attempt.surprise or 0:.2f}"


@operation(LEARNING, "write", lambda attempt: f"Finished {attempt.id}: {_reward_text(attempt)}.")
def finish(
    brain: "Brain",
    id: Annotated[str, "The attempt's id."],
    reward: Annotated[float, "From 0 (it failed) to 1 (it worked)."],
    *,
    steps: Annotated[Sequence[str], "The steps that were taken, in order."] = (),
    outcome: Annotated[str | None, "What happened."] = None,
) -> Attempt:
    """Record how an attempt went."""
    return brain.finish(id, reward, steps=steps, outcome=outcome)


def _forecast_text(forecast: Forecast) -> str:
    steps = f" Steps to expect: {forecast.steps:.1f}." if forecast.steps else ""
    return f"Chance of success: {chance_text(forecast)}.{steps}"


@operation(LEARNING, "read", _forecast_text)
def predict(
    brain: "Brain",
    situation: Situation,
    action: Annotated[str | None, "The action in mind; without one, any."] = None,
    *,
    context: AttemptContext = None,
) -> Forecast:
    """Forecast success from attempts in like situations."""
    return brain.predict(situation, action, context=context)


def suggestion_details(suggestion: Suggestion) -> list[str]:
    """Extra lines about a suggestion: whether it is a habit, its steps and its last outcome."""
    lines = ["This is a habit."] if suggestion.habit else []
    if suggestion.steps:
        lines.append(f"Steps: {one_line(' > '.join(suggestion.steps))}")
    if suggestion.outcome:
        lines.append(f"Last time: {one_line(suggestion.outcome)}")
    return lines


def _suggestion_text(suggestion: Suggestion) -> str:
    warning = [f"Warning: {one_line(suggestion.warning)}"] if suggestion.warning else []
    heading = f"{one_line(suggestion.action)}: {chance_text(suggestion.forecast)}"
    return "\n  ".join([heading, *warning, *suggestion_details(suggestion)])


@operation(LEARNING, "read", list_renderer(_suggestion_text, "Nothing like this has been tried."))
def suggest(
    brain: "Brain",
    situation: Situation,
    *,
    done: Annotated[Sequence[str] | None, "The steps so far, to ask for the next."] = None,
    options: Annotated[Sequence[str] | None, "The actions to choose among."] = None,
    context: AttemptContext = None,
    explore: Annotated[bool, "Sometimes favour what has been tried less."] = False,
) -> list[Suggestion]:
    """Rank actions by how they went before, with warnings."""
    return brain.suggest(situation, done=done, options=options, context=context, explore=explore)


def _habit_text(habit: Habit) -> str:
    record = f"{habit.success_rate:.0%} of {count_text(habit.attempts, 'attempt')}"
    situation = one_line(habit.situation, 160)
    return f"{one_line(habit.action)} ({habit.kind}, {record}), as in: {situation}"


@operation(LEARNING, "read", list_renderer(_habit_text, "No habits yet."))
def habits(brain: "Brain") -> list[Habit]:
    """List the reliable actions and the routines that recur."""
    return brain.habits()


@dataclass(frozen=True)
class Pitfall:
    """An action that is now more likely to fail than to work, in a situation where it failed."""

    situation: str
    suggestion: Suggestion


@operation(LEARNING, "read")
def warnings(brain: "Brain") -> list[Pitfall]:
    """List the actions that failed lately and would fail again."""
    failures: dict[str, Attempt] = {}  # the latest failure of each action
    for tried in brain.attempts(limit=_MAX_ATTEMPTS_SEARCHED):
        if tried.reward is not None and tried.reward < _MIN_SUCCESS_REWARD:
            failures.setdefault(tried.action.casefold(), tried)
    pitfalls = []
    for tried in list(failures.values())[:_MAX_WARNINGS]:
        ranked = brain.suggest(tried.situation, options=[tried.action], context=tried.context)
        pitfalls += [
            Pitfall(tried.situation, suggestion) for suggestion in ranked if suggestion.warning
        ]
    return pitfalls


def _attempt_text(attempt: Attempt) -> str:
    facts = f"{attempt.started_at.date()}, id {attempt.id}, {_reward_text(attempt)}"
    return f"[{facts}] {one_line(attempt.situation, 160)} -> {one_line(attempt.action, 160)}"


@operation(LEARNING, "read", list_renderer(_attempt_text, "No attempts yet."))
def attempts(brain: "Brain", *, limit: arguments.Limit = 20) -> list[Attempt]:
    """List the latest attempts."""
    return brain.attempts(limit=limit)


def _skill_text(skill: Skill) -> str:
    record = f"{skill.successes:,} of {count_text(skill.practices, 'practice')} went well"
    needs = f"; still needs {one_line(', '.join(skill.missing))}" if skill.missing else ""
    return f"{one_line(skill.name)}: {skill.mastery} ({record}){needs}"


@operation(LEARNING, "read", list_renderer(_skill_text, "No skills yet."), command="skills list")
def list_skills(brain: "Brain") -> list[Skill]:
    """List the skills, the most mastered first."""
    return brain.skills.all()


@operation(LEARNING, "write", _skill_text, command="skills add")
def add_skill(
    brain: "Brain",
    name: SkillName,
    *,
    prerequisites: Annotated[Sequence[str], "The skills that it builds on."] = (),
) -> Skill:
    """Add a skill, or add to one."""
    return brain.skills.add(name, prerequisites=prerequisites)


@operation(LEARNING, "write", _skill_text, command="skills practice")
def practice(
    brain: "Brain",
    name: SkillName,
    *,
    success: Annotated[bool, "Whether it went well."] = True,
    performance: Annotated[float | None, "How well it went, from 0 to 1."] = None,
) -> Skill:
    """Count one practice of a skill."""
    return brain.skills.practice(name, success, performance=performance)
