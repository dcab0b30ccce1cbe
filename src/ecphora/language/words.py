"""Turn text of any script, and code, into the terms that the word index matches."""

import threading
import unicodedata
from itertools import chain

import Stemmer

from ecphora.language.caching import by_word
from ecphora.language.grammar import pattern, word_set

STOP_WORDS = word_set(
    """
    a about above after again against all also am an and any are aren't as at be because been
    before being below between both but by can can't could couldn't did didn't do does doesn't
    doing don't down during each few for from further had hadn't has hasn't have haven't having
    he he'd he'll her here hers herself him himself his how i i'd i'll i'm i've if in into is
    isn't it it'll its itself just let me might more most must my myself no nor not of off on
    once only or other our ours ourselves out over own same shall she she'd she'll should
    shouldn't so some such than that the their theirs them themselves then there these they
    they'd they'll they're they've this those through to too under until up us very was wasn't
    we we'd we'll we're we've were weren't what when where which while who whom whose why will
    with won't would wouldn't you you'd you'll you're you've your yours yourself yourselves
    """
)

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han. Hangul has spaces, but
# its particles stick to the word, so it is matched in the same way.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf"
    "\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
)
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_SYMBOLS = "\u2600-\u27bf\U0001f300-\U0001faff"
_WORD = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])+"
_TOKEN = rf"[{_UNSPACED}]+|{_WORD}(?:[-./:'@\\]{_WORD})*(?:\+\+|#(?!\w))?|[{_SYMBOLS}]"
_ASCII_TOKEN = r"(?a)\w++(?>(?:[-./:'@\\]\w++)*)(?:\+\+|#(?!\w))?"
_SEGMENT_BREAK = r"[/\\:@]"
_PART_BREAK = r"[-./:@\\_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_ACCENTS = "[\u0300-\u036f]"
_NUMBER = r"[\d.:]+"
_LONGEST_TERM = 120


class _Stemmers(threading.local):
    """A stemmer can't be shared between threads. `stem` is the cache, so these keep none."""

    def __init__(self) -> None:
        self.english, self.russian = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("russian", 0)


_stemmers = _Stemmers()


def tokens(text: str) -> list[str]:
    """Words, identifiers, paths and runs of unspaced script, in order and as written."""
    text = text.replace("’", "'")
    if text.isascii():
        return pattern(_ASCII_TOKEN).findall(text)
    return pattern(_TOKEN).findall(unicodedata.normalize("NFKC", text))


def terms(text: str) -> list[str]:
    """The stems of a text, in order. An identifier or a path gives itself and its parts."""
    return list(chain.from_iterable(map(_terms_of, tokens(text))))


def search_terms(text: str) -> list[str]:
    """The terms of a text. One that has none is known by its stop words, or by its signs."""
    return terms(text) or [fold(token) for token in tokens(text) or text.split()]


def fold(text: str) -> str:
    """Text without case or accents."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", pattern(_ACCENTS).sub("", decomposed))


@by_word
def stem(word: str) -> str:
    """The stem of a folded word: Russian if it is in Cyrillic, else English."""
    stemmer = _stemmers.russian if "а" <= word[:1] <= "я" else _stemmers.english
    return str(stemmer.stemWord(word))


@by_word
def _terms_of(token: str) -> tuple[str, ...]:
    if not token.isascii() and pattern(f"[{_UNSPACED}]").match(token):
        pairs = [token[start : start + 2] for start in range(len(token) - 1)]
        return (*token, *pairs)
    token = token.removesuffix("'s")
    whole = fold(token)[:_LONGEST_TERM]
    # In capitals, "US" and "IT" are names.
    if whole in STOP_WORDS and not (len(token) > 1 and token.isupper()):
        return ()
    if token.isalpha() and token[1:].islower():  # most words have no parts
        return (stem(whole),)
    if pattern(_NUMBER).fullmatch(whole):
        return (whole,)
    parts = [fold(part)[:_LONGEST_TERM] for part in pattern(_PART_BREAK).split(token) if part]
    if len(parts) <= 1:
        return (stem(parts[0] if parts else whole),)
    segments = pattern(_SEGMENT_BREAK).split(whole)
    pieces = [*segments, *(piece for segment in segments for piece in segment.split("."))]
    found = [whole, *pieces, *parts]
    return tuple(dict.fromkeys(stem(word) for word in found if word and word not in STOP_WORDS))
