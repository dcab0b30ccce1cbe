"""The hook as a process: one reply at most, within a deadline, and always the exit code 0."""

import gc
import json
import os
import sys
import threading
from collections.abc import Iterator
from typing import NoReturn

from ecphora.hooks.events import Event, HookError, read_event
from ecphora.hooks.faults import describe, log_fault

_DEADLINE = 15.0  # seconds; `install` has the client wait for 20, and then the reply is lost
_LONGEST_REPLY = 10_000  # characters; the client shows only a preview of more
_OPTIONS = ("--store", "--brain", "--embedder")


class _Reply:
    """What has been found so far. It is sent even if the work that follows fails or hangs."""

    def __init__(self) -> None:
        self.event = "unknown"
        self.parts: list[str] = []
        self._sending = threading.Lock()
        # An embedder may print, and the client reads a reply only if it stands alone.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        self._output = os.dup(1)
        os.dup2(nowhere, 1)

    def send_and_exit(self, fault: BaseException | None = None) -> NoReturn:
        self._sending.acquire()
        try:
            if text := "\n".join(self.parts)[:_LONGEST_REPLY]:
                fields = {"hookEventName": self.event, "additionalContext": text}
                with os.fdopen(self._output, "wb") as output:
                    output.write(json.dumps({"hookSpecificOutput": fields}).encode() + b"\n")
            if fault:
                log_fault(self.event, describe(fault))
        finally:
            os._exit(0)  # every write is durable, and unloading the libraries takes time


def main() -> NoReturn:
    """Answer the event on standard input, and end the process."""
    gc.disable()
    os.environ["HF_HUB_OFFLINE"] = "1"  # the server and `doctor` download the model
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting more costs more than they save
    reply = _Reply()
    late = HookError(f"The hook gave up after {_DEADLINE:.0f} s.")
    threading.Timer(_DEADLINE, reply.send_and_exit, [late]).start()
    try:
        if sys.stdin.isatty():
            print("Claude Code runs this command: see `ecphora hook --help`.", file=sys.stderr)
        elif given := sys.stdin.buffer.read().strip():
            event = read_event(given, **_options(sys.argv[2:]))
            reply.event = event.name
            for part in respond(event):
                reply.parts.append(part)
    except BaseException as fault:
        reply.send_and_exit(fault)
    reply.send_and_exit()


def respond(event: Event) -> Iterator[str]:
    """What to tell the agent. It comes before any write, since a write may have to wait."""
    from ecphora.hooks import commands, edits, prompts

    match event.name, event.text("tool_name"):
        case "SessionStart", _:
            yield from prompts.at_start(event)
        case "UserPromptSubmit", _:
            yield from prompts.on_prompt(event)
        case "PreToolUse", "Bash":
            yield from commands.before(event)
        case "PostToolUse" | "PostToolUseFailure", "Bash":
            yield from commands.after(event)
        case "PostToolUse", "Edit" | "MultiEdit" | "Write" | "NotebookEdit":
            edits.after(event)


def _options(words: list[str]) -> dict[str, str]:
    options = {}
    remaining = iter(words)
    for word in remaining:
        name, _, value = word.partition("=")
        if name not in _OPTIONS or not (value := value or next(remaining, "")):
            raise HookError(f"A hook takes {', '.join(_OPTIONS)}, each with a value: {name!r}.")
        options[name.removeprefix("--")] = value
    return options
