"""Find where a clause begins and ends, and trim it to the words that say something."""

from ecphora.language.grammar import WORD, Range, pattern, word_set

LONGEST = 300  # characters in a clause; this bound also keeps reading linear

_PUNCTUATION = " \t\r\n,;:.!?…—–-*_>→#•"
_OPENING = (
    r"(?:(?:and|but|so|then|also|both|well|yeah|yes|yep|oh|ok|okay|honestly|anyway|basically|btw"
    r"|fyi|actually|apparently|mostly|mainly|partly|probably"
    r"|that(?= (?:the|we|i|it|they|he|she|our) )|of|for|i think|i guess|\d{1,2}[.)])[\s,]+){1,4}"
)
_LOOSE_ENDS = word_set(
    """is was were are be been being has have had can will also and but or mostly mainly partly
    largely probably likely just simply only all actually really entirely primarily apparently
    possibly maybe perhaps eventually ultimately directly then both not partially finally
    definitely clearly might may could would"""
)
_POINTING = (
    r"(?:(?:all (?:of )?)?(?:which|this|that|it)(?:'s)?|thats|its|(?:we|i) did (?:this|that|it|so))"
    r"(?: (?:in turn|in part|is what|was what|what|happen(?:s|ed)?|occur(?:s|red)?|was done))?"
)
_POINTER = rf"(?:^|[,;:(—–]|\s-|\b(?:and|but|so)\b|(?=\bwhich\b))\s*{_POINTING}$"
_SAYS_NOTHING = (
    rf"{_POINTING}|\w\W*|and|but|so|well|yeah|yes|oh|ok|no|we|they|he|she|you|them|me|us|lol|haha"
    r"|honestly|mostly|mainly|partly|probably|just|maybe|i think|i guess|why"
)
_SUBJECT = r"(?:i|we|he|she|they|the|our|my)\b"
_STARTS_CLAUSE = rf";\s|\s[—–-]{{1,2}}\s|—|\bbut (?={_SUBJECT})|, and (?={_SUBJECT})"
_ENDS_CLAUSE = (
    r";\s|\s[—–-]{1,2}\s|—|,? but (?!also)|,? (?:and not|rather than|instead of|although"
    r"|even though)\s"
    rf"|,\s(?:not|which|though|while|whereas|however|so|it was|and (?={_SUBJECT}))\b"
)
_ARTICLE = r"(?:an?|the|our|my|some|two|too) "


def trimmed(lower: str, start: int, end: int) -> Range | None:
    """A range without punctuation and filler at its edges, or None if it only points elsewhere."""
    if end - start > LONGEST:
        end = max(lower.rfind(" ", start, start + LONGEST), start + LONGEST // 2)
    piece = lower[start:end].lstrip(_PUNCTUATION)
    if opening := pattern(_OPENING).match(piece):
        piece = piece[opening.end() :]
    start = end - len(piece)
    piece = piece.rstrip(_PUNCTUATION + "(")
    if piece.endswith(")") and "(" not in piece:
        piece = piece[:-1]
    if not WORD.search(piece) or pattern(_SAYS_NOTHING).fullmatch(piece):
        return None
    return start, start + len(piece)


def clause_before(lower: str, start: int, end: int, *, whole: bool) -> Range | None:
    """The clause that ends at a signal. After "which" or "that was", it is the one before that.

    Unless it is `whole`, the range also holds the end of an earlier signal's clause.
    """
    if end - start > LONGEST:
        start = max(lower.find(" ", end - LONGEST, end), end - LONGEST)
    piece = _without_loose_ends(lower[start:end])
    if pointer := pattern(_POINTER).search(piece, max(0, len(piece) - 40)):
        piece = _without_loose_ends(piece[: pointer.start()])
    end = start + len(piece)
    if cleft := pattern(r"\s*it (?:was|is)(?:n't| not)? (.+) that").fullmatch(piece):
        return trimmed(lower, start + cleft.start(1), start + cleft.end(1))
    joints = _STARTS_CLAUSE if whole else rf"{_STARTS_CLAUSE}|(?:\band|,) (?={_SUBJECT}|it )"
    for joint in reversed(list(pattern(joints).finditer(piece))):
        if clause := trimmed(lower, start + joint.end(), end):
            return clause
        end = start + joint.start()
    return trimmed(lower, start, end)


def clause_after(lower: str, start: int, end: int, *, set_off: bool = False) -> Range | None:
    """The clause that starts at a signal. One that is `set_off` by a comma ends at the next."""
    end = min(end, start + LONGEST + 1)
    ending = rf"{_ENDS_CLAUSE}|,\s(?!{_ARTICLE}|and )" if set_off else _ENDS_CLAUSE
    if joint := pattern(ending).search(lower, start + 2, end):
        end = joint.start()
    piece = lower[start:end]
    if piece.count(")") > piece.count("("):
        piece = piece[: piece.rindex(")")]
    if not piece.rstrip().endswith((".", "!")):
        piece = _without_loose_ends(piece)
        if pointer := pattern(_POINTER).search(piece, max(1, len(piece) - 40)):
            piece = piece[: pointer.start()]
    return trimmed(lower, start, start + len(piece))


def listed(lower: str, span: Range) -> list[Range]:
    """The causes in "a full disk and an expired key". Any other phrase is one cause."""
    start, end = span
    if pattern(r"\b(?:between|of|that|when|where|with)\b").search(lower, start, end):
        return [span]
    parts = []
    for joint in pattern(rf"(?:,? and|,| plus| as well as) (?={_ARTICLE})").finditer(lower, *span):
        parts.append(trimmed(lower, start, joint.start()))
        start = joint.end()
    return [part for part in (*parts, trimmed(lower, start, end)) if part]


def _without_loose_ends(piece: str) -> str:
    """Drop the "was mostly" of "the outage was mostly due to"."""
    while True:
        piece = piece.rstrip(_PUNCTUATION + "('")
        head, _, word = piece.rpartition(" ")
        if word not in _LOOSE_ENDS:
            return piece
        piece = head
