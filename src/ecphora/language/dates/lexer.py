"""Find the runs of words in a text that might make a date, and turn them into tokens.

The text is first split into chunks: words with their inner punctuation, such as "mid-March". A
chunk can give several tokens ("mid", a dash, "March"). A trigger is a chunk that can be the core
of a date, such as "March" or "2019". Words such as "the" and "of" count only next to a trigger.
"""

from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate
from typing import Any, NamedTuple

from ecphora.language.caching import cache_by_word
from ecphora.language.dates.vocabulary import (
    AMBIGUOUS_WORDS,
    DATE_WORDS,
    PLAUSIBLE_YEARS,
    TRIGGER_WORDS,
    UNAMBIGUOUS_MONTHS,
    WORDS_AFTER_AMOUNTS,
    WORDS_BEFORE_IDS,
    ClockTime,
    Meaning,
    YearMonthDay,
)
from ecphora.language.grammar import pattern, word_set
from ecphora.language.words import STOP_WORDS

_MAX_RUN_TOKENS = 60
_MAX_CHUNK_CHARS = 40

# A table for `bytes.translate`: letters become lower case, digits "0", and all else a space.
_SIMPLIFY_BYTES = bytes(
    ord("0") if chr(code).isdigit() else code if chr(code).isalpha() else ord(" ")
    for code in range(128)
).lower() + bytes(b" " * 128)
_TRIGGER_WORDS_AS_BYTES = frozenset(word.encode() for word in TRIGGER_WORDS)

# "2026-03-02T09:30:15+01:00", with optional seconds and zone.
_TIMESTAMP = r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:[Zz]|[+-]\d\d:?\d\d)?"
# A timestamp; a short year or decade ("'19", "'90s"); a word with its prefix and inner punctuation
# ("$2,019", "3/4", "mid-March"); a line break; or any other single character.
_CHUNK = (
    rf"(?a)({_TIMESTAMP}|['’]\d\ds?\b(?!['’])"
    r"|[$#@£€/\\]?\w++(?>(?:(?:[-–/.:'’@=\\]|(?<=\d),(?=\d{3}\b))\w++)*)%?|\n\s*+|\S)"
)
# One token's part of a chunk: "q3", "9:30", "3rd", "1990s", "p.m", "march" or a punctuation mark.
_PIECE = r"[qh]\d(?!\d)|\d+:\d\d(?::\d\d)?|\d+(?:st|nd|rd|th|'?s)?|[ap]\.m|[a-z]+|[^.]"
_NUMERIC_DATE = r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})"  # "2026-03-02", "3/2/26", "02.03.2026"
_ISO_WEEK = r"([12]\d{3})-w(\d\d)"  # "2026-w11"
# "2026-03-14/15", "2026-03-14/04-02" or "2026-03-14/2027-01-05"
_ISO_INTERVAL = r"([12]\d{3})-(\d\d)-(\d\d)/(?:(?:([12]\d{3})-)?(\d\d)-)?(\d\d)"
# A version ("3.11"), a phone number ("555-12-2020") or a count of seconds ("45s").
_NOT_A_DATE = r".*\d\.\d|\d+(?:[-/]\d+){2}|\d+s$(?<!0s)"

_WORDS_BEFORE_DATES = word_set(
    """in on of by since during until till from to through between and last next this early late
    mid before after for"""
)
_WORDS_BEFORE_MAY_AS_MONTH = word_set("in since during until early late mid")
_WORDS_AFTER_MAY_AS_VERB = word_set("be have not also do just as or only very")
_SUBJECT_PRONOUNS = word_set("i you we he she it they")

_Meanings = tuple[Meaning, ...]


class Token(NamedTuple):
    """A `Meaning` that was read from `text[start:end]`."""

    kind: str
    value: Any
    start: int
    end: int
    word_before: str
    """The previous word or punctuation mark, in lower case. Empty at the start of the text."""
    word_after: str


class _ChunkReading(NamedTuple):
    meanings: _Meanings
    is_trigger: bool


_NO_MEANING = _ChunkReading((), is_trigger=False)


def may_hold_date(text: str) -> bool:
    """Whether a text has a digit or a trigger word. This is quick, and rules out most texts."""
    simplified = text.encode("ascii", "replace").translate(_SIMPLIFY_BYTES)
    return b"0" in simplified or not _TRIGGER_WORDS_AS_BYTES.isdisjoint(simplified.split())


def token_runs(text: str) -> Iterator[list[Token]]:
    """The tokens of each unbroken run of date words that includes a trigger."""
    gaps_and_chunks = pattern(_CHUNK).split(text)  # gap, chunk, gap, ..., gap
    offsets = list(accumulate(map(len, gaps_and_chunks), initial=0))
    chunks = ["", *gaps_and_chunks[1::2], ""]  # padded, so that every chunk has two neighbours
    # With one letter for each chunk, a regular expression finds the runs faster than a loop would.
    roles = "".join(map(_role_letter, chunks))
    for match in pattern(r" (w*+T[wT]*+)").finditer(roles):
        yield from _tokenise_chunks(chunks, offsets, range(*match.span(1)))


