"""Stream the elements of a JSON list, or the lines of JSON Lines, one value at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any, NamedTuple

from ecphora.errors import InputError
from ecphora.importers.files import File
from ecphora.importers.items import Skipped

_MAX_VALUE_CHARS = 64_000_000
_MIN_BYTES_TO_UNWRAP = _MAX_VALUE_CHARS // 4  # see `read_values`
_CHUNK_CHARS = 1 << 20
# A parse error this close to the end of the buffer may only mean that a token, such as "true", was
# cut in two there.
_MAX_CUT_TOKEN_CHARS = 20

# What is ignored between values: white space, commas, byte-order marks, the Ctrl-Z that ends some
# Windows files, the ``` around JSON copied from a chat, and // comments.
GAP_PATTERN = r"(?>(?:[\s,\ufeff\x1a]|```\w*|//.*\n)*)"
_GAP = re.compile(GAP_PATTERN)
# The start of an object that wraps a list, up to that list: `{"version": 2, "messages": `.
_WRAPPER_START = re.compile(
    r'\s*\{\s*(?:"[^"]*"\s*:\s*(?:"[^"]*"|[\w.+-]+|\{[^{}]*\})\s*,\s*)*?'
    r'"(?:conversations|data|items|memories|records|results|messages)"\s*:\s*(?=\[)'
)
_decoder = json.JSONDecoder(strict=False)  # allows a raw newline or tab inside a string

_SAMPLE_VALUES = 20  # examined to recognize a file's format
# What the readers raise when a JSON value lacks a field or has the wrong type.
MALFORMED_VALUE_ERRORS = (InputError, AttributeError, KeyError, TypeError)


class ParsedValue(NamedTuple):
    place: str  # for skip reports: "log.jsonl, line 3" or "chats.json, item 3"
    value: Any


def first_values(file: File) -> list[Any]:
    """The first few values that `read_values` gives. They are parsed once for all formats."""
    if "values" not in file.samples:
        parsed = islice(read_values(file), _SAMPLE_VALUES)
        file.samples["values"] = [one.value for one in parsed if isinstance(one, ParsedValue)]
    return list(file.samples["values"])


def skip_malformed(place: str, error: Exception) -> Skipped:
    """The `Skipped` item for a malformed value. `place` says where in the file the value is."""
    if isinstance(error, InputError):
        return Skipped(place, str(error))
    if isinstance(error, KeyError):
        return Skipped(place, f"malformed: {error} is missing")
    return Skipped(place, "malformed: a field holds the wrong kind of value")


def read_values(file: File) -> Iterator[ParsedValue | Skipped]:
    """Yield each top-level value in the file. For a top-level list, yield its elements instead."""
    with file.text() as stream:
        if is_json_lines(file.head):
            yield from _read_lines(stream, file.name)
            return
        buffer = _Buffer(stream)
        # A file like {"messages": [...]} is one value. If that is too large to parse at once, the
        # wrapping object is skipped and the list is streamed.
        wrapper = _WRAPPER_START.match(file.head)
        if wrapper and _has_at_least(file, _MIN_BYTES_TO_UNWRAP):
            buffer.position = wrapper.end()
        yield from _read_elements(buffer, file.name)


def is_json_lines(head: str) -> bool:
    """Whether a text starts like JSON Lines: one of its first three lines is a whole object.

    The first line alone can't decide, because a log may have been cut in the middle of a line.
    """
    lines = [line for line in head.split("\n", 20)[:20] if line.strip()]
    if len(lines) < 2:
        return False
    first_line = lines[0].strip()
    if first_line == "{" or first_line.startswith("[") or first_line.endswith("["):
        return False  # one object or list that is spread over many lines
    for line in lines[:3]:
        with suppress(ValueError, RecursionError):
            if line.startswith("{") and json.loads(line, strict=False):
                return True
    return False


def _has_at_least(file: File, byte_count: int) -> bool:
    with file.open() as stream:  # a compressed file's size is known only by reading it
        return len(stream.read(byte_count)) == byte_count


def _read_lines(stream: IO[str], file_name: str) -> Iterator[ParsedValue | Skipped]:
    """The values of JSON Lines. A broken line is skipped, and reading goes on."""
    lines = iter(lambda: stream.readline(_MAX_VALUE_CHARS), "")
    for number, line in enumerate(lines, start=1):
        place = f"{file_name}, line {number}"
        line, position = f"{line.rstrip()}\n", 0
        # A line can hold two values, where files without a final newline were concatenated.
        while (position := _skip_gap(line, position)) < len(line):
            try:
                value, position = _decoder.raw_decode(line, position)
            except (ValueError, RecursionError) as error:
                yield Skipped(place, f"broken JSON ({getattr(error, 'msg', 'nested too deep')})")
                break
            yield ParsedValue(place, value)


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _read_elements(buffer: "_Buffer", file_name: str) -> Iterator[ParsedValue | Skipped]:
    """The top-level values, with top-level lists flattened. Broken JSON ends the reading."""
    is_in_list = False
    number = 0
    try:
        while char := buffer.peek():
            if char == ("]" if is_in_list else "["):
                is_in_list = not is_in_list
                buffer.position += 1
            elif char == "}" and not is_in_list:  # closes the wrapper that `read_values` skipped
                buffer.position += 1
            else:
                number += 1
                yield ParsedValue(f"{file_name}, item {number}", buffer.parse_value())
        if is_in_list:
            raise InputError("the list never ends")
    except InputError as error:
        reason = f"broken JSON ({error}); nothing after it was read, so mend it and import again"
        yield Skipped(f"{file_name}, line {buffer.line_number}", reason)


class _Buffer:
    """The part of a stream that is being parsed. It grows when a value runs past its end."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._text = stream.read(_CHUNK_CHARS)
        self._discarded_lines = 0
        self.position = 0  # in `_text`

    @property
    def line_number(self) -> int:
        return self._discarded_lines + self._text.count("\n", 0, self.position) + 1

    def peek(self) -> str:
        """Skip any gap between values, and return the next character; "" at the stream's end."""
        while True:
            self.position = _skip_gap(self._text, self.position)
            if self.position < len(self._text) or not self._read_more():
                return self._text[self.position : self.position + 1]

    def parse_value(self) -> Any:
        """Parse the value at `position`, and move past it."""
        while True:
            try:
                value, self.position = _decoder.raw_decode(self._text, self.position)
            except json.JSONDecodeError as error:
                is_near_end = error.pos > len(self._text) - _MAX_CUT_TOKEN_CHARS
                may_be_incomplete = is_near_end or error.msg.startswith("Unterminated")
                if not (may_be_incomplete and self._read_more()):
                    self.position = error.pos
                    raise InputError(error.msg) from None
            except (ValueError, RecursionError):
                raise InputError("nested too deep, or a number too long") from None
            else:
                return value

    def _read_more(self) -> bool:
        """Discard the parsed text and read more. Returns False at the stream's end."""
        unparsed_chars = len(self._text) - self.position
        if unparsed_chars >= _MAX_VALUE_CHARS:
            raise InputError(f"one value is over {_MAX_VALUE_CHARS:,} characters")
        # Each retry parses the value from its start, so the buffer doubles to keep retries few.
        more = self._stream.read(max(_CHUNK_CHARS, unparsed_chars))
        if more:
            self._discarded_lines = self.line_number - 1
            self._text = self._text[self.position :] + more
            self.position = 0
        return bool(more)
