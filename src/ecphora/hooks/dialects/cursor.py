"""Cursor's events, as its documentation gives them: https://cursor.com/docs/hooks."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ecphora.hooks.dialects.common import outcome_of, replacement
from ecphora.hooks.dialects.fields import Fields, parse_fields
from ecphora.hooks.events import Event, Outcome

_EVENTS_THAT_TAKE_TEXT = ("sessionStart", "postToolUse")


def read(fields: Fields, environment: Mapping[str, str]) -> Event | None:
    # A user's hooks run in ~/.cursor, so the working folder says nothing.
    roots = [root.text() for root in fields.each("workspace_roots")]
    project = environment.get("CURSOR_PROJECT_DIR") or next(iter(roots), "")
    event = partial(
        Event,
        client="cursor",
        conversation=fields.text("conversation_id"),
        folder=fields.text("cwd") or project,
        project=project,
        can_tell=fields.name in _EVENTS_THAT_TAKE_TEXT,
    )
    command = fields.text("tool_input", "command")
    match fields.name, fields.text("tool_name"):
        case "sessionStart" | "preCompact", _:
            return event("start")
        case "beforeSubmitPrompt", _:
            return event("prompt", text=fields.text("prompt"))
        case "afterAgentResponse", _:
            return event("reply", text=fields.text("text"))
        case "postToolUse", "Shell":
            result = parse_fields(fields.text("tool_output"))
            output = "\n".join(filter(None, map(result.text, ("output", "stdout", "stderr"))))
            outcome = outcome_of(result.get("exitCode"))
            return event("after_command", text=command, outcome=outcome, output=output)
        case "postToolUseFailure", "Shell":
            output = fields.text("error_message")
            return event("after_command", text=command, outcome=_failure(fields), output=output)
        case "afterFileEdit", _:
            edits = [replacement(fields.text("file_path"), each) for each in fields.each("edits")]
            return event("edit", edits=tuple(edits))
    return None


def write(fields: Fields, text: str) -> dict[str, Any] | None:
    if fields.name == "beforeSubmitPrompt":
        return {"continue": True}
    return {"additional_context": text} if text and fields.name in _EVENTS_THAT_TAKE_TEXT else {}


def _failure(fields: Fields) -> Outcome:
    """A command that was refused or timed out has not failed of itself."""
    is_error = fields.text("failure_type") == "error" and not fields.get("is_interrupt")
    return "failed" if is_error else "interrupted"
