"""Edit JSON that may hold comments and trailing commas, leaving every other byte as it was.

A path is the keys and list positions that lead to a value. Bad text raises `ValueError`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Keys = Sequence[str | int]

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/))*")
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_decoder = json.JSONDecoder()


@dataclass
class _Node:
    """A value and its place in the text."""

    value: Any
    start: int
    end: int
    lead: int = 0  # where its key starts, or the value itself in a list
    comma: int | None = None  # where the comma after it is
    children: dict[str | int, "_Node"] = field(default_factory=dict)


def loads(text: str) -> Any:
    return _parse(text).value


def put(text: str, path: Keys, value: Any) -> str:
    """Set a value, making the objects that lead to it. The position after a list's end appends."""
    node = _parse(text)
    for depth, step in enumerate(path):
        if step not in node.children:
            for inner in reversed(path[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            return _add(text, node, step, value)
        node = node.children[step]
    return text[: node.start] + _dumps(text, value, _margin(text, node.lead)) + text[node.end :]


def remove(text: str, path: Keys) -> str:
    """Take a value out, with its key and its comma."""
    parent = _parse(text)
    for step in path[:-1]:
        parent = parent.children[step]
    node = parent.children.pop(path[-1])
    if node.comma is not None:
        text = text[: node.comma] + text[node.comma + 1 :]
    before, after = text[: node.lead], text[node.end :]
    above = before.rstrip(" \t").removesuffix("\n").removesuffix("\r")
    ends = [child.end for child in parent.children.values() if child.end <= node.lead]
    follows_comment = "//" in above[max(ends, default=parent.start) :]
    if after.lstrip(" \t").startswith(("\r", "\n")) or not follows_comment:
        before = above
    if not parent.children and not before[parent.start + 1 :].strip():
        is_bare = after.lstrip().startswith(("}", "]"))
        return before.rstrip() + after.lstrip() if is_bare else before + after
    if parent.children and node.comma is None:
        comma = max(child.comma or 0 for child in parent.children.values())
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _add(text: str, parent: _Node, key: str | int, value: Any) -> str:
    outer = _margin(text, parent.start)
    margin = outer + _indent(text)
    last = max(parent.children.values(), key=lambda child: child.end, default=None)
    if last and "\n" in text[parent.start : last.lead]:
        margin = _margin(text, last.lead)
    name = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    line = f"{_newline(text)}{margin}{name}{_dumps(text, value, margin)}"
    if last is None:
        inside = text[parent.start + 1 : parent.end - 1].rstrip()
        closing = _newline(text) + outer + text[parent.end - 1 :]
        return text[: parent.start + 1] + inside + line + closing
    if last.comma is not None:  # the file is written with trailing commas
        place = _skip(_REST_OF_LINE, text, last.comma + 1)
        return f"{text[:place]}{line},{text[place:]}"
    place = _skip(_REST_OF_LINE, text, last.end)
    return f"{text[: last.end]},{text[last.end : place]}{line}{text[place:]}"


def _dumps(text: str, value: Any, margin: str) -> str:
    lines = json.dumps(value, indent=_indent(text), ensure_ascii=False)
    return lines.replace("\n", _newline(text) + margin)


def _indent(text: str) -> str:
    found = _INDENT.search(text)
    return found[1] if found else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _margin(text: str, place: int) -> str:
    line = text[text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip(pattern: re.Pattern[str], text: str, place: int) -> int:
    found = pattern.match(text, place)
    return found.end() if found else place


def _parse(text: str) -> _Node:
    try:
        root = _value(text, _skip(_GAP, text, 0))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if (end := _skip(_GAP, text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return root


def _value(text: str, start: int) -> _Node:
    if not text.startswith(("{", "["), start):
        value, end = _decoder.raw_decode(text, start)
        return _Node(value, start, end)
    node = _Node(None, start, start)
    node.children = dict(_members(text, node))
    values = {key: child.value for key, child in node.children.items()}
    node.value = values if text[start] == "{" else list(values.values())
    return node


def _members(text: str, parent: _Node) -> Iterator[tuple[str | int, _Node]]:
    """The members of an object or a list. It sets the parent's end when it gets there."""
    closer = "}" if text[parent.start] == "{" else "]"
    place = _skip(_GAP, text, parent.start + 1)
    position = 0
    while not text.startswith(closer, place):
        key, start = _key(text, place) if closer == "}" else (position, place)
        child = _value(text, start)
        child.lead = place
        place = _skip(_GAP, text, child.end)
        if text.startswith(",", place):
            child.comma = place
            place = _skip(_GAP, text, place + 1)
        elif not text.startswith(closer, place):
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, place)
        position += 1
        yield key, child
    parent.end = place + 1


def _key(text: str, place: int) -> tuple[str, int]:
    if not text.startswith('"', place):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, place)
    key, end = _decoder.raw_decode(text, place)
    colon = _skip(_GAP, text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _skip(_GAP, text, colon + 1)
