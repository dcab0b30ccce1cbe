"""What several clients say in the same way. Most of them have copied Claude Code's hooks."""

from collections.abc import Callable
from typing import Any

from ecphora.hooks.dialects.fields import Fields
from ecphora.hooks.events import Edit, Event, Outcome

_MAX_REPLY_CHARS = 10_000  # Claude Code shows only a preview of a longer reply


def conversation_event(fields: Fields, event: Callable[..., Event]) -> Event | None:
    """Read an event that is not about a tool. `event` fills in the fields that all events have."""
    match fields.name:
        case "SessionStart":
            return event("start", is_resumed=fields.text("source") == "resume")
        case "SubagentStart":
            return event("subagent")
        case "UserPromptSubmit":
            return event("prompt", text=fields.text("prompt"))
        case "Stop":
            return event("reply", text=fields.text("last_assistant_message"), can_tell=False)
    return None


def context_reply(fields: Fields, text: str) -> dict[str, Any] | None:
    output = {"hookEventName": fields.name, "additionalContext": text[:_MAX_REPLY_CHARS]}
    return {"hookSpecificOutput": output} if text else None


def outcome_of(exit_code: object) -> Outcome:
    if type(exit_code) is not int:
        return "unknown"
    return "passed" if exit_code == 0 else "failed"


def replacement(path: str, change: Fields) -> Edit:
    return Edit(path, change.text("old_string"), change.text("new_string"))


def edits_in_patch(patch: str) -> tuple[Edit, ...]:
    """One edit for each file in a patch of the `apply_patch` tool, which OpenAI's models use."""
    files: list[tuple[str, str, list[str]]] = []
    for line in patch.splitlines():
        heading, _, path = line.partition(" File: ")
        if heading in ("*** Add", "*** Update", "*** Delete"):
            files.append((heading, path.strip(), []))
        elif files:
            files[-1][2].append(line)
    return tuple(
        Edit(path, _marked(lines, "-"), _marked(lines, "+"), is_whole_file=heading == "*** Add")
        for heading, path, lines in files
    )


def _marked(lines: list[str], mark: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(mark))
