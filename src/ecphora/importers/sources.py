"""Find what a path or URL holds, by its content, and hand each file to its reader."""

import gzip
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from hashlib import file_digest
from io import FileIO
from pathlib import Path, PurePath
from typing import IO, BinaryIO, cast

from ecphora import checks
from ecphora.errors import InputError
from ecphora.importers import git
from ecphora.importers.databases import read_database, read_sqlite
from ecphora.importers.files import ENCODING_ADVICE, READ_ERRORS, File
from ecphora.importers.formats import reader_for
from ecphora.importers.items import Item, Options, Skipped
from ecphora.importers.turns import with_repeats_numbered
from ecphora.language.grammar import word_set

# In a folder or an archive, only files with these endings are opened.
_SUFFIXES = word_set(
    ".md .markdown .mdx .txt .text .rst .json .jsonl .ndjson .csv .tsv .sql .ddl .zip"
)
_TOOL_FOLDERS = {"node_modules", "__pycache__", "__MACOSX", "site-packages"}
# A repository with files of these kinds is a program's, and its data files are nobody's past.
_CODE = word_set(
    ".py .js .jsx .ts .tsx .go .rs .java .kt .rb .php .c .cc .cpp .cs .swift .ex .dart"
)
_DOCUMENTS = word_set(".md .markdown .mdx .rst .sql .ddl")
_NOTES = word_set("doc docs notes readme")  # names of folders, or of files at the top
_SAMPLE_FOLDERS = word_set(
    "test tests __tests__ testdata fixtures __fixtures__ samples vendor third_party"
)
_EXPORT_SIDE_FILES = {"message_feedback.json", "model_comparisons.json"}
_DEEPEST_ARCHIVE = 3
_STREAM = "standard input"
_FAULTS: tuple[type[Exception], ...] = (InputError, *READ_ERRORS)


def read(source: str | os.PathLike[str] | BinaryIO, options: Options) -> Iterator[Item]:
    """The items of a file, an archive, a folder, a repository or a database."""
    if not isinstance(source, str | os.PathLike):
        return _guarded(_STREAM, partial(_read_stream, source, options))
    if isinstance(source, str) and re.match(r"[\w+]{2,}://", source):
        return read_database(source)
    path = Path(source).expanduser().resolve()
    if not str(source) or not os.path.exists(path):  # noqa: PTH110 (it never raises)
        raise InputError(f"There is no file or folder at {str(source)!r}. Check the path.")
    if path.is_dir() or options.format == "git":
        return _read_folder(path, options)
    dates = git.CommitDates(path)
    return _guarded(str(path), partial(_read_path, path, options, dates, is_named=True))


def _guarded(place: str, read_items: Callable[[], Iterator[Item]]) -> Iterator[Item]:
    """One unreadable file is reported, and the others are still read."""
    try:
        yield from read_items()
    except UnicodeDecodeError as error:
        cause = f"byte 0x{error.object[error.start]:02X} is not valid in the detected encoding"
        yield Skipped(place, f"{cause}, so the file was not read to its end; {ENCODING_ADVICE}")
    except _FAULTS as error:
        yield Skipped(place, getattr(error, "strerror", None) or str(error))


def _read_folder(folder: Path, options: Options) -> Iterator[Item]:
    is_history_only = options.format == "git" or git.is_git_folder(folder)
    has_history = (folder / ".git").exists() and options.format is None
    if is_history_only or has_history:
        yield from _guarded(str(folder), partial(git.read_history, folder))
    if is_history_only:
        return
    dates = git.CommitDates(folder)
    paths = list(_files_in(folder))
    is_program = has_history and any(
        isinstance(each, Path) and each.suffix in _CODE for each in paths
    )
    for path in paths:
        if isinstance(path, Skipped):
            yield path
        elif _is_hidden(path.relative_to(folder)):
            continue
        elif reason := _why_not_opened(path) or _why_not_followed(path, folder):
            yield Skipped(str(path), reason)
        elif is_program and not _is_documentation(path.relative_to(folder)):
            yield Skipped(str(path), "a program's data or samples are not read unless named")
        else:
            yield from _guarded(str(path), partial(_read_path, path, options, dates))


