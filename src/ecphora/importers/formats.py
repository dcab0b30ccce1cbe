"""Choose the reader for a text file, from how the text starts and from the file's extension."""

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

READERS: dict[str, Reader] = {
    "json": read_json,
    "csv": read_table,
    "sql": read_ddl,
    "text": read_document,
}

# The start of a JSON object or list, such as `{"a"`, `[{` or `["a",`, but not a Markdown "[link]".
_JSON_START = re.compile(r'[\s\ufeff]*(?:\{\s*["}]|\[\s*(?:[{\]]|"[^\n]*"\s*[,\]]|\[\s*[{\["]))')
# A text that is one Markdown code block, as when JSON is copied from a chat. The closing ``` is
# optional, because only the start of the file is examined.
_SINGLE_CODE_BLOCK = re.compile(r"\s*+```\w*+\n(?P<code>(?>(?:(?!```).*+\n?)*))(?:```\s*+)?")
# An SQL comment, or a keyword that a script or dump usually starts with.
_SQL_START = re.compile(
    r"\s*(?:--|/\*|(?:CREATE|DROP|SET|USE|BEGIN|PRAGMA|ALTER|START)\b)", re.IGNORECASE
)
# "CREATE TABLE name (" at the start of a line.
_CREATE_TABLE = re.compile(
    r"^[ \t]*CREATE\s+TABLE\s[^\n(]{1,200}\s*\(", re.IGNORECASE | re.MULTILINE
)
# Control characters that are common in binary files and rare in text.
_BINARY_CHAR = re.compile(r"[\0-\x06]")
_MAX_BINARY_CHARS = 3  # allowed within the first _BINARY_SEARCH_CHARS of a text file
_BINARY_SEARCH_CHARS = 1000


def reader_for(file: File, *, is_named_by_user: bool) -> Reader:
    """The function that turns this file into items.

    An Ecphora export can add pinned memories and goals, which steer an agent. So it is loaded only
    if the user gave its own path, and not if it is found in an imported folder or archive.
    """
    if not is_export(file.head):
        return READERS[file.options.format or _detect_format(file)]
    if not is_named_by_user:
        raise InputError("it is an Ecphora export, which is loaded only when it is the file named")
    return read_export


def _detect_format(file: File) -> str:
    head = file.head
    if _is_binary(head):
        raise InputError("it is not text; save it as Markdown, text, CSV or JSON")
    is_markup = file.suffix in (".md", ".markdown", ".mdx", ".rst")
    if not is_markup and (code_block := _SINGLE_CODE_BLOCK.fullmatch(head)):
        head = code_block["code"]
    if _JSON_START.match(head):
        return "json"
    is_prose = is_markup or "```" in head  # prose may quote JSON or SQL without being either
    if is_json_lines(head) and not is_prose:
        return "json"
    is_sql = _SQL_START.match(head) and _CREATE_TABLE.search(head) and not is_prose
    if is_sql or file.suffix in (".sql", ".ddl"):
        return "sql"
    if head.strip() and file.suffix in (".json", ".jsonl", ".ndjson"):
        return "json"  # broken JSON should be reported, rather than imported as prose
    return "csv" if looks_like_table(file) else "text"


def _is_binary(head: str) -> bool:
    binary_chars = _BINARY_CHAR.findall(head, 0, _BINARY_SEARCH_CHARS)
    return head.startswith("%PDF-") or len(binary_chars) > _MAX_BINARY_CHARS
