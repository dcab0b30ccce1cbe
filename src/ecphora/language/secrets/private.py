"""Leave out what the writer has put between <private> and </private>."""

import re

PRIVATE_MASK = "[private]"
# A tag in backticks of its own is only being mentioned.
_TAG = re.compile(r"(?!(?<=`)</?private>`)<(/?)private(?:\s[^<>\n]{0,200})?>", re.IGNORECASE)


def private_parts(text: str, *, unclosed: bool = False) -> list[tuple[int, int]]:
    """The start and end of each part, with its tags. Parts may be nested.

    With `unclosed`, a tag that is never closed hides all the rest. That suits a message, whose
    writer may have forgotten it, and not a file, where the tag may be anything.
    """
    parts: list[tuple[int, int]] = []
    opened: list[int] = []
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            _add_around(parts, opened.pop(), tag.end())
    if opened and unclosed:
        _add_around(parts, opened[0], len(text))
    return parts


def mask_private(text: str, *, unclosed: bool = False) -> str:
    """The text with `[private]` in place of each of its `private_parts`."""
    kept, position = [], 0
    for start, end in private_parts(text, unclosed=unclosed):
        kept.append(text[position:start])
        position = end
    return PRIVATE_MASK.join([*kept, text[position:]])


def _add_around(parts: list[tuple[int, int]], start: int, end: int) -> None:
    while parts and parts[-1][0] > start:
        parts.pop()
    parts.append((start, end))
