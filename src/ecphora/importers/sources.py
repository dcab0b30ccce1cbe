"""Find the files to import in a folder, an archive or a repository, and pass each to its reader.

Archives and SQLite files are recognized by their first bytes, whatever their names are.
"""

import gzip
import os
import posixpath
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
from ecphora.importers.files import ENCODING_ADVICE, READ_ERRORS, File
from ecphora.importers.formats import FORMATS, binary_format, text_format
from ecphora.importers.history import git
from ecphora.importers.items import FileStart, FolderEnd, FolderStart, Item, Options, Skipped
from ecphora.importers.repeats import with_repeats_numbered
from ecphora.importers.schemas.databases import is_database_url, read_database
from ecphora.importers.transcripts.homes import HIDDEN_HOMES, ClientFiles
from ecphora.importers.unpacking import Unpacking
from ecphora.language.grammar import word_set

# In a folder or an archive, only files with these extensions are opened.
_IMPORTED_SUFFIXES = word_set(
    ".md .markdown .mdx .txt .text .rst .json .jsonl .ndjson .csv .tsv .sql .ddl .zip"
).union(*(one.suffixes for one in FORMATS))
# Folders that tools generate. They are skipped like hidden folders.
_GENERATED_FOLDERS = {"node_modules", "__pycache__", "__MACOSX", "site-packages"}

# From a repository that holds source code, only documentation is imported. Its JSON and CSV files
# are usually settings or test data, which would become false memories.
_SOURCE_CODE_SUFFIXES = word_set(
    ".py .js .jsx .ts .tsx .go .rs .java .kt .rb .php .c .cc .cpp .cs .swift .ex .dart"
)
_DOCUMENTATION_SUFFIXES = word_set(".md .markdown .mdx .rst .sql .ddl")
# A ".txt" file counts as documentation if a folder in its path has one of these names, as in
# "docs/setup.txt". A top-level file counts if its own name is one of these: "README.txt" does, and
# "requirements.txt" doesn't.
_DOCUMENTATION_NAMES = word_set("doc docs notes readme")
_TEST_AND_VENDOR_FOLDERS = word_set(
    "test tests __tests__ testdata fixtures __fixtures__ samples vendor third_party"
)

_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # the second starts an empty archive
_GZIP_SIGNATURE = b"\x1f\x8b"
_SKIPPABLE_ERRORS: tuple[type[Exception], ...] = (InputError, *READ_ERRORS)
# Damage can make a parser raise anything. The tests empty this, so that no fault hides behind it.
UNFORESEEN_ERRORS: tuple[type[Exception], ...] = (Exception,)


def read_source(source: str | os.PathLike[str] | BinaryIO, options: Options) -> Iterator[Item]:
    """The items of a file, an archive, a folder, a repository or a database."""
    if not isinstance(source, str | os.PathLike):
        return _skip_on_error("standard input", partial(_read_stream, source, options))
    if isinstance(source, str) and is_database_url(source):
        return read_database(source)
    path = Path(source).expanduser().resolve()
    if not str(source) or not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
        raise InputError(f"There is no file or folder at {str(source)!r}. Check the path.")
    if path.is_dir() or options.format == "git":
        return _read_folder(path, options)
    dates = git.CommitDates(path)
    return _skip_on_error(
        str(path), partial(_read_path, path, path.parent, options, dates, is_named_by_user=True)
    )


def _skip_on_error(place: str, read_items: Callable[[], Iterator[Item]]) -> Iterator[Item]:
    """The items of one file. An error becomes a `Skipped` item, so that the import goes on."""
    try:
        yield from read_items()
    except UnicodeDecodeError as error:
        cause = f"byte 0x{error.object[error.start]:02X} is not valid in the detected encoding"
        yield Skipped(place, f"{cause}, so the file was not read to its end; {ENCODING_ADVICE}")
    except MemoryError:
        yield Skipped(place, "there is not enough memory to read it to its end")
    except _SKIPPABLE_ERRORS as error:
        yield Skipped(place, getattr(error, "strerror", None) or str(error))
    except UNFORESEEN_ERRORS as error:
        yield Skipped(place, f"its reader failed on it ({type(error).__name__}: {error!s:.200})")


