"""Turn the markup in ChatGPT's replies into the text that the user saw.

A name, a link, a citation or a widget is wrapped in private-use characters: U+E200, its kind, each
of its arguments after a U+E202, and U+E201.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ecphora.importers.chats.turns import link_text

_WRAPPED = re.compile("\ue200([^\ue200\ue201]*)\ue201")
_SEPARATOR = "\ue202"
# Older citations, such as 【8†source】, and the marks around a cited passage.
# Also a citation that was not resolved.
_OTHER_MARKUP = re.compile(
    r"(【[\d:]{1,12}†[^【】\n]{0,200}】|:{1,2}contentReference\[oaicite:\d+\]\{index=\d+\})"
    r"|[\ue200-\ue206]"
)
_DRAFT = re.compile(r"(?ms)^:::writing\{([^\n]{0,500})\}\n((?>(?:(?!^:::).)*))(?:^:::$)?")
_SUBJECT = re.compile(r'subject="([^"]+)"')
# What stands for a search result, a file or a part of one: "turn0search3", "L10-L12".
_REFERENCE = re.compile(r"(?:turn\d+[a-z_]+\d+,? ?)+|L\d+(?:-L?\d+)?")


class Shown(NamedTuple):
    text: str
    dropped_count: int  # of citations and widgets, which have no words of their own


def has_markup(text: str) -> bool:
    may_have_marks = not text.isascii() or "contentReference[" in text
    return ":::writing{" in text or (may_have_marks and _OTHER_MARKUP.search(text) is not None)


def as_shown(marked_up: str) -> Shown:
    dropped_count = 0

    def replace(markup: re.Match[str]) -> str:
        nonlocal dropped_count
        words = _words_of(*markup[1].split(_SEPARATOR)) if markup.re is _WRAPPED else ""
        dropped_count += bool(markup[1]) and not words
        return words

    text = _OTHER_MARKUP.sub(replace, _WRAPPED.sub(replace, marked_up))
    return Shown(_DRAFT.sub(_draft_text, text), dropped_count)


def without_wrapped(marked_up: str) -> str:
    """The text as the release with storage format 1 stored it."""
    return _WRAPPED.sub("", marked_up)


def _draft_text(draft: re.Match[str]) -> str:
    return "".join(f"Subject: {subject}\n" for subject in _SUBJECT.findall(draft[1])) + draft[2]


def _words_of(kind: str, *arguments: str) -> str:
    """A kind is told by the shape of its arguments, since new kinds come without notice."""
    labels = [one for one in arguments if one and not _REFERENCE.fullmatch(one)]
    if not labels:
        return ""
    if labels[0].startswith(("[", "{")):
        with suppress(ValueError):
            return ", ".join(_names_in(json.loads(labels[0])))
    if len(labels) == 2 and "://" in labels[1]:
        return link_text(*labels)
    return " ".join(labels)


def _names_in(value: object) -> Iterator[str]:
    """The name in ["city", "Lisbon", 0], each of a list of products, or a widget's formula."""
    if isinstance(value, list):
        yield from (name for name in value[1:2] if isinstance(name, str))
    elif isinstance(value, dict):
        for field, part in value.items():
            if field == "selections" and isinstance(part, list):
                yield from (name for product in part for name in _names_in(product))
            elif field == "content" and isinstance(part, str):
                yield part
            elif isinstance(part, dict):
                yield from _names_in(part)
