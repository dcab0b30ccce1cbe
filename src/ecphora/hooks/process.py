"""The hook's process: it sends at most one reply, within a deadline, and always exits with 0."""

import gc
import json
import os
import sys
import threading
from collections.abc import Iterator
from typing import NoReturn

from ecphora.hooks.events import Event, read_event
from ecphora.hooks.faults import HookError, describe_fault, log_fault

# Shorter than the 20 seconds that `ecphora install` tells Claude Code to wait for a hook's reply.
_DEADLINE_SECONDS = 15.0
_MAX_REPLY_CHARS = 10_000  # Claude Code shows only a preview of a longer reply
_OPTIONS = ("--store", "--brain", "--embedder", "--reader")


class _Reply:
    """The text for the agent so far. It is sent even if later work fails or hangs."""

    def __init__(self) -> None:
        self.event_name = "unknown"
        self.parts: list[str] = []
        self._send_lock = threading.Lock()  # the deadline's timer may try to send at the same time
        # Claude Code can't parse the reply if anything else is printed, as an embedder might do.
        # So keep a private copy of standard output, and point descriptor 1 at the null device.
        null_device = os.open(os.devnull, os.O_WRONLY)
        self._output = os.dup(1)
        os.dup2(null_device, 1)

    def send_and_exit(self, fault: BaseException | None = None) -> NoReturn:
        self._send_lock.acquire()
        try:
            if text := "\n".join(self.parts)[:_MAX_REPLY_CHARS]:
                fields = {"hookEventName": self.event_name, "additionalContext": text}
                with os.fdopen(self._output, "wb") as output:
                    output.write(json.dumps({"hookSpecificOutput": fields}).encode() + b"\n")
            if fault:
                log_fault(self.event_name, describe_fault(fault))
        finally:
            os._exit(0)  # skip Python's slow clean-up: every write is already on disk


def main() -> NoReturn:
    """Answer the event on standard input, and end the process."""
    gc.disable()  # the process ends too soon to benefit from garbage collection
    os.environ["HF_HUB_OFFLINE"] = "1"  # downloading is left to `install` and `doctor`
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more threads only slow numpy's start
    reply = _Reply()
    timeout_error = HookError(f"The hook gave up after {_DEADLINE_SECONDS:.0f} s.")
    threading.Timer(_DEADLINE_SECONDS, reply.send_and_exit, [timeout_error]).start()
    try:
        if sys.stdin.isatty():
            print("Claude Code runs this command: see `ecphora hook --help`.", file=sys.stderr)
        elif raw_event := sys.stdin.buffer.read().strip():
            event = read_event(raw_event, **_parse_options(sys.argv[2:]))
            reply.event_name = event.name
            for part in respond(event):
                reply.parts.append(part)
    except BaseException as fault:
        reply.send_and_exit(fault)
    reply.send_and_exit()


def respond(event: Event) -> Iterator[str]:
    """Handle an event, and yield the text to give the agent.

    Text is yielded before anything is stored, so that it is still sent if the store is locked.
    """
    from ecphora.hooks import commands, edits, prompts

    match event.name, event.text("tool_name"):
        case "SessionStart", _:
            yield from prompts.on_session_start(event)
        case "UserPromptSubmit", _:
            yield from prompts.on_prompt(event)
        case "PreToolUse", "Bash":
            yield from commands.before_command(event)
        case "PostToolUse" | "PostToolUseFailure", "Bash":
            yield from commands.after_command(event)
        case "PostToolUse", "Edit" | "MultiEdit" | "Write" | "NotebookEdit":
            edits.after_edit(event)


def _parse_options(words: list[str]) -> dict[str, str]:
    """Read `--store FILE` or `--store=FILE`, and the like, as {"store": "FILE"}."""
    options = {}
    remaining = iter(words)
    for word in remaining:
        name, _, value = word.partition("=")
        if name not in _OPTIONS or not (value := value or next(remaining, "")):
            raise HookError(f"A hook takes {', '.join(_OPTIONS)}, each with a value: {name!r}.")
        options[name.removeprefix("--")] = value
    return options