def _read_folder(folder: Path, options: Options) -> Iterator[Item]:
    is_history_only = options.format == "git" or git.is_git_folder(folder)
    has_history = _is_repository(folder) and options.format is None
    if is_history_only or has_history:
        yield FileStart(str(folder), "git")
        yield from _skip_on_error(str(folder), partial(git.read_history, folder))
    if is_history_only:
        return
    dates = git.CommitDates(folder)
    paths = list(_files_in(folder))
    clients = ClientFiles(folder, [path for path in paths if isinstance(path, Path)])
    is_code_repository = has_history and any(
        isinstance(path, Path) and path.suffix in _SOURCE_CODE_SUFFIXES for path in paths
    )
    paths = [
        path
        for path in paths
        if isinstance(path, Skipped) or not _is_hidden(path.relative_to(folder))
    ]
    if not paths:
        return  # its documents are not taken for deleted: it may be where a drive is mounted
    yield FolderStart(str(folder))
    for path in paths:
        if isinstance(path, Skipped):
            yield path
        elif not_read := clients.reason_not_to_read(path, str(path)):
            yield not_read
        elif reason := _skip_reason_by_name(path, clients) or _skip_reason_on_disk(path, folder):
            yield Skipped(str(path), reason)
        elif is_code_repository and not _is_documentation(path.relative_to(folder)):
            yield Skipped(str(path), "a program's data or samples are not read unless named")
        else:
            yield from _skip_on_error(str(path), partial(_read_path, path, folder, options, dates))
    yield FolderEnd(str(folder))


def _is_repository(folder: Path) -> bool:
    """A client's home may be in git for its settings, which then ignores its transcripts."""
    return (folder / ".git").exists() and folder.name not in HIDDEN_HOMES


def _files_in(folder: Path) -> Iterator[Path | Skipped]:
    """The files under a folder, and a `Skipped` for each subfolder that can't be listed."""
    if _is_repository(folder):
        with suppress(InputError):  # git failed, so the folder is walked instead
            yield from git.unignored_files(folder)
            return
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not _is_hidden(PurePath(name)))
        yield from (Path(parent, name) for name in sorted(names))
    yield from (Skipped(error.filename, str(error.strerror)) for error in errors)


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith(".") or part in _GENERATED_FOLDERS for part in path.parts)


def _is_documentation(path: PurePath) -> bool:
    """Whether a file is documentation, judging by its path inside a repository."""
    folders = {part.lower() for part in path.parent.parts}
    if folders & _TEST_AND_VENDOR_FOLDERS:
        return False
    if path.suffix.lower() == ".txt":
        return not _DOCUMENTATION_NAMES.isdisjoint(folders or [path.stem.lower()])
    return path.suffix.lower() in _DOCUMENTATION_SUFFIXES


def _skip_reason_by_name(path: PurePath, clients: ClientFiles) -> str | None:
    if clients.is_wanted(path):
        return None
    if PurePath(path.name.removesuffix(".gz")).suffix.lower() not in _IMPORTED_SUFFIXES:
        return "not a kind of file that is read unless it is named"
    return None


def _skip_reason_on_disk(path: Path, folder: Path) -> str | None:
    if not path.is_file():
        return "not a regular file"
    return None if path.resolve().is_relative_to(folder) else "a link that leaves the folder"


