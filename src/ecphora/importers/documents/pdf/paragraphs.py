"""Join a PDF's lines into paragraphs, and mend the words that were split at their ends."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

from ecphora.importers.documents.flow import LIST_MARKER
from ecphora.importers.documents.pdf.lines import Line

# These are set by hand. Lengths are in ems.
_PARAGRAPH_PITCH = 1.2  # times the usual distance between lines
_MAX_USUAL_PITCH = 2.4  # double spacing
_INDENT = 0.8
_MIN_WRAPPED_WIDTH = 10
_CHAR_WIDTH = 0.6
_NEIGHBOURS = 3  # the lines on each side that show where a column ends
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)\]]?$")
_WORD = re.compile(r"\w+(?:-\w+)?")
_SPLIT_WORD = re.compile(r"(\w{1,50})[-‐]$")


class Typesetting:
    """The habits of one document."""

    def __init__(self, lines: list[Line]) -> None:
        pairs = list(pairwise(lines))
        pitches = Counter(
            round(pitch, 1)
            for above, line in pairs
            if 0.9 < (pitch := (above.y - line.y) / line.size) <= _MAX_USUAL_PITCH
            and not _SENTENCE_END.search(above.text[-2:])
        )
        self._pitch = max(pitches, key=pitches.__getitem__, default=1.2)
        self._words = Counter(word for line in lines for word in _WORD.findall(line.text.lower()))
        halves = [found for above, line in pairs if (found := _halves(above.text, line.text))]
        self._words.subtract(half for pair in halves for half in pair)
        self._splits_words = sum(self._evidence(*pair) for pair in halves) > 0

    def continues(self, above: Line, line: Line) -> bool:
        """Whether `line` is in the same paragraph as the one before it."""
        if line.is_level_with(above):
            return True
        if not line.has_size_of(above) or line.tag != above.tag or _starts_item(line, above):
            return False
        has_ended = bool(_SENTENCE_END.search(above.text[-2:]))
        if line.page != above.page or line.y > above.y:  # a new page or column
            return not has_ended and _is_wide(above)
        is_indented = line.left - above.left > _INDENT * line.size
        is_near = above.y - line.y < _PARAGRAPH_PITCH * self._pitch * line.size
        return is_near and not (has_ended and is_indented and not LIST_MARKER.match(above.text))

    def text(self, lines: list[Line]) -> str:
        parts = [line.text for line in lines]
        for index, (above, line) in enumerate(pairwise(lines)):
            first_word = line.text.partition(" ")[0]
            neighbours = lines[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
            room = (
                max(one.right for one in neighbours if one is above or one.left < above.right)
                - above.right
            )
            would_fit = room > (len(first_word) + 4) * _CHAR_WIDTH * line.size
            if line.is_level_with(above):
                parts[index] += " "
            elif halves := _halves(above.text, line.text):
                is_one_word = self._is_one_word(*halves, hyphen=above.text[-1])
                parts[index] = above.text[:-1] + ("" if is_one_word else "-")
            elif would_fit or not _is_wide(above):
                parts[index] += "\n"  # as in an address, or code
            elif not (above.text.endswith("\xad") or _is_unspaced(above.text[-1:] + line.text[:1])):
                parts[index] += " "
        return "".join(parts).replace("\xad\n", "").replace("\xad", "")

    def _evidence(self, start: str, end: str) -> int:
        """1 if the document elsewhere writes these as one word, -1 if with a hyphen; else 0."""
        return (self._words[start + end] > 0) - (self._words[f"{start}-{end}"] > 0)

    def _is_one_word(self, start: str, end: str, hyphen: str) -> bool:
        if evidence := self._evidence(start, end):
            return evidence > 0
        are_both_words = self._words[start] > 0 and self._words[end] > 0
        is_added = self._splits_words or hyphen != "-"  # a browser adds U+2010, which nobody types
        return is_added and (start + end).isalpha() and not are_both_words


def _halves(above: str, below: str) -> tuple[str, str] | None:
    """What stands before and after a hyphen at the end of a line, in lower case."""
    start = _SPLIT_WORD.search(above[-52:]) if above.endswith(("-", "‐")) else None
    end = re.match(r"\w+", below) if start else None
    return (start[1].lower(), end[0].lower()) if start and end else None


def _starts_item(line: Line, above: Line) -> bool:
    """Whether a line starts an item of a list, and not with a number that ends a sentence."""
    is_cut_off = _is_wide(above) and above.text[-1].isalpha() and abs(line.left - above.left) < 1
    return bool(LIST_MARKER.match(line.text) and (LIST_MARKER.match(above.text) or not is_cut_off))


def _is_wide(line: Line) -> bool:
    return line.right - line.left > _MIN_WRAPPED_WIDTH * line.size


def _is_unspaced(chars: str) -> bool:
    """Whether these are Chinese or Japanese, which put no space between words."""
    return all(
        unicodedata.east_asian_width(char) in "WF" and not "가" <= char <= "힣" for char in chars
    )
