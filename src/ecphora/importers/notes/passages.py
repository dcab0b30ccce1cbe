"""Group a document's blocks into passages, each of which becomes a memory."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ecphora.importers.items import LeftOut, Skipped
from ecphora.importers.notes.blocks import Block, Heading, Text

_MAX_PASSAGE_CHARS = 2000  # a longer section is split between paragraphs
_MAX_BLOCK_CHARS = 2 * _MAX_PASSAGE_CHARS  # a longer paragraph or table is split between lines
_SHORT_PARAGRAPH_CHARS = 25  # a shorter one, such as "Yes" or "To do:", is joined to a neighbour
# "|---|:-:|", the row below a table's column names.
_TABLE_DELIMITER_ROW = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+")


class Passage(NamedTuple):
    headings: tuple[str, ...]  # those that the passage is under, outermost first
    text: str


def split_into_passages(blocks: Iterable[Block]) -> Iterator[Passage | LeftOut | Skipped]:
    """Yield a passage per section, splitting long ones. Before any heading, yield paragraphs."""
    headings: list[Heading] = []
    text = ""  # of the passage that is being built
    for block in _with_long_texts_cut(blocks):
        if isinstance(block, LeftOut | Skipped):
            yield block
            continue
        if isinstance(block, Heading):
            ends_passage = True
        elif headings:
            is_too_long = len(text) + len(block.text) > _MAX_PASSAGE_CHARS
            ends_passage = is_too_long and len(text) > _SHORT_PARAGRAPH_CHARS
        else:
            ends_passage = _is_complete_passage(text, next_paragraph=block.text)
        if text and ends_passage:
            yield Passage(tuple(heading.text for heading in headings), text)
            text = ""
        if isinstance(block, Heading):
            parents = [heading for heading in headings if heading.level < block.level]
            headings = [*parents, block]
        else:
            text = f"{text}\n\n{block.text}" if text else block.text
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


def _with_long_texts_cut(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if not isinstance(block, Text):
            yield block
        elif block.text.strip():
            yield from map(Text, _parts(block.text))


def _parts(text: str) -> Iterator[str]:
    lines: list[str] = []
    chars = 0
    for line in text.split("\n"):
        if lines and chars + len(line) > _MAX_BLOCK_CHARS:
            yield "\n".join(lines)
            # Each part of a long table repeats the column names. Without them, a password in a
            # "Password" column would not be recognized and masked.
            lines = _table_header(lines) if "|" in line else []
            chars = sum(map(len, lines))
        lines.append(line)
        chars += len(line) + 1
    yield "\n".join(lines)


def _table_header(lines: list[str]) -> list[str]:
    """The column names and the delimiter row of the last table in `lines`; [] if there is none."""
    for index in range(len(lines) - 1, 0, -1):
        if _TABLE_DELIMITER_ROW.fullmatch(lines[index]):
            return lines[index - 1 : index + 1]
    return []
