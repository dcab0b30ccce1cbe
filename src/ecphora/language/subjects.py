"""Detect that a question and a stated effect say the same thing about different people.

"My cousin sold his boat because he was broke" does not answer "Why did I sell my boat?", although
nearly all of their words match.
"""

from typing import Literal, NamedTuple

from ecphora.language.gists import PREFIX_MATCH_SCORE, coverage, gist, word_match_score
from ecphora.language.grammar import (
    AUXILIARIES,
    DETERMINERS,
    SUBJECT_PRONOUNS,
    WORD,
    base_verb,
    is_past,
    word_set,
)

_FORMS_OF_I = word_set("i i'm i've i'd i'll im ive")
_WORDS_FOR_SPEAKER = _FORMS_OF_I | word_set("me myself we us user user's")
_THIRD_PERSON_POSSESSIVES = word_set("his her their")
_MAX_SUBJECT_WORDS = 4
# Two clauses say the same thing if the effect's predicate has this share of the words of the
# question's predicate. Hand-set, and checked by tests/memories/test_guesses.py.
_MIN_PREDICATE_COVERAGE = 0.6

# What the subject of a clause refers to.
_SubjectKind = Literal[
    "speaker",  # "I"
    "speaker's",  # "my order", "my cousin"
    "other",  # "Kenji"
    "other's",  # "Kenji's order", "his order"
    "unknown",  # "it", "the gateway", or no subject
]


class _Clause(NamedTuple):
    subject_kind: _SubjectKind
    subject: list[str]
    predicate: list[str]  # the words after the subject


def is_about_someone_else(question_text: str, effect_text: str, context: str) -> bool:
    """Whether one clause is about its speaker, and the other says the same about somebody else.

    `context` is the text just before the effect. The answer is False if one side mentions the
    other's subject, because the two people may then be involved in the same event.
    """
    question, effect = _parse_clause(question_text), _parse_clause(effect_text)
    effect_with_context = f"{effect_text} {context}"
    kinds = {question.subject_kind, effect.subject_kind}
    if kinds == {"speaker's", "other's"}:  # "my order" against "Kenji's order"
        if question.subject_kind == "speaker's":
            return not _is_mentioned(effect.subject[:1], question_text)
        return not _is_mentioned(question.subject[:1], effect_with_context)
    if len(kinds) == 1 or "speaker" not in kinds or "unknown" in kinds:
        return False
    if question.subject_kind == "speaker":
        mentions_speaker = not _WORDS_FOR_SPEAKER.isdisjoint(effect.predicate)
        involves_both = mentions_speaker or _is_mentioned(effect.subject, question_text)
    else:
        involves_both = _is_mentioned(question.subject, effect_with_context)
    shared = coverage(gist(" ".join(question.predicate)), gist(" ".join(effect.predicate)))
    return not involves_both and shared >= _MIN_PREDICATE_COVERAGE


def _parse_clause(clause: str) -> _Clause:
    words = WORD.findall(clause.lower().replace("’", "'"))
    while words and words[0] in AUXILIARIES:  # a question puts its verb first: "am I upset"
        words = words[1:]
    if not words or words[0] == "to" or base_verb(words[0]):  # no subject: "had to sell it"
        return _Clause("unknown", [], words)
    if words[0] in _FORMS_OF_I:
        return _Clause("speaker", words[:1], words[1:])
    subject_length = _count_subject_words(words)
    subject, predicate = words[:subject_length], words[subject_length:]
    return _Clause(_classify_subject(subject, predicate), subject, predicate)


def _count_subject_words(words: list[str]) -> int:
    """The number of words before the first verb, or the fewest possible if no verb comes soon."""
    needs_noun = words[0] in DETERMINERS or words[0].endswith("'s")  # "my ...", "Kenji's ..."
    min_length = 2 if needs_noun else 1
    for index in range(min_length, min(len(words), _MAX_SUBJECT_WORDS + 1)):
        if words[index] in AUXILIARIES or is_past(words[index]) or base_verb(words[index]):
            return index
    return min_length


def _classify_subject(subject: list[str], predicate: list[str]) -> _SubjectKind:
    first_word = subject[0]
    includes_speaker = not _WORDS_FOR_SPEAKER.isdisjoint(subject)  # "Kenji and I"
    if first_word in SUBJECT_PRONOUNS or includes_speaker or is_past(first_word) or not predicate:
        return "unknown"
    if first_word == "my":
        return "speaker's"
    if first_word.endswith("'s") or first_word in _THIRD_PERSON_POSSESSIVES:
        return "other's"
    # "The gateway returns errors" can answer "why do I get errors?". So a subject after "the" or
    # "a" counts as another person only if "his", "her" or "their" follows: "the vet sold her car".
    if first_word in DETERMINERS and _THIRD_PERSON_POSSESSIVES.isdisjoint(predicate):
        return "unknown"
    return "other"


def _is_mentioned(subject: list[str], text: str) -> bool:
    """Whether the text has a word of the subject, or a longer or shorter form of that word."""
    subject_words = gist(" ".join(subject)).words
    return any(word_match_score(word, gist(text)) >= PREFIX_MATCH_SCORE for word in subject_words)
