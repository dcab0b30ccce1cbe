"""The log of what went wrong in hooks, which `doctor` reads. A hook can't tell anyone else."""

import contextlib
import json
from datetime import UTC, datetime

from ecphora.hooks.journal import append_line
from ecphora.settings import fault_log

_LONGEST_FAULT = 500  # characters
_LARGEST_LOG = 100_000  # bytes


def log_fault(event: str, error: str) -> None:
    from ecphora.text.secrets import mask_secrets

    fault = {
        "at": datetime.now(UTC).isoformat(timespec="seconds"),
        "event": event[:40],
        "error": mask_secrets(error)[:_LONGEST_FAULT],
    }
    with contextlib.suppress(OSError):
        append_line(fault_log(), json.dumps(fault), _LARGEST_LOG)
