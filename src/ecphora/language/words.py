"""Turn text of any script, and code, into the terms that the word index matches.

A token is a word or identifier as it was written. A term is what is indexed for a token: its stem,
without case or accents. Stop words give no terms.
"""

import threading
import unicodedata
from itertools import chain

import Stemmer

from ecphora.language.caching import cache_by_word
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

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han. Hangul (Korean) has
# spaces, but it attaches grammatical particles to its words, so it is treated in the same way.
_UNSPACED_SCRIPTS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf"
    "\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
)
# Accents, Hebrew and Arabic vowel marks, and the Indic scripts, whose vowels are combining marks.
# `\w` does not match a combining mark, so it would cut such words into pieces.
_COMBINING_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_WORD = rf"(?:[^\W{_UNSPACED_SCRIPTS}]|[{_COMBINING_MARKS}])+"
# A run of unspaced script, an emoji, or words joined by punctuation: "src/auth.py", "C++", "C#".
_TOKEN = rf"[{_UNSPACED_SCRIPTS}]+|{_WORD}(?:[-./:'@\\]{_WORD})*(?:\+\+|#(?!\w))?|[{_EMOJI}]"
_ASCII_TOKEN = r"(?a)\w++(?>(?:[-./:'@\\]\w++)*)(?:\+\+|#(?!\w))?"  # a faster `_TOKEN` for ASCII
# Separates the large pieces of a path or address: "src/auth.py" has "src" and "auth.py".
_SEGMENT_SEPARATOR = r"[/\\:@]"
# Separates the single words of an identifier: "user_id", "getUser", "HTTPServer".
_WORD_BOUNDARY_IN_IDENTIFIER = r"[-./:@\\_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_ACCENTS = "[\u0300-\u036f]"
_NUMBER = r"[\d.:]+"  # "42", "3.11", "10:30"
_MAX_TERM_CHARS = 120


class _Stemmers(threading.local):
    """Stemmers for each thread, because a stemmer is not thread-safe."""

    def __init__(self) -> None:
        cache_size = 0  # `stem` caches their results already
        self.english = Stemmer.Stemmer("english", cache_size)
        self.russian = Stemmer.Stemmer("russian", cache_size)
        self.by_script = {
            "ARABIC": Stemmer.Stemmer("arabic", cache_size),
            "DEVANAGARI": Stemmer.Stemmer("hindi", cache_size),
            "GREEK": Stemmer.Stemmer("greek", cache_size),
        }


_stemmers = _Stemmers()


def tokens(text: str) -> list[str]:
    """Words, identifiers, paths and runs of unspaced script, in order and as written."""
    text = text.replace("’", "'")
    if text.isascii():
        return pattern(_ASCII_TOKEN).findall(text)
    return pattern(_TOKEN).findall(unicodedata.normalize("NFKC", text))


def terms(text: str) -> list[str]:
    """The terms of a text, in order. A path or identifier also gives terms for its parts."""
    return list(chain.from_iterable(map(_terms_of_token, tokens(text))))


def search_terms(text: str) -> list[str]:
    """Like `terms`, but with a fallback so that any text can be searched for.

    A text of stop words alone ("The Who") gives those words. A text with no words at all (":-)")
    gives whatever stands between its spaces.
    """
    return terms(text) or [fold(token) for token in tokens(text) or text.split()]


def fold(text: str) -> str:
    """The text in lower case and without accents: "Café" gives "cafe"."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", pattern(_ACCENTS).sub("", decomposed))


@cache_by_word
def stem(word: str) -> str:
    """The stem of a word that has been through `fold`: Russian for Cyrillic, otherwise English."""
    stemmer = _stemmers.russian if "а" <= word[:1] <= "я" else _stemmers.english
    return str(stemmer.stemWord(word))


@cache_by_word
def _terms_of_token(token: str) -> tuple[str, ...]:
    if not token.isascii() and pattern(f"[{_UNSPACED_SCRIPTS}]").match(token):
        # No spaces show where the words are, so index each character and each adjacent pair.
        pairs = [token[start : start + 2] for start in range(len(token) - 1)]
        return (*token, *pairs)
    token = token.removesuffix("'s")
    folded = fold(token)[:_MAX_TERM_CHARS]
    # "US" and "IT" in capitals are names, and not the stop words "us" and "it".
    # Nor is a word with accents an English one: the French "thé", the Vietnamese "mẹ".
    if folded in STOP_WORDS and token.isascii() and not (len(token) > 1 and token.isupper()):
        return ()
    if stemmer := _stemmer_by_script(folded):
        # These stemmers cut deep, so the whole word is a term too, and an exact match counts more.
        return tuple(dict.fromkeys((folded, stemmer.stemWord(folded) or folded)))
    if token.isalpha() and token[1:].islower():  # a fast path for ordinary words
        return (stem(folded),)
    if pattern(_NUMBER).fullmatch(folded):
        return (folded,)
    return _terms_of_identifier(token, folded)


def _stemmer_by_script(word: str) -> "Stemmer.Stemmer | None":
    """The stemmer for a word in Arabic, Devanagari or Greek letters. Others are left to `stem`."""
    if word.isascii():
        return None
    return _stemmers.by_script.get(unicodedata.name(word[0], "").partition(" ")[0])


def _terms_of_identifier(token: str, folded: str) -> tuple[str, ...]:
    """Terms for the whole token and for its parts, so that "auth" finds "src/auth.py"."""
    written_words = pattern(_WORD_BOUNDARY_IN_IDENTIFIER).split(token)
    words = [fold(word)[:_MAX_TERM_CHARS] for word in written_words if word]
    if len(words) <= 1:
        return (stem(words[0] if words else folded),)
    segments = pattern(_SEGMENT_SEPARATOR).split(folded)
    dotted_parts = [part for segment in segments for part in segment.split(".")]
    parts = [folded, *segments, *dotted_parts, *words]
    return tuple(dict.fromkeys(stem(part) for part in parts if part and part not in STOP_WORDS))
