"""Cut a text into runs of tokens that might make a date."""

from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate
from typing import Any, NamedTuple

from ecphora.language.caching import by_word
from ecphora.language.dates.vocabulary import (
    DOUBTFUL,
    LABELS,
    MEASURES,
    PLAIN_MONTHS,
    TRIGGERS,
    WORDS,
    Meaning,
)
from ecphora.language.grammar import pattern, word_set
from ecphora.language.words import STOP_WORDS

_LONGEST_RUN = 60
_LONGEST_CHUNK = 40
_ONLY_LETTERS = bytes(
    ord("0") if chr(code).isdigit() else code if chr(code).isalpha() else ord(" ")
    for code in range(128)
).lower() + bytes(b" " * 128)
_TRIGGER_BYTES = frozenset(word.encode() for word in TRIGGERS)

_STAMP = r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:[Zz]|[+-]\d\d:?\d\d)?"
_CHUNK = (
    rf"(?a)({_STAMP}|['’]\d\ds?\b(?!['’])"
    r"|[$#@£€/\\]?\w++(?>(?:(?:[-–/.:'’@=\\]|(?<=\d),(?=\d{3}\b))\w++)*)%?|\n\s*+|\S)"
)
_PIECE = r"[qh]\d(?!\d)|\d+:\d\d(?::\d\d)?|\d+(?:st|nd|rd|th|'?s)?|[ap]\.m|[a-z]+|[^.]"
_FIGURES = r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})"
_ISO_WEEK = r"([12]\d{3})-w(\d\d)"
_ISO_INTERVAL = r"([12]\d{3})-(\d\d)-(\d\d)/(?:(?:([12]\d{3})-)?(\d\d)-)?(\d\d)"
_NO_DATE = r".*\d\.\d|\d+(?:[-/]\d+){2}|\d+s$(?<!0s)"
_BEFORE_A_DATE = word_set(
    """in on of by since during until till from to through between and last next this early late
    mid before after for"""
)
_SURELY_BEFORE_A_DATE = frozenset({"in", "since", "during", "until", "early", "late", "mid"})
_SUBJECTS = frozenset({"i", "you", "we", "he", "she", "it", "they"})
_AFTER_A_MODAL = frozenset({"be", "have", "not", "also", "do", "just", "as", "or", "only", "very"})


class Token(NamedTuple):
    kind: str
    value: Any
    first: int
    last: int
    before: str
    """The word before it, in lower case."""
    after: str


def may_hold_date(text: str) -> bool:
    """A quick test that most texts fail."""
    letters = text.encode("ascii", "replace").translate(_ONLY_LETTERS)
    return b"0" in letters or not _TRIGGER_BYTES.isdisjoint(letters.split())


def runs(text: str) -> Iterator[list[Token]]:
    """Each unbroken run of date words that holds a digit or a trigger."""
    pieces = pattern(_CHUNK).split(text)  # gaps and chunks by turns
    edges = list(accumulate(map(len, pieces), initial=0))
    chunks = ["", *pieces[1::2], ""]
    roles = "".join(map(_role, chunks))
    for stretch in pattern(r" (w*+T[wT]*+)").finditer(roles):
        yield from _runs_among(chunks, edges, range(*stretch.span(1)))


@by_word
def _role(chunk: str) -> str:
    """T for a trigger, w for a chunk that may go with one, and a space for any other."""
    meanings, is_trigger = _read(chunk.lower()) if 0 < len(chunk) <= _LONGEST_CHUNK else ((), False)
    if is_trigger:
        return "T"
    return "w" if meanings or chunk == "." else " "


def _runs_among(chunks: list[str], edges: list[int], places: range) -> Iterator[list[Token]]:
    run: list[Token] = []
    is_promising = False
    for place in places:
        before, word, after = map(str.lower, chunks[place - 1 : place + 2])
        if word == "." and _shortens(before, after):
            continue
        meanings, is_trigger = _read(word)
        if is_trigger:
            meanings = _in_context(meanings, before, chunks[place], after)
        first, last = edges[2 * place - 1 : 2 * place + 1]
        for kind, value in meanings:
            run.append(Token(kind, value, first, last, before, after))
        is_promising |= is_trigger
        if not meanings or len(run) >= _LONGEST_RUN:
            if is_promising and run:
                yield run
            run, is_promising = [], False
    if is_promising and run:
        yield run


def is_content(word: str) -> bool:
    """Whether a number before this word is likely to count or to label it."""
    return word[:1].isalpha() and (word not in STOP_WORDS or word == "of")


def _shortens(before: str, after: str) -> bool:
    """Whether a full stop is the one in "Oct. 2" or "16. Nov"."""
    if before.isdigit():
        return len(before) <= 2 and _kind(after) == "MONTH" and after not in DOUBTFUL
    is_short = len(before) <= 4 or before in PLAIN_MONTHS
    return is_short and _kind(before) == "MONTH" and after[:1].isdigit()


def _kind(word: str) -> str:
    return WORDS.get(word, ("", None))[0]


