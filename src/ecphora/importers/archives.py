"""Pass a file to its reader, or each file in it if it is a zip or gzip file.

An archive is recognized by its first bytes, whatever its name is.
"""

import gzip
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from io import FileIO
from pathlib import PurePath
from typing import IO, cast

from ecphora.importers.damage import skip_on_error
from ecphora.importers.files import File
from ecphora.importers.formats import binary_format, text_format
from ecphora.importers.items import FileStart, FolderEnd, FolderStart, Item, Skipped
from ecphora.importers.notes.titles import namesakes
from ecphora.importers.repeats import with_repeats_numbered
from ecphora.importers.selection import (
    HIDDEN,
    is_hidden,
    skip_reason_by_name,
)
from ecphora.importers.transcripts.homes import ClientFiles
from ecphora.importers.unpacking import Unpacking

_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # the second starts an empty archive
_GZIP_SIGNATURE = b"\x1f\x8b"


def read_file(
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
        yield from read_file(decompressed, unpacking, depth + 1, is_named_by_user=is_named_by_user)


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
        return read_file(_member(archive, archive_file, unpacking, info), unpacking, depth)

    members = [info for info in archive.infolist() if not info.filename.endswith("/")]
    if not members:
        return
    yield FolderStart(archive_file.name, frozenset(info.filename for info in members))
    checksums = {f"{archive_file.name}/{info.filename}": info.CRC for info in members}
    archive_file.options.namesakes.update(namesakes(checksums, checksums.get))
    clients = ClientFiles(PurePath(), [PurePath(info.filename) for info in members])
    for info in sorted(members, key=lambda info: info.filename):
        name, path = f"{archive_file.name}/{info.filename}", PurePath(info.filename)
        if not_read := clients.reason_not_to_read(path, name):
            yield not_read
        elif is_hidden(path) and not clients.is_wanted(path):
            yield HIDDEN
        elif reason := skip_reason_by_name(path, clients):
            yield Skipped(name, reason)
        else:
            yield from skip_on_error(name, partial(read_member, info))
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
