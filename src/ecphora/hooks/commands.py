"""The hooks around the agent's shell commands.

Before a command, warn if it keeps failing. After it, record how it went and offer a known fix.
"""

from collections.abc import Iterator

from ecphora.hooks.events import Event
from ecphora.hooks.journal import AlreadyTold, RecentCalls, ToolCall
from ecphora.hooks.shell import Command, parse_command
from ecphora.settings import digest

# Each run of a command is stored as an attempt (see `Brain.attempt`). The attempt's situation is
# this constant, its action is the command, and its context is the folder.
_SITUATION = "At the shell"
_MIN_FAILURES_TO_WARN = 3  # in a row
_MAX_COMMAND_CHARS = 300
_MAX_TASKS_PER_COMMAND = 10


def before_command(event: Event) -> Iterator[str]:
    """Yield a warning, once per conversation, if the command keeps failing in this folder."""
    command = _masked_command(event)
    if command is None or command.is_inline_script:
        return
    from ecphora.hooks import fixes

    told, task = AlreadyTold(event), command.tasks[-1]
    key = digest("warning", command.text, event.repo_path())
    if key in told.keys:
        return
    # Don't warn an agent that has just tried a fix: it knows of the failure, and is right to retry.
    if fixes.has_tried_a_fix(RecentCalls(event).since_first_failure(task), task):
        return
    with event.open_brain() as brain:
        (past,) = brain.suggest(_SITUATION, options=[command.text], context=_folder_context(event))
        if len(past.failures) >= _MIN_FAILURES_TO_WARN:
            count, error = len(past.failures), past.failures[-1]
            warning = f"`{command.text}` failed the last {count} times here, lately with: {error}"
            yield fixes.as_block([warning, *fixes.advice_for(brain, error or command.text)])
            told.add([key])


def after_command(event: Event) -> Iterator[str]:
    """Record how the command went. If it failed with a known error, yield the fix."""
    command = _masked_command(event)
    if command is None or (call := _as_tool_call(event, command)) is None:
        return
    if call.kind == "failed":
        yield from _after_failure(event, command, call)
    elif call.kind == "passed":
        _after_pass(event, call)
    else:
        RecentCalls(event).add(call)  # it may turn out to be the fix for another command


def _after_failure(event: Event, command: Command, failure: ToolCall) -> Iterator[str]:
    from ecphora.hooks import fixes

    if command.is_inline_script:  # the same script won't be run again, so nothing is recorded
        with event.open_brain() as brain:
            yield from fixes.offer_fix(brain, failure.error, AlreadyTold(event))
        return
    recent = RecentCalls(event)
    earlier_calls = recent.since_first_failure(failure.tasks[-1])
    recent.add(failure)
    writes = list(fixes.learn_from_failure(earlier_calls, failure))
    context = _folder_context(event)
    writes.append(fixes.attempt_write(_SITUATION, failure.text, 0, failure.error, context=context))
    with event.open_brain(writes=writes) as brain:
        # If the task had passed and the error is now back, repeat the advice.
        is_new = not fixes.is_repeated_failure(earlier_calls, failure)
        if event.can_tell:
            told = AlreadyTold(event)
            yield from fixes.offer_fix(brain, failure.error, told, even_if_told=is_new)


def _after_pass(event: Event, passed: ToolCall) -> None:
    from ecphora.hooks import fixes

    recent = RecentCalls(event)
    earlier_calls_by_task = {task: recent.since_first_failure(task) for task in passed.tasks}
    recent.add(passed)
    writes = [
        write
        for task, earlier_calls in earlier_calls_by_task.items()
        for write in fixes.learn_from_pass(earlier_calls, task, passed)
    ]
    context = _folder_context(event)
    writes.append(fixes.attempt_write(_SITUATION, passed.text, 1, passed.error, context=context))
    with event.open_brain(writes=writes):
        pass  # closing the brain stores the writes


def _masked_command(event: Event) -> Command | None:
    """The event's command with its secrets masked. None for a read-only one, such as `ls`."""
    if parse_command(event.text) is None:  # checked first, to avoid the slow imports below
        return None
    from ecphora.language.secrets import mask_secrets
    from ecphora.language.shapes import excerpt

    command = parse_command(mask_secrets(event.text))
    if command is None:
        return None
    tasks = command.tasks[-_MAX_TASKS_PER_COMMAND:]
    return command._replace(
        text=excerpt(command.text, _MAX_COMMAND_CHARS),
        tasks=[excerpt(task, _MAX_COMMAND_CHARS) for task in tasks],
    )


def _as_tool_call(event: Event, command: Command) -> ToolCall | None:
    """The command with its result. None if it was interrupted or its result is unclear."""
    from ecphora.hooks.output import error_in, shows_failure

    if event.outcome == "interrupted":
        return None
    call = ToolCall("passed", command.text, command.tasks, event.repo_path())
    failed, output = event.outcome == "failed", event.output
    if event.outcome == "unknown" and not command.is_background and shows_failure(output):
        failed = True
    if not failed and (event.outcome != "passed" or command.is_background):
        return call._replace(kind="ran")
    if command.hides_status:
        if failed and not shows_failure(output):
            return None  # in `pytest | grep FAILED`, it is grep that fails when the tests pass
        failed = shows_failure(output)
    if failed:
        return call._replace(kind="failed", error=error_in(output, call.tasks[-1]))
    return call._replace(kind="ran") if command.is_inline_script else call


def _folder_context(event: Event) -> dict[str, str]:
    return {"folder": event.repo_path()}