@by_word
def _read(chunk: str) -> tuple[tuple[Meaning, ...], bool]:
    """A chunk's meanings, and whether it is a trigger. One strange piece spoils the chunk."""
    chunk = chunk.replace("’", "'")
    if chunk[0] == "'" and chunk[1:]:
        return (("DECADE" if chunk.endswith("s") else "YEAR", int(chunk[1:3])),), True
    if not chunk[0].isdigit():
        chunk = chunk.removesuffix("'s")
    if chunk in WORDS:
        return (WORDS[chunk],), chunk in TRIGGERS
    if chunk.isalpha() and chunk.isascii():
        return (), False
    if pattern(_STAMP).fullmatch(chunk):
        try:
            return (("STAMP", datetime.fromisoformat(chunk.upper())),), True
        except ValueError:
            return (), False
    if week := pattern(_ISO_WEEK).fullmatch(chunk):
        return _week(*map(int, week.groups())), True
    if figures := pattern(_FIGURES).fullmatch(chunk):
        return _figures(*figures.groups()), True
    if interval := pattern(_ISO_INTERVAL).fullmatch(chunk):
        return _interval(interval.groups()[:3], interval.groups()[3:]), True
    if pattern(_NO_DATE).match(chunk):
        return (), False
    pieces = pattern(_PIECE).findall(chunk)
    meanings = [meaning for piece in pieces if (meaning := _piece(piece))]
    if len(meanings) < len(pieces):
        return (), False
    return tuple(meanings), any(piece in TRIGGERS or not piece.isalpha() for piece in pieces)


def _week(year: int, number: int) -> tuple[Meaning, ...]:
    """Read "2026-W11" as "week of 2026-03-09"."""
    try:
        monday = datetime.fromisocalendar(year, number, 1)
    except ValueError:
        return ()
    return WORDS["week"], WORDS["of"], ("FIGURES", (monday.year, monday.month, monday.day))


def _interval(start: tuple[str, ...], end: tuple[str | None, ...]) -> tuple[Meaning, ...]:
    """Read "2026-03-14/15" as "2026-03-14 to 2026-03-15". The end leaves out what is the same."""
    last = tuple(int(own or shared) for own, shared in zip(end, start, strict=True))
    return ("FIGURES", tuple(map(int, start))), WORDS["to"], ("FIGURES", last)


def _figures(left: str, mark: str, middle: str, right: str) -> tuple[Meaning, ...]:
    """Month first where both orders are possible, except with dots, as in Europe."""
    if len(left) == 4 and len(right) <= 2:
        year, month, day = int(left), int(middle), int(right)
    elif len(left) <= 2 and (len(right) == 4 or (len(right) == 2 and mark != ".")):
        year, month, day = int(right), int(left), int(middle)
        if month > 12 or (mark == "." and day <= 12):
            month, day = day, month
    else:
        return ()
    is_plausible = 1000 <= year < 2200 or (len(left) <= 2 and len(right) == 2)
    return (("FIGURES", (year, month, day)),) if is_plausible else ()


def _piece(piece: str) -> Meaning | None:
    if piece in WORDS or not (piece.isascii() and piece[0].isdigit()):
        return WORDS.get(piece)
    if ":" in piece:
        hour, minute = (int(part) for part in piece.split(":")[:2])
        return ("CLOCK", (hour, minute)) if hour < 24 and minute < 60 else None
    digits = piece.rstrip("stndrh'")
    number = int(digits)
    if piece.endswith("s"):
        is_decade = number % 10 == 0 and (len(digits) == 2 or 1000 <= number < 2200)
        return ("DECADE", number) if is_decade else None
    if digits != piece:
        return ("NTH", number)
    if len(digits) == 4 and 1000 <= number < 2200:
        return ("YEAR", number)
    return ("NUMBER", number)


def _in_context(
    meanings: tuple[Meaning, ...], before: str, written: str, after: str
) -> tuple[Meaning, ...]:
    """Drop or mark what the neighbouring words show to be no date."""
    word = written.lower()
    if not meanings or before in ("every", "each"):
        return ()
    if word[0].isdigit():
        is_round = meanings[-1][0] == "YEAR" and meanings[-1][1] % 100 == 0
        is_plural = after.endswith("s") and is_content(after)
        is_amount = after in MEASURES or (is_round and is_plural and after not in WORDS)
        is_whole_date = meanings[0][0] in ("STAMP", "FIGURES") and "." not in word[:8]
        return () if (is_amount or before in LABELS) and not is_whole_date else meanings
    if word in DOUBTFUL and not _is_in_good_company(before, written, after):
        return ()
    if word in PLAIN_MONTHS:
        return (("PLAIN_MONTH", meanings[0][1]),)
    if meanings[0][0] == "SEASON" and after in ("boot", "framework", "security", "back"):
        return ()
    return meanings


def _is_in_good_company(before: str, written: str, after: str) -> bool:
    if after[:1].isdigit() or (after == "," and written.istitle()):
        return True
    if before in _SUBJECTS or (written == "sat" and after in ("down", "in", "on", "with", "for")):
        return False
    if written.lower() != "may":
        return before in _BEFORE_A_DATE or before[:1].isdigit()
    if written == "May" or before in _SURELY_BEFORE_A_DATE:
        return True
    return after not in _AFTER_A_MODAL and (not is_content(after) or _kind(after) == "NTH")
