"""Claude Code's events."""

from collections.abc import Mapping
from functools import partial

from ecphora.hooks.dialects import codex
from ecphora.hooks.dialects.common import context_reply, conversation_event, replacement
from ecphora.hooks.dialects.fields import Fields
from ecphora.hooks.events import Edit, Event, Outcome

write = context_reply


def read(fields: Fields, environment: Mapping[str, str]) -> Event | None:
    if fields.get("cursor_version"):
        return None  # Cursor runs Claude Code's hooks as well as its own, which would double all
    if codex.is_sender(fields):  # it was wired by hand, without --client
        return codex.read(fields, environment)
    event = partial(
        Event,
        client="claude-code",
        conversation=fields.text("session_id"),
        folder=fields.text("cwd"),
        project=environment.get("CLAUDE_PROJECT_DIR", ""),
        agent=fields.text("agent_id"),
    )
    command = fields.text("tool_input", "command")
    match fields.name, fields.text("tool_name"):
        case "PreToolUse", "Bash" | "PowerShell":
            return event("before_command", text=command)
        case "PostToolUse" | "PostToolUseFailure", "Bash" | "PowerShell":
            outcome, output = _outcome(fields), _output(fields)
            return event("after_command", text=command, outcome=outcome, output=output)
        case "PostToolUse", "Edit" | "MultiEdit" | "Write" | "NotebookEdit":
            return event("edit", edits=(_edit(fields),))
    return conversation_event(fields, event)


def _outcome(fields: Fields) -> Outcome:
    if fields.get("is_interrupt") or fields.get("tool_response", "interrupted"):
        return "interrupted"
    if fields.name == "PostToolUseFailure":
        return "failed"
    if isinstance(fields.get("tool_response"), str):
        return "unknown"  # another client's shape: only Claude Code has an event for failures
    if fields.get("tool_input", "run_in_background"):
        return "detached"
    return "detached" if fields.get("tool_response", "backgroundTaskId") else "passed"


def _output(fields: Fields) -> str:
    streams = [fields.text("tool_response", stream) for stream in ("stdout", "stderr")]
    return fields.text("error") or fields.text("tool_response") or "\n".join(streams)


def _edit(fields: Fields) -> Edit:
    """Of a MultiEdit, only its first change."""
    path = fields.text("tool_input", "file_path") or fields.text("tool_input", "notebook_path")
    if fields.text("tool_name") == "Write":
        return Edit(path, new=fields.text("tool_input", "content"), is_whole_file=True)
    change = next(iter(fields.each("tool_input", "edits")), Fields(fields.get("tool_input")))
    return replacement(path, change)
