"""Tell whether the words around a date speak of the past or of the future."""

from ecphora.language.grammar import pattern, word_set

PAST, UNKNOWN, FUTURE = -1, 0, 1
_REACH = 120  # characters either side, which keeps the work linear in an endless sentence

_WORD = r"[a-z]+(?:'[a-z]+)?|[.!?;](?=\s)|\n"
_BREAKS = frozenset(".!?;\n")
_PAST_WORDS = word_set(
    """
    was were wasn't weren't did didn't had hadn't been ago since yesterday went came saw met got
    made took gave said told left ran bought sold sent wrote spoke broke began found lost won flew
    drove ate paid built brought caught taught thought felt fell heard held kept knew became spent
    slept swam sang threw woke wore chose drew grew rode stood born
    """
)
_FUTURE_WORDS = word_set(
    """
    will won't shall gonna let's please remind due deadline upcoming tomorrow plan plans planning
    planned scheduled rescheduled postponed must should need needs want wants hope hoping expect
    expected expects expires
    """
)
_PUT_OFF = frozenset({"moved", "pushed", "delayed", "booked", "set", "shifted", "extended"})
_PASSIVE = frozenset({"be", "is", "are", "am", "i'm", "we're", "it's", "get", "gets", "being"})


def tense(text: str, first: int, last: int) -> int:
    """The nearest sign before the date in its sentence decides, or else the first one after."""
    before = _words(text[max(0, first - _REACH) : first])
    if before[-1:] in (["to"], ["for"], ["until"]) and not _PUT_OFF.isdisjoint(before[-5:]):
        return FUTURE
    for place in reversed(range(len(before))):
        if before[place] in _BREAKS:
            break
        if lean := _lean(before, place):
            return lean
    after = _words(text[last : last + _REACH])
    for place, word in enumerate(after):
        if word in _BREAKS:
            break
        if lean := _lean(after, place):
            return lean
    return UNKNOWN


def _words(text: str) -> list[str]:
    return pattern(_WORD).findall(text.lower().replace("’", "'"))


def _lean(words: list[str], place: int) -> int:
    word = words[place]
    previous = words[place - 1] if place else ""
    if word in _FUTURE_WORDS or word.endswith("'ll"):
        # In "what did we plan on Friday", the verb takes its tense from "did".
        return PAST if "did" in words[max(0, place - 3) : place] else FUTURE
    if word == "going" and previous in _PASSIVE:
        return FUTURE
    is_regular = len(word) > 4 and word.endswith("ed") and not word.endswith("eed")
    if word in _PAST_WORDS or is_regular or word in ("died", "used"):
        return UNKNOWN if previous in _PASSIVE else PAST
    return UNKNOWN
