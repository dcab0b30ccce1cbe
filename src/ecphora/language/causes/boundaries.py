"""Find where the clause on either side of a signal (such as "because") starts and ends.

Every function takes lower-case text and offsets into it, and returns ranges of that text with the
punctuation and filler words at their edges left out.
"""

from ecphora.language.grammar import WORD, Range, pattern, word_set

# Longer clauses are cut. The limit also keeps the time to read a text linear in its length.
MAX_CLAUSE_CHARS = 300
_MAX_BACK_REFERENCE_CHARS = 40  # how much of a clause's end is searched for "which", "that is" etc.

_PUNCTUATION = " \t\r\n,;:.!?…—–-*_>→#•"
# Filler at the start of a clause: "well, honestly, ", "i think ", the "1. " of a list.
_LEADING_FILLER = (
    r"(?:(?:and|but|so|then|also|both|well|yeah|yes|yep|oh|ok|okay|honestly|anyway|basically|btw"
    r"|fyi|actually|apparently|mostly|mainly|partly|probably"
    r"|that(?= (?:the|we|i|it|they|he|she|our) )|of|for|i think|i guess|\d{1,2}[.)])[\s,]+){1,4}"
)
# Words left over at the end of a clause once the signal is cut off: the "was mostly" of "the outage
# was mostly due to".
_DANGLING_WORDS = word_set(
    """is was were are be been being has have had can will also and but or mostly mainly partly
    largely probably likely just simply only all actually really entirely primarily apparently
    possibly maybe perhaps eventually ultimately directly then both not partially finally
    definitely clearly might may could would"""
)
# Words that only stand for an earlier clause: "which", "all of this", "that happened", "we did it".
_BACK_REFERENCE = (
    r"(?:(?:all (?:of )?)?(?:which|this|that|it)(?:'s)?|thats|its|(?:we|i) did (?:this|that|it|so))"
    r"(?: (?:in turn|in part|is what|was what|what|happen(?:s|ed)?|occur(?:s|red)?|was done))?"
)
# A back reference that starts a new clause at the end of the text: "the disk filled up, which".
_TRAILING_BACK_REFERENCE = (
    rf"(?:^|[,;:(—–]|\s-|\b(?:and|but|so)\b|(?=\bwhich\b))\s*{_BACK_REFERENCE}$"
)
# Text that can't be a cause or an effect by itself: a back reference, a pronoun or a filler word.
_NO_CONTENT = (
    rf"{_BACK_REFERENCE}|\w\W*|and|but|so|well|yeah|yes|oh|ok|no|we|they|he|she|you|them|me|us|lol|haha"
    r"|honestly|mostly|mainly|partly|probably|just|maybe|i think|i guess|why"
)
_SUBJECT_START = r"(?:i|we|he|she|they|the|our|my)\b"
# What comes just before a new clause: "; ", a dash, or the "but" or ", and" before a subject.
_CLAUSE_START = rf";\s|\s[—–-]{{1,2}}\s|—|\bbut (?={_SUBJECT_START})|, and (?={_SUBJECT_START})"
# What comes just after a clause: "; ", a dash, " but", " although", ", which", ", so" and the like.
_CLAUSE_END = (
    r";\s|\s[—–-]{1,2}\s|—|,? but (?!also)|,? (?:and not|rather than|instead of|although"
    r"|even though)\s"
    rf"|,\s(?:not|which|though|while|whereas|however|so|it was|and (?={_SUBJECT_START}))\b"
)
_NOUN_PHRASE_START = r"(?:an?|the|our|my|some|two|too) "
# Matches "it was the deploy that", and captures "the deploy".
_IT_WAS_X_THAT = r"\s*it (?:was|is)(?:n't| not)? (.+) that"


