"""Edit JSON that may hold comments and trailing commas, leaving every other byte as it was.

A path is the keys and list positions that lead to a value. An offset is an index into the text.
Invalid text raises `ValueError`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Keys = Sequence[str | int]

_SPACE_AND_COMMENTS = re.compile(r"(?:[ \t\r\n]+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
# The comments that follow a value on the same line, with the spaces before them.
_TRAILING_COMMENTS = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/))*")
_INDENTED_KEY = re.compile(r'^([ \t]+)"', re.MULTILINE)
_decoder = json.JSONDecoder()


@dataclass
class _Node:
    """A parsed value, with its offsets in the text."""

    value: Any
    start: int
    end: int
    member_start: int = 0  # the offset of the value's key; in a list, the same as `start`
    comma: int | None = None  # the offset of the comma after the value, if there is one
    children: dict[str | int, "_Node"] = field(default_factory=dict)  # by key or list position


def loads(text: str) -> Any:
    return _parse(text).value


def put(text: str, path: Keys, value: Any) -> str:
    """Set a value, creating any missing parents. An index equal to a list's length appends."""
    node = _parse(text)
    for depth, key in enumerate(path):
        if key not in node.children:
            for inner_key in reversed(path[depth + 1 :]):
                value = [value] if isinstance(inner_key, int) else {inner_key: value}
            return _append_member(text, node, key, value)
        node = node.children[key]
    formatted = _format_like(text, value, _line_indent(text, node.member_start))
    return text[: node.start] + formatted + text[node.end :]


def remove(text: str, path: Keys) -> str:
    """Remove a value, with its key and its comma."""
    parent = _node_at(text, path[:-1])
    node = parent.children.pop(path[-1])
    siblings = parent.children.values()
    if node.comma is not None:
        text = _delete_char(text, node.comma)
    before, after = text[: node.member_start], text[node.end :]

    # Remove the line break before the member too, unless that would pull the rest of the member's
    # line up into a "//" comment.
    before_line_break = before.rstrip(" \t").removesuffix("\n").removesuffix("\r")
    earlier_ends = [sibling.end for sibling in siblings if sibling.end <= node.member_start]
    follows_comment = "//" in before_line_break[max(earlier_ends, default=parent.start) :]
    ends_its_line = after.lstrip(" \t").startswith(("\r", "\n"))
    if ends_its_line or not follows_comment:
        before = before_line_break

    # If the parent has no members or comments left, collapse it to "{}" or "[]".
    is_blank_before = not before[parent.start + 1 :].strip()
    if not siblings and is_blank_before and after.lstrip().startswith(("}", "]")):
        return before.rstrip() + after.lstrip()
    # If the last member was removed, the comma before it would be left as a trailing comma.
    if siblings and node.comma is None:
        before = _delete_char(before, max(sibling.comma or 0 for sibling in siblings))
    return before + after


def is_blank(text: str, path: Keys) -> bool:
    """Whether the object or list at a path holds nothing, not even a comment."""
    node = _node_at(text, path)
    return not text[node.start + 1 : node.end - 1].strip()


def _node_at(text: str, path: Keys) -> _Node:
    node = _parse(text)
    for key in path:
        node = node.children[key]
    return node


def _delete_char(text: str, offset: int) -> str:
    return text[:offset] + text[offset + 1 :]


def _append_member(text: str, parent: _Node, key: str | int, value: Any) -> str:
    """Add a value on a new line at the end of an object or a list."""
    parent_indent = _line_indent(text, parent.start)
    indent = parent_indent + _indent_unit(text)
    last = max(parent.children.values(), key=lambda child: child.end, default=None)
    if last and "\n" in text[parent.start : last.member_start]:
        indent = _line_indent(text, last.member_start)
    key_prefix = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    member = f"{newline_of(text)}{indent}{key_prefix}{_format_like(text, value, indent)}"
    if last is None:
        comments = text[parent.start + 1 : parent.end - 1].rstrip()
        from_closing_bracket = newline_of(text) + parent_indent + text[parent.end - 1 :]
        return text[: parent.start + 1] + comments + member + from_closing_bracket
    if last.comma is not None:  # the file is written with trailing commas
        offset = _skip(_TRAILING_COMMENTS, text, last.comma + 1)
        return f"{text[:offset]}{member},{text[offset:]}"
    offset = _skip(_TRAILING_COMMENTS, text, last.end)
    return f"{text[: last.end]},{text[last.end : offset]}{member}{text[offset:]}"


def _format_like(text: str, value: Any, indent: str) -> str:
    """`value` as JSON in the style of `text`, with `indent` before each line but the first."""
    lines = json.dumps(value, indent=_indent_unit(text), ensure_ascii=False)
    return lines.replace("\n", newline_of(text) + indent)


def _indent_unit(text: str) -> str:
    """One level of indentation: that of the first indented key, or else two spaces."""
    match = _INDENTED_KEY.search(text)
    return match[1] if match else "  "


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _line_indent(text: str, offset: int) -> str:
    """The indentation of the line that contains `offset`."""
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    """The offset after whatever `pattern` matches at `offset`."""
    match = pattern.match(text, offset)
    return match.end() if match else offset


def _parse(text: str) -> _Node:
    try:
        root = _parse_value(text, _skip(_SPACE_AND_COMMENTS, text, 0))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if (end := _skip(_SPACE_AND_COMMENTS, text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return root


def _parse_value(text: str, start: int) -> _Node:
    if not text.startswith(("{", "["), start):
        value, end = _decoder.raw_decode(text, start)
        return _Node(value, start, end)
    node = _Node(None, start, start)
    node.children = dict(_parse_members(text, node))
    values = {key: child.value for key, child in node.children.items()}
    node.value = values if text[start] == "{" else list(values.values())
    return node


def _parse_members(text: str, parent: _Node) -> Iterator[tuple[str | int, _Node]]:
    """Each member of an object or a list, with its key or position. Also sets `parent.end`."""
    closing_bracket = "}" if text[parent.start] == "{" else "]"
    offset = _skip(_SPACE_AND_COMMENTS, text, parent.start + 1)
    position = 0
    while not text.startswith(closing_bracket, offset):
        key, start = _parse_key(text, offset) if closing_bracket == "}" else (position, offset)
        child = _parse_value(text, start)
        child.member_start = offset
        offset = _skip(_SPACE_AND_COMMENTS, text, child.end)
        if text.startswith(",", offset):
            child.comma = offset
            offset = _skip(_SPACE_AND_COMMENTS, text, offset + 1)
        elif not text.startswith(closing_bracket, offset):
            raise json.JSONDecodeError(f"Expecting ',' or '{closing_bracket}'", text, offset)
        position += 1
        yield key, child
    parent.end = offset + 1


def _parse_key(text: str, offset: int) -> tuple[str, int]:
    """The key at `offset`, and the offset of its value."""
    if not text.startswith('"', offset):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, offset)
    key, end = _decoder.raw_decode(text, offset)
    colon = _skip(_SPACE_AND_COMMENTS, text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _skip(_SPACE_AND_COMMENTS, text, colon + 1)
