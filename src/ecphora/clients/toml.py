"""Edit TOML a statement at a time, leaving every other line as it was.

It can't reach into an inline table, so its caller checks what the result means.
"""

import json
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]

loads = tomllib.loads


class _Statement(NamedTuple):
    text: str
    path: tuple[str | int, ...] = ()  # what it defines; nothing, for a comment or a blank line


def put(text: str, path: Keys, value: str | list[str]) -> str:
    """Set a value in a table, which is added at the end if it is new."""
    newline = "\r\n" if "\r\n" in text else "\n"
    line = f"{path[-1]} = {json.dumps(value, ensure_ascii=False)}{newline}"
    if text and not text.endswith("\n"):
        text += newline
    statements = list(_statements(text))
    pieces, paths = [each.text for each in statements], [each.path for each in statements]
    table = tuple(path[:-1])
    if tuple(path) in paths:
        pieces[paths.index(tuple(path))] = line
    elif table in paths:
        place = paths.index(table) + 1
        while place < len(paths) and paths[place] and not _is_header(pieces[place]):
            place += 1
        pieces.insert(place, line)
    else:
        pieces += [newline if text else "", f"[{'.'.join(map(str, table))}]{newline}", line]
    return "".join(pieces)


def remove(text: str, path: Keys) -> str:
    """Take out a table and all below it. Its comments stay: they may be about what follows."""
    kept: list[str] = []
    for statement in _statements(text):
        if statement.path[: len(path)] != tuple(path):
            kept.append(statement.text)
        elif _is_header(statement.text) and kept and not kept[-1].strip():
            kept.pop()
    return "".join(kept)


def _statements(text: str) -> Iterator[_Statement]:
    """A statement is the fewest lines that parse on their own."""
    table: tuple[str, ...] = ()
    lines = ""
    *whole_lines, last = text.split("\n")
    for line in [*(f"{line}\n" for line in whole_lines), last]:
        lines += line
        try:
            keys = _keys(loads(lines))
        except tomllib.TOMLDecodeError:
            continue
        if _is_header(lines):
            table = keys
            yield _Statement(lines, table)
        elif lines:
            yield _Statement(lines, table + keys if keys else ())
        lines = ""


def _keys(value: Any) -> tuple[str, ...]:
    if not isinstance(value, dict) or len(value) != 1:
        return ()
    [(key, inner)] = value.items()
    return (key, *_keys(inner))


def _is_header(statement: str) -> bool:
    return statement.lstrip().startswith("[")
