"""Find the relations that a text states between short phrases: "the gateway depends on Redis".

`concepts_and_actions` uses the same word lists to list a text's noun phrases and verbs. Relations
of cause and effect are read by the `causes` package.
"""

import re
from typing import NamedTuple

from ecphora.language.grammar import (
    AUXILIARIES,
    DETERMINERS,
    SUBJECT_PRONOUNS,
    WORD,
    Range,
    base_verb,
    is_past,
    lowered,
    pattern,
    word_set,
)
from ecphora.language.phrasebook import Phrasebook
from ecphora.language.sentences import sentences
from ecphora.language.words import STOP_WORDS


class Relation(NamedTuple):
    """A relation between two phrases, read as "`start` `kind` `end`": gateway requires Redis.

    The phrases are given as ranges of the text. The phrase "I" stands for the text's speaker.
    """

    kind: str
    start: Range
    end: Range


class _Rule(NamedTuple):
    """The relation that a connecting phrase, such as "depends on", states."""

    kind: str
    reverse: bool = False  # the relation runs from object to subject: "X is part of Y"
    after: str = ""  # a regular expression that must match the text after the connecting phrase


# Connecting phrases: commas separate the phrases, and `|` the alternatives for one word.
_RULES = Phrasebook(
    [
        (
            """is|was|am a|an, is|are a kind|type|sort|form|breed|species of, are kinds|types of,
            work|works|worked as a|an""",
            _Rule("is_a"),
        ),
        ("such as", _Rule("is_a", reverse=True)),
        (
            """contains|contain|includes|include|comprises, consists|consist of,
            is|are made of, is|are made up of, is|are composed of""",
            _Rule("contains"),
        ),
        (
            "is|are part of, is|are a part|member of, belongs|belong to",
            _Rule("contains", reverse=True),
        ),
        ("has", _Rule("contains", after=r"(?:an?|two|three|four|five|six|\d+) ")),
        (
            """requires|require|required|needs|need, depends|depend|relies|rely on,
            is|are built|based on, runs|run on""",
            _Rule("requires"),
        ),
        (
            "is|are required|needed by|for, is a prerequisite|dependency of|for",
            _Rule("requires", reverse=True),
        ),
        (
            """live|lives|lived|living in|at, is|are|am|was based|located|hosted|held|stored in|at,
            is|are hosted on, is|are in|at, work|works in, runs|run in, moved|relocated to,
            took|takes place in|at, happened in|at""",
            _Rule("at_location"),
        ),
        (
            """involves|involved|uses|owns|maintains|manages|leads|founded|wrote|created|joined,
            work|works|worked on|with|at|for, reports to, is married to""",
            _Rule("involves"),
        ),
        (
            "is|are|was|were owned|maintained|managed|led|written|used|founded|created by",
            _Rule("involves", reverse=True),
        ),
        ("before, prior to, precedes|preceded, followed by", _Rule("before")),
        ("after, follows|followed", _Rule("after")),
        ("is|are similar to, resembles|resemble, is|are like", _Rule("similar_to")),
        ("is|are related|linked|connected to", _Rule("related_to")),
        (
            "is|are",
            _Rule("has_property", after=r"(?:very |quite |really )?[\w-]+(?:[.,!]|$| and )"),
        ),
    ]
)
# These kinds can have several objects: "the kit contains a tent and a stove".
_KINDS_WITH_LISTS = ("contains", "requires", "is_a", "has_property", "involves")
_MAX_PHRASE_WORDS = 5
_MAX_CONCEPT_WORDS = 3  # a longer noun phrase is cut to its last words, where its main noun is
_MAX_SUBJECT_CHARS = 80  # how far before a connecting phrase its subject is looked for
_MAX_OBJECTS_CHARS = 160  # how far after a connecting phrase its objects are looked for
_SPACE_AND_MARKUP = " `*\"'"  # these can stand between two words of one phrase
# Words that don't name anything specific, beyond the stop words.
_VAGUE_WORDS = word_set(
    """thing things lot lots bit way ways time times day days today yesterday tomorrow week month
    year one ones something anything everything nothing someone everyone stuff kind sort really
    yeah yes hey wow thanks thank please great good cool nice awesome amazing sure well much many
    still even always never often now also ago last next every like glad sorry okay ok since
    due without within via per around across however though although already maybe"""
)
# Words that can stand between a subject and its verb: "the gateway still needs Redis".
_WORDS_BETWEEN_SUBJECT_AND_VERB = word_set(
    "also still now usually always currently really just only often must should will"
)
_SKIPPED_BEFORE_OBJECT = (DETERMINERS - {"no", "that", "this"}) | {"and", "very"}
_PHRASE_BOUNDARY_WORDS = (STOP_WORDS | AUXILIARIES | SUBJECT_PRONOUNS | _VAGUE_WORDS) - {"of"}
# A clause after one of these words is not stated as a present fact: "if the disk is full".
_NEGATIONS_AND_CONDITIONS = word_set(
    "not never no don't doesn't didn't if whether unless when while since"
)
_WORDS_BEFORE_VERB = SUBJECT_PRONOUNS | word_set(
    "to will would should must can could please don't didn't"
)
_NUMBER_OR_TIME = r"[\d:.]+(?: ?[ap]m)?$"  # "42", "10:30", "5 pm"


