"""Find where the sentences of a text begin and end."""

from functools import lru_cache

from ecphora.language.grammar import pattern

# A pattern that opens with a set of characters is searched for several times faster.
_BREAK = (
    r"[.!?…。！？\n](?:(?<=\n)|(?<=[。！？])[。！？]*+"
    r"|(?<![.!?…].)[.!?…]*+[\"'”’)\]]*+(?=\s))"
)
_ABBREVIATION = (
    r"(?i)(?:\b(?:mr|mrs|ms|dr|prof|st|vs|inc|ltd|jr|sr|approx|e\.g|i\.e|cf|fig"
    r"|jan|feb|apr|aug|sep|sept|oct|nov|dec)|(?<![\w'’])(?-i:[A-HJ-Z]))$"
)
_WRAPPED_LINE = r"(?<=[\w,] )\n|(?:(?<=[\w,`])|(?<=[\w,`]\r))\n(?=[a-z])"
# After these words a sentence goes on, even with a name, a number or a code span.
_LEFT_OPEN = (
    r"(?:\w,| (?:the|an?|of|to|by|with|from|and|or|that|because|since|as|so|is|are|was|were))"
    r"\r?\n(?!\d+[.)] |``)[\w`]"
)
_SHORTEST_WRAPPED_LINE = 60


@lru_cache(maxsize=8)  # several readers go over the same text in turn
def sentences(text: str) -> tuple[tuple[int, int], ...]:
    """The start and end of each sentence or line, without the space around it."""
    found: list[tuple[int, int]] = []
    start = line_start = 0
    for mark in pattern(_BREAK).finditer(text):
        if mark.group() == "\n":
            is_long = mark.start() - line_start >= _SHORTEST_WRAPPED_LINE
            line_start = mark.end()
            if is_long and _is_wrapped(text, mark.start()):
                continue
        elif mark.group() == "." and _ends_in_abbreviation(text, start, mark.start()):
            continue
        _add_trimmed(found, text, start, mark.end())
        start = mark.end()
    _add_trimmed(found, text, start, len(text))
    return tuple(found)


def _is_wrapped(text: str, newline: int) -> bool:
    return bool(
        pattern(_WRAPPED_LINE).match(text, newline)
        or pattern(_LEFT_OPEN).search(text, newline - 9, newline + 5)
    )


def _ends_in_abbreviation(text: str, start: int, end: int) -> bool:
    return pattern(_ABBREVIATION).search(text, max(start, end - 7), end) is not None


def _add_trimmed(found: list[tuple[int, int]], text: str, start: int, end: int) -> None:
    piece = text[start:end]
    if length := len(piece.strip()):
        start += len(piece) - len(piece.lstrip())
        found.append((start, start + length))