def may_be_noun(word: str) -> bool:
    """Whether a number before this word probably counts or ranks something: "the 15th floor"."""
    return word[:1].isalpha() and (word not in STOP_WORDS or word == "of")


@cache_by_word
def _role_letter(chunk: str) -> str:
    """The letter T for a trigger, w for any other date word or a full stop, or else a space."""
    reading = _read_chunk(chunk.lower()) if 0 < len(chunk) <= _MAX_CHUNK_CHARS else _NO_MEANING
    if reading.is_trigger:
        return "T"
    return "w" if reading.meanings or chunk == "." else " "


def _tokenise_chunks(
    chunks: list[str], offsets: list[int], indexes: range
) -> Iterator[list[Token]]:
    """The runs of tokens in some chunks. A run ends at a chunk that is not a date there."""
    run: list[Token] = []
    has_trigger = False
    for index in indexes:
        before, word, after = map(str.lower, chunks[index - 1 : index + 2])
        if word == "." and _is_dot_within_date(before, after):
            continue
        meanings, is_trigger = _read_chunk(word)
        if is_trigger:
            meanings = _meanings_in_context(meanings, before, chunks[index], after)
        start, end = offsets[2 * index - 1 : 2 * index + 1]  # `offsets` counts the gaps too
        for kind, value in meanings:
            run.append(Token(kind, value, start, end, before, after))
        has_trigger |= is_trigger
        if not meanings or len(run) >= _MAX_RUN_TOKENS:
            if has_trigger and run:
                yield run
            run, has_trigger = [], False
    if has_trigger and run:
        yield run


def _is_dot_within_date(before: str, after: str) -> bool:
    """Whether a full stop between two words is part of a date, as in "Oct. 2" or "16. Nov"."""
    if before.isdigit():
        return len(before) <= 2 and _kind_of(after) == "MONTH" and after not in AMBIGUOUS_WORDS
    may_take_dot = len(before) <= 4 or before in UNAMBIGUOUS_MONTHS
    return may_take_dot and _kind_of(before) == "MONTH" and after[:1].isdigit()


def _kind_of(word: str) -> str:
    return DATE_WORDS[word].kind if word in DATE_WORDS else ""


@cache_by_word
def _read_chunk(chunk: str) -> _ChunkReading:
    """What a lower-case chunk means, whatever its neighbours are."""
    chunk = chunk.replace("’", "'")
    if chunk[0] == "'" and chunk[1:]:  # "'19" or "'90s"
        kind = "DECADE" if chunk.endswith("s") else "YEAR"
        return _ChunkReading((Meaning(kind, int(chunk[1:3])),), is_trigger=True)
    if not chunk[0].isdigit():
        chunk = chunk.removesuffix("'s")
    if chunk in DATE_WORDS:
        return _ChunkReading((DATE_WORDS[chunk],), chunk in TRIGGER_WORDS)
    if chunk.isalpha() and chunk.isascii():
        return _NO_MEANING
    return _read_standard_format(chunk) or _read_in_pieces(chunk)


def _read_standard_format(chunk: str) -> _ChunkReading | None:
    """Read a timestamp, an ISO week or interval, or a numeric date. None for any other chunk."""
    if pattern(_TIMESTAMP).fullmatch(chunk):
        try:
            moment = datetime.fromisoformat(chunk.upper())
        except ValueError:
            return _NO_MEANING
        meanings: _Meanings = (Meaning("TIMESTAMP", moment),)
    elif match := pattern(_ISO_WEEK).fullmatch(chunk):
        meanings = _read_iso_week(*map(int, match.groups()))
    elif match := pattern(_NUMERIC_DATE).fullmatch(chunk):
        meanings = _read_numeric_date(*match.groups())
    elif match := pattern(_ISO_INTERVAL).fullmatch(chunk):
        meanings = _read_iso_interval(match.groups()[:3], match.groups()[3:])
    else:
        return None
    return _ChunkReading(meanings, is_trigger=True)


def _read_in_pieces(chunk: str) -> _ChunkReading:
    """Read a chunk such as "3pm". One unknown piece, as in "jira-2016", rules out the chunk."""
    if pattern(_NOT_A_DATE).match(chunk):
        return _NO_MEANING
    pieces = pattern(_PIECE).findall(chunk)
    meanings = [meaning for piece in pieces if (meaning := _read_piece(piece))]
    if len(meanings) < len(pieces):
        return _NO_MEANING
    is_trigger = any(piece in TRIGGER_WORDS or not piece.isalpha() for piece in pieces)
    return _ChunkReading(tuple(meanings), is_trigger)


