"""Codex's events. They have Claude Code's shape, but a command's exit code is not among them.

That is read from the transcript that the event names, which Codex calls a rollout.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path, PureWindowsPath

from ecphora.hooks.dialects.common import (
    context_reply,
    conversation_event,
    edits_in_patch,
    outcome_of,
)
from ecphora.hooks.dialects.fields import Fields, parse_fields
from ecphora.hooks.events import Event

_MAX_READ_BYTES = 4_000_000  # a command's line holds up to a megabyte of its output, escaped

write = context_reply


def read(fields: Fields, environment: Mapping[str, str]) -> Event | None:
    event = partial(
        Event,
        client="codex",
        conversation=fields.text("session_id"),
        folder=fields.text("cwd"),
        agent=fields.text("agent_id"),
    )
    transcript = Path(fields.text("transcript_path"))
    command = fields.text("tool_input", "command")
    if command:  # then "cwd" is where the command runs, which may be outside the project
        event = partial(event, project=_starting_folder(transcript))
    match fields.name, fields.text("tool_name"):
        case "PreToolUse", "Bash":
            return event("before_command", text=command)
        case "PostToolUse", "Bash":
            outcome = outcome_of(_exit_code(transcript, fields.text("tool_use_id")))
            output = fields.text("tool_response")
            return event("after_command", text=command, outcome=outcome, output=output)
        case "PostToolUse", "apply_patch":
            return event("edit", edits=edits_in_patch(command))
    return conversation_event(fields, event)


def is_sender(fields: Fields) -> bool:
    return PureWindowsPath(fields.text("transcript_path")).name.startswith("rollout-")


def _starting_folder(transcript: Path) -> str:
    with suppress(OSError), transcript.open("rb") as lines:
        return parse_fields(lines.readline(_MAX_READ_BYTES)).text("payload", "cwd")
    return ""


def _exit_code(transcript: Path, call_id: str) -> object:
    """None if the transcript doesn't have it: `codex exec --ephemeral` keeps none."""
    with suppress(OSError), transcript.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _MAX_READ_BYTES, 0))
        for line in reversed(file.readlines()):
            if call_id.encode() in line:
                item = Fields(parse_fields(line).get("payload", "item"))
                if item.get("id") == call_id and item.get("exit_code") is not None:
                    return item.get("exit_code")
    return None
