"""Choose the reader for a text file, from how the text starts and from the file's extension."""

import re

from ecphora.errors import InputError
from ecphora.importers import chats, documents, notes, records, schemas, transcripts
from ecphora.importers.exports import is_export, read_export
from ecphora.importers.files import File, Format
from ecphora.importers.json_values import is_json_lines
from ecphora.importers.records.tables import looks_like_table

# Within a syntax, the particular formats come before the one that takes any file.
FORMATS = [
    *transcripts.FORMATS,
    *chats.FORMATS,
    *records.FORMATS,
    *schemas.FORMATS,
    *documents.FORMATS,
    *notes.FORMATS,
]
_EXPORT = Format("ecphora", "json", lambda file: is_export(file.head), read_export)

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


def binary_format(file: File) -> Format | None:
    """The format of a file that is neither text nor a plain archive."""
    return _first_match(file, "binary")


def text_format(file: File, *, is_named_by_user: bool) -> Format:
    """The format of a text file.

    An Ecphora export can add pinned memories and goals, which steer an agent. So it is loaded only
    if the user gave its own path, and not if it is found in an imported folder or archive.
    """
    if _EXPORT.matches(file):
        if is_named_by_user:
            return _EXPORT
        raise InputError("it is an Ecphora export, which is loaded only when it is the file named")
    if chosen := file.options.format:
        return _first_match(file, chosen) or next(one for one in FORMATS if one.name == chosen)
    found = _first_match(file, "signed") or _first_match(file, _detect_syntax(file))
    assert found
    return found


def _first_match(file: File, syntax: str) -> Format | None:
    return next((one for one in FORMATS if one.syntax == syntax and one.matches(file)), None)


def _detect_syntax(file: File) -> str:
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
    return len(binary_chars) > _MAX_BINARY_CHARS