def _read_iso_week(year: int, number: int) -> _Meanings:
    """Read "2026-W11" as "week of 2026-03-09"."""
    try:
        monday = datetime.fromisocalendar(year, number, 1)
    except ValueError:
        return ()
    return DATE_WORDS["week"], DATE_WORDS["of"], _date(monday.year, monday.month, monday.day)


def _read_iso_interval(start: tuple[str, ...], end: tuple[str | None, ...]) -> _Meanings:
    """Read "2026-03-14/15" as "2026-03-14 to 2026-03-15". The end may omit its year and month."""
    full_end = [end_part or start_part for end_part, start_part in zip(end, start, strict=True)]
    return _date(*map(int, start)), DATE_WORDS["to"], _date(*map(int, full_end))


def _read_numeric_date(left: str, separator: str, middle: str, right: str) -> _Meanings:
    """Where both orders are possible, the month is first in "3/2/2026" and second in "3.2.2026"."""
    if len(left) == 4 and len(right) <= 2:
        year, month, day = int(left), int(middle), int(right)
    elif len(left) <= 2 and (len(right) == 4 or (len(right) == 2 and separator != ".")):
        year, month, day = int(right), int(left), int(middle)
        if month > 12 or (separator == "." and day <= 12):
            month, day = day, month
    else:
        return ()
    has_two_digit_year = len(left) <= 2 and len(right) == 2
    return (_date(year, month, day),) if year in PLAUSIBLE_YEARS or has_two_digit_year else ()


def _date(year: int, month: int, day: int) -> Meaning:
    return Meaning("NUMERIC_DATE", YearMonthDay(year, month, day))


def _read_piece(piece: str) -> Meaning | None:
    if piece in DATE_WORDS or not (piece.isascii() and piece[0].isdigit()):
        return DATE_WORDS.get(piece)
    if ":" in piece:
        hour, minute = (int(part) for part in piece.split(":")[:2])
        return Meaning("CLOCK", ClockTime(hour, minute)) if hour < 24 and minute < 60 else None
    digits = piece.rstrip("stndrh'")  # the letters of "st", "nd", "rd", "th" and "'s"
    number = int(digits)
    if piece.endswith("s"):
        is_decade = number % 10 == 0 and (len(digits) == 2 or number in PLAUSIBLE_YEARS)
        return Meaning("DECADE", number) if is_decade else None
    if digits != piece:
        return Meaning("ORDINAL", number)
    if len(digits) == 4 and number in PLAUSIBLE_YEARS:
        return Meaning("YEAR", number)
    return Meaning("NUMBER", number)


def _meanings_in_context(meanings: _Meanings, before: str, written: str, after: str) -> _Meanings:
    """A trigger's meanings, or none if the words before and after it show that it is no date."""
    word = written.lower()
    if not meanings or before in ("every", "each"):  # "every Monday" names no single day
        return ()
    if word[0].isdigit():
        return () if _is_amount_or_id(meanings, before, word, after) else meanings
    if word in AMBIGUOUS_WORDS and not _is_used_as_date(before, written, after):
        return ()
    if word in UNAMBIGUOUS_MONTHS:
        return (Meaning("UNAMBIGUOUS_MONTH", meanings[0].value),)
    if meanings[0].kind == "SEASON" and after in ("boot", "framework", "security", "back"):
        return ()  # "Spring Boot", "fall back"
    return meanings


def _is_amount_or_id(meanings: _Meanings, before: str, word: str, after: str) -> bool:
    """Whether a number is an amount ("2000 ms", "2000 batches") or an identifier ("port 2019")."""
    # "Build 2026-03-02" has a date in it, but the dotted "version 2024.1.15" does not.
    if meanings[0].kind in ("TIMESTAMP", "NUMERIC_DATE") and "." not in word[:8]:
        return False
    if before in WORDS_BEFORE_IDS or after in WORDS_AFTER_AMOUNTS:
        return True
    is_round_year = meanings[-1].kind == "YEAR" and meanings[-1].value % 100 == 0
    return is_round_year and after.endswith("s") and may_be_noun(after) and after not in DATE_WORDS


def _is_used_as_date(before: str, written: str, after: str) -> bool:
    """Whether an ambiguous word such as "may" or "sat" is a month or a weekday here."""
    if after[:1].isdigit() or (after == "," and written.istitle()):
        return True
    if before in _SUBJECT_PRONOUNS:
        return False
    if written == "sat" and after in ("down", "in", "on", "with", "for"):
        return False
    if written.lower() != "may":
        return before in _WORDS_BEFORE_DATES or before[:1].isdigit()
    if written == "May" or before in _WORDS_BEFORE_MAY_AS_MONTH:
        return True
    if after in _WORDS_AFTER_MAY_AS_VERB:
        return False
    return not may_be_noun(after) or _kind_of(after) == "ORDINAL"  # "may first", not "may fail"
