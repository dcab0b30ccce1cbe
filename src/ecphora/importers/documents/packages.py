"""Read the XML files in the archive that an Office document is, within a limit of size."""

import io
import posixpath
import zipfile
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ecphora.errors import InputError

_MAX_UNPACKED_BYTES = 50_000_000  # of the parts that hold text


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._unpacked_bytes = 0
        self.names = self._archive.namelist()
        self.main_name = next(iter(self.targets("", "officeDocument")), "word/document.xml")

    def part(self, name: str) -> Element:
        """A file's root element, which is empty if there is no such file."""
        return _parse_xml(self.read(name)) if name in self._archive.NameToInfo else Element("")

    def read(self, name: str) -> bytes:
        info = self._archive.getinfo(name)
        self._unpacked_bytes += info.file_size
        if self._unpacked_bytes > _MAX_UNPACKED_BYTES:
            limit = f"{_MAX_UNPACKED_BYTES // 10**6} MB"
            raise InputError(f"its text unpacks to over {limit}, which is the limit; split it")
        with self._archive.open(info) as stream:
            return stream.read(info.file_size)  # never more than it says

    def relationships(self, name: str) -> Element:
        folder, base = posixpath.split(name)
        return self.part(posixpath.join(folder, "_rels", f"{base}.rels"))

    def targets(self, name: str, kind: str) -> list[str]:
        """The names of the parts of one kind, such as "header", that a part refers to."""
        folder = "/" + posixpath.dirname(name)
        return [
            posixpath.normpath(posixpath.join(folder, one.get("Target", ""))).lstrip("/")
            for one in self.relationships(name)
            if one.get("Type", "").endswith(f"/{kind}")
        ]

    def parts(self, kind: str) -> list[Element]:
        return [self.part(name) for name in self.targets(self.main_name, kind)]


def _parse_xml(data: bytes) -> Element:
    def start(tag: str, attributes: dict[str, str]) -> None:
        builder.start(local(tag), {local(name): value for name, value in attributes.items()})

    def local(name: str) -> str:
        return name.rpartition(":")[2]

    def refuse(*_: object) -> NoReturn:
        raise InputError("it declares XML entities, which Word never does; save it again in Word")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: builder.end(local(tag))
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = refuse
    parser.Parse(data, True)
    return builder.close()
