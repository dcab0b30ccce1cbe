"""Find the subject and the verb of one clause, with word lists instead of a tagger."""

from dataclasses import dataclass

from ecphora.language.claims.lexicon import (
    ADDITION_WORDS,
    ATTRIBUTES,
    CHANGE_VERBS,
    CHANGE_WORDS,
    DETERMINERS,
    FILLERS,
    GROUP_OF,
    IRREGULAR_PAST,
    PREPOSITIONS,
    TRANSIENT_NOUNS,
    VERBS,
    stems,
)
from ecphora.language.grammar import word_set
from ecphora.language.words import STOP_WORDS, stem

_MAX_SUBJECT_WORDS = 7

_PRESENT_BE = word_set("is are am = :")  # "port = 80" is read as "port is 80"
_PAST_BE = word_set("was were got")  # "got moved" is read as "was moved"
_AUXILIARIES = _PRESENT_BE | word_set("was were has have had do does did can been being be")
_NEGATIONS = word_set("not never")
_WORDS_BEFORE_MAIN_VERB = _AUXILIARIES | _NEGATIONS | _PAST_BE
_WORDS_AFTER_PASSIVE = PREPOSITIONS | word_set("back forward up down")
_HANDOVER_VERBS = stems("replace swap reassign hire")
_NON_ADVERBS = word_set("no note reminder news good great big and but update correction")
_ADVERBS = (FILLERS | CHANGE_WORDS) - _NON_ADVERBS
_TIME_LIMIT_WORDS = word_set("temporarily today tonight tomorrow formerly until when while except")

THIRD_PERSON_PRONOUNS = word_set("he she it they")
# A subject ends where one of these words appears.
PREDICATE_OPENERS = _AUXILIARIES | _NEGATIONS | word_set("now just also still recently currently")
_STOP_WORDS_ALLOWED_IN_SUBJECT = DETERMINERS | word_set("of for in on at and i we")
_NON_SUBJECT_WORDS = STOP_WORDS - _STOP_WORDS_ALLOWED_IN_SUBJECT - THIRD_PERSON_PRONOUNS
_NON_SUBJECT_WORDS |= word_set("that's there's what's you're")
# "A server is down" doesn't say which server, so it can't be compared with another statement.
_INDEFINITE_WORDS = word_set("a an one some another no not every each many")


@dataclass(slots=True)
class Clause:
    """A parsed clause. The flags from `negated` down are copied to `Claim`, which explains them."""

    subject: list[str]
    verb: str
    """The main verb's stem. Every form of "to be" is "be"."""
    after_verb: list[str]
    is_past: bool = False
    is_passive: bool = False
    has_implied_subject: bool = False
    """No subject was written ("Switched to pnpm"), so the subject is taken to be "we" or "I"."""
    negated: bool = False
    changed: bool = False
    is_explicit_switch: bool = False
    is_addition: bool = False
    is_uncertain: bool = False
    is_one_off: bool = False


def parse_clause(
    words: list[str], previous_subject: list[str], may_lack_subject: bool
) -> Clause | None:
    """The clause that the words make, or None if they are not a simple statement.

    `previous_subject` stands in for a pronoun or a missing subject. `may_lack_subject` is set for
    the later clauses of a sentence: "Ines lives in Porto and works at Acme".
    """
    lowered = [word.lower() for word in words]
    is_equation = len(lowered[0]) == 1 and lowered[1:2] == ["="]  # "x = 3"
    if is_equation or lowered[0] in PREPOSITIONS or lowered[0] in _INDEFINITE_WORDS:
        return None
    if lowered[0] == "there" and len(lowered) > 3 and lowered[1] in _PRESENT_BE:
        words = [words[-1], *words[1:-1]]  # "There are 3 replicas" becomes "replicas are 3"
        lowered = [word.lower() for word in words]
    predicate_start = _find_predicate(lowered, may_lack_subject)
    if predicate_start is None:
        return None
    lowered_subject, predicate = lowered[:predicate_start], words[predicate_start:]
    if predicate[:1] == [":"] and not _is_setting_name(lowered_subject):
        return None

    subject = _resolve_subject(words[:predicate_start], previous_subject)
    clause = Clause(subject, "", [], has_implied_subject=not (lowered_subject or previous_subject))
    clause.changed = "new" in lowered_subject  # "my new number is ..."
    if not _read_verb(clause, _strip_adverbs(clause, predicate)):
        return None
    if not lowered_subject and _is_change_command(lowered):
        # "Bump Node to 22" reports a change if it is a commit message, but not if it is a to-do.
        clause.is_past = clause.is_uncertain = True
    return clause


