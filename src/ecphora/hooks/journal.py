"""What one conversation's hooks pass on to each other, in small files in the user's cache.

Hooks run side by side, so each only adds a line. A journal never waits for the store's lock.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from ecphora.hooks.events import Event
from ecphora.settings import digest, journal_folder

_LARGEST = 400_000  # bytes
_KEPT_FOR = 7 * 86_400  # seconds
_LONGEST_SPELL = 3 * 3600  # seconds; after this long, or this many moves, a pass proves little
_MOST_MOVES = 60


class Told:
    """What an agent has been told, and so needn't hear again. A subagent has heard none of it."""

    def __init__(self, event: Event) -> None:
        self._path = _journal(event, "told", event.text("agent_id"))
        self.keys = set(_lines(self._path))

    def add(self, keys: Iterable[str]) -> None:
        if new := set(keys) - self.keys:
            self.keys |= new
            append_line(self._path, "\n".join(new), _LARGEST)

    def clear(self) -> None:
        self.keys = set()
        _discard(self._path)


class Move(NamedTuple):
    """An edit, or a command and how it went, if that is known. Its texts hold no secrets."""

    kind: Literal["edit", "passed", "failed", "ran"]
    text: str
    tasks: list[str]
    folder: str = ""
    error: str = ""


class Moves:
    """What the agent has done since a command failed. While none is failing, nothing is kept."""

    def __init__(self, event: Event) -> None:
        self._path = _journal(event, "moves")
        self._moves: list[Move] = []
        for line in _lines(self._path)[-_MOST_MOVES:]:
            with contextlib.suppress(ValueError, TypeError):  # torn by a hook that was killed
                at, *fields = json.loads(line)
                if time.time() - at < _LONGEST_SPELL:
                    self._moves.append(Move(*fields))

    @property
    def any_failing(self) -> bool:
        return any(self.spell(move.tasks[-1]) for move in self._moves if move.kind == "failed")

    def spell(self, task: str) -> list[Move]:
        """The moves from a task's first failure on, unless it has passed since."""
        spell: list[Move] = []
        for move in self._moves:
            if move.kind == "passed" and task in move.tasks:
                spell = []
            elif spell or is_failure_of(task, move):
                spell.append(move)
        return spell

    def add(self, move: Move) -> None:
        self._moves.append(move)
        if self.any_failing:
            append_line(self._path, json.dumps([time.time(), *move]), _LARGEST)
        else:
            _discard(self._path)


def is_failure_of(task: str, move: Move) -> bool:
    """A chain of commands is run for the sake of its last."""
    return move.kind == "failed" and move.tasks[-1] == task


def append_line(path: Path, line: str, largest: int) -> None:
    """Add to a private file. When it has outgrown `largest` bytes, its older half goes."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as file:
        file.write(f"{line}\n".encode())
        is_full = file.tell() > largest
    if is_full:
        path.write_bytes(path.read_bytes()[-largest // 2 :].partition(b"\n")[2])


def clear_old_journals(event: Event) -> None:
    """Those of every brain, since a project may never be opened again."""
    for path in journal_folder(event.brain_name).parent.glob("*/*"):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > _KEPT_FOR:
                path.unlink()


def _journal(event: Event, kind: str, agent: str = "") -> Path:
    name = digest(event.text("session_id"), agent, event.store or "")
    return journal_folder(event.brain_name) / f"{name}.{kind}"


def _discard(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except PermissionError:  # Windows can't delete a file that another hook is reading
        path.write_bytes(b"")


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8", errors="replace").splitlines()
    except OSError:
        return []
