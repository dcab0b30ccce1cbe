"""Split Markdown or plain text into blocks."""

import re
from collections.abc import Iterable, Iterator

from ecphora.importers.notes.blocks import Heading, Text
from ecphora.importers.notes.passages import _MAX_BLOCK_CHARS, _table_header

_MAX_COMMENT_LINES = 200  # a "<!--" that is not closed within this many lines is ordinary text
_MAX_UNDERLINED_HEADING_CHARS = 199
# "## Backups". The groups are the hashes and the text.
_HASH_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(\S.*)")
# "===" or "---". Below a single line it makes that a heading; elsewhere it is a horizontal rule.
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})")
# The ``` or ~~~ that opens a code block. A line like "```x```" is inline code, and doesn't match.
_OPENING_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")


def read_blocks(lines: Iterable[str]) -> Iterator[Heading | Text]:
    for block in _blocks(_without_comments(lines)):
        yield block if isinstance(block, Heading) else Text(block)


def _without_comments(lines: Iterable[str]) -> Iterator[str]:
    """Leave out each HTML comment that starts a line, unless it is in a code block."""
    comment_lines: list[str] = []
    fence = ""
    for line in lines:
        if not comment_lines and (fence or not line.lstrip("\ufeff ").startswith("<!--")):
            fence = _open_fence_after(line.rstrip(), fence)
            yield line
        elif "-->" in line:
            comment_lines = []
            yield line.partition("-->")[2].lstrip()
        elif len(comment_lines) < _MAX_COMMENT_LINES:
            comment_lines.append(line)
        else:
            yield from (*comment_lines, line)
            comment_lines = []
    yield from comment_lines


def _blocks(lines: Iterable[str]) -> Iterator[str | Heading]:
    """Headings, and the paragraphs and code blocks between them."""
    block_lines: list[str] = []
    block_chars = 0
    fence = ""
    for line in lines:
        # Concatenated Windows files leave byte-order marks and Ctrl-Z in the middle of a text.
        line = line.rstrip().strip("\ufeff\x1a")
        heading = None if fence else _parse_heading(line, block_lines)
        is_underline = not fence and _UNDERLINE.fullmatch(line)
        if heading and is_underline:
            block_lines.clear()  # the line above was the heading's text
        ends_block = heading or is_underline or not (line or fence)
        if block_lines and (ends_block or block_chars + len(line) > _MAX_BLOCK_CHARS):
            yield "\n".join(block_lines)
            # Each part of a long table repeats the column names. Without them, a password in a
            # "Password" column would not be recognized and masked.
            continues_table = "|" in line and not (ends_block or fence)
            block_lines = _table_header(block_lines) if continues_table else []
            block_chars = sum(map(len, block_lines))
        if heading:
            yield heading
        elif not ends_block:
            block_lines.append(line)
            block_chars += len(line) + 1
            fence = _open_fence_after(line, fence)
    if block_lines:
        yield "\n".join(block_lines)


def _parse_heading(line: str, lines_above: list[str]) -> Heading | None:
    """The heading that `line` is, or that it underlines. `lines_above` are those of its block."""
    if match := _HASH_HEADING.fullmatch(line):
        text = match[2]
        if text.rstrip("#").endswith(" "):  # as in "## Title ##", but not in "## C#"
            text = text.rstrip("#")
        return Heading(len(match[1]), text.strip())
    if (
        len(lines_above) == 1
        and len(lines_above[0]) <= _MAX_UNDERLINED_HEADING_CHARS
        and _UNDERLINE.fullmatch(line)
    ):
        return Heading(1 if "=" in line else 2, lines_above[0].strip())
    return None


def _open_fence_after(line: str, open_fence: str) -> str:
    """The fence, such as "```", of the code block that is open after `line`; "" if none is."""
    if open_fence:
        is_closing = line.strip().startswith(open_fence) and not line.strip("`~ \t")
        return "" if is_closing else open_fence
    match = _OPENING_FENCE.match(line)
    return match[1] if match else ""
