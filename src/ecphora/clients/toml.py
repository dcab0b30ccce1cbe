"""Edit TOML with tomlkit, keeping the user's comments, layout and line ends.

A path is the keys that lead to a value. The functions match those of `jsonc`. Adding a table
inside an inline table gives invalid TOML, which `SettingsFile` notices and refuses.
"""

import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.items import Comment, Item, Table, Whitespace

from ecphora.clients.jsonc import Keys, newline_of

# Reading uses tomllib, so that tomlkit's edits are checked by an independent parser.
loads = tomllib.loads

# A temporary line that shows where a table's header was removed. Valid TOML never contains a NUL.
_REMOVED_MARKER = "\0\n"
_MARKER_AND_BLANK_LINE_ABOVE = re.compile(rf"(?:^[ \t]*\r?\n)?{_REMOVED_MARKER}", re.MULTILINE)


def put(text: str, path: Keys, value: str | list[str]) -> str:
    """Set a value in a table. A table that is new is added at the end of the text."""
    newline = newline_of(text)
    if text and not text.endswith("\n"):
        text += newline
    document = tomlkit.parse(text)
    table: Any = document
    for key in path[:-1]:
        if key not in table:
            # Append the table as text. tomlkit would insert it after its sibling tables, and that
            # can separate the next table from the comment above it.
            blank_line = newline if text else ""
            return text + blank_line + _new_table(path, value).replace("\n", newline)
        table = table[key]
    item = tomlkit.item(value)
    item.trivia.trail = newline
    table[path[-1]] = item
    return document.as_string()


def with_first_line(text: str, line: str) -> str:
    """Only a "#:schema" comment stays ahead of it, since editors look for that at the top."""
    offset = text.find("\n") + 1 if text.startswith("#:schema") else 0
    return text[:offset] + line + newline_of(text) + text[offset:]


def remove(text: str, path: Keys) -> str:
    """Remove a table, its subtables and the blank line above it.

    Lines of comment are kept. tomlkit counts every line up to the next header as part of a table,
    so a plain `del` would also delete the comment that describes the next table.
    """
    document = tomlkit.parse(text)
    _replace_with_comments(document, path)
    return _MARKER_AND_BLANK_LINE_ABOVE.sub("", document.as_string())


def _new_table(path: Keys, value: Any) -> str:
    """The TOML of a table that holds one value: "[a.b]" and "c = 1" for the path a, b, c."""
    for key in reversed(path):
        value = {key: value}
    return tomlkit.dumps(value)


def _replace_with_comments(container: Container, path: Keys) -> None:
    # A key occurs several times in `body` if its subtables are spread over the file.
    for index, (key, item) in enumerate(container.body):
        if key is None or key.key != path[0]:
            continue
        if len(path) == 1:
            # A Whitespace item is written out verbatim, whatever text it holds.
            container.body[index] = (None, Whitespace(_comments_and_blank_lines(item)))
        elif isinstance(item, Table):
            _replace_with_comments(item.value, path[1:])


def _comments_and_blank_lines(item: Item) -> str:
    """The comments and blank lines of a removed item, with a marker for each table header."""
    if isinstance(item, Comment | Whitespace):
        return item.as_string()
    if not isinstance(item, Table):
        return ""
    # A "super table" is the implicit `a` of `[a.b]`, and has no header.
    marker = "" if item.is_super_table() else _REMOVED_MARKER
    return marker + "".join(_comments_and_blank_lines(child) for _, child in item.value.body)
