"""Find where the sentences of a text begin and end."""

from functools import lru_cache

from ecphora.language.grammar import Range, pattern

# A possible end of a sentence: a newline, Chinese or Japanese end punctuation, or a run such as
# `.`, `?!`, `.")` or Hindi's `।` before a space. The pattern matches one character first and then
# looks back at it, because `re` searches several times faster for one that opens with a class.
_SENTENCE_END = (
    r"[.!?…।؟。！？\n](?:(?<=\n)|(?<=[。！？])[。！？]*+"
    r"|(?<![.!?…].)[.!?…]*+[\"'”’)\]]*+(?=\s))"
)
# Text that ends in an abbreviation or an initial: "Dr", "e.g", "Sept", the "J" of "J. Smith".
_ENDS_IN_ABBREVIATION = (
    r"(?i)(?:\b(?:mr|mrs|ms|dr|prof|st|vs|inc|ltd|jr|sr|approx|e\.g|i\.e|cf|fig"
    r"|jan|feb|apr|aug|sep|sept|oct|nov|dec)|(?<![\w'’])(?-i:[A-HJ-Z]))$"
)
# A newline within a sentence: the line ends in a word or comma, and either a space is left at its
# end or the next line starts in lower case.
_NEWLINE_IN_SENTENCE = r"(?<=[\w,] )\n|(?:(?<=[\w,`])|(?<=[\w,`]\r))\n(?=[a-z])"
# A line that ends in a comma or a word such as "the" or "because". Its sentence continues even if
# the next line starts with a capital, a number or a code span (but not "1. " or a code fence).
_UNFINISHED_LINE = (
    r"(?:\w,| (?:the|an?|of|to|by|with|from|and|or|that|because|since|as|so|is|are|was|were))"
    r"\r?\n(?!\d+[.)] |``)[\w`]"
)
_MIN_WRAPPED_LINE_CHARS = 60  # a shorter line was ended on purpose, and not by word wrap


@lru_cache(maxsize=8)  # names, causes, relations and others each ask about the same text in turn
def sentences(text: str) -> tuple[Range, ...]:
    """The start and end offsets of each sentence, without the white space around it.

    A newline ends a sentence too, unless it looks like word wrap.
    """
    spans: list[Range] = []
    start = line_start = 0
    for ending in pattern(_SENTENCE_END).finditer(text):
        if ending.group() == "\n":
            is_long_line = ending.start() - line_start >= _MIN_WRAPPED_LINE_CHARS
            line_start = ending.end()
            if is_long_line and _continues_on_next_line(text, ending.start()):
                continue
        elif ending.group() == "." and _ends_in_abbreviation(text, start, ending.start()):
            continue
        _append_stripped(spans, text, start, ending.end())
        start = ending.end()
    _append_stripped(spans, text, start, len(text))
    return tuple(spans)


def _continues_on_next_line(text: str, newline_offset: int) -> bool:
    if pattern(_NEWLINE_IN_SENTENCE).match(text, newline_offset):
        return True
    # The window is just wide enough for " because\r" before the newline and "12. " after it.
    return bool(pattern(_UNFINISHED_LINE).search(text, newline_offset - 9, newline_offset + 5))


def _ends_in_abbreviation(text: str, start: int, end: int) -> bool:
    window_start = max(start, end - 7)  # wide enough for the longest abbreviation, "approx"
    return pattern(_ENDS_IN_ABBREVIATION).search(text, window_start, end) is not None


def _append_stripped(spans: list[Range], text: str, start: int, end: int) -> None:
    """Append the range without the white space at its edges, unless it is all white space."""
    sentence = text[start:end]
    if length := len(sentence.strip()):
        start += len(sentence) - len(sentence.lstrip())
        spans.append((start, start + length))
