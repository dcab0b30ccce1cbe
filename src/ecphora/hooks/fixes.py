"""Work out what fixed a command's error, and tell the agent when the error comes back.

Each try at a fix is stored as an attempt. Its situation is the error, its action is the edits and
commands that the agent made next, and its reward is 1 if the error went away and 0 if it didn't.

Errors are compared by `shape`: their text with paths, numbers and ids masked. A task is a command
without its options, such as "npm test". Every argument named `calls` lists a task's first failure
and the agent's later tool calls (see `RecentCalls.since_first_failure`).
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ecphora.admin.inbox import PendingWrite
from ecphora.hooks.journal import AlreadyTold, ToolCall, is_failure_of
from ecphora.hooks.risks import is_risky
from ecphora.hooks.shell import parse_command
from ecphora.language.prompts import data_block, escape_as_line
from ecphora.language.shapes import excerpt, shape, shape_terms
from ecphora.settings import digest

if TYPE_CHECKING:
    from ecphora import Brain, Suggestion

# These phrases are stored in attempts and parsed again when a fix is offered, so they can't change.
_RETRY_STEP = "run it again (no change was seen in between)"
_ERROR_PREFIX = " It had failed with: "
_STEP_SEPARATOR = "; then "
_RUN_STEP = re.compile(r"run (?:it as )?`(.*)`", re.DOTALL)  # "run `pip install pyyaml`"

_MAX_STEPS = 8
_MAX_LINE_CHARS = 1600
_MAX_FIXES_OFFERED = 2
_EVEN_ODDS = 0.5

# How similar a stored error must be to the new one, from 0 to 1 (the same text). The values are
# hand-set, and tests/hooks/test_commands.py checks their effect.
_MIN_CLOSENESS_SAME = 0.9
_MIN_CLOSENESS_SIMILAR = 0.75  # "No module named 'yaml'" and "... 'numpy'" stay below this
_MIN_CLOSENESS_PARTIAL = 0.4  # enough only if one error has all the words of the other

_FILE_ERROR = re.compile(r"no such file|cannot find the|(?:permission|access is) denied", re.I)
# Options such as -v and --quiet, which change how much a command reports but fix nothing.
_VERBOSITY_OPTION = re.compile(r"-[vqxs]+|--(?:verbose|quiet|silent|tb=\w+|no-header)")


def offer_fix(
    brain: "Brain", error: str, told: AlreadyTold, *, even_if_told: bool = False
) -> Iterator[str]:
    """Yield the advice for an error, if there is any and the agent has not had it yet."""
    key = digest("fix", shape(error))
    if key in told.keys and not even_if_told:
        return
    if lines := advice_for(brain, error):
        yield as_block(lines)
        told.add([key])


def advice_for(brain: "Brain", error: str) -> list[str]:
    """Lines that say what fixed this error before, and what didn't. Empty unless a fix is known."""
    for_similar = [tried for tried in brain.suggest(error) if _is_for_similar_error(tried, error)]
    for_same = [tried for tried in for_similar if tried.forecast.closeness >= _MIN_CLOSENESS_SAME]
    fixes = [
        tried
        for tried in for_similar
        if tried.score > _EVEN_ODDS and not tried.warning and _safe_steps(tried)
    ]
    best_fixes = [fix for fix in fixes if fix in for_same] or fixes[:1]
    lines = [
        _describe_fix(fix, error, is_same_error=fix in for_same)
        for fix in best_fixes[:_MAX_FIXES_OFFERED]
    ]
    failed_fixes = [tried.action for tried in for_same if tried.warning][:_MAX_FIXES_OFFERED]
    if lines and failed_fixes:
        lines.append(f"Tried before, and not enough: {'; '.join(failed_fixes)}.")
    return lines


def as_block(lines: Sequence[str]) -> str:
    """The lines as a list, inside the tag that marks them as data and not as instructions."""
    return data_block(f"- {escape_as_line(excerpt(line, _MAX_LINE_CHARS))}" for line in lines)


def is_repeated_failure(calls: list[ToolCall], failure: ToolCall) -> bool:
    return any(_is_same_failure(call, failure) for call in calls)


def has_tried_a_fix(calls: list[ToolCall], task: str) -> bool:
    """Whether the agent has done anything that might fix the task since it last failed."""
    if not calls:
        return False
    last_failure = _failure_indexes(calls, task)[-1]
    return bool(_fix_steps(calls[last_failure + 1 :]))


def learn_from_failure(calls: list[ToolCall], failure: ToolCall) -> Iterator[PendingWrite]:
    """If the same error came back, record the commands run since last time as a failed fix.

    Edits are not recorded as failed: they stay in the files, and may be part of the eventual fix.
    """
    failure_indexes = _failure_indexes(calls, failure.tasks[-1])
    if failure_indexes and _is_same_failure(calls[failure_indexes[-1]], failure):
        calls_between = calls[failure_indexes[-1] + 1 :]
        if steps := _fix_steps([call for call in calls_between if call.kind != "edit"]):
            yield attempt_write(failure.error, _STEP_SEPARATOR.join(steps), 0, steps=steps)


def learn_from_pass(calls: list[ToolCall], task: str, passed: ToolCall) -> Iterator[PendingWrite]:
    """The task has passed: record a fix for each distinct error that it had on the way."""
    for failure, steps in _fix_for_each_error([*calls, passed], task):
        last_step_is_the_pass = steps[-1].endswith(f"`{passed.text}`")
        subject = "It" if last_step_is_the_pass else f"`{passed.text}`"
        outcome = f"{subject} then passed.{_ERROR_PREFIX}{failure.error}"
        yield attempt_write(failure.error, _STEP_SEPARATOR.join(steps), 1, outcome, steps=steps)


