"""Read the small files in a git folder. One that is missing or unreadable counts as empty."""

import os
import re
from contextlib import suppress
from pathlib import Path

_MAX_LINE_BYTES = 8192
_MAX_FILE_BYTES = 1 << 26

_SECTION = r'\s*\[([\w.-]+)(?:\s+"(.*?)")?\]'
# A name, then a value that ends at a comment, unless that is within quotes.
_SETTING = r'\s*([\w-]+)\s*=((?:[^"#;]|"[^"]*")*)'


def read_text(path: Path, max_bytes: int = _MAX_FILE_BYTES) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():  # opening a pipe would wait for ever
            with path.open("rb") as file:
                return os.fsdecode(file.read(min(max_bytes, os.fstat(file.fileno()).st_size)))
    return ""


def first_line(path: Path) -> str:
    return read_text(path, _MAX_LINE_BYTES).partition("\n")[0].strip()


def read_config(git_folder: Path) -> dict[str, str]:
    """The first value of each setting, by names such as "remote.origin.url". Includes are left."""
    values: dict[str, str] = {}
    section = ""
    for line in read_text(git_folder / "config").splitlines():
        if header := re.match(_SECTION, line):
            section = ".".join(filter(None, [header[1].lower(), header[2]]))
        elif setting := re.match(_SETTING, line):
            value = setting[2].strip().replace('"', "").replace("\\\\", "\\")
            values.setdefault(f"{section}.{setting[1].lower()}", value)
    return values
