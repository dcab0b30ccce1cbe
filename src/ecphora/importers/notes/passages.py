"""Group a document's blocks into passages, each of which becomes a memory."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from ecphora.importers.items import LeftOut, Skipped
from ecphora.importers.notes.blocks import Block, Heading, Text

_MAX_PASSAGE_CHARS = 2000  # a longer section is split between paragraphs
_MAX_BLOCK_CHARS = 2 * _MAX_PASSAGE_CHARS  # a longer paragraph or table is split between lines
_MAX_LINE_CHARS = 100_000
_SHORT_PARAGRAPH_CHARS = 25  # a shorter one, such as "Yes" or "To do:", is joined to a neighbour
# "|---|:-:|", the row below a table's column names.
_TABLE_DELIMITER_ROW = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)]) ")
_INTRODUCED_LIST = re.compile(rf"(?s).*?[:：][*_]*\n{_LIST_ITEM.pattern}")


@dataclass
class Passage:
    headings: tuple[str, ...]  # those that the passage is under, outermost first
    text: str = ""  # empty for a heading with nothing under it
    links: tuple[str, ...] = ()
    opens_section: bool = False


def split_into_passages(blocks: Iterable[Block]) -> Iterator[Passage | LeftOut | Skipped]:
    """Yield a passage per section, splitting long ones. Before any heading, yield paragraphs."""
    headings: list[Heading] = []
    passage = Passage(())
    for block in _with_long_texts_cut(blocks):
        if isinstance(block, LeftOut | Skipped):
            yield block
            continue
        if isinstance(block, Heading) or _ends_before(passage, block.text):
            if isinstance(block, Heading):
                headings = [*(above for above in headings if above.level < block.level), block]
            if passage.text or len(headings) <= len(passage.headings):
                yield passage
            passage = Passage(
                tuple(heading.text for heading in headings),
                links=tuple(name for heading in headings for name in heading.links),
                opens_section=isinstance(block, Heading),
            )
        if isinstance(block, Text):
            passage.text = f"{passage.text}\n\n{block.text}" if passage.text else block.text
            passage.links += block.links
    if passage.text or passage.headings:
        yield passage


def _ends_before(passage: Passage, next_text: str) -> bool:
    if not passage.headings:
        return bool(passage.text) and _is_complete_passage(passage.text, next_text)
    is_too_long = len(passage.text) + len(next_text) > _MAX_PASSAGE_CHARS
    is_open = _is_lead_in(passage.text) and len(passage.text) < 2 * _MAX_PASSAGE_CHARS
    return is_too_long and len(passage.text) > _SHORT_PARAGRAPH_CHARS and not is_open


def _is_complete_passage(text: str, next_paragraph: str) -> bool:
    """Whether `text`, which is under no heading, stands alone or is joined to `next_paragraph`.

    Three cases are joined: a lead-in and what it introduces ("Never give the dog:", "- grapes"), a
    question and its short answer ("Which port?", "8080"), and a short label and what follows it
    ("Shopping list", "Eggs, milk").
    """
    if _is_lead_in(text):
        return len(text) > _MAX_PASSAGE_CHARS
    if _is_lead_in(next_paragraph) and _is_lead_in(text.rpartition("\n\n")[0]):
        return True
    if (
        _LIST_ITEM.match(next_paragraph)
        and len(text) < _MAX_PASSAGE_CHARS
        and _INTRODUCED_LIST.match(text)
    ):
        return False  # the items of a list may have blank lines between them
    if text.endswith(("?", "？")):
        is_short = len(next_paragraph) < _SHORT_PARAGRAPH_CHARS
        is_short_answer = is_short and not next_paragraph.endswith((":", "?", "？"))
        return not is_short_answer
    is_answered_question = "?\n\n" in text or "？\n\n" in text
    is_label = len(text) < _SHORT_PARAGRAPH_CHARS and not text.endswith((".", "!", "。"))
    return is_answered_question or not is_label


def _is_lead_in(text: str) -> bool:
    return text.rstrip("*_").endswith((":", "："))


def _with_long_texts_cut(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Text):
            for part in filter(str.strip, _parts(block.text)):
                yield Text(part, tuple(name for name in block.links if name in part))
        else:
            yield block


def _parts(text: str) -> Iterator[str]:
    lines: list[str] = []
    chars = 0
    for line in chain.from_iterable(map(_pieces, text.split("\n"))):
        if lines and chars + len(line) > _MAX_BLOCK_CHARS:
            yield "\n".join(lines)
            # Each part of a long table repeats the column names. Without them, a password in a
            # "Password" column would not be recognized and masked.
            lines = table_header(lines) if "|" in line else []
            chars = sum(map(len, lines))
        lines.append(line)
        chars += len(line) + 1
    yield "\n".join(lines)


def _pieces(line: str) -> Iterator[str]:
    """A line that no memory could hold is cut at spaces."""
    start = 0
    while len(line) - start > _MAX_LINE_CHARS:
        end = line.rfind(" ", start + 1, start + _MAX_LINE_CHARS)
        end = end if end > 0 else start + _MAX_LINE_CHARS
        yield line[start:end]
        start = end
    yield line[start:]


def table_header(lines: list[str]) -> list[str]:
    """The column names and the delimiter row of the last table in `lines`; [] if there is none."""
    for index in range(len(lines) - 1, 0, -1):
        if _TABLE_DELIMITER_ROW.fullmatch(lines[index]):
            header = lines[index - 1 : index + 1]
            # A very wide header, repeated above each row, would multiply the file's size.
            return header if sum(map(len, header)) < _MAX_BLOCK_CHARS * 0.9 else []
    return []
