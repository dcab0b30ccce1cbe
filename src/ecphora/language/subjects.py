"""Tell when two clauses say one thing of different people: "I sold it", "my cousin sold it"."""

from typing import Literal, NamedTuple

from ecphora.language.gists import coverage, gist, held
from ecphora.language.grammar import (
    AUXILIARIES,
    DETERMINERS,
    SUBJECTS,
    WORD,
    is_past,
    verb_of,
    word_set,
)

_I = word_set("i i'm i've i'd i'll im ive")
_INCLUDING_ME = _I | word_set("me myself we us user user's")
_HIS = word_set("his her their")
_LONGEST_SUBJECT = 4  # words
_SAME_WORD = 0.9  # as `held` gives it
_MOST_OF_IT = 0.6  # of the words of what is asked


class _Clause(NamedTuple):
    party: Literal["me", "mine", "another", "another's", "unknown"]
    subject: list[str]
    rest: list[str]


def is_of_someone_else(asked: str, told: str, surroundings: str) -> bool:
    """Whether one is about its speaker, and the other says the same about somebody else."""
    question, effect = _read(asked), _read(told)
    parties = {question.party, effect.party}
    if parties == {"mine", "another's"}:  # "my order", and "Kenji's order"
        if question.party == "mine":
            return not _is_mentioned(effect.subject[:1], asked)
        return not _is_mentioned(question.subject[:1], f"{told} {surroundings}")
    if len(parties) == 1 or "me" not in parties or "unknown" in parties:
        return False
    if question.party == "me":
        is_tied = _is_mentioned(effect.subject, asked) or not _INCLUDING_ME.isdisjoint(effect.rest)
    else:
        is_tied = _is_mentioned(question.subject, f"{told} {surroundings}")
    same_words = coverage(gist(" ".join(question.rest)), gist(" ".join(effect.rest)))
    return not is_tied and same_words >= _MOST_OF_IT


def _read(clause: str) -> _Clause:
    words = WORD.findall(clause.lower().replace("’", "'"))
    while words and words[0] in AUXILIARIES:  # "am I upset"
        words = words[1:]
    if words and (words[0] == "to" or verb_of(words[0])):  # "had to sell it" leaves out who
        return _Clause("unknown", [], words)
    if not words or words[0] in _I:
        return _Clause("me" if words else "unknown", words[:1], words[1:])
    first = words[0]
    is_owned = first in DETERMINERS or first.endswith("'s")
    length = 1 + is_owned
    for place in range(length, min(len(words), _LONGEST_SUBJECT + 1)):
        if words[place] in AUXILIARIES or is_past(words[place]) or verb_of(words[place]):
            length = place
            break
    subject, rest = words[:length], words[length:]
    if first in SUBJECTS or not _INCLUDING_ME.isdisjoint(subject) or is_past(first) or not rest:
        return _Clause("unknown", subject, rest)
    if first in DETERMINERS and first not in ("my", *_HIS) and _HIS.isdisjoint(rest):
        return _Clause("unknown", subject, rest)  # "the gateway" may well be why I get errors
    if first.endswith("'s") or first in _HIS:
        return _Clause("another's", subject, rest)
    return _Clause("mine" if first == "my" else "another", subject, rest)


def _is_mentioned(subject: list[str], text: str) -> bool:
    return any(held(word, gist(text)) >= _SAME_WORD for word in gist(" ".join(subject)).words)
