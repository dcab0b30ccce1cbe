"""The hook's process: it sends at most one reply, within a deadline, and always exits with 0."""

import gc
import json
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from ecphora.hooks.brains import Brains
from ecphora.hooks.dialects import DEFAULT_CLIENT, dialect_of
from ecphora.hooks.dialects.fields import read_fields
from ecphora.hooks.faults import HookError, describe_fault, log_fault
from ecphora.hooks.handlers import respond

# Shorter than the 20 seconds that `ecphora install` tells Claude Code to wait for a hook's reply.
_DEADLINE_SECONDS = 15.0
_OPTIONS = ("--client", "--store", "--brain", "--embedder", "--reader")


class _Reply:
    """The text for the agent so far. It is sent even if later work fails or hangs."""

    def __init__(self) -> None:
        self.event_name = "unknown"
        self.parts: list[str] = []
        self.write: Callable[[str], dict[str, Any] | None] = lambda text: None
        self._send_lock = threading.Lock()  # the deadline's timer may try to send at the same time
        # Claude Code can't parse the reply if anything else is printed, as an embedder might do.
        # So keep a private copy of standard output, and point descriptor 1 at the null device.
        null_device = os.open(os.devnull, os.O_WRONLY)
        self._output = os.dup(1)
        os.dup2(null_device, 1)

    def send_and_exit(self, fault: BaseException | None = None) -> NoReturn:
        self._send_lock.acquire()
        try:
            if (reply := self.write("\n".join(self.parts))) is not None:
                with os.fdopen(self._output, "wb") as output:
                    output.write(json.dumps(reply).encode() + b"\n")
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
            options, fields = _parse_options(sys.argv[2:]), read_fields(raw_event)
            dialect = dialect_of(options.pop("client", DEFAULT_CLIENT))
            reply.event_name, reply.write = fields.name, partial(dialect.write, fields)
            if event := dialect.read(fields, os.environ):
                brains = Brains(name=options.pop("brain", None), **options)
                for part in respond(event._replace(brains=brains)):
                    reply.parts.append(part)
    except BaseException as fault:
        reply.send_and_exit(fault)
    reply.send_and_exit()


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
