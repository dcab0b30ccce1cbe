"""Split an SQL script into statements, a line at a time, so that a dump need not fit in memory."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# A token is a comment marker (--, /* or */), a backslash escape (\\ or \'), a PostgreSQL dollar
# quote ($$ or $body$), a run of ordinary characters, or any other single character.
_TOKEN = re.compile(r"--|/\*|\*/|\\[\\']|\$\w*\$|[^-/*\\$;'\"`]+|.", re.DOTALL)
# A line that is not SQL: SQL Server's "GO", Oracle's "/", a psql command such as "\connect shop",
# or a MySQL "# comment". Any of them ends the statement before it.
_NON_SQL_LINE = re.compile(r"(?:GO|/)\s*$|\\[a-z]+\b.*|#.*", re.IGNORECASE)
_TABLE_STATEMENT_START = re.compile(r"(?:CREATE|ALTER)\s+TABLE\b", re.IGNORECASE)
# In a PostgreSQL dump, "COPY ... FROM stdin;" is followed by rows of data, up to a line "\.".
_COPY_FROM_STDIN = re.compile(r"COPY\b.*\bFROM\s+stdin", re.IGNORECASE | re.DOTALL)
_END_OF_COPY_ROWS = "\\."
_MAX_STATEMENT_TOKENS = 50_000  # a longer statement, such as a big INSERT, is truncated


class Statement(NamedTuple):
    line_number: int  # of its first line
    text: str  # without comments or the final semicolon


def split_statements(lines: Iterable[str], has_backslash_escapes: bool) -> Iterator[Statement]:
    """`has_backslash_escapes` says whether a backslash escapes a quote in a string, as in MySQL."""
    tokenizer = _Tokenizer(has_backslash_escapes)
    tokens: list[str] = []
    first_line_number = 0
    for line_number, line in enumerate(lines, start=1):
        for token in tokenizer.tokenize(line):
            if token is None:
                text, tokens = "".join(tokens).lstrip(), []
                yield Statement(first_line_number, text)
                if _COPY_FROM_STDIN.match(text):
                    tokenizer.terminator = _END_OF_COPY_ROWS
            elif (tokens or token.strip()) and len(tokens) < _MAX_STATEMENT_TOKENS:
                if not tokens:
                    first_line_number = line_number
                tokens.append(token)
    yield Statement(first_line_number, "".join(tokens).lstrip())


class _Tokenizer:
    """Splits lines into tokens, and remembers a string or comment that runs on to the next line."""

    def __init__(self, has_backslash_escapes: bool) -> None:
        self._has_backslash_escapes = has_backslash_escapes
        # The text that will end the current string, comment or COPY rows; "" outside of those.
        self.terminator = ""

    def tokenize(self, line: str) -> Iterator[str | None]:
        """A line's tokens, except comments and COPY rows, with None where a statement ends."""
        if self.terminator == _END_OF_COPY_ROWS:
            if line.strip() == _END_OF_COPY_ROWS:
                self.terminator = ""
        elif not self.terminator and _NON_SQL_LINE.match(line):
            yield None
        else:
            if not self.terminator and _TABLE_STATEMENT_START.match(line):
                yield None  # the previous statement may lack a semicolon, as SQL Server allows
            yield from self._tokenize_sql(line)

    def _tokenize_sql(self, line: str) -> Iterator[str | None]:
        for token in _TOKEN.findall(line):
            # Without backslash escapes, the quote in 'C:\' ends the string.
            symbol = "'" if token == "\\'" and not self._has_backslash_escapes else token
            if self.terminator:
                if self.terminator != "*/":
                    yield token
                if symbol == self.terminator:
                    self.terminator = ""
            elif symbol == "--":
                yield "\n"
                return
            elif symbol == "/*":
                self.terminator = "*/"
            else:
                is_dollar_quote = len(symbol) > 1 and symbol[0] == "$"
                if symbol in ("'", '"', "`") or is_dollar_quote:
                    self.terminator = symbol
                yield None if symbol == ";" else token
