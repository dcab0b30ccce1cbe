"""Separate what a mail's sender wrote from the earlier messages that it quotes or forwards.

A wrong cut loses nothing: a quoted text is left out only if the brain holds the same words.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

_MAX_INLINE_QUOTE_CHARS = 300  # a shorter quotation stays with the answer below it
_MAX_ATTRIBUTION_LINES = 3
_MAX_DEPTH = 100  # what is quoted more deeply stays in one piece
# "Sent: Tuesday", in any language.
_HEADER = re.compile(r"\*?[^\W\d][\w -]{0,15}[:：]\*?(?:\s|$)")
_MIN_HEADERS, _MAX_HEADER_LINES = 3, 30
# "-----Original Message-----", or Outlook's line of underscores.
_DIVIDER = re.compile(r"\s*(?:_{5,}|-{2,}[^-]{0,40}-{2,})\s*")


class Message(NamedTuple):
    attribution: str  # such as "On Tuesday, Ana wrote:", or the headers of a forwarded message
    text: str


def split_history(text: str) -> Iterator[Message]:
    """The sender's own text, and then each earlier message."""
    return _split("", text.split("\n"), depth=0)


def _split(attribution: str, lines: list[str], depth: int) -> Iterator[Message]:
    for headers, section in _sections(lines):
        attribution = "\n".join(filter(None, [attribution, *headers]))
        if attribution and not "".join(section).strip() and len(section) < len(lines):
            continue  # as with "Begin forwarded message:", which the headers follow
        own, quotes = _without_quotes(section) if depth < _MAX_DEPTH else (section, [])
        yield Message(attribution, "\n".join(own).strip("\n "))
        attribution = ""
        for quote_attribution, quoted in quotes:
            yield from _split(quote_attribution, quoted, depth + 1)
    if attribution:
        yield Message(attribution, "")


def _sections(lines: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Cut at each block of headers, by which Outlook and forwards introduce a message."""
    headers: list[str] = []
    section: list[str] = []
    for _, group in groupby(lines, key=lambda line: not line.strip() or _DIVIDER.fullmatch(line)):
        paragraph = list(group)
        if _is_header_block(paragraph):
            while section and not section[-1].strip():
                section.pop()
            if section and _DIVIDER.fullmatch(section[-1]):
                paragraph.insert(0, section.pop())
            yield headers, section
            headers, section = paragraph, []
        else:
            section += paragraph
    yield headers, section


def _is_header_block(lines: list[str]) -> bool:
    if len(lines) > _MAX_HEADER_LINES or not _HEADER.match(lines[0]):
        return False
    names_sender = "@" in lines[0] or any(line.lstrip("*").startswith("From:") for line in lines)
    has_time = any(re.search(r"\d:\d\d", line) and re.search(r"\d{4}", line) for line in lines)
    return names_sender and has_time and sum(map(bool, map(_HEADER.match, lines))) >= _MIN_HEADERS


def _without_quotes(lines: list[str]) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """The lines that stay, and the attribution and lines of each message that ">" marks."""
    runs = [list(run) for _, run in groupby(lines, key=lambda line: line.startswith(">"))]
    own: list[str] = []
    quotes = []
    for run, after in zip(runs, [*runs[1:], []], strict=False):
        answer = "\n".join(after).strip()
        is_last = after is runs[-1] or not after
        is_answered = not is_last or (answer and not answer.startswith("--"))
        if not run[0].startswith(">") or (
            is_answered and len("".join(run)) < _MAX_INLINE_QUOTE_CHARS
        ):
            own += run
        else:
            quotes.append((_pop_attribution(own), [line[1:].removeprefix(" ") for line in run]))
    return own, quotes


def _pop_attribution(lines: list[str]) -> str:
    """Take off the last paragraph if it is like "On 25 March 2025, Ana wrote:"."""
    while lines and not lines[-1].strip():
        lines.pop()
    if not (lines and lines[-1].rstrip().endswith((":", "："))):
        return ""
    for count in range(1, min(_MAX_ATTRIBUTION_LINES, len(lines)) + 1):
        text = " ".join(line.strip() for line in lines[-count:])
        if not lines[-count].strip():
            break
        if re.search(r"\d[:./]\d|\d{4}", text):  # its date, which comes first
            del lines[-count:]
            return text
    return ""
