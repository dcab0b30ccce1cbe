"""An event that Claude Code sent to the hook, and the project's brain that it belongs to."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ecphora.hooks.faults import HookError, log_fault
from ecphora.projects import brain_for

if TYPE_CHECKING:
    from ecphora import Brain
    from ecphora.admin.inbox import PendingWrite

_MAX_LOCK_WAIT_SECONDS = 1.0  # the agent is waiting, and a write can be stored later
_NO_MODEL_MESSAGE = "A model could not be used, so the hook worked by words: run `ecphora doctor`."


class Event(NamedTuple):
    """The JSON object that Claude Code sent, and the options on the hook's command line."""

    name: str
    fields: dict[str, Any]
    store: str | None = None
    brain: str | None = None
    embedder: str = "default"
    reader: str = "default"

    def get(self, *path: str) -> Any:
        """A nested field, as in `get("tool_input", "command")`. None if it is missing."""
        value: Any = self.fields
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def text(self, *path: str) -> str:
        """Like `get`, but always a string: "" if the field is missing or is not text."""
        return as_text(self.get(*path))

    @property
    def brain_name(self) -> str:
        """The --brain option, or else the brain of the folder that Claude Code started in.

        The MCP server picks its brain by the same folder, so the two agree even after a `cd`.
        """
        return self.brain or brain_for(os.environ.get("CLAUDE_PROJECT_DIR") or self.text("cwd"))

    def repo_path(self, path: str = "") -> str:
        """A path (by default the current folder) relative to the root of its git repository.

        The result is the same in every worktree. Outside a repository it is the full path.
        """
        full_path = Path(self.text("cwd"), path)
        for folder in (full_path, *full_path.parents):
            if os.path.exists(folder / ".git"):  # noqa: PTH110 (Path.exists can raise)
                return full_path.relative_to(folder).as_posix()
        return full_path.as_posix()

    @contextmanager
    def open_brain(
        self, *, by_meaning: bool = False, writes: Sequence["PendingWrite"] = ()
    ) -> Iterator["Brain"]:
        """Open the project's brain. The embedding model is loaded only if `by_meaning` is set.

        `writes` are first saved to the brain's inbox on disk, so they survive a crash or a locked
        store. They are stored when the block ends, or else by the next process to open the brain.
        """
        from ecphora.admin import inbox

        with inbox.queued(self.store, self.brain_name, writes), self._warnings_to_fault_log():
            from ecphora import Brain

            embedder = self.embedder if by_meaning else None
            reader: Any = None if self.reader == "none" else "local"
            settings = {"lock_patience": _MAX_LOCK_WAIT_SECONDS}
            with Brain(
                self.store, self.brain_name, embedder=embedder, reader=reader, settings=settings
            ) as brain:
                yield brain
        for error in (write.error for write in writes):
            # A locked store is not worth logging: the write stays in the inbox until it is free.
            if error and "is locked" not in str(error):
                raise error

    @contextmanager
    def _warnings_to_fault_log(self) -> Iterator[None]:
        """Send the engine's warnings, such as for a missing model, to the fault log, not stderr."""
        import logging

        def log_instead_of_printing(record: logging.LogRecord) -> bool:
            # A fixed message, because the warning may quote the text that the model was given.
            log_fault(self.name, _NO_MODEL_MESSAGE)
            return False

        logging.getLogger("ecphora").addFilter(log_instead_of_printing)
        try:
            yield
        finally:
            logging.getLogger("ecphora").removeFilter(log_instead_of_printing)


def read_event(given: bytes, **options: str) -> Event:
    """Parse an event from standard input's raw bytes, ignoring the console's encoding."""
    try:
        fields = json.loads(given.decode(json.detect_encoding(given), "replace"))
    except ValueError:
        raise HookError("The hook's input is not JSON.") from None
    if not isinstance(fields, dict) or not (name := as_text(fields.get("hook_event_name"))):
        raise HookError("The hook's input is not an event: it has no hook_event_name.")
    return Event(name, fields, **options)


def as_text(value: object) -> str:
    """Remove a string's NULs and replace its lone surrogates. Any other type gives "".

    Neither can be stored. A lone surrogate appears when Claude Code cuts a text inside an emoji.
    """
    if not isinstance(value, str):
        return ""
    return value.encode(errors="replace").decode().replace("\0", "")
