"""Split an SQL script into statements, a line at a time, so that a dump need not fit in memory."""

import re
from collections.abc import Iterable, Iterator

_PIECE = re.compile(r"--|/\*|\*/|\\[\\']|\$\w*\$|[^-/*\\$;'\"`]+|.", re.DOTALL)
_BATCH_END = re.compile(r"(?:GO|/)\s*$|\\[a-z]+\b.*|#.*", re.IGNORECASE)
_TABLE_STATEMENT = re.compile(r"(?:CREATE|ALTER)\s+TABLE\b", re.IGNORECASE)
_ROWS_FOLLOW = re.compile(r"COPY\b.*\bFROM\s+stdin", re.IGNORECASE | re.DOTALL)
_END_OF_ROWS = "\\."
_MOST_PIECES = 50_000  # of a longer statement, such as an INSERT, only the start is held


def statements(lines: Iterable[str], has_escapes: bool) -> Iterator[tuple[int, str]]:
    """The line on which each statement starts, and the statement without its comments."""
    scanner = _Scanner(has_escapes)
    held: list[str] = []
    start = 0
    for number, line in enumerate(lines, start=1):
        for piece in scanner.pieces(line):
            if piece is None:
                statement, held = "".join(held).lstrip(), []
                yield start, statement
                if _ROWS_FOLLOW.match(statement):
                    scanner.closer = _END_OF_ROWS
            elif (held or piece.strip()) and len(held) < _MOST_PIECES:
                start = start if held else number
                held.append(piece)
    yield start, "".join(held).lstrip()


class _Scanner:
    def __init__(self, has_escapes: bool) -> None:
        self._has_escapes = has_escapes
        self.closer = ""  # what ends the quote, comment or rows that we are in

    def pieces(self, line: str) -> Iterator[str | None]:
        """The pieces of a line that are not comments or rows, with None where a statement ends."""
        if self.closer == _END_OF_ROWS:
            self.closer = "" if line.strip() == _END_OF_ROWS else _END_OF_ROWS
        elif not self.closer and _BATCH_END.match(line):
            yield None
        else:
            if not self.closer and _TABLE_STATEMENT.match(line):
                yield None  # not every dialect needs a semicolon
            yield from self._scan(line)

    def _scan(self, line: str) -> Iterator[str | None]:
        for piece in _PIECE.findall(line):
            mark = "'" if piece == "\\'" and not self._has_escapes else piece
            if self.closer:
                if self.closer != "*/":
                    yield piece
                self.closer = "" if mark == self.closer else self.closer
            elif mark == "--":
                yield "\n"
                return
            elif mark == "/*":
                self.closer = "*/"
            else:
                if mark in ("'", '"', "`") or (len(mark) > 1 and mark[0] == "$"):
                    self.closer = mark
                yield None if mark == ";" else piece
