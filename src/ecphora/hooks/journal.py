"""Journals: small files in the user's cache that pass state between the hooks of a conversation.

Each hook is a new process, and several can run at once, so each only appends lines. The journals
are kept outside the store so that writing them never waits for the store's lock.
"""

import contextlib
import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from ecphora.hooks.events import Event
from ecphora.hooks.faults import append_to_log
from ecphora.settings import digest, journal_folder

_MAX_JOURNAL_BYTES = 400_000
_MAX_JOURNAL_AGE_SECONDS = 7 * 86_400
# Older tool calls are ignored: a command that passes 3 hours or 60 calls after it failed says
# little about what fixed it. Both limits are hand-set.
_MAX_CALL_AGE_SECONDS = 3 * 3600
_MAX_CALLS = 60


class Journal:
    """A list of distinct lines that belongs to one conversation."""

    def __init__(self, event: Event, name: str, agent: str = "") -> None:
        self._path = _journal_path(event, name, agent)
        self.lines = list(dict.fromkeys(_read_lines(self._path)))

    def add(self, lines: Iterable[str]) -> None:
        known = set(self.lines)
        if new_lines := [line for line in dict.fromkeys(lines) if line not in known]:
            self.lines += new_lines
            append_to_log(self._path, "\n".join(new_lines), _MAX_JOURNAL_BYTES)

    def clear(self) -> None:
        self.lines = []
        _discard(self._path)


class AlreadyTold(Journal):
    """What the agent has been told, by memory id or digest, so that nothing is repeated.

    A subagent has its own, since it doesn't see the main agent's context.
    """

    def __init__(self, event: Event) -> None:
        super().__init__(event, "told", event.agent)

    @property
    def keys(self) -> set[str]:
        return set(self.lines)


class ToolCall(NamedTuple):
    """A file edit or a shell command that the agent made. Secrets in it are already masked."""

    kind: Literal["edit", "passed", "failed", "ran"]  # "ran": a command with no usable result
    text: str  # the command, or a description of the edit
    tasks: list[str]  # the programs that a command ran, such as ["npm ci", "npm test"]
    folder: str = ""
    error: str = ""


class RecentCalls:
    """The agent's tool calls since a command failed. While none is failing, nothing is kept."""

    def __init__(self, event: Event) -> None:
        self._path = _journal_path(event, "moves")
        self._is_kept = event.is_captured
        self._calls: list[ToolCall] = []
        for line in _read_lines(self._path)[-_MAX_CALLS:]:
            # A hook that was killed may have left half a line.
            with contextlib.suppress(ValueError, TypeError):
                written_at, *fields = json.loads(line)
                if time.time() - written_at < _MAX_CALL_AGE_SECONDS:
                    self._calls.append(ToolCall(*fields))

    @property
    def any_failing(self) -> bool:
        """Whether some task has failed and has not passed since."""
        failures = (call for call in self._calls if call.kind == "failed")
        return any(self.since_first_failure(failure.tasks[-1]) for failure in failures)

    def since_first_failure(self, task: str) -> list[ToolCall]:
        """The task's first failure since it last passed, and every later call. Empty if none."""
        calls: list[ToolCall] = []
        for call in self._calls:
            if call.kind == "passed" and task in call.tasks:
                calls = []
            elif calls or is_failure_of(task, call):
                calls.append(call)
        return calls

    def add(self, call: ToolCall) -> None:
        self._calls.append(call)
        if self._is_kept and self.any_failing:
            append_to_log(self._path, json.dumps([time.time(), *call]), _MAX_JOURNAL_BYTES)
        else:
            _discard(self._path)


def is_failure_of(task: str, call: ToolCall) -> bool:
    """Whether the call is a failure of this task.

    When a chain such as `npm ci && npm test` fails, only its last task counts as failed.
    """
    return call.kind == "failed" and call.tasks[-1] == task


def clear_old_journals(event: Event) -> None:
    """Delete the old journals of all brains, since another project may never be opened again."""
    for path in journal_folder(event.brain_name).parent.glob("*/*"):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > _MAX_JOURNAL_AGE_SECONDS:
                path.unlink()


def _journal_path(event: Event, suffix: str, agent_id: str = "") -> Path:
    name = digest(event.conversation, agent_id, event.brains.store or "")
    return journal_folder(event.brain_name) / f"{name}.{suffix}"


def _discard(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except PermissionError:  # Windows can't delete a file that another hook is reading
        path.write_bytes(b"")


def _read_lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8", errors="replace").splitlines()
    except OSError:
        return []
