"""Which function handles each kind of event."""

from collections.abc import Iterator

from ecphora.hooks import commands, edits, prompts
from ecphora.hooks.events import Event


def respond(event: Event) -> Iterator[str]:
    """Handle an event, and yield the text to give the agent.

    Text is yielded before anything is stored, so that it is still sent if the store is locked.
    """
    match event.kind:
        case "start":
            yield from prompts.on_session_start(event)
        case "prompt":
            yield from prompts.on_prompt(event)
        case "before_command":
            yield from commands.before_command(event)
        case "after_command":
            yield from commands.after_command(event)
        case "edit":
            edits.after_edit(event)
