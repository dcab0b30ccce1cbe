"""Read standard input and write standard output, whatever their encodings are."""

import codecs
import io
import json
import logging
import os
import sys
from pathlib import Path
from typing import Any

from ecphora.decoding import detect_encoding
from ecphora.errors import InputError
from ecphora.operations import to_json_data
from ecphora.operations.plain_text import TERMINAL_CONTROL_CHAR

_log = logging.getLogger("ecphora")

# What to print for the characters of bars, boxes and arrows, on a console that lacks them.
_ASCII_SUBSTITUTES = dict(zip("█▓▒░▌━─│├└╭╮╰╯←→✓•·…", "#%=:#--|++++++<>+*-~", strict=True))


def set_up_streams() -> None:
    """Set up the standard streams so that printing never fails.

    A console whose encoding lacks a character, as cp1252 lacks "✓", gets a substitute for it. A
    stream that was closed before the process started is replaced by the null device.
    """
    codecs.register_error("ecphora", _substitute_char)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # a service manager may start a process with no streams
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="ecphora")


def _substitute_char(error: UnicodeError) -> tuple[str, int]:
    """A codec error handler. Returns ASCII to print instead, and the position to resume at."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    char = error.object[error.start]
    substitute = _ASCII_SUBSTITUTES.get(char) or char.encode("unicode_escape").decode()
    return substitute, error.start + 1


def is_interactive() -> bool:
    """Whether standard input is a terminal, rather than a pipe or a file."""
    return sys.stdin.isatty()


def read_input(max_bytes: int) -> str:
    """All of standard input, as text."""
    data = sys.stdin.buffer.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(
            f"Standard input holds more than {max_bytes:,} bytes: use `ecphora import` for it."
        )
    encoding = detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise InputError(
            "Standard input is not text in a known encoding: give it as UTF-8."
        ) from None
    # A few Western characters can be mistaken for another script: "così è" for Cyrillic.
    if not encoding.startswith(("utf", "cp1252")):
        _log.warning("Standard input was read as %s. If that is wrong, give it as UTF-8.", encoding)
    return text


def json_line(result: Any) -> str:
    """A result as one line of JSON. Non-ASCII characters are escaped unless output is UTF-8."""
    is_utf8 = codecs.lookup(sys.stdout.encoding or "ascii").name == "utf-8"
    return escape_terminal_controls(json.dumps(to_json_data(result), ensure_ascii=not is_utf8))


def escape_terminal_controls(line: str) -> str:
    """Escape the characters that JSON allows but a terminal would obey, such as U+009B.

    The JSON means the same afterwards.
    """
    return TERMINAL_CONTROL_CHAR.sub(lambda match: f"\\u{ord(match.group()):04x}", line)