def _files_in(folder: Path) -> Iterator[Path | Skipped]:
    if (folder / ".git").exists():
        with suppress(InputError):  # already reported, with the history
            yield from git.unignored_files(folder)
            return
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not _is_hidden(PurePath(name)))
        yield from (Path(parent, name) for name in sorted(names))
    yield from (Skipped(error.filename, str(error.strerror)) for error in errors)


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith(".") or part in _TOOL_FOLDERS for part in path.parts)


def _is_documentation(path: PurePath) -> bool:
    folders, suffix = {part.lower() for part in path.parent.parts}, path.suffix.lower()
    is_note = suffix == ".txt" and not _NOTES.isdisjoint(folders or [path.stem.lower()])
    return (suffix in _DOCUMENTS or is_note) and _SAMPLE_FOLDERS.isdisjoint(folders)


def _why_not_opened(path: PurePath) -> str | None:
    if path.name in _EXPORT_SIDE_FILES:
        return "it holds an export's ratings, not conversations"
    if PurePath(path.name.removesuffix(".gz")).suffix.lower() not in _SUFFIXES:
        return "not a kind of file that is read unless it is named"
    return None


def _why_not_followed(path: Path, folder: Path) -> str | None:
    if not path.is_file():
        return "not a regular file"
    return None if path.resolve().is_relative_to(folder) else "a link that leaves the folder"


def _read_stream(stream: BinaryIO, options: Options) -> Iterator[Item]:
    """Readers go over a file more than once, so a stream is saved for as long as they need it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stream")
        with path.open("w+b") as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            # Named by its content, so that one stream is never taken for an edit of another.
            name = f"stream:{file_digest(copy, 'sha256').hexdigest()[:12]}"
        file = File(name, lambda: path.open("rb"), datetime.now(UTC), options)
        yield from _read_file(file, depth=0, is_named=True)


def _read_path(
    path: Path, options: Options, dates: git.CommitDates, *, is_named: bool = False
) -> Iterator[Item]:
    if not path.is_file():
        raise InputError("a pipe or a device is read only as standard input: use -")
    modified = dates.of(path) or checks.unix_time(int(path.stat().st_mtime))
    file = File(str(path), lambda: path.open("rb"), modified, options)
    if file.first_bytes.startswith(b"SQLite format 3\0"):
        return read_sqlite(path)
    return _read_file(file, depth=0, is_named=is_named)


def _read_file(file: File, depth: int, *, is_named: bool = False) -> Iterator[Item]:
    is_zip = file.first_bytes.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    if not is_zip and not file.first_bytes.startswith(b"\x1f\x8b"):
        yield from with_repeats_numbered(reader_for(file, is_named=is_named)(file))
    elif depth == _DEEPEST_ARCHIVE:
        raise InputError(f"archives are nested over {_DEEPEST_ARCHIVE} deep; unpack it first")
    elif is_zip:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            yield from _read_zip(archive, file, depth + 1)
    else:
        yield from _read_file(
            replace(file, open=partial(_gunzip, file)), depth + 1, is_named=is_named
        )


def _gunzip(file: File) -> IO[bytes]:
    packed = file.open()
    stream = gzip.GzipFile(fileobj=packed)
    stream.myfileobj = cast("FileIO", packed)  # so that closing the one closes the other
    return cast("IO[bytes]", stream)


def _read_zip(archive: zipfile.ZipFile, outer: File, depth: int) -> Iterator[Item]:
    members = [info for info in archive.infolist() if not info.is_dir()]
    if "[Content_Types].xml" in archive.namelist():
        raise InputError("Office files are not read; save it as CSV, Markdown or text")
    for info in sorted(members, key=lambda info: info.filename):
        name = f"{outer.name}/{info.filename}"
        if _is_hidden(PurePath(info.filename)):
            continue
        if reason := _why_not_opened(PurePath(info.filename)):
            yield Skipped(name, reason)
        elif info.flag_bits & 1:
            yield Skipped(name, "it is encrypted; unpack the archive first")
        else:
            modified = outer.modified
            with suppress(ValueError):
                modified = datetime(*info.date_time)
            file = File(name, partial(archive.open, info), modified, outer.options)
            yield from _guarded(name, partial(_read_file, file, depth))
