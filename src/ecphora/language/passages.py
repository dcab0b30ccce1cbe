"""Cut a long text into overlapping passages, each short enough to embed and to show."""

from bisect import bisect_left, bisect_right

from ecphora.language.grammar import Range
from ecphora.language.sentences import sentences

# Measured in bytes of UTF-8, which predict a tokenizer's count better than characters do.
_MAX_PASSAGE_BYTES = 800
_OVERLAP_SHARE = 0.2  # the next passage repeats up to this share of a full-length passage


def passages(text: str) -> list[Range]:
    """The start and end offsets of each passage.

    A passage ends at the end of a sentence if that leaves it at least half full, and otherwise at
    a space. A word is cut in two only if it is hundreds of bytes long.
    """
    if len(text) <= _MAX_PASSAGE_BYTES and len(text.encode()) <= _MAX_PASSAGE_BYTES:
        return [(0, len(text))]
    sentence_starts, sentence_ends = zip(*sentences(text), strict=True)
    spans: list[Range] = []
    start = sentence_starts[0]
    while True:
        max_chars = _chars_that_fit(text, start)
        if start + max_chars >= sentence_ends[-1]:
            return [*spans, (start, sentence_ends[-1])]
        min_end, max_end = start + max_chars // 2, start + max_chars
        end = sentence_ends[max(bisect_right(sentence_ends, max_end) - 1, 0)]
        ends_with_sentence = min_end <= end <= max_end
        if not ends_with_sentence:
            space = text.rfind(" ", min_end, max_end)
            end = space if space >= 0 else max_end
        spans.append((start, end))

        overlap_start = end - int(max_chars * _OVERLAP_SHARE)
        if ends_with_sentence:
            start = sentence_starts[bisect_left(sentence_starts, overlap_start)]
        else:
            space = text.find(" ", overlap_start, end)
            start = space if space >= 0 else overlap_start


def _chars_that_fit(text: str, start: int) -> int:
    """How many characters, counted from `start`, fit in one passage."""
    encoded = text[start : start + _MAX_PASSAGE_BYTES].encode()
    return len(encoded[:_MAX_PASSAGE_BYTES].decode(errors="ignore"))
