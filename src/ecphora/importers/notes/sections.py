"""Split Markdown or plain text into passages, each of which becomes a memory.

The text is streamed through three steps: HTML comments are removed, lines are grouped into blocks
(headings, paragraphs and code blocks), and blocks are grouped into passages.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_MAX_PASSAGE_CHARS = 2000  # a longer section is split between paragraphs
_MAX_BLOCK_CHARS = 2 * _MAX_PASSAGE_CHARS  # a longer paragraph or table is split between lines
_SHORT_PARAGRAPH_CHARS = 25  # a shorter one, such as "Yes" or "To do:", is joined to a neighbour
_MAX_COMMENT_LINES = 200  # a "<!--" that is not closed within this many lines is ordinary text
_MAX_UNDERLINED_HEADING_CHARS = 199
# "## Backups". The groups are the hashes and the text.
_HASH_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(\S.*)")
# "===" or "---". Below a single line it makes that a heading; elsewhere it is a horizontal rule.
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})")
# "|---|:-:|", the row below a table's column names.
_TABLE_DELIMITER_ROW = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+")
# The ``` or ~~~ that opens a code block. A line like "```x```" is inline code, and doesn't match.
_OPENING_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")


class Passage(NamedTuple):
    headings: tuple[str, ...]  # those that the passage is under, outermost first
    text: str


class _Heading(NamedTuple):
    level: int  # 1 for "#", 2 for "##", etc.
    text: str


def split_into_passages(lines: Iterable[str]) -> Iterator[Passage]:
    """Yield a passage per section, splitting long ones. Before any heading, yield paragraphs."""
    headings: list[_Heading] = []
    text = ""  # of the passage that is being built
    for block in _blocks(_without_comments(lines)):
        if isinstance(block, _Heading):
            ends_passage = True
        elif headings:
            is_too_long = len(text) + len(block) > _MAX_PASSAGE_CHARS
            ends_passage = is_too_long and len(text) > _SHORT_PARAGRAPH_CHARS
        else:
            ends_passage = _is_complete_passage(text, next_paragraph=block)
        if text and ends_passage:
            yield Passage(tuple(heading.text for heading in headings), text)
            text = ""
        if isinstance(block, _Heading):
            parents = [heading for heading in headings if heading.level < block.level]
            headings = [*parents, block]
        else:
            text = f"{text}\n\n{block}" if text else block
    if text:
        yield Passage(tuple(heading.text for heading in headings), text)


def _is_complete_passage(text: str, next_paragraph: str) -> bool:
    """Whether `text`, which is under no heading, stands alone or is joined to `next_paragraph`.

    Two cases are joined: a question and its short answer ("Which port?", "8080"), and a short label
    and what follows it ("Shopping list", "Eggs, milk").
    """
    if text.endswith(("?", "？")):
        is_short = len(next_paragraph) < _SHORT_PARAGRAPH_CHARS
        is_short_answer = is_short and not next_paragraph.endswith((":", "?", "？"))
        return not is_short_answer
    is_answered_question = "?\n\n" in text or "？\n\n" in text
    is_label = len(text) < _SHORT_PARAGRAPH_CHARS and not text.endswith((".", "!", "。"))
    return is_answered_question or not is_label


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


def _blocks(lines: Iterable[str]) -> Iterator[str | _Heading]:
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


def _table_header(lines: list[str]) -> list[str]:
    """The column names and the delimiter row of the last table in `lines`; [] if there is none."""
    for index in range(len(lines) - 1, 0, -1):
        if _TABLE_DELIMITER_ROW.fullmatch(lines[index]):
            return lines[index - 1 : index + 1]
    return []


def _parse_heading(line: str, lines_above: list[str]) -> _Heading | None:
    """The heading that `line` is, or that it underlines. `lines_above` are those of its block."""
    if match := _HASH_HEADING.fullmatch(line):
        text = match[2]
        if text.rstrip("#").endswith(" "):  # as in "## Title ##", but not in "## C#"
            text = text.rstrip("#")
        return _Heading(len(match[1]), text.strip())
    if (
        len(lines_above) == 1
        and len(lines_above[0]) <= _MAX_UNDERLINED_HEADING_CHARS
        and _UNDERLINE.fullmatch(line)
    ):
        return _Heading(1 if "=" in line else 2, lines_above[0].strip())
    return None


def _open_fence_after(line: str, open_fence: str) -> str:
    """The fence, such as "```", of the code block that is open after `line`; "" if none is."""
    if open_fence:
        is_closing = line.strip().startswith(open_fence) and not line.strip("`~ \t")
        return "" if is_closing else open_fence
    match = _OPENING_FENCE.match(line)
    return match[1] if match else ""
