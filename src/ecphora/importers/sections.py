"""Cut Markdown or plain text into passages by heading, a line at a time."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

LONGEST_PASSAGE = 2000
_SHORTEST_PARAGRAPH = 25  # characters
_LONGEST_COMMENT = 200  # lines; one that is still open by then is taken for text
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")


class Passage(NamedTuple):
    headings: tuple[str, ...]
    text: str


class _Heading(NamedTuple):
    level: int
    text: str


def passages(lines: Iterable[str]) -> Iterator[Passage]:
    """A section is one passage unless it is long. Under no heading, each paragraph is one."""
    trail: list[_Heading] = []
    held = ""
    for block in _blocks(_without_comments(lines)):
        if isinstance(block, _Heading):
            is_full = True
        elif trail:
            is_full = len(held) + len(block) > LONGEST_PASSAGE and len(held) > _SHORTEST_PARAGRAPH
        else:
            is_full = _stands_alone(held, block)
        if held and is_full:
            yield Passage(tuple(heading.text for heading in trail), held)
            held = ""
        if isinstance(block, _Heading):
            trail = [*(above for above in trail if above.level < block.level), block]
        else:
            held = f"{held}\n\n{block}" if held else block
    if held:
        yield Passage(tuple(heading.text for heading in trail), held)


def _stands_alone(held: str, following: str) -> bool:
    """A short paragraph answers the question before it, or else is a label for the next."""
    if held.endswith(("?", "？")):
        return len(following) >= _SHORTEST_PARAGRAPH or following.endswith((":", "?", "？"))
    is_answered = "?\n\n" in held or "？\n\n" in held
    return is_answered or len(held) >= _SHORTEST_PARAGRAPH or held.endswith((".", "!", "。"))


def _without_comments(lines: Iterable[str]) -> Iterator[str]:
    """Leave out each HTML comment that opens a line, unless it is in a code block."""
    comment: list[str] = []
    fence = ""
    for line in lines:
        if not comment and (fence or not line.lstrip("\ufeff ").startswith("<!--")):
            fence = _fence_after(line.rstrip(), fence)
            yield line
        elif "-->" in line:
            comment = []
            yield line.partition("-->")[2].lstrip()
        elif len(comment) < _LONGEST_COMMENT:
            comment.append(line)
        else:
            yield from (*comment, line)
            comment = []
    yield from comment


def _blocks(lines: Iterable[str]) -> Iterator[str | _Heading]:
    """Headings, and the paragraphs and code blocks between them."""
    held: list[str] = []
    size = 0
    fence = ""
    for line in lines:
        line = line.rstrip().strip("\ufeff\x1a")
        heading = None if fence else _heading(line, held)
        is_rule = not fence and _UNDERLINE.fullmatch(line)
        if heading and is_rule:
            held.clear()
        is_break = heading or is_rule or not (line or fence)
        if held and (is_break or size + len(line) > 2 * LONGEST_PASSAGE):
            yield "\n".join(held)
            # The rest of a long table needs the names of its columns, if only to mask passwords.
            held = _table_heading(held) if "|" in line and not (is_break or fence) else []
            size = sum(map(len, held))
        if heading:
            yield heading
        elif not is_break:
            held.append(line)
            size += len(line) + 1
            fence = _fence_after(line, fence)
    if held:
        yield "\n".join(held)


def _table_heading(lines: list[str]) -> list[str]:
    rules = [place for place, line in enumerate(lines) if place and _TABLE_RULE.fullmatch(line)]
    return lines[rules[-1] - 1 : rules[-1] + 1] if rules else []


def _heading(line: str, held: list[str]) -> _Heading | None:
    if found := _HEADING.fullmatch(line):
        text = found[2]
        if text.rstrip("#").endswith(" "):  # closing hashes, unlike that of "C#"
            text = text.rstrip("#")
        return _Heading(len(found[1]), text.strip())
    if len(held) == 1 and len(held[0]) < 200 and _UNDERLINE.fullmatch(line):
        return _Heading(1 if "=" in line else 2, held[0].strip())
    return None


def _fence_after(line: str, fence: str) -> str:
    if fence:
        return "" if line.strip().startswith(fence) and not line.strip("`~ \t") else fence
    found = _FENCE.match(line)
    return found[1] if found else ""
