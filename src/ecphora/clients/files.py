"""A client's settings file: read it, edit it in memory, and save it whole, with a backup."""

import difflib
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from tomlkit.exceptions import TOMLKitError

from ecphora.clients import jsonc, toml
from ecphora.decoding import ROUND_TRIP_ENCODINGS, detect_encoding
from ecphora.errors import InputError
from ecphora.language.secrets import mask_secrets
from ecphora.private_files import private_file

DictOrList = TypeVar("DictOrList", dict[str, Any], list[Any])

_BYTE_ORDER_MARK = "\ufeff"


class TextFile:
    """Edit `text`, then `save`. A missing file counts as empty, and an emptied one is deleted."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._original_bytes = self._read_bytes()
        self._encoding = detect_encoding(self._original_bytes, ROUND_TRIP_ENCODINGS)
        try:
            text = self._original_bytes.decode(self._encoding)
        except ValueError as error:
            raise self._error(f"can't be parsed ({error})") from None
        # The parsers reject a byte-order mark, so it is set aside until the file is saved.
        self._byte_order_mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        self.text = self._original_text = text.removeprefix(_BYTE_ORDER_MARK)

    @property
    def is_changed(self) -> bool:
        return self.text != self._original_text

    def diff(self) -> str:
        """The unsaved change as a unified diff, with any secret in it masked."""
        before, after = self._original_text.splitlines(), self.text.splitlines()
        name = str(self.path)
        return mask_secrets("\n".join(difflib.unified_diff(before, after, name, name, lineterm="")))

    def save(self) -> Path | None:
        """Replace the file atomically. Returns the backup, if there was a file to back up."""
        target = self.path.resolve()  # so that a symbolic link stays a link
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                draft = Path(folder) / target.name
                self._write_to(draft)
                if self._read_bytes() != self._original_bytes:
                    raise InputError(f"{self.path} has just been changed: try again.")
                backup = None
                if target.exists():
                    backup = self._back_up()
                    shutil.copymode(self.path, draft)
                if self.text or self.path.is_symlink():
                    draft.replace(target)
                else:
                    target.unlink()
        except OSError as error:
            raise self._error(f"can't be written ({error.strerror})") from None
        return backup

    def check_writable(self) -> None:
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise self._error("is read-only")

    def _write_to(self, draft: Path) -> None:
        draft.touch(mode=0o600)
        with draft.open("wb") as stream:
            stream.write((self._byte_order_mark + self.text).encode(self._encoding))
            stream.flush()
            os.fsync(stream.fileno())

    def _back_up(self) -> Path:
        """Copy the original. If it holds a secret, only its owner can read the copy."""
        backup = Path(f"{self.path}.ecphora-{datetime.now():%Y%m%d-%H%M%S-%f}.bak")
        with private_file(backup) as file:
            file.write(self._original_bytes)
        has_secret = mask_secrets(self._original_text) != self._original_text
        if not has_secret:
            shutil.copymode(self.path, backup)
        return backup

    def _read_bytes(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise self._error(f"can't be read ({error.strerror})") from None

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self.path} {problem}, so it was left alone: mend it and try again.")


class SettingsFile(TextFile):
    """A file of JSON, with or without comments, or of TOML. A missing file counts as empty.

    A `path` argument is the keys and list positions that lead to a value, such as
    `["hooks", "PreToolUse", 0]`. A file that can't be parsed raises `InputError`.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._editor = toml if path.suffix == ".toml" else jsonc
        try:
            self.table()
        except ValueError as error:
            raise self._error(f"can't be parsed ({error})") from None

    def table(self, *path: str | int) -> dict[str, Any]:
        """The JSON object or TOML table at a path; an empty one if it is absent."""
        return self._get(path, {})

    def items(self, *path: str | int) -> list[Any]:
        """The list at a path; an empty one if it is absent."""
        return self._get(path, [])

    def put(self, path: jsonc.Keys, value: Any) -> None:
        """Set a value, creating any missing parents. An index equal to a list's length appends."""
        expected = self.table()
        parent: Any = expected
        for key, next_key in pairwise(path):
            if isinstance(key, str):
                parent.setdefault(key, [] if isinstance(next_key, int) else {})
            parent = parent[key]
        if isinstance(parent, list) and path[-1] == len(parent):
            parent.append(None)
        parent[path[-1]] = value
        if expected != self.table():
            self._apply_edit(lambda text: self._editor.put(text, path, value), expected)

    def remove(self, path: jsonc.Keys) -> None:
        expected = self.table()
        parent: Any = expected
        for key in path[:-1]:
            parent = parent[key]
        del parent[path[-1]]
        self._apply_edit(lambda text: self._editor.remove(text, path), expected)

    def prune(self, path: jsonc.Keys) -> None:
        """Remove a value, and all that this leaves empty, even the file. Comments stay."""
        self.remove(path)
        if self._editor is toml:  # a table that holds only tables has no text of its own
            return
        for depth in range(len(path) - 1, 0, -1):
            if jsonc.is_blank(self.text, path[:depth]):
                self.remove(path[:depth])
            else:
                return
        if "".join(self.text.split()) == "{}" and not self.path.is_symlink():
            self.text = ""

    def add_line(self, line: str) -> None:
        """Put a setting of the top level first in a TOML file, ahead of every table."""
        expected = self.table() | toml.loads(line)
        self._apply_edit(lambda text: toml.with_first_line(text, line), expected)

    def remove_line(self, line: str) -> None:
        """Undo `add_line`, unless the line has been changed."""
        self.text = "".join(old for old in self.text.splitlines(True) if old.strip() != line)

    def _parsable_text(self) -> str:
        """The text, except that a blank JSON file counts as an empty object."""
        return self.text if self.text.strip() or self._editor is toml else "{}\n"

    def _get(self, path: jsonc.Keys, default: DictOrList) -> DictOrList:
        """The value at a path, which must have the same type as `default`."""
        value = self._editor.loads(self._parsable_text())
        for depth, key in enumerate(path):
            if isinstance(key, str):
                self._check_type(value, dict, path[:depth])
                if key not in value:
                    return default
            value = value[key]
        self._check_type(value, type(default), path)
        checked_value: DictOrList = value
        return checked_value

    def _check_type(self, value: object, expected_type: type, path: jsonc.Keys) -> None:
        if not isinstance(value, expected_type):
            place = ".".join(map(str, path)) or "the top level"
            type_name = "a list" if expected_type is list else "an object"
            raise self._error(f"needs {type_name} at {place}")

    def _apply_edit(self, edit: Callable[[str], str], expected: dict[str, Any]) -> None:
        """Edit the text, but only if the edited text parses to exactly the `expected` settings."""
        with suppress(ValueError, TOMLKitError):
            edited_text = edit(self._parsable_text())
            # In TOML, removing [mcp_servers.ecphora] also removes `mcp_servers` if that held no
            # other server. So a missing table is accepted where an empty one is expected.
            empty_tables = {name: value for name, value in expected.items() if value == {}}
            if empty_tables | self._editor.loads(edited_text) == expected:
                self.text = edited_text
                return
        raise self._error("is laid out in a way that can't be edited safely")
