"""opencode's events, as Ecphora's plugin sends them: see clients/opencode_plugin.js."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ecphora.conversations.prompts import typed_after_opencode_run
from ecphora.hooks.dialects.common import edits_in_patch, outcome_of
from ecphora.hooks.dialects.fields import Fields
from ecphora.hooks.events import Edit, Event


def read(fields: Fields, environment: Mapping[str, str]) -> Event | None:
    arguments = Fields(fields.get("args"))
    event = partial(
        Event,
        client="opencode",
        conversation=fields.text("session_id"),
        folder=str(Path(fields.text("directory"), arguments.text("workdir"))),
        project=fields.text("directory"),
        agent=fields.text("agent_id"),
    )
    command, path = arguments.text("command"), arguments.text("filePath")
    match fields.name, fields.text("tool"):
        case "start", _:
            return event("subagent" if fields.text("agent_id") else "start")
        case "prompt", _:
            return event("prompt", text=_typed_prompt(fields))
        case "reply", _:
            return event("reply", text=fields.text("text"), can_tell=False)
        case "before_tool", "bash":
            return event("before_command", text=command)
        case "after_tool", "bash":
            # A command that was stopped, or timed out, has no exit code.
            outcome, output = outcome_of(fields.get("exit")), fields.text("output")
            return event("after_command", text=command, outcome=outcome, output=output)
        case "after_tool", "write":
            written = Edit(path, new=arguments.text("content"), is_whole_file=True)
            return event("edit", edits=(written,))
        case "after_tool", "edit":
            changed = Edit(path, arguments.text("oldString"), arguments.text("newString"))
            return event("edit", edits=(changed,))
        case "after_tool", "apply_patch":
            return event("edit", edits=edits_in_patch(arguments.text("patchText")))
    return None


def write(fields: Fields, text: str) -> dict[str, Any] | None:
    return {"context": text} if text else None


def _typed_prompt(fields: Fields) -> str:
    text = fields.text("text")
    return typed_after_opencode_run(text) if fields.get("is_headless") else text
