"""A hook that works alone: it sends at most one reply, within a deadline, and exits with 0."""

import gc
import os
import sys
import threading
import time
from typing import NoReturn

from ecphora.hooks.exchange import Exchange, Request
from ecphora.hooks.faults import HookError, describe_fault, log_fault
from ecphora.hooks.relay import Relay

# Shorter than the 20 seconds that `ecphora install` tells a client to wait for a hook's reply.
_DEADLINE_SECONDS = 15.0


class _Reply:
    """The text for the agent so far. It is sent even if later work fails or hangs."""

    def __init__(self, parts: list[str]) -> None:
        self.exchange: Exchange | None = None
        self.parts = parts
        self._send_lock = threading.Lock()  # the deadline's timer may try to send at the same time
        # A client can't parse the reply if anything else is printed, as an embedder might do.
        # So keep a private copy of standard output, and point descriptor 1 at the null device.
        null_device = os.open(os.devnull, os.O_WRONLY)
        self._output = os.dup(1)
        os.dup2(null_device, 1)

    def send_and_exit(self, fault: BaseException | None = None) -> NoReturn:
        self._send_lock.acquire()
        try:
            if self.exchange and (reply := self.exchange.reply(self.parts)):
                with os.fdopen(self._output, "wb") as output:
                    output.write(reply)
            if fault:
                event_name = self.exchange.event_name if self.exchange else "unknown"
                log_fault(event_name, describe_fault(fault))
        finally:
            os._exit(0)  # skip Python's slow clean-up: every write is already on disk


def work_alone(relay: Relay) -> NoReturn:
    """Answer the event that no server has answered, and end the process."""
    gc.disable()  # the process ends too soon to benefit from garbage collection
    os.environ["HF_HUB_OFFLINE"] = "1"  # downloading is left to `install` and `doctor`
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more threads only slow numpy's start
    reply = _Reply(relay.parts)
    timeout_error = HookError(f"The hook gave up after {_DEADLINE_SECONDS:.0f} s.")
    seconds_left = relay.started_at + _DEADLINE_SECONDS - time.monotonic()
    threading.Timer(seconds_left, reply.send_and_exit, [timeout_error]).start()
    try:
        if sys.stdin.isatty():
            print("A coding client runs this command: see `ecphora hook --help`.", file=sys.stderr)
        elif (given := relay.input + sys.stdin.buffer.read()).strip():
            reply.exchange = Exchange(Request(*relay.request())._replace(input=given))
            for part in reply.exchange.texts():
                reply.parts.append(part)
    except BaseException as fault:
        reply.send_and_exit(fault)
    reply.send_and_exit()
