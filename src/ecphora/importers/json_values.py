"""Stream the values of a JSON array or of JSON Lines, holding one value at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from ecphora.errors import InputError
from ecphora.importers.files import File
from ecphora.importers.items import Skipped

LONGEST_VALUE = 64_000_000
_CHUNK = 1 << 20
# Between values: commas, comments, and the fence around JSON that was copied from a chat.
GAP = r"(?>(?:[\s,\ufeff\x1a]|```\w*|//.*\n)*)"
_GAP = re.compile(GAP)
_WRAPPED_LIST = re.compile(
    r'\s*\{\s*(?:"[^"]*"\s*:\s*(?:"[^"]*"|[\w.+-]+|\{[^{}]*\})\s*,\s*)*?'
    r'"(?:conversations|data|items|memories|records|results|messages)"\s*:\s*(?=\[)'
)
_decoder = json.JSONDecoder(strict=False)


def values(file: File) -> Iterator[tuple[str, Any] | Skipped]:
    """Each element or line, with its place in the file."""
    with file.text() as stream:
        if is_json_lines(file.head):
            yield from _lines(stream, file.name)
            return
        window = _Window(stream)
        # A large list inside one object is streamed too. A small object is read whole.
        wrapper = _WRAPPED_LIST.match(file.head)
        if wrapper and _is_longer(file, LONGEST_VALUE // 4):
            window.position = wrapper.end()
        yield from _elements(window, file.name)


def is_json_lines(head: str) -> bool:
    """Whether whole objects start at the margin, one a line. The first may be torn."""
    lines = [line for line in head.split("\n", 20)[:20] if line.strip()]
    if len(lines) < 2 or lines[0].strip() == "{" or re.match(r"\s*\[", lines[0]):
        return False
    if lines[0].rstrip().endswith("["):
        return False
    for line in lines[:3]:
        with suppress(ValueError, RecursionError):
            if line.startswith("{") and json.loads(line, strict=False):
                return True
    return False


def _is_longer(file: File, size: int) -> bool:
    with file.open() as stream:
        return len(stream.read(size)) == size


def _lines(stream: IO[str], name: str) -> Iterator[tuple[str, Any] | Skipped]:
    for number, line in enumerate(iter(lambda: stream.readline(LONGEST_VALUE), ""), start=1):
        place = f"{name}, line {number}"
        line, position = f"{line.rstrip()}\n", 0
        # Joined files put two values on a line.
        while (position := _after_gap(line, position)) < len(line):
            try:
                value, position = _decoder.raw_decode(line, position)
            except (ValueError, RecursionError) as error:
                yield Skipped(place, f"broken JSON ({getattr(error, 'msg', 'nested too deep')})")
                break
            yield place, value


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _elements(window: "_Window", name: str) -> Iterator[tuple[str, Any] | Skipped]:
    is_in_list = False
    number = 0
    try:
        while mark := window.peek():
            if mark == ("]" if is_in_list else "["):
                is_in_list = not is_in_list
                window.position += 1
            elif mark == "}" and not is_in_list:  # the end of a wrapper
                window.position += 1
            else:
                number += 1
                yield f"{name}, item {number}", window.take()
        if is_in_list:
            raise InputError("the list never ends")
    except InputError as error:
        reason = f"broken JSON ({error}); nothing after it was read, so mend it and import again"
        yield Skipped(f"{name}, line {window.line}", reason)


class _Window:
    """The part of a stream that is being decoded."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._text = stream.read(_CHUNK)
        self._lines_before = 0
        self.position = 0

    @property
    def line(self) -> int:
        return self._lines_before + self._text.count("\n", 0, self.position) + 1

    def peek(self) -> str:
        """The next mark after spaces and commas, or nothing at the end."""
        while True:
            self.position = _after_gap(self._text, self.position)
            if self.position < len(self._text) or not self._grow():
                return self._text[self.position : self.position + 1]

    def take(self) -> Any:
        while True:
            try:
                value, self.position = _decoder.raw_decode(self._text, self.position)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._text) - 20 or error.msg.startswith("Unterminated")
                if not (is_cut and self._grow()):
                    self.position = error.pos
                    raise InputError(error.msg) from None
            except (ValueError, RecursionError):
                raise InputError("nested too deep, or a number too long") from None
            else:
                return value

    def _grow(self) -> bool:
        held = len(self._text) - self.position
        if held >= LONGEST_VALUE:
            raise InputError(f"one value is over {LONGEST_VALUE:,} characters")
        more = self._stream.read(max(_CHUNK, held))
        if more:
            self._lines_before = self.line - 1
            self._text = self._text[self.position :] + more
            self.position = 0
        return bool(more)
