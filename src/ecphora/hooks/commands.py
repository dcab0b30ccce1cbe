"""Before a command, warn if it keeps failing. After it, record how it went and offer a fix."""

from collections.abc import Iterator

from ecphora.hooks.events import Event
from ecphora.hooks.journal import Move, Moves, Told
from ecphora.hooks.shell import Command, read_command
from ecphora.settings import digest

_SITUATION = "At the shell"  # of every command; its folder is the context
_KEEPS_FAILING = 3  # times in a row
_LONGEST_COMMAND = 300  # characters


def before(event: Event) -> Iterator[str]:
    if (command := _command(event)) is None or command.is_one_off:
        return
    from ecphora.hooks import fixes

    told, task = Told(event), command.tasks[-1]
    key = digest("warning", command.text, event.place())
    # An agent that has just tried a fix knows of the failure, and is right to run it again.
    if key in told.keys or fixes.has_changes(Moves(event).spell(task), task):
        return
    with event.open() as brain:
        (past,) = brain.suggest(_SITUATION, options=[command.text], context=_here(event))
        if len(past.failures) >= _KEEPS_FAILING:
            count, error = len(past.failures), past.failures[-1]
            warning = f"`{command.text}` failed the last {count} times here, lately with: {error}"
            yield fixes.as_block([warning, *fixes.advice(brain, error or command.text)])
            told.add([key])


def after(event: Event) -> Iterator[str]:
    if (command := _command(event)) is None or (move := _move(event, command)) is None:
        return
    from ecphora.hooks import fixes

    moves = Moves(event)
    if command.is_one_off and move.kind == "failed":
        with event.open() as brain:
            yield from fixes.offer(brain, move.error, Told(event))
        return
    spells = {task: moves.spell(task) for task in move.tasks}
    moves.add(move)
    if move.kind == "ran":
        return
    is_failure, spell = move.kind == "failed", spells[move.tasks[-1]]
    if is_failure:
        writes = list(fixes.learn_from_failure(spell, move))
    else:
        writes = [
            write for task in spells for write in fixes.learn_from_pass(spells[task], task, move)
        ]
    reward = 0 if is_failure else 1
    writes.append(fixes.record(_SITUATION, move.text, reward, move.error, context=_here(event)))
    with event.open(writes=writes) as brain:
        if is_failure:
            is_new = not fixes.is_repeat(spell, move)
            yield from fixes.offer(brain, move.error, Told(event), again=is_new)


def _command(event: Event) -> Command | None:
    """The event's command without its secrets, unless it only looks around."""
    line = event.text("tool_input", "command")
    if read_command(line) is None:
        return None
    from ecphora.language.secrets import mask_secrets
    from ecphora.language.shapes import excerpt

    command = read_command(mask_secrets(line))
    return command and command._replace(
        text=excerpt(command.text, _LONGEST_COMMAND),
        tasks=[excerpt(task, _LONGEST_COMMAND) for task in command.tasks[-10:]],
    )


def _move(event: Event, command: Command) -> Move | None:
    """How the command went. None if there is no telling."""
    from ecphora.hooks.output import error_in, shows_failure

    if event.get("is_interrupt") or event.get("tool_response", "interrupted"):
        return None
    move = Move("passed", command.text, command.tasks, event.place())
    failed = event.name == "PostToolUseFailure"
    is_detached = event.get("tool_input", "run_in_background") or command.is_background
    if not failed and (is_detached or event.get("tool_response", "backgroundTaskId")):
        return move._replace(kind="ran")
    streams = [event.text("tool_response", stream) for stream in ("stdout", "stderr")]
    output = event.text("error") or event.text("tool_response") or "\n".join(streams)
    if command.hides_status:
        if failed and not shows_failure(output):
            return None  # as when the `grep` after it finds nothing
        failed = shows_failure(output)
    if failed:
        return move._replace(kind="failed", error=error_in(output, move.tasks[-1]))
    return move._replace(kind="ran") if command.is_one_off else move


def _here(event: Event) -> dict[str, str]:
    return {"folder": event.place()}
