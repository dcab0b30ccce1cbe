"""Step through a JSON text of any size, parsing only one part of it at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from ecphora.importers.items import Skipped

MAX_VALUE_CHARS = 64_000_000
_MAX_BRACKETS = 1_000_000  # in one value: a parsed "[]" takes thirty times its size
_CHUNK_CHARS = 1 << 20
# A token that ends this close to the end of the buffer, such as "tru" or "12", may have been cut.
_MAX_CUT_TOKEN_CHARS = 20

# What is ignored between values: white space, commas, byte-order marks, the Ctrl-Z that ends some
# Windows files, the ``` around JSON copied from a chat, and // comments.
GAP_PATTERN = r"(?>(?:[\s,\ufeff\x1a]++|```\w*|//.*\n)*)"
_GAP = re.compile(GAP_PATTERN)


class _WrittenNumber(float):
    """A number that keeps its spelling, since version 3.10 is not version 3.1."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


# Not `strict`, to allow a raw newline or tab inside a string.
DECODER = json.JSONDecoder(strict=False, parse_float=_WrittenNumber)


class BrokenJsonError(Exception):
    """The text can't be followed any further. A reader reports it with `JsonCursor.skip_rest`."""


def skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def over_limit(text: str, start: int = 0) -> str | None:
    """Which limit the value at `start` is past, if it takes the rest of the text."""
    if len(text) - start >= MAX_VALUE_CHARS:
        return f"one value is over {MAX_VALUE_CHARS:,} characters"
    if text.count("[", start) + text.count("{", start) > _MAX_BRACKETS:
        return f"one value has over {_MAX_BRACKETS:,} lists and objects"
    return None


class JsonCursor:
    """A position in a stream of JSON.

    `elements` and `fields` stop before each value, which the caller must then move past, with one
    of those two or with `value`.
    """

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._text = stream.read(_CHUNK_CHARS)  # it grows when a value runs past its end
        self._position = 0  # in `_text`
        self._discarded_lines = 0

    def peek(self) -> str:
        """Skip any gap between values, and return the next character; "" at the stream's end."""
        while True:
            self._position = skip_gap(self._text, self._position)
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def value(self) -> Any:
        """Parse the next value, and move past it."""
        self.peek()
        while True:
            safe_end = len(self._text) - _MAX_CUT_TOKEN_CHARS
            try:
                value, end = DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                may_be_cut = error.pos > safe_end or error.msg.startswith("Unterminated")
                if not (may_be_cut and self._read_more()):
                    self._position = error.pos
                    raise BrokenJsonError(error.msg) from None
            except (ValueError, RecursionError):
                raise BrokenJsonError("nested too deep, or a number too long") from None
            else:
                if not (isinstance(value, int | float) and end > safe_end and self._read_more()):
                    self._position = end
                    return value

    def elements(self) -> Iterator[None]:
        """Step through a list."""
        return self._members("[", "]", "list")

    def fields(self) -> Iterator[str]:
        """Step through an object, yielding each field's name."""
        for _ in self._members("{", "}", "object"):
            if self.peek() != '"':
                raise BrokenJsonError("expecting a field's name")
            name = self.value()
            self._expect(":")
            yield name

    def skip_rest(self, file_name: str, error: BrokenJsonError) -> Skipped:
        reason = f"broken JSON ({error}); nothing after it was read, so mend it and import again"
        return Skipped(f"{file_name}, line {self._line_number}", reason)

    @property
    def _line_number(self) -> int:
        return self._discarded_lines + self._text.count("\n", 0, self._position) + 1

    def _members(self, opening: str, closing: str, kind: str) -> Iterator[None]:
        self._expect(opening)
        while (char := self.peek()) != closing:
            if not char:
                raise BrokenJsonError(f"the {kind} never ends")
            yield
        self._position += 1

    def _expect(self, char: str) -> None:
        if self.peek() != char:
            raise BrokenJsonError(f"expecting {char!r}")
        self._position += 1

    def _read_more(self) -> bool:
        """Discard the parsed text and read more. Returns False at the stream's end."""
        unparsed_chars = len(self._text) - self._position
        if excess := over_limit(self._text, self._position):
            raise BrokenJsonError(excess)
        # Each retry parses the value from its start, so the buffer doubles to keep retries few.
        more = self._stream.read(max(_CHUNK_CHARS, unparsed_chars))
        if more:
            self._discarded_lines = self._line_number - 1
            self._text = self._text[self._position :] + more
            self._position = 0
        return bool(more)
