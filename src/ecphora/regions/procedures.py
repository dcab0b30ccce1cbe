"""`Cerebellum`: workflows and model weights, in formats that are safe to load."""

import hashlib
import json
import os
import pickle
import re
import tempfile
import zipfile
from pathlib import Path
from typing import IO, Any

from ecphora import Brain, checks
from ecphora.errors import FormatError, InputError, StoreError
from ecphora.python_values import UnsafeValueError, from_data, read_archive, to_data, write_archive
from ecphora.regions.common import File, brain_among, key_for

_DEFAULT_FOLDER = "data/cerebellum/"
_PREFIX = "procedure:"
_MISSING = "Procedure not found"
_LONGEST_NAME = 240  # bytes
_LARGEST_IN_A_BRAIN = 1_000_000  # bytes
_LONGEST_SHOWN = 2000  # characters of a procedure that recall searches
# What every file system keeps apart, and Windows doesn't take for a device.
_PORTABLE = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))[a-z0-9_-][a-z0-9 ._-]{,99}")


class Cerebellum:
    """Each procedure is a file in a folder. With a brain it is a memory, if it is safe and small.

    Loading a pickle can run any code, so writing or reading one needs `allow_pickle=True`.
    """

    def __init__(
        self,
        directory: File | Brain = _DEFAULT_FOLDER,
        *,
        brain: Brain | None = None,
        allow_pickle: bool = False,
    ) -> None:
        self.brain = brain_among(directory, brain)
        self.directory = _DEFAULT_FOLDER if isinstance(directory, Brain | None) else directory
        self._allow_pickle = checks.flag(allow_pickle, "allow_pickle")
        self._folder = Path(self.directory).expanduser().absolute()
        if self.brain is None:
            self._make_folder()

    def store_procedure(self, name: str, procedure: Any, *, allow_pickle: bool = False) -> str:
        path = self._path(name)
        may_pickle = checks.flag(allow_pickle, "allow_pickle") or self._allow_pickle
        data = _inline(procedure) if self.brain else None
        if data is None:
            self._write(path, procedure, may_pickle=may_pickle)
        if self.brain:
            told = f"{procedure}"[:_LONGEST_SHOWN] if data else "kept in a file"
            text = f"Procedure {name}: {told}"
            self.brain.remember(text, key=key_for(name, _PREFIX), kind="procedure", data=data)
        return f"Stored procedure: {name}"

    def load_procedure(self, name: str, *, allow_pickle: bool = False) -> Any:
        path = self._path(name)
        may_pickle = checks.flag(allow_pickle, "allow_pickle") or self._allow_pickle
        memory = self.brain.get(key=key_for(name, _PREFIX)) if self.brain else None
        if memory and memory.data:
            return from_data(memory.data[0])
        if path.exists():
            return _read(path, may_pickle=may_pickle)
        for old in self._folder.glob("*.pkl"):  # listed, since a look-up may ignore case
            if old.name == f"{name}.pkl" and self._holds(old):
                return _read(old, may_pickle=may_pickle)
        if memory:
            raise StoreError(f"The procedure {name} is in a file that {self._folder} doesn't have.")
        return _MISSING

    def _path(self, name: str) -> Path:
        name = checks.label(name, "procedure's name")
        is_plain = name.isprintable() and name.strip(".") and not set(name) & set("/\\")
        if is_plain and len(name.encode()) <= _LONGEST_NAME:
            path = self._folder / f"{_file_name(name)}.procedure"
            if self._holds(path):
                return path
        raise InputError(
            f"The name {name!r:.60} is not that of a file inside {self._folder}: "
            f"use up to {_LONGEST_NAME} bytes, with no slashes."
        )

    def _holds(self, path: Path) -> bool:
        return path.resolve().parent == self._folder.resolve()

    def _make_folder(self) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(
                f"The folder {self._folder} can't be made: {error.strerror}."
            ) from None

    def _write(self, path: Path, procedure: Any, *, may_pickle: bool) -> None:
        """A reader sees the old file or the new one, whenever the writer stops."""
        self._make_folder()
        try:
            with tempfile.TemporaryDirectory(prefix=".part-", dir=self._folder) as scratch:
                unfinished = Path(scratch) / "procedure"
                with unfinished.open("wb") as file:
                    _dump(file, procedure, may_pickle=may_pickle)
                    file.flush()
                    os.fsync(file.fileno())
                unfinished.replace(path)
        except OSError as error:
            raise StoreError(f"The file {path} can't be written: {error.strerror}.") from None


def _file_name(name: str) -> str:
    """The same on every system, so that a folder can move between them."""
    if _PORTABLE.fullmatch(name):
        return name
    readable = re.sub("[^a-z0-9]+", "_", name.lower())[:60]
    return f"{readable}+{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def _inline(procedure: Any) -> list[Any] | None:
    """The procedure as a memory's data, if it can be that."""
    try:
        data = [to_data(procedure)]
    except UnsafeValueError:
        return None
    return data if len(json.dumps(data)) <= _LARGEST_IN_A_BRAIN else None


def _dump(file: IO[bytes], procedure: Any, *, may_pickle: bool) -> None:
    try:
        write_archive(file, procedure)
    except UnsafeValueError as unsafe:
        if not may_pickle:
            raise InputError(f"{unsafe} To store it as a pickle, pass allow_pickle=True.") from None
        try:
            pickle.dump(procedure, file)
        except (pickle.PicklingError, AttributeError, TypeError, RecursionError) as error:
            raise InputError(f"The procedure can't be pickled: {error}.") from None


def _read(path: Path, *, may_pickle: bool) -> Any:
    try:
        with path.open("rb") as file:
            opening = file.read(1)
            file.seek(0)
            if path.suffix != ".pkl" and opening != pickle.PROTO:
                return read_archive(file)
            if may_pickle:
                return pickle.load(file)
    except OSError as error:
        raise StoreError(f"The file {path} can't be read: {error.strerror}.") from None
    except (ImportError, AttributeError) as error:
        raise FormatError(f"The file {path} needs code that is missing here: {error}.") from None
    except (ValueError, TypeError, LookupError, EOFError, zipfile.BadZipFile, pickle.PickleError):
        raise FormatError(f"The file {path} is damaged: store the procedure again.") from None
    raise InputError(
        f"{path} is a pickle, and loading one can run any code. "
        "If you trust it, pass allow_pickle=True."
    )
