"""Cut a long text into overlapping passages, each short enough to embed and to show."""

from bisect import bisect_left, bisect_right

from ecphora.language.sentences import sentences

_LENGTH = 800  # in bytes of UTF-8, which follow a tokenizer's count better than characters do
_OVERLAP = 0.2


def passages(text: str) -> list[tuple[int, int]]:
    """The start and end of each passage. Every word is whole in one, if it is not huge."""
    if len(text) <= _LENGTH and len(text.encode()) <= _LENGTH:
        return [(0, len(text))]
    starts, ends = zip(*sentences(text), strict=True)
    found: list[tuple[int, int]] = []
    first = starts[0]
    while True:
        room = len(text[first : first + _LENGTH].encode()[:_LENGTH].decode(errors="ignore"))
        if first + room >= ends[-1]:
            return [*found, (first, ends[-1])]
        earliest, latest = first + room // 2, first + room
        last = ends[max(bisect_right(ends, latest) - 1, 0)]
        is_between_sentences = earliest <= last <= latest
        if not is_between_sentences:
            last = _space_or(latest, text.rfind(" ", earliest, latest))
        found.append((first, last))
        overlap = last - int(room * _OVERLAP)
        if is_between_sentences:
            first = starts[bisect_left(starts, overlap)]
        else:
            first = _space_or(overlap, text.find(" ", overlap, last))


def _space_or(fallback: int, space: int) -> int:
    return space if space >= 0 else fallback
