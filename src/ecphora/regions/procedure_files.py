"""Read and write the files in which `Cerebellum` keeps procedures, and choose their file names.

A file is an .npz archive written by `ecphora.python_values`, or a pickle if the caller allows it.
"""

import hashlib
import os
import pickle
import re
import tempfile
import zipfile
from pathlib import Path
from typing import IO, Any

from ecphora.errors import FormatError, InputError, StoreError
from ecphora.python_values import UnsafeValueError, encode, read_archive, write_archive

# A name that is safe as a file's name on every system, such as "deploy v2.1". It has no capitals,
# since macOS and Windows take "Deploy" and "deploy" for one file.
_PORTABLE_NAME = re.compile(
    r"(?!(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))"  # not a Windows device: "nul", "com1.txt"
    r"[a-z0-9_-][a-z0-9 ._-]{,99}"  # up to 100 characters, the first not a dot or a space
)


def file_name(name: str) -> str:
    """A procedure's file name, the same on every system so that a folder can move between them.

    "deploy" gives "deploy.procedure", and "Deploy: v2" gives "deploy_v2+HASH.procedure".
    """
    if _PORTABLE_NAME.fullmatch(name):
        return f"{name}.procedure"
    readable = re.sub("[^a-z0-9]+", "_", name.lower())[:60]
    digest = hashlib.sha256(name.encode()).hexdigest()[:16]
    return f"{readable}+{digest}.procedure"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"The folder {folder} can't be made: {error.strerror}.") from None


def write_file(path: Path, procedure: Any, *, allow_pickle: bool) -> None:
    """Write atomically: even after a crash, a reader finds the whole old file or the new one."""
    make_folder(path.parent)
    try:
        with tempfile.TemporaryDirectory(prefix=".part-", dir=path.parent) as temporary_folder:
            temporary_path = Path(temporary_folder) / "procedure"
            with temporary_path.open("wb") as file:
                _serialize(file, procedure, allow_pickle=allow_pickle)
                file.flush()
                os.fsync(file.fileno())
            temporary_path.replace(path)
    except OSError as error:
        raise StoreError(f"The file {path} can't be written: {error.strerror}.") from None


def read_file(path: Path, *, allow_pickle: bool) -> Any:
    try:
        with path.open("rb") as file:
            first_byte = file.read(1)
            file.seek(0)
            is_pickle = path.suffix == ".pkl" or first_byte == pickle.PROTO
            if not is_pickle:
                return read_archive(file)
            if allow_pickle:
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


def _serialize(file: IO[bytes], procedure: Any, *, allow_pickle: bool) -> None:
    try:
        write_archive(file, encode(procedure))
    except UnsafeValueError as unsafe:
        if not allow_pickle:
            raise InputError(f"{unsafe} To store it as a pickle, pass allow_pickle=True.") from None
        try:
            pickle.dump(procedure, file)
        except (pickle.PicklingError, AttributeError, TypeError, RecursionError) as error:
            raise InputError(f"The procedure can't be pickled: {error}.") from None