def attempt_write(
    situation: str,
    action: str,
    reward: float,
    outcome: str | None = None,
    *,
    steps: Sequence[str] = (),
    context: dict[str, str] | None = None,
) -> PendingWrite:
    """Build the `PendingWrite` that stores a finished attempt. Pass it to `Event.open_brain`."""
    # The engine stores a memory for each surprising outcome, which would be noise for routine test
    # runs. An expected reward of 0.5 makes neither a pass nor a failure surprising enough.
    start = {"situation": situation, "action": action, "context": context, "expected": _EVEN_ODDS}
    return PendingWrite(
        "attempt", {**start, "reward": reward, "steps": list(steps), "outcome": outcome}
    )


def _describe_fix(fix: "Suggestion", error: str, *, is_same_error: bool) -> str:
    outcome = fix.outcome or ""
    if outcome.endswith(_ERROR_PREFIX + error):
        outcome = outcome.removesuffix(_ERROR_PREFIX + error)  # the agent has just seen this text
    elif _FILE_ERROR.search(error):
        is_same_error = False  # `shape` masks paths, so this may be another file's fix
    subject = "This error" if is_same_error else "A similar error"
    steps = _safe_steps(fix)
    if steps != fix.action:
        steps += " (other steps, which destroy or publish work, are left out)"
    return f"{subject} was fixed before by: {steps}. {outcome}"


def _safe_steps(fix: "Suggestion") -> str:
    """A fix's steps. Risky ones, such as `git push`, are kept only if the fix has worked twice.

    After a single success, a step may have come before the pass only by coincidence.
    """
    if len(fix.attempts) - len(fix.failures) > 1:
        return fix.action
    # A shell command can itself contain "; then ", so split only where a step's verb follows.
    steps = re.split(rf"{_STEP_SEPARATOR}(?=run |edit |write |change )", fix.action)
    return _STEP_SEPARATOR.join(step for step in steps if not _is_risky_step(step))


def _is_risky_step(step: str) -> bool:
    run_step = _RUN_STEP.fullmatch(step)
    return run_step is not None and is_risky(run_step[1])


def _is_for_similar_error(tried: "Suggestion", error: str) -> bool:
    """Whether a stored try at a fix was for an error like this one.

    The same error with extra or missing lines counts as similar. The same message about another
    name, such as a different missing module, doesn't.
    """
    if tried.forecast.closeness >= _MIN_CLOSENESS_SIMILAR:
        return True
    _, _, old_error = (tried.outcome or "").partition(_ERROR_PREFIX)
    if not old_error or tried.forecast.closeness < _MIN_CLOSENESS_PARTIAL:
        return False
    old_terms, new_terms = set(shape_terms(shape(old_error))), set(shape_terms(shape(error)))
    return old_terms <= new_terms or new_terms <= old_terms


def _fix_for_each_error(calls: list[ToolCall], task: str) -> Iterator[tuple[ToolCall, list[str]]]:
    """For each distinct error, yield its last occurrence and the steps that made it go away.

    An error is gone when the task next passes or fails differently. `calls` ends with the pass.
    """
    failure_indexes = _failure_indexes(calls, task)
    indexes_by_error: dict[str, list[int]] = {}
    for index in failure_indexes:
        indexes_by_error.setdefault(shape(calls[index].error), []).append(index)
    for indexes in indexes_by_error.values():
        first, last = indexes[0], indexes[-1]
        next_run = next((index for index in failure_indexes if index > last), len(calls) - 1)
        # Edits stay in the files, so those made while the error persisted are part of the fix too.
        earlier_edits = [call for call in calls[first:last] if call.kind == "edit"]
        steps = _fix_steps([*earlier_edits, *calls[last + 1 : next_run]])
        steps += _changes_to_command(calls[last], calls[next_run])
        if steps or calls[next_run].kind == "passed":
            yield calls[last], steps or [_RETRY_STEP]


def _fix_steps(candidates: list[ToolCall]) -> list[str]:
    """The tool calls that could have fixed something, worded as steps and without repeats."""
    steps = []
    for call in candidates:
        if call.kind == "edit":
            steps.append(call.text)
        elif call.kind != "failed":
            command = parse_command(call.text)
            if command and not command.only_checks:
                steps.append(f"run `{call.text}`")
    return list(dict.fromkeys(steps))[-_MAX_STEPS:]


def _changes_to_command(failure: ToolCall, rerun: ToolCall) -> list[str]:
    """Describe, as steps, how the rerun differed: in its options, variables, wrapper or folder."""
    steps = [] if rerun.folder == failure.folder else [f"change to the folder `{rerun.folder}`"]
    changed_words = set(rerun.text.split()) ^ set(failure.text.split())
    if not all(map(_VERBOSITY_OPTION.fullmatch, changed_words)):
        steps.append(f"run it as `{rerun.text}`")
    return steps


def _failure_indexes(calls: list[ToolCall], task: str) -> list[int]:
    return [index for index, call in enumerate(calls) if is_failure_of(task, call)]


def _is_same_failure(call: ToolCall, failure: ToolCall) -> bool:
    return is_failure_of(failure.tasks[-1], call) and shape(call.error) == shape(failure.error)