def _read_stream(stream: BinaryIO, options: Options) -> Iterator[Item]:
    """Read a stream through a temporary copy, since readers open a file several times."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stream")
        with path.open("w+b") as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            # The name is a hash of the content. With one name for all streams, each import would
            # count as an edit of the previous one, and supersede its sections.
            name = f"stream:{file_digest(copy, 'sha256').hexdigest()[:12]}"
        file = File(name, lambda: path.open("rb"), datetime.now(UTC), options, path)
        yield from _read_file(file, Unpacking(file), depth=0, is_named_by_user=True)


def _read_path(
    path: Path,
    folder: Path,
    options: Options,
    dates: git.CommitDates,
    *,
    is_named_by_user: bool = False,
) -> Iterator[Item]:
    """`folder` is the one that is being imported."""
    if not path.is_file():
        raise InputError("a pipe or a device is read only as standard input: use -")
    modified = dates.last_commit_date(path) or checks.unix_time(int(path.stat().st_mtime))

    def nearby(relative_path: str) -> File | None:
        other = Path(os.path.normpath(path.parent / relative_path))
        return None if _skip_reason_on_disk(other, folder) else file_at(other)

    def file_at(path: Path) -> File:
        return File(str(path), lambda: path.open("rb"), modified, options, path, nearby)

    file = file_at(path)
    return _read_file(file, Unpacking(file), depth=0, is_named_by_user=is_named_by_user)


def _read_file(
    file: File, unpacking: Unpacking, depth: int, *, is_named_by_user: bool = False
) -> Iterator[Item]:
    """The items of a file or an archive. `depth` counts the archives around it."""
    is_zip = file.first_bytes.startswith(_ZIP_SIGNATURES)
    is_gzip = file.first_bytes.startswith(_GZIP_SIGNATURE)
    format = binary_format(file)
    if format or not (is_zip or is_gzip):
        format = format or text_format(file, is_named_by_user=is_named_by_user)
        yield FileStart(file.name, format.name)
        yield from with_repeats_numbered(format.read(file))
        return
    unpacking.check_depth(depth)
    if is_zip:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            yield from _read_zip(archive, file, unpacking, depth + 1)
    else:
        decompressed = replace(file, open=partial(_gunzip, file), path=None)
        unpacking.admit_stream(decompressed)
        yield from _read_file(decompressed, unpacking, depth + 1, is_named_by_user=is_named_by_user)


def _gunzip(file: File) -> IO[bytes]:
    compressed = file.open()
    stream = gzip.GzipFile(fileobj=compressed, mode="rb")
    # A GzipFile closes the file underneath it only if that file is its `myfileobj`.
    stream.myfileobj = cast("FileIO", compressed)
    return cast("IO[bytes]", stream)


def _read_zip(
    archive: zipfile.ZipFile, archive_file: File, unpacking: Unpacking, depth: int
) -> Iterator[Item]:
    def read_member(info: zipfile.ZipInfo) -> Iterator[Item]:
        return _read_file(_member(archive, archive_file, unpacking, info), unpacking, depth)

    members = [info for info in archive.infolist() if not info.filename.endswith("/")]
    if not members:
        return
    yield FolderStart(archive_file.name, frozenset(info.filename for info in members))
    clients = ClientFiles(PurePath(), [PurePath(info.filename) for info in members])
    for info in sorted(members, key=lambda info: info.filename):
        name, path = f"{archive_file.name}/{info.filename}", PurePath(info.filename)
        if not_read := clients.reason_not_to_read(path, name):
            yield not_read
        elif _is_hidden(path) and not clients.is_wanted(path):
            continue
        elif reason := _skip_reason_by_name(path, clients):
            yield Skipped(name, reason)
        else:
            yield from _skip_on_error(name, partial(read_member, info))
    yield FolderEnd(archive_file.name)


def _member(
    archive: zipfile.ZipFile, archive_file: File, unpacking: Unpacking, info: zipfile.ZipInfo
) -> File:
    def nearby(relative_path: str) -> File | None:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(info.filename), relative_path))
        other = archive.NameToInfo.get(path)
        return _member(archive, archive_file, unpacking, other) if other else None

    unpacking.admit_member(info)
    modified = archive_file.modified
    with suppress(ValueError):
        modified = datetime(*info.date_time)
    name = f"{archive_file.name}/{info.filename}"
    return File(name, partial(archive.open, info), modified, archive_file.options, None, nearby)
