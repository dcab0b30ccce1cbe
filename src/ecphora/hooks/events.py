"""One of the client's events, and the project and the brain that it belongs to."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ecphora.errors import EcphoraError
from ecphora.projects import brain_for

if TYPE_CHECKING:
    from ecphora import Brain
    from ecphora.admin.inbox import Write

_LOCK_PATIENCE = 1.0  # seconds
_NO_MODEL = "A model could not be used, so the hook worked by words: run `ecphora doctor`."


class HookError(EcphoraError):
    """The hook could not do its work. The message quotes nothing from the event."""


class Event(NamedTuple):
    """The client's fields, with the hook's own options."""

    name: str
    fields: dict[str, Any]
    store: str | None = None
    brain: str | None = None
    embedder: str = "default"

    def get(self, *path: str) -> Any:
        """A field, or a field within one. None if it is missing."""
        value: Any = self.fields
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def text(self, *path: str) -> str:
        return as_text(self.get(*path))

    @property
    def brain_name(self) -> str:
        """The server goes by the folder that the client started in, so the hook does too."""
        return self.brain or brain_for(os.environ.get("CLAUDE_PROJECT_DIR") or self.text("cwd"))

    def place(self, path: str = "") -> str:
        """A path, or the current folder, from the top of its repository, as worktrees share it."""
        place = Path(self.text("cwd"), path)
        for folder in (place, *place.parents):
            if os.path.exists(folder / ".git"):  # noqa: PTH110 (Path.exists can raise)
                return place.relative_to(folder).as_posix()
        return place.as_posix()

    @contextmanager
    def open(
        self, *, by_meaning: bool = False, writes: Sequence["Write"] = ()
    ) -> Iterator["Brain"]:
        """The project's brain. It loads no model unless it is to search `by_meaning`.

        The `writes` are safe from the start. They are stored at the end, or by a later process.
        """
        from ecphora.admin import inbox

        with inbox.holding(self.store, self.brain_name, writes), self._warnings_logged():
            from ecphora import Brain

            embedder = self.embedder if by_meaning else None
            settings = {"lock_patience": _LOCK_PATIENCE}
            with Brain(self.store, self.brain_name, embedder=embedder, settings=settings) as brain:
                yield brain
        for error in (write.error for write in writes):
            if error and "is locked" not in str(error):  # a lock passes, and needs no doctor
                raise error

    @contextmanager
    def _warnings_logged(self) -> Iterator[None]:
        import logging

        from ecphora.hooks.faults import log_fault

        def divert(record: logging.LogRecord) -> bool:
            log_fault(self.name, _NO_MODEL)  # the warning itself may quote what the model was given
            return False

        logging.getLogger("ecphora").addFilter(divert)
        try:
            yield
        finally:
            logging.getLogger("ecphora").removeFilter(divert)


def read_event(given: bytes, **options: str) -> Event:
    """The bytes are decoded here, so the console's encoding makes no difference."""
    try:
        fields = json.loads(given.decode(json.detect_encoding(given), "replace"))
    except ValueError:
        raise HookError("The hook's input is not JSON.") from None
    if not isinstance(fields, dict) or not (name := as_text(fields.get("hook_event_name"))):
        raise HookError("The hook's input is not an event: it has no hook_event_name.")
    return Event(name, fields, **options)


def as_text(value: object) -> str:
    """A string that can be stored, or else an empty one. A client may cut an emoji in half."""
    return (
        value.encode(errors="replace").decode().replace("\0", "") if isinstance(value, str) else ""
    )
