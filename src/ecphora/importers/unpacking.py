"""The limits on unpacking, by which a small archive that holds gigabytes is refused at once."""

import zipfile
from contextlib import suppress

from ecphora.errors import InputError
from ecphora.importers.files import READ_ERRORS, File

_MAX_DEPTH = 3  # archives inside archives
# An archive and those inside it may unpack to this many times its size, plus the allowance. Text
# packs about 5 to 1, and a repetitive log about 50 to 1.
_MAX_RATIO = 200
_ALLOWANCE_BYTES = 32_000_000
_CHUNK_BYTES = 1 << 20
_ENCRYPTED_FLAG = 1


class Unpacking:
    """What may still be unpacked from one file on disk."""

    def __init__(self, size_on_disk: int) -> None:
        self._admitted: set[zipfile.ZipInfo] = set()
        self._room = _ALLOWANCE_BYTES + _MAX_RATIO * size_on_disk

    def check_depth(self, depth: int) -> None:
        if depth == _MAX_DEPTH:
            raise InputError(f"archives are nested over {_MAX_DEPTH} deep; unpack it first")

    def admit_member(self, member: zipfile.ZipInfo) -> None:
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise InputError("it is encrypted; unpack the archive first")
        # With any other method, Python unpacks without a bound, whatever size the archive states.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                "it is packed by another method than Deflate; unpack the archive first"
            )
        if member not in self._admitted:  # a reader may look at its neighbours again and again
            self._take(member.file_size)
            self._admitted.add(member)

    def admit_stream(self, unpacked: File) -> None:
        """A gzip file states no size that can be trusted, so it is measured."""
        size = 0
        with suppress(*READ_ERRORS), unpacked.open() as stream:  # its reader reports any damage
            while size <= self._room and (chunk := stream.read(_CHUNK_BYTES)):
                size += len(chunk)
        self._take(size)

    def _take(self, size: int) -> None:
        if size > self._room:
            raise InputError(
                f"it unpacks to over {_MAX_RATIO} times the archive's size; unpack it first"
            )
        self._room -= size
