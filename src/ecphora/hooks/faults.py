"""The log of what went wrong in hooks, which `doctor` reads. A hook can't tell anyone else."""

import contextlib
import json
from datetime import UTC, datetime
from pathlib import Path

from ecphora.errors import StoreError
from ecphora.hooks.events import HookError
from ecphora.hooks.journal import append_line
from ecphora.settings import fault_log

_LONGEST_FAULT = 500  # characters
_LARGEST_LOG = 100_000  # bytes


def describe(fault: BaseException) -> str:
    """A fault without its message, unless that is known to quote no input."""
    kind = type(fault).__name__
    if isinstance(fault, HookError | StoreError):
        return f"{kind}: {fault}"
    import traceback

    last = traceback.extract_tb(fault.__traceback__)[-1]
    return f"{kind} in {last.name}, at {Path(last.filename).name}:{last.lineno}"


def log_fault(event: str, error: str) -> None:
    from ecphora.language.secrets import mask_secrets

    fault = {
        "at": datetime.now(UTC).isoformat(timespec="seconds"),
        "event": event[:40],
        "error": mask_secrets(error)[:_LONGEST_FAULT],
    }
    with contextlib.suppress(OSError):
        append_line(fault_log(), json.dumps(fault), _LARGEST_LOG)