def find_relations(text: str) -> list[Relation]:
    """The relations that a text states explicitly. Questions are skipped."""
    lower_text = lowered(text)
    relations = []
    for start, end in sentences(text):
        if lower_text[end - 1] != "?":
            relations += _relations_in_sentence(lower_text, start, end)
    return relations


def _relations_in_sentence(lower_text: str, start: int, end: int) -> list[Relation]:
    relations = []
    for connector in _RULES.find(lower_text, start, end):
        rule = connector.rules[0]
        if rule.after and not pattern(rule.after).match(lower_text, connector.end + 1, end):
            continue
        is_time_order = rule.kind in ("before", "after")
        is_preposition = is_time_order or lower_text.startswith("such", connector.start)
        subject_start = max(start, connector.start - _MAX_SUBJECT_CHARS)
        subject = _find_subject(lower_text, subject_start, connector.start, is_preposition)
        if subject is None or (is_time_order and not _may_name_event(lower_text, subject)):
            continue
        objects_end = min(end, connector.end + _MAX_OBJECTS_CHARS)
        for object_span in _find_objects(lower_text, connector.end, objects_end, rule.kind):
            if rule.reverse:
                relations.append(Relation(rule.kind, object_span, subject))
            else:
                relations.append(Relation(rule.kind, subject, object_span))
    return relations


def _find_subject(lower_text: str, start: int, end: int, is_preposition: bool) -> Range | None:
    """The noun phrase before the connecting phrase that starts at `end`.

    If the connecting phrase is a verb, the noun phrase must open its clause. If it is a
    preposition, the noun phrase can be anywhere in the clause ("we like fruit such as"), and may be
    followed by a comma or a verb ("the backup runs before").
    """
    words = list(WORD.finditer(lower_text, start, end))
    while words and (
        words[-1].group() in _WORDS_BETWEEN_SUBJECT_AND_VERB
        or (is_preposition and _is_obvious_verb(words[-1].group()))
    ):
        end = words.pop().start()
    allowed_gap = _SPACE_AND_MARKUP + "," if is_preposition else _SPACE_AND_MARKUP
    if not words or lower_text[words[-1].end() : end].strip(allowed_gap):
        return None
    if words[-1].group() == "i":
        is_conditional = len(words) > 1 and words[-2].group() in _NEGATIONS_AND_CONDITIONS
        return None if is_conditional else words[-1].span()

    # Extend the phrase leftwards, until punctuation or a word that can't be part of it.
    phrase_start = phrase_end = words[-1].end()
    for word in reversed(words[-_MAX_PHRASE_WORDS - 1 :]):
        if lower_text[word.end() : phrase_start].strip(_SPACE_AND_MARKUP):
            break
        has_words = phrase_start < phrase_end
        follows_verb = is_preposition and has_words and _is_obvious_verb(word.group())
        if word.group() in _PHRASE_BOUNDARY_WORDS or follows_verb:
            earlier_words = words[: words.index(word)]
            if not _can_precede_subject(lower_text, word, earlier_words, is_preposition):
                return None
            break
        phrase_start = word.start()
    return (phrase_start, phrase_end) if phrase_start < phrase_end else None


def _can_precede_subject(
    lower_text: str, word: re.Match[str], earlier_words: list[re.Match[str]], is_preposition: bool
) -> bool:
    """Whether the noun phrase after `word` can be the subject of a stated fact.

    It can in "and the disk is full", but not in "if the disk is full" or "on the disk is a file".
    """
    if word.group() in DETERMINERS and earlier_words:  # what counts is the word before "the"
        follows_punctuation = lower_text[earlier_words[-1].end() : word.start()].strip()
        if follows_punctuation:
            return True
        word = earlier_words[-1]
    if word.group() in _NEGATIONS_AND_CONDITIONS:
        return False
    opens_clause = word.group() in DETERMINERS or word.group() in ("and", "but", "because", "so")
    return opens_clause or is_preposition