def trim_clause(lower_text: str, start: int, end: int) -> Range | None:
    """The range without punctuation and filler at its edges.

    Returns None if nothing is left, or only a word such as "it" or "which".
    """
    if end - start > MAX_CLAUSE_CHARS:
        last_space = lower_text.rfind(" ", start, start + MAX_CLAUSE_CHARS)
        end = max(last_space, start + MAX_CLAUSE_CHARS // 2)
    clause = lower_text[start:end].lstrip(_PUNCTUATION)
    if filler := pattern(_LEADING_FILLER).match(clause):
        clause = clause[filler.end() :]
    start = end - len(clause)
    clause = clause.rstrip(_PUNCTUATION + "(")
    if clause.endswith(")") and "(" not in clause:
        clause = clause[:-1]
    if not WORD.search(clause) or pattern(_NO_CONTENT).fullmatch(clause):
        return None
    return start, start + len(clause)


def clause_before(lower_text: str, start: int, end: int, *, split_at_and: bool) -> Range | None:
    """The last clause between `start` and a signal that begins at `end`.

    A back reference is skipped: in "the disk filled up, which led to", the clause is "the disk
    filled up". With `split_at_and`, a mere "and" or comma before a subject starts a new clause too.
    Callers set it when the range starts just after an earlier signal, and so begins with that
    signal's clause.
    """
    if end - start > MAX_CLAUSE_CHARS:
        earliest_start = end - MAX_CLAUSE_CHARS
        start = max(lower_text.find(" ", earliest_start, end), earliest_start)
    text = _strip_dangling_words(lower_text[start:end])
    tail_start = max(0, len(text) - _MAX_BACK_REFERENCE_CHARS)
    if reference := pattern(_TRAILING_BACK_REFERENCE).search(text, tail_start):
        text = _strip_dangling_words(text[: reference.start()])
    end = start + len(text)
    if emphasised := pattern(_IT_WAS_X_THAT).fullmatch(text):
        return trim_clause(lower_text, start + emphasised.start(1), start + emphasised.end(1))

    clause_start = _CLAUSE_START
    if split_at_and:
        clause_start += rf"|(?:\band|,) (?={_SUBJECT_START}|it )"
    for boundary in reversed(list(pattern(clause_start).finditer(text))):
        if clause := trim_clause(lower_text, start + boundary.end(), end):
            return clause
        end = start + boundary.start()
    return trim_clause(lower_text, start, end)


def clause_after(
    lower_text: str, start: int, end: int, *, stop_at_comma: bool = False
) -> Range | None:
    """The first clause between a signal that ends at `start`, and `end`.

    `stop_at_comma` is for a phrase between commas: "the launch, due to rain, was moved". A comma
    that continues a list (", a strike", ", and") does not stop it.
    """
    end = min(end, start + MAX_CLAUSE_CHARS + 1)
    clause_end = _CLAUSE_END
    if stop_at_comma:
        clause_end += rf"|,\s(?!{_NOUN_PHRASE_START}|and )"
    # Skip two characters, so that punctuation right after the signal does not end the clause.
    if boundary := pattern(clause_end).search(lower_text, start + 2, end):
        end = boundary.start()
    text = lower_text[start:end]
    if text.count(")") > text.count("("):  # the signal is inside parentheses, which close here
        text = text[: text.rindex(")")]
    # The text may stop at a later signal, so drop the words that lead up to that signal: "a power
    # cut, which" before "led to" becomes "a power cut".
    if not text.rstrip().endswith((".", "!")):
        text = _strip_dangling_words(text)
        tail_start = max(1, len(text) - _MAX_BACK_REFERENCE_CHARS)
        if reference := pattern(_TRAILING_BACK_REFERENCE).search(text, tail_start):
            text = text[: reference.start()]
    return trim_clause(lower_text, start, start + len(text))


def split_list(lower_text: str, span: Range) -> list[Range]:
    """Split "a full disk and an expired key" into its items. Any other phrase is one item."""
    start, end = span
    # After these words, an "and" may be inside one item: "a race between a read and a write".
    if pattern(r"\b(?:between|of|that|when|where|with)\b").search(lower_text, start, end):
        return [span]
    items = []
    separators = pattern(rf"(?:,? and|,| plus| as well as) (?={_NOUN_PHRASE_START})")
    for separator in separators.finditer(lower_text, *span):
        items.append(trim_clause(lower_text, start, separator.start()))
        start = separator.end()
    items.append(trim_clause(lower_text, start, end))
    return [item for item in items if item]


def _strip_dangling_words(text: str) -> str:
    while True:
        text = text.rstrip(_PUNCTUATION + "('")
        rest, _, last_word = text.rpartition(" ")
        if last_word not in _DANGLING_WORDS:
            return text
        text = rest
