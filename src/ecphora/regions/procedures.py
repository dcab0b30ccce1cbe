"""`Cerebellum`: workflows and model weights, in formats that are safe to load."""

import json
from pathlib import Path
from typing import Any

from ecphora import Brain, checks
from ecphora.errors import InputError, StoreError
from ecphora.python_values import UnsafeValueError, from_data, to_data
from ecphora.regions.common import FilePath, choose_brain, key_for
from ecphora.regions.procedure_files import file_name, make_folder, read_file, write_file

_DEFAULT_FOLDER = "data/cerebellum/"
_KEY_PREFIX = "procedure:"
_NOT_FOUND = "Procedure not found"
_MAX_NAME_BYTES = 240
_MAX_BYTES_IN_BRAIN = 1_000_000  # as JSON; a larger procedure goes in a file
_MAX_TEXT_CHARS = 2000  # how much of a procedure is put in its memory's text, for recall to search


class Cerebellum:
    """Procedures by name, each in a file or in a brain.

    - `directory`: the folder for the files, or an open brain.
    - `brain`: an open brain. Each procedure is then a memory, and only a pickle or a procedure of
      over 1 MB also needs a file.
    - `allow_pickle`: let every call write and read pickles. Loading a pickle can run any code.
    """

    def __init__(
        self,
        directory: FilePath | Brain = _DEFAULT_FOLDER,
        *,
        brain: Brain | None = None,
        allow_pickle: bool = False,
    ) -> None:
        self.brain = choose_brain(directory, brain)
        self.directory = _DEFAULT_FOLDER if isinstance(directory, Brain | None) else directory
        self._allow_pickle = checks.flag(allow_pickle, "allow_pickle")
        self._folder = Path(self.directory).expanduser().absolute()
        if self.brain is None:
            make_folder(self._folder)

    def store_procedure(self, name: str, procedure: Any, *, allow_pickle: bool = False) -> str:
        """Keep a procedure, in place of any with the same name. Returns a confirmation.

        - `name`: up to 240 bytes, with no slashes.
        - `procedure`: plain data, tuples, sets, bytes, dates and numpy arrays, nested at will.
        - `allow_pickle`: store any other object as a pickle, rather than refuse it.
        """
        path = self._path_for(name)
        allow_pickle = checks.flag(allow_pickle, "allow_pickle") or self._allow_pickle
        data = _as_memory_data(procedure) if self.brain else None
        if data is None:
            write_file(path, procedure, allow_pickle=allow_pickle)
        if self.brain:
            summary = f"{procedure}"[:_MAX_TEXT_CHARS] if data else "kept in a file"
            text = f"Procedure {name}: {summary}"
            self.brain.remember(text, key=key_for(name, _KEY_PREFIX), kind="procedure", data=data)
        return f"Stored procedure: {name}"

    def load_procedure(self, name: str, *, allow_pickle: bool = False) -> Any:
        """The procedure with this `name`, or the text "Procedure not found".

        A pickle is loaded only with `allow_pickle`, since loading one can run any code.
        """
        path = self._path_for(name)
        allow_pickle = checks.flag(allow_pickle, "allow_pickle") or self._allow_pickle
        memory = self.brain.get(key=key_for(name, _KEY_PREFIX)) if self.brain else None
        if memory and memory.data:
            return from_data(memory.data[0])
        if path.exists():
            return read_file(path, allow_pickle=allow_pickle)
        if legacy_path := self._find_legacy_pickle(name):
            return read_file(legacy_path, allow_pickle=allow_pickle)
        if memory:
            raise StoreError(f"The procedure {name} is in a file that {self._folder} doesn't have.")
        return _NOT_FOUND

    def _path_for(self, name: str) -> Path:
        name = checks.label(name, "procedure's name")
        has_slash = "/" in name or "\\" in name
        is_only_dots = not name.strip(".")
        is_file_name = name.isprintable() and not has_slash and not is_only_dots
        if is_file_name and len(name.encode()) <= _MAX_NAME_BYTES:
            path = self._folder / file_name(name)
            if self._is_in_folder(path):
                return path
        raise InputError(
            f"The name {name!r:.60} is not that of a file inside {self._folder}: "
            f"use up to {_MAX_NAME_BYTES} bytes, with no slashes."
        )

    def _find_legacy_pickle(self, name: str) -> Path | None:
        """The file NAME.pkl, as the original `Cerebellum` class wrote it, if there is one."""
        # The folder is listed because on macOS and Windows, `exists` ignores the case of a name.
        for path in self._folder.glob("*.pkl"):
            if path.name == f"{name}.pkl" and self._is_in_folder(path):
                return path
        return None

    def _is_in_folder(self, path: Path) -> bool:
        """False for a symbolic link that leads out of the folder."""
        return path.resolve().parent == self._folder.resolve()


def _as_memory_data(procedure: Any) -> list[Any] | None:
    """The `data` for a procedure's memory, or None if it needs pickle or is too large.

    It is wrapped in a list, so that a procedure of None differs from a memory with no data.
    """
    try:
        data = [to_data(procedure)]
    except UnsafeValueError:
        return None
    return data if len(json.dumps(data)) <= _MAX_BYTES_IN_BRAIN else None
