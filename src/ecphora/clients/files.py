"""A client's settings file: read it, edit it in memory, and save it whole, with a backup."""

import codecs
import difflib
import os
import shutil
import tempfile
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from ecphora.clients import jsonc, toml
from ecphora.errors import InputError
from ecphora.language.secrets import mask_secrets
from ecphora.private_files import private_file

T = TypeVar("T", dict[str, Any], list[Any])

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",  # what Windows PowerShell writes
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}


class SettingsFile:
    """JSON, with or without comments, or TOML. One that can't be parsed is refused."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._format = toml if path.suffix == ".toml" else jsonc
        self._bytes = self._read()
        self._mark = next(mark for mark in _MARKS if self._bytes.startswith(mark))
        try:
            self._original = self._bytes.removeprefix(self._mark).decode(_MARKS[self._mark])
            self.text = self._original
            self.table()
        except ValueError as error:
            raise self._refusal(f"can't be parsed ({error})") from None

    @property
    def is_changed(self) -> bool:
        return self.text != self._original

    def table(self, *path: str | int) -> dict[str, Any]:
        """The object at a path; an empty one if it is absent."""
        return self._at(path, {})

    def items(self, *path: str | int) -> list[Any]:
        """The list at a path; an empty one if it is absent."""
        return self._at(path, [])

    def put(self, path: jsonc.Keys, value: Any) -> None:
        """Set a value, making what leads to it. The position after a list's end appends."""
        expected = self.table()
        parent: Any = expected
        for step, following in pairwise(path):
            if isinstance(step, str):
                parent.setdefault(step, [] if isinstance(following, int) else {})
            parent = parent[step]
        if isinstance(parent, list) and path[-1] == len(parent):
            parent.append(None)
        parent[path[-1]] = value
        if expected != self.table():
            self._take(self._format.put(self._source(), path, value), expected)

    def remove(self, path: jsonc.Keys) -> None:
        expected = self.table()
        parent: Any = expected
        for step in path[:-1]:
            parent = parent[step]
        del parent[path[-1]]
        self._take(self._format.remove(self._source(), path), expected)

    def diff(self) -> str:
        """The change, with any secret in it masked."""
        before, after = self._original.splitlines(), self.text.splitlines()
        name = str(self.path)
        return mask_secrets("\n".join(difflib.unified_diff(before, after, name, name, lineterm="")))

    def save(self) -> Path | None:
        """Replace the file in one step. Returns the backup, if there was a file to back up."""
        target = self.path.resolve()  # a link into a folder of dotfiles stays a link
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                draft = Path(folder) / target.name
                draft.touch(mode=0o600)
                with draft.open("wb") as stream:
                    stream.write(self._mark + self.text.encode(_MARKS[self._mark]))
                    stream.flush()
                    os.fsync(stream.fileno())
                if self._read() != self._bytes:
                    raise InputError(f"{self.path} has just been changed: try again.")
                backup = self._back_up(draft) if target.exists() else None
                draft.replace(target)
        except OSError as error:
            raise self._refusal(f"can't be written ({error.strerror})") from None
        return backup

    def check_writable(self) -> None:
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise self._refusal("is read-only")

    def _back_up(self, draft: Path) -> Path:
        backup = Path(f"{self.path}.ecphora-{datetime.now():%Y%m%d-%H%M%S-%f}.bak")
        with private_file(backup) as file:
            file.write(self._bytes)
        if mask_secrets(self._original) == self._original:  # or else it stays private
            shutil.copymode(self.path, backup)
        shutil.copymode(self.path, draft)
        return backup

    def _read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise self._refusal(f"can't be read ({error.strerror})") from None

    def _source(self) -> str:
        return self.text if self.text.strip() or self._format is toml else "{}\n"

    def _at(self, path: jsonc.Keys, empty: T) -> T:
        value = self._format.loads(self._source())
        for depth, step in enumerate(path):
            if isinstance(step, str):
                self._expect(value, dict, path[:depth])
                if step not in value:
                    return empty
            value = value[step]
        self._expect(value, type(empty), path)
        found: T = value
        return found

    def _expect(self, value: object, kind: type, path: jsonc.Keys) -> None:
        if not isinstance(value, kind):
            place = ".".join(map(str, path)) or "the top level"
            raise self._refusal(f"needs {'a list' if kind is list else 'an object'} at {place}")

    def _take(self, text: str, expected: dict[str, Any]) -> None:
        """Accept an edit only if the file now says exactly what was meant."""
        with suppress(ValueError):
            # In TOML, a table that only held ours goes with it.
            emptied = {name: value for name, value in expected.items() if value == {}}
            if emptied | self._format.loads(text) == expected:
                self.text = text
                return
        raise self._refusal("is laid out in a way that can't be edited safely")

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"{self.path} {problem}, so it was left alone: mend it and try again.")
