"""Find where the sentences of a text begin and end."""

import re
from functools import lru_cache

_BREAK = re.compile(r"(?<![.!?…])[.!?…]++[\"'”’)\]]*+(?=\s)|[。！？]++|\n")
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|vs|inc|ltd|jr|sr|approx|e\.g|i\.e|cf|fig"
    r"|jan|feb|apr|aug|sep|sept|oct|nov|dec)|(?<![\w'’])(?-i:[A-HJ-Z]))$",
    re.IGNORECASE,
)
_WRAPPED_LINE = re.compile(r"(?<=[\w,] )\n|(?:(?<=[\w,])|(?<=[\w,]\r))\n(?=[a-z])")
_SHORTEST_WRAPPED_LINE = 60


@lru_cache(maxsize=8)  # several readers go over the same text in turn
def sentences(text: str) -> tuple[tuple[int, int], ...]:
    """The start and end of each sentence or line, without the space around it."""
    found: list[tuple[int, int]] = []
    start = line_start = 0
    for mark in _BREAK.finditer(text):
        if mark.group() == "\n":
            is_long = mark.start() - line_start >= _SHORTEST_WRAPPED_LINE
            line_start = mark.end()
            if is_long and _WRAPPED_LINE.match(text, mark.start()):
                continue
        elif mark.group() == "." and _ABBREVIATION.search(
            text, max(start, mark.start() - 7), mark.start()
        ):
            continue
        _add_trimmed(found, text, start, mark.end())
        start = mark.end()
    _add_trimmed(found, text, start, len(text))
    return tuple(found)


def _add_trimmed(found: list[tuple[int, int]], text: str, start: int, end: int) -> None:
    piece = text[start:end]
    if length := len(piece.strip()):
        start += len(piece) - len(piece.lstrip())
        found.append((start, start + length))
