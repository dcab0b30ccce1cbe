"""Standard input and output, in whatever encoding they come."""

import codecs
import io
import json
import os
import sys
from pathlib import Path
from typing import Any

from ecphora.errors import InputError
from ecphora.operations import as_data
from ecphora.operations.plain import ACTIVE

_STAND_INS = dict(zip("█▓▒░▌━─│├└╭╮╰╯←→✓•·…", "#%=:#--|++++++<>+*-~", strict=True))
_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32"}
_MARKS |= {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def tolerate_any_text() -> None:
    """Let a console with a narrow encoding, such as cp1252, print something for every sign."""
    codecs.register_error("ecphora", _stand_in)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed, as a service manager may leave it
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="ecphora")


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    sign = error.object[error.start]
    return _STAND_INS.get(sign) or sign.encode("unicode_escape").decode(), error.start + 1


def is_interactive() -> bool:
    """Whether standard input is a person at a terminal."""
    return sys.stdin.isatty()


def read_input(most_bytes: int) -> str:
    """All of standard input. It is UTF-8, unless it has a byte-order mark or can't be."""
    raw = sys.stdin.buffer.read(most_bytes + 1)
    if len(raw) > most_bytes:
        raise InputError(
            f"Standard input holds more than {most_bytes:,} bytes: use `ecphora import` for it."
        )
    marked = [encoding for mark, encoding in _MARKS.items() if raw.startswith(mark)]
    for encoding in marked[:1] or ["utf-8-sig", sys.stdin.encoding, "cp1252"]:
        try:
            return raw.decode(encoding)
        except UnicodeError:
            continue
    raise InputError("Standard input is not text in a known encoding: give it as UTF-8.")


def json_line(result: Any) -> str:
    """A result as one line of JSON that any console can carry without loss or harm."""
    is_wide = codecs.lookup(sys.stdout.encoding or "ascii").name == "utf-8"
    return inert_json(json.dumps(as_data(result), ensure_ascii=not is_wide))


def inert_json(line: str) -> str:
    """The same JSON, with escapes also for the control characters that JSON allows."""
    return ACTIVE.sub(lambda sign: f"\\u{ord(sign.group()):04x}", line)
