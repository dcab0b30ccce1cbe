"""Which function handles each kind of event."""

from collections.abc import Iterator

from ecphora.hooks import commands, commits, edits, privacy, prompts, turns
from ecphora.hooks.events import Event


def respond(event: Event) -> Iterator[str]:
    """Handle an event, and yield the text to give the agent.

    Text is yielded before anything is stored, so that it is still sent if the store is locked.
    """
    if event.kind != "prompt" or event.agent:
        event = privacy.without_private_words(event)
    if event.kind in ("prompt", "after_command") and prompts.is_start_owed(event):
        yield from prompts.on_start(event)
    match event.kind:
        case "start":
            yield from prompts.on_start(event)
        case "subagent":
            yield from prompts.on_subagent(event)
        case "reply":
            turns.on_reply(event)
        case "prompt":
            yield from prompts.on_prompt(event)
        case "before_command" if event.can_tell:
            yield from commands.before_command(event)
        case "after_command":
            yield from commands.after_command(event)
        case "edit" if event.is_captured:
            turns.note_changed_files(event)
            edits.after_edit(event)
    if event.kind in ("start", "reply") and event.is_captured:
        event.brains.later(lambda: commits.import_new_commits(event))