def is_past_form(word: str) -> bool:
    return word in IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed"))


def _resolve_subject(written: list[str], previous_subject: list[str]) -> list[str]:
    if not written:
        return previous_subject or ["we"]
    is_pronoun = written[0].lower() in THIRD_PERSON_PRONOUNS
    if is_pronoun and previous_subject and previous_subject[0].lower() not in ("i", "we"):
        return previous_subject
    return written


def _is_change_command(lowered: list[str]) -> bool:
    """Whether the words are an imperative such as "Bump Node to 22"."""
    is_base_form = not lowered[0].endswith(("ed", "ing", "s"))
    is_change_verb = stem(lowered[0]) in CHANGE_VERBS or lowered[0] == "replace"
    return is_base_form and is_change_verb and ("to" in lowered or "with" in lowered)


def _is_setting_name(label: list[str]) -> bool:
    """True for a setting's label ("staging port: 8041"), false for a form's ("Date: 4 May")."""
    nouns = [stem(word) for word in label if word not in ("new", "current")]
    return len(nouns) > 1 and nouns[-1] in ATTRIBUTES and TRANSIENT_NOUNS.isdisjoint(nouns)


def _find_predicate(lowered: list[str], may_lack_subject: bool) -> int | None:
    """The index of the first word after the subject: 0 without a subject, None without a verb."""
    first = lowered[0]
    if first in ("i", "we") or first in THIRD_PERSON_PRONOUNS:
        return 1
    has_auxiliary = not _AUXILIARIES.isdisjoint(lowered)
    is_surely_verb = first in _AUXILIARIES or (stem(first) in VERBS and is_past_form(first))
    if may_lack_subject and (is_surely_verb or is_past_form(first) or stem(first) in VERBS):
        # In "... and tests are slow", the later "are" shows that "tests" is a noun.
        return 0 if is_surely_verb or not has_auxiliary else None
    is_report = is_surely_verb and first.endswith("ed")  # "Switched to pnpm"
    is_command = first in ("use", "prefer") or _is_change_command(lowered)
    if (is_report or is_command) and not has_auxiliary:
        return 0
    if first in _NON_SUBJECT_WORDS:
        return None
    for index in range(1, min(len(lowered), _MAX_SUBJECT_WORDS + 1)):
        word = lowered[index]
        if word in PREDICATE_OPENERS or _is_verb_at(lowered, index):
            return index
        if word in _NON_SUBJECT_WORDS or word in ("i", "we"):
            break
    return None