def _may_name_event(lower_text: str, phrase: Range) -> bool:
    """Whether a phrase opens a sentence or follows "the" or "our", as in "the backup"."""
    start, _ = phrase
    before = lower_text[max(0, start - len(" the ")) : start]
    return bool(pattern(r"(?:^|\bthe |\bour |[.!\n] ?)$").search(before))


def _is_obvious_verb(word: str) -> bool:
    return word in AUXILIARIES or is_past(word) or word in ("runs", "comes", "happens", "run")


def _find_objects(lower_text: str, start: int, end: int, kind: str) -> list[Range]:
    """The noun phrase after the connecting phrase that ends at `start`, or each one of a list."""
    objects: list[Range] = []
    phrase_words: list[Range] = []
    previous_end = start
    for match in WORD.finditer(lower_text, start, end):
        word = match.group()
        punctuation = lower_text[previous_end : match.start()].strip(_SPACE_AND_MARKUP + "\n")
        previous_end = match.end()
        if punctuation or word == "and":
            objects += _as_phrase(lower_text, phrase_words)
            phrase_words = []
            if punctuation not in ("", ",") or not _list_can_continue(lower_text, objects, kind):
                break
        if not phrase_words and word in _SKIPPED_BEFORE_OBJECT:
            continue
        if word in _PHRASE_BOUNDARY_WORDS or (phrase_words and is_past(word)):
            if objects and (_is_obvious_verb(word) or word in SUBJECT_PRONOUNS):
                # In "needs Redis and the cache is cold", "the cache" starts a new clause.
                phrase_words = []
            break
        phrase_words.append(match.span())
    objects += _as_phrase(lower_text, phrase_words)
    if kind == "has_property":  # "Redis is running" gives an action, and not a property
        return [span for span in objects if not lower_text.endswith("ing", *span)]
    return [span for span in objects if not pattern(_NUMBER_OR_TIME).match(lower_text, *span)]


def _list_can_continue(lower_text: str, objects: list[Range], kind: str) -> bool:
    """Whether another object can follow these, after a comma or "and"."""
    if not objects or kind not in _KINDS_WITH_LISTS:
        return False
    # "Fruit such as apples and pears" is a list, but "Ana is a vet and lives here" is not.
    first_object_start, _ = objects[0]
    return kind != "is_a" or lower_text.endswith("such as", 0, first_object_start - 1)


def _as_phrase(lower_text: str, words: list[Range]) -> list[Range]:
    """A list of the one range that covers these words, or an empty list if they make no phrase."""
    if words and lower_text[slice(*words[-1])] == "of":
        words = words[:-1]
    if not words or len(words) > _MAX_PHRASE_WORDS or lower_text[slice(*words[0])] == "of":
        return []
    (start, _), (_, end) = words[0], words[-1]
    return [(start, end)]


def concepts_and_actions(text: str) -> tuple[list[str], list[str]]:
    """The noun phrases of a text in lower case, and the base forms of its verbs.

    "Alice rotated the signing key" gives (["alice", "signing key"], ["rotate"]).
    """
    lower_text = lowered(text)
    phrases: list[list[str]] = [[]]  # appending an empty list ends the current phrase
    actions = []
    previous_word, previous_end = "", 0
    for match in WORD.finditer(lower_text):
        word = match.group()
        follows_break = match.start() - previous_end > 1 or lower_text[previous_end] == "\n"
        if follows_break:  # punctuation or a new line
            previous_word = ""
            phrases.append([])
        if (
            word in STOP_WORDS
            or word in _VAGUE_WORDS
            or word in SUBJECT_PRONOUNS
            or word.endswith("ly")
        ):
            phrases.append([])
        elif _is_used_as_verb(word, previous_word):
            actions.append(base_verb(word) or word)
            phrases.append([])
        elif len(word) > 1 and not word[0].isdigit():
            phrases[-1].append(word.removesuffix("'s"))
        else:
            phrases.append([])
        previous_word, previous_end = word, match.end()
    concepts = [" ".join(phrase[-_MAX_CONCEPT_WORDS:]) for phrase in phrases if phrase]
    return list(dict.fromkeys(concepts)), list(dict.fromkeys(actions))


def _is_used_as_verb(word: str, previous_word: str) -> bool:
    if previous_word in DETERMINERS:  # "the broken build", "the release"
        return False
    if is_past(word):
        return True
    if base_verb(word) is None:
        return False
    # In the present tense, either the subject or the verb ends in "s": "jobs fail", "job fails".
    fits_present_tense = bool(previous_word) and word.endswith("s") != previous_word.endswith("s")
    return previous_word in _WORDS_BEFORE_VERB or word.endswith("ing") or fits_present_tense
