"""Tell the format of a text file from how it starts."""

import re
from collections.abc import Callable, Iterator

from ecphora.errors import InputError
from ecphora.importers.ddl import read_ddl
from ecphora.importers.documents import read_document
from ecphora.importers.exports import is_export, read_export
from ecphora.importers.files import File
from ecphora.importers.items import Item
from ecphora.importers.json_values import is_json_lines
from ecphora.importers.messages import read_json
from ecphora.importers.tables import looks_like_table, read_table

Reader = Callable[[File], Iterator[Item]]

_JSON = re.compile(r'[\s\ufeff]*(?:\{\s*["}]|\[\s*(?:[{\]]|"[^\n]*"\s*[,\]]|\[\s*[{\["]))')
# Copied from a chat: one code block, whose end may lie beyond what has been read.
_FENCED = re.compile(r"\s*+```\w*+\n(?P<code>(?>(?:(?!```).*+\n?)*))(?:```\s*+)?")
_SQL_OPENING = re.compile(
    r"\s*(?:--|/\*|(?:CREATE|DROP|SET|USE|BEGIN|PRAGMA|ALTER|START)\b)", re.IGNORECASE
)
_CREATE_TABLE = re.compile(
    r"^[ \t]*CREATE\s+TABLE\s[^\n(]{1,200}\s*\(", re.IGNORECASE | re.MULTILINE
)
_CONTROL = re.compile(r"[\0-\x06]")

READERS: dict[str, Reader] = {
    "json": read_json,
    "csv": read_table,
    "sql": read_ddl,
    "text": read_document,
}


def reader_for(file: File, *, is_named: bool) -> Reader:
    """An export can install pins and goals, so one that only lies in a folder is not loaded."""
    if not is_export(file.head):
        return READERS[file.options.format or _format_of(file)]
    if not is_named:
        raise InputError("it is an Ecphora export, which is loaded only when it is the file named")
    return read_export


def _format_of(file: File) -> str:
    head = file.head
    if head.startswith("%PDF-") or len(_CONTROL.findall(head, 0, 1000)) > 3:
        raise InputError("it is not text; save it as Markdown, text, CSV or JSON")
    is_markup = file.suffix in (".md", ".markdown", ".mdx", ".rst")
    if not is_markup and (fenced := _FENCED.fullmatch(head)):
        head = fenced["code"]
    if _JSON.match(head):
        return "json"
    is_prose = is_markup or "```" in head
    if is_json_lines(head) and not is_prose:
        return "json"
    is_sql = _SQL_OPENING.match(head) and _CREATE_TABLE.search(head) and not is_prose
    if is_sql or file.suffix in (".sql", ".ddl"):
        return "sql"
    if head.strip() and file.suffix in (".json", ".jsonl", ".ndjson"):
        return "json"  # so that the fault is named, and the file not taken for prose
    return "csv" if looks_like_table(file) else "text"
