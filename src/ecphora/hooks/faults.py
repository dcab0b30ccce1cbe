"""The log of what went wrong in hooks, which `ecphora doctor` reads.

A hook must never block or confuse the agent, so it writes errors here instead of printing them.
"""

import contextlib
import json
import os
import threading
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ecphora.errors import EcphoraError, StoreError
from ecphora.settings import fault_log

if TYPE_CHECKING:
    import logging

_MAX_EVENT_NAME_CHARS = 40
_MAX_ERROR_CHARS = 500
_MAX_LOG_BYTES = 100_000

# A thread, a logger's name, and where its warnings go. A server handles many events at once.
_diversions: list[tuple[int, str, Callable[[str], object]]] = []


class HookError(EcphoraError):
    """The hook could not do its work. The message quotes nothing from the event."""


def describe_fault(fault: BaseException) -> str:
    """Describe an exception for the log, without quoting any of the user's text.

    Most exceptions may quote their input, so they are described by where they were raised, as in
    "ValueError in _load, at files.py:12". HookError and StoreError are safe to quote in full.
    """
    type_name = type(fault).__name__
    if isinstance(fault, HookError | StoreError):
        return f"{type_name}: {fault}"
    import traceback

    frame = traceback.extract_tb(fault.__traceback__)[-1]
    return f"{type_name} in {frame.name}, at {Path(frame.filename).name}:{frame.lineno}"


def log_fault(event_name: str, error: str) -> None:
    from ecphora.language.secrets import mask_secrets

    fault = {
        "at": datetime.now(UTC).isoformat(timespec="seconds"),
        "event": event_name[:_MAX_EVENT_NAME_CHARS],
        "error": mask_secrets(error)[:_MAX_ERROR_CHARS],
    }
    with contextlib.suppress(OSError):
        append_to_log(fault_log(), json.dumps(fault), _MAX_LOG_BYTES)


@contextlib.contextmanager
def diverted_warnings(logger: str, receive: Callable[[str], object]) -> Iterator[None]:
    """Give `receive` what this thread tells a logger during the block. Nobody reads stderr."""
    import logging

    logging.getLogger(logger).addFilter(_divert)  # it is added only once, and stays
    diversion = (threading.get_ident(), logger, receive)
    _diversions.append(diversion)
    try:
        yield
    finally:
        _diversions.remove(diversion)


def _divert(record: "logging.LogRecord") -> bool:
    for thread, logger, receive in _diversions[::-1]:
        if (thread, logger) == (threading.get_ident(), record.name):
            receive(record.getMessage())
            return False
    return True


def append_to_log(path: Path, line: str, max_bytes: int) -> None:
    """Add a line to a file that only this user can read. Past `max_bytes`, drop its older half."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as file:
        file.write(f"{line}\n".encode())
        is_full = file.tell() > max_bytes
    if is_full:
        newer_half = path.read_bytes()[-max_bytes // 2 :]
        _, _, whole_lines = newer_half.partition(b"\n")
        path.write_bytes(whole_lines)
