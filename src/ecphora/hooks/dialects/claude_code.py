"""Claude Code's events."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ecphora.hooks.dialects.fields import Fields
from ecphora.hooks.events import Edit, Event, Outcome

_MAX_REPLY_CHARS = 10_000  # it shows only a preview of a longer reply


def read(fields: Fields, environment: Mapping[str, str]) -> Event | None:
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
        case "SessionStart", _:
            return event("start", is_resumed=fields.text("source") == "resume")
        case "SubagentStart", _:
            return event("subagent")
        case "UserPromptSubmit", _:
            return event("prompt", text=fields.text("prompt"))
        case "Stop", _:
            return event("reply", text=fields.text("last_assistant_message"))
        case "PreToolUse", "Bash" | "PowerShell":
            return event("before_command", text=command)
        case "PostToolUse" | "PostToolUseFailure", "Bash" | "PowerShell":
            outcome, output = _outcome(fields), _output(fields)
            return event("after_command", text=command, outcome=outcome, output=output)
        case "PostToolUse", "Edit" | "MultiEdit" | "Write" | "NotebookEdit":
            return event("edit", edits=(_edit(fields),))
    return None


def write(fields: Fields, text: str) -> dict[str, Any] | None:
    output = {"hookEventName": fields.name, "additionalContext": text[:_MAX_REPLY_CHARS]}
    return {"hookSpecificOutput": output} if text else None


def _outcome(fields: Fields) -> Outcome:
    if fields.get("is_interrupt") or fields.get("tool_response", "interrupted"):
        return "interrupted"
    if fields.name == "PostToolUseFailure":
        return "failed"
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
    return Edit(path, change.text("old_string"), change.text("new_string"))