def _is_verb_at(lowered: list[str], index: int) -> bool:
    """Whether a word is a verb here: true of "tests" in "Ines tests", false in "unit tests run"."""
    previous, word = lowered[index - 1 : index + 1]
    following = lowered[index + 1] if index + 1 < len(lowered) else ""
    if previous in _STOP_WORDS_ALLOWED_IN_SUBJECT or previous.endswith("'s"):
        return False  # "the build", "Bob's build"
    if following in _AUXILIARIES or (following == "now" and len(lowered) > index + 2):
        return False  # "nightly build is ...", "nightly build now runs ..."
    if is_past_form(word):
        return True
    if word.endswith("ing") or stem(word) not in VERBS:
        # A verb that isn't listed is recognised by its "s" and the word after: "Ines jogs at 7".
        looks_like_verb = word.endswith("s") and following in ("at", "from", "every", "on")
        return (
            looks_like_verb and _AUXILIARIES.isdisjoint(lowered) and "now" not in lowered[index:-1]
        )
    if word.endswith("s"):
        # Before a plural verb, as in "unit tests run", the word is a plural noun.
        return following.endswith("s") or stem(following) not in VERBS or following in PREPOSITIONS
    has_plural_subject = previous.endswith("s") or "and" in lowered[:index]
    return has_plural_subject and _AUXILIARIES.isdisjoint(lowered[index:])


def _strip_adverbs(clause: Clause, predicate: list[str]) -> list[str]:
    """The predicate without words such as "also" and "now", which set the clause's flags."""
    kept = []
    for word in predicate:
        if word in ADDITION_WORDS:
            clause.is_addition = True
        elif word in _TIME_LIMIT_WORDS:
            clause.is_uncertain |= word != "today"  # `ClaimBuilder` judges "today" by its context
            if word not in ("temporarily", "formerly"):
                kept.append(word)
        elif word in _ADVERBS:
            clause.changed |= word in CHANGE_WORDS
            if word == "instead":  # "instead of" marks where the former value starts
                kept.append(word)
        else:
            kept.append(word)
    return kept


def _read_verb(clause: Clause, predicate: list[str]) -> bool:
    """Fill in the clause's verb, its tense and the words after it.

    Returns False if there is no main verb, or if "did" or "had" puts the clause in a finished past.
    """
    auxiliary = ""
    while predicate and (word := predicate[0].lower()) in _WORDS_BEFORE_MAIN_VERB:
        if word in ("did", "had"):
            return False
        following = predicate[1] if len(predicate) > 1 else ""
        if word == "got" and (not is_past_form(following) or following in GROUP_OF):
            break  # "got" is the main verb in "got a job" and "got married"
        if word in _NEGATIONS:
            clause.negated = True
        else:
            auxiliary = word
        predicate = predicate[1:]
    if not predicate:
        return False
    word = predicate[0].lower()
    clause.verb, clause.after_verb = stem(IRREGULAR_PAST.get(word, word)), predicate[1:]
    clause.is_past = is_past_form(word)
    if auxiliary in ("has", "have") and not clause.is_past:  # "has 3 replicas"
        clause.verb, clause.after_verb = "have", predicate
    elif auxiliary in _PRESENT_BE or auxiliary in _PAST_BE or auxiliary in ("been", "be"):
        _read_after_be(clause, auxiliary, predicate)
    return True


def _read_after_be(clause: Clause, form_of_be: str, after_be: list[str]) -> None:
    """Decide whether "be" is the main verb ("is 8041") or not ("is hosted on", "is using")."""
    word = after_be[0]
    may_be_verb = len(after_be) > 1 and word.islower()
    is_passive = may_be_verb and clause.is_past and after_be[1] in _WORDS_AFTER_PASSIVE
    if word in GROUP_OF and after_be[1:2] != ["to"]:
        is_passive = False  # "is enabled in staging" names a state, unlike "is married to Bob"
    clause.is_passive = is_passive or (may_be_verb and word in ("called", "named"))
    if form_of_be in _PAST_BE:
        # "Was moved to" tells how things are now, and "was hosted on" does not.
        clause.is_passive &= clause.verb in CHANGE_VERBS or clause.verb in _HANDOVER_VERBS
        clause.changed = clause.is_past = True
        clause.verb = clause.verb if clause.is_passive else "be"
    elif not clause.is_passive and not (may_be_verb and word.endswith("ing")):
        clause.verb, clause.after_verb, clause.is_past = "be", after_be, False
        clause.is_uncertain |= form_of_be == ":"  # "staging port: 8041" may be a line of a log
