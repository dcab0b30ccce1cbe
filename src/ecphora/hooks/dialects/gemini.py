"""Gemini CLI's events. It has none for a subagent's start, prompt or reply."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from ecphora.conversations.prompts import typed_in_gemini
from ecphora.hooks.dialects.common import context_reply, conversation_event, replacement
from ecphora.hooks.dialects.fields import Fields
from ecphora.hooks.events import Edit, Event, Outcome

_NO_REPLY = "[no response text]"
# A finished command's result is its output, and then these lines. Only a failure has an exit code.
_RESULT_FIELDS = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")

write = context_reply


def read(fields: Fields, environment: Mapping[str, str]) -> Event | None:
    arguments = Fields(fields.get("tool_input"))
    event = partial(
        Event,
        client="gemini",
        conversation=fields.text("session_id"),
        folder=str(Path(fields.text("cwd"), arguments.text("dir_path"))),
        project=fields.text("cwd"),
    )
    command, path = arguments.text("command"), arguments.text("file_path")
    has_error = bool(fields.get("tool_response", "error"))
    match fields.name, fields.text("tool_name"):
        case "BeforeAgent", _:
            return event("prompt", text=typed_in_gemini(fields.text("prompt")))
        case "AfterAgent", _:
            reply = fields.text("prompt_response").removeprefix(_NO_REPLY)
            return event("reply", text=reply, can_tell=False)
        # The trigger "auto" comes before every request, whether or not anything is compressed.
        case "PreCompress", _ if fields.text("trigger") == "manual":
            return event("start", can_tell=False)
        case "BeforeTool", "run_shell_command":
            return event("before_command", text=command, can_tell=False)
        case "AfterTool", "run_shell_command":
            outcome, output = _result(fields.text("tool_response", "llmContent"))
            outcome = "unknown" if has_error and outcome == "passed" else outcome
            return event("after_command", text=command, outcome=outcome, output=output)
        case "AfterTool", "write_file" if not has_error:
            written = Edit(path, new=arguments.text("content"), is_whole_file=True)
            return event("edit", edits=(written,))
        case "AfterTool", "replace" if not has_error:
            return event("edit", edits=(replacement(path, arguments),))
    return conversation_event(fields, event)


def _result(text: str) -> tuple[Outcome, str]:
    """A command's outcome and output, from the text that the model is given."""
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if text.startswith("Command moved to background"):
        return "detached", ""
    if text.startswith(("Command was cancelled", "Command was automatically cancelled")):
        return "interrupted", ""
    lines, found = text.removeprefix("Output: ").splitlines(), set()
    for name in reversed(_RESULT_FIELDS):
        if lines and re.fullmatch(rf"{name}: [-\w, ]+", lines[-1]):
            found.add(name)
            lines.pop()
    output = "\n".join(lines).removeprefix("(empty)")
    if "Signal" in found:
        return "interrupted", output
    if "Exit Code" in found:
        return "failed", output
    # Without its last line, the result was cut or summarised, and may have lost its exit code.
    return "passed" if "Process Group PGID" in found else "unknown", output
