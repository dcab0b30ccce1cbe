"""Find typed relations between the phrases of a text, and its concepts and actions."""

from typing import NamedTuple

from ecphora.language.grammar import (
    AUXILIARIES,
    DETERMINERS,
    SUBJECTS,
    WORD,
    Range,
    is_past,
    lowered,
    pattern,
    verb_of,
    word_set,
)
from ecphora.language.phrasebook import Phrasebook
from ecphora.language.sentences import sentences
from ecphora.language.words import STOP_WORDS


class Relation(NamedTuple):
    """`start` stands in a relation of this kind to `end`. A start of "I" is the speaker."""

    kind: str
    start: Range
    end: Range


class _Rule(NamedTuple):
    kind: str
    reverse: bool = False  # "X is part of Y": Y contains X
    after: str = ""  # what must follow the phrase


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
_TAKE_LISTS = ("contains", "requires", "is_a", "has_property", "involves")
_LONGEST_PHRASE = 5  # words
_REACH = 80  # characters
_NO_THING = word_set(
    """thing things lot lots bit way ways time times day days today yesterday tomorrow week month
    year one ones something anything everything nothing someone everyone stuff kind sort really
    yeah yes hey wow thanks thank please great good cool nice awesome amazing sure well much many
    still even always never often now also ago last next every like glad sorry okay ok since
    due without within via per around across however though although already maybe"""
)
_FILLERS = word_set(
    "also still now usually always currently really just only often must should will"
)
_LEADS_IN = (DETERMINERS - {"no", "that", "this"}) | {"and", "very"}
_ENDS_PHRASE = (STOP_WORDS | AUXILIARIES | SUBJECTS | _NO_THING) - {"of"}
# After these, what is said does not hold now.
_NEGATIONS = word_set("not never no don't doesn't didn't if whether unless when while since")
_BEFORE_A_VERB = SUBJECTS | word_set("to will would should must can could please don't didn't")


def find_relations(text: str) -> list[Relation]:
    """The relations that a text states outright, between short phrases."""
    lower = lowered(text)
    found = []
    for start, end in sentences(text):
        if lower[end - 1] == "?":
            continue
        for first, last, (rule, *_) in _RULES.find(lower, start, end):
            if rule.after and not pattern(rule.after).match(lower, last + 1, end):
                continue
            is_order = rule.kind in ("before", "after")
            is_loose = is_order or lower.startswith("such", first)
            subject = _subject(lower, max(start, first - _REACH), first, is_loose)
            if subject is None or (is_order and not _is_named(lower, subject)):
                continue
            for thing in _objects(lower, last, min(end, last + 2 * _REACH), rule.kind):
                ends = (thing, subject) if rule.reverse else (subject, thing)
                found.append(Relation(rule.kind, *ends))
    return found


def _subject(lower: str, start: int, end: int, is_loose: bool) -> Range | None:
    """The noun phrase before a verb. Unless `is_loose`, it has to open its clause."""
    words = list(WORD.finditer(lower, start, end))
    while words and (words[-1].group() in _FILLERS or (is_loose and _is_verb(words[-1].group()))):
        end = words.pop().start()
    if not words or lower[words[-1].end() : end].strip(" `*\"'" + "," * is_loose):
        return None
    if words[-1].group() == "i":
        return None if len(words) > 1 and words[-2].group() in _NEGATIONS else words[-1].span()
    first = last = words[-1].end()
    for word in reversed(words[-_LONGEST_PHRASE - 1 :]):
        if lower[word.end() : first].strip(" `*\"'"):
            break
        if word.group() in _ENDS_PHRASE or (is_loose and _is_verb(word.group()) and first < last):
            opener = word.group()
            if opener in DETERMINERS and (earlier := words[: words.index(word)]):
                is_apart = lower[earlier[-1].end() : word.start()].strip()
                opener = "and" if is_apart else earlier[-1].group()
            opens = opener in DETERMINERS or opener in ("and", "but", "because", "so")
            if opener in _NEGATIONS or not (opens or is_loose):
                return None
            break
        first = word.start()
    return (first, last) if first < last else None


def _is_named(lower: str, phrase: Range) -> bool:
    """Whether a phrase follows "the" or opens a sentence, as the name of an event would."""
    before = lower[max(0, phrase[0] - 5) : phrase[0]]
    return bool(pattern(r"(?:^|\bthe |\bour |[.!\n] ?)$").search(before))


def _is_verb(word: str) -> bool:
    return word in AUXILIARIES or is_past(word) or word in ("runs", "comes", "happens", "run")


def _objects(lower: str, start: int, end: int, kind: str) -> list[Range]:
    """The noun phrases after a verb: one, or a list of them."""
    found: list[Range] = []
    phrase: list[Range] = []
    for word in WORD.finditer(lower, start, end):
        gap, start = lower[start : word.start()].strip(" \n`*\"'"), word.end()
        if gap or word.group() == "and":
            found += _joined(lower, phrase)
            phrase = []
            if gap not in ("", ",") or not found or kind not in _TAKE_LISTS:
                break
            if kind == "is_a" and not lower.endswith("such as", 0, found[0][0] - 1):
                break
        if not phrase and word.group() in _LEADS_IN:
            continue
        if word.group() in _ENDS_PHRASE or (phrase and is_past(word.group())):
            if found and (_is_verb(word.group()) or word.group() in SUBJECTS):
                phrase = []  # "... and the cache is cold" starts a clause of its own
            break
        phrase.append(word.span())
    found += _joined(lower, phrase)
    if kind == "has_property":
        return [span for span in found if not lower.endswith("ing", *span)]
    return [span for span in found if not pattern(r"[\d:.]+(?: ?[ap]m)?$").match(lower, *span)]


def _joined(lower: str, words: list[Range]) -> list[Range]:
    if words and lower[slice(*words[-1])] == "of":
        words = words[:-1]
    if not words or len(words) > _LONGEST_PHRASE or lower[words[0][0] : words[0][1]] == "of":
        return []
    return [(words[0][0], words[-1][1])]


def concepts_and_actions(text: str) -> tuple[list[str], list[str]]:
    """The noun phrases of a text in lower case, and its verbs in their plain form."""
    lower = lowered(text)
    phrases: list[list[str]] = [[]]
    actions = []
    previous, previous_end = "", 0
    for found in WORD.finditer(lower):
        word = found.group()
        if found.start() - previous_end > 1 or lower[previous_end] == "\n":
            previous = ""
            phrases.append([])
        if word in STOP_WORDS or word in _NO_THING or word in SUBJECTS or word.endswith("ly"):
            phrases.append([])
        elif _acts(word, previous):
            actions.append(verb_of(word) or word)
            phrases.append([])
        elif len(word) > 1 and not word[0].isdigit():
            phrases[-1].append(word.removesuffix("'s"))
        else:
            phrases.append([])
        previous, previous_end = word, found.end()
    concepts = [" ".join(phrase[-3:]) for phrase in phrases if phrase]
    return list(dict.fromkeys(concepts)), list(dict.fromkeys(actions))


def _acts(word: str, previous: str) -> bool:
    """Whether a word is a verb here. After "the", "broken" and "release" are not."""
    if previous in DETERMINERS:
        return False
    if is_past(word):
        return True
    if verb_of(word) is None:
        return False
    agrees = bool(previous) and word.endswith("s") != previous.endswith("s")
    return previous in _BEFORE_A_VERB or word.endswith("ing") or agrees
