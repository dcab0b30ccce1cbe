"""Cut plain statements into subject, verb and the rest. What is not plain is passed over."""

import re
from dataclasses import dataclass

from ecphora.language.claims.lexicon import (
    ADDITIONS,
    ATTRIBUTES,
    CHANGE_MARKS,
    CHANGE_VERBS,
    DETERMINERS,
    FILLERS,
    GROUP_OF,
    HEDGES,
    IRREGULAR_PAST,
    PASSING,
    PREPOSITIONS,
    VERBS,
    stems,
)
from ecphora.language.grammar import pattern, word_set
from ecphora.language.words import STOP_WORDS, stem

_LONGEST_SUBJECT = 7
_LONGEST_SENTENCE = 40

_WORD = re.compile(
    r"[$€£#+~/]?\w++(?>(?:(?:[-./:'@]++|,(?=\d{3}))\w++)*)(?:\+\+|[#%])?|[,;:=—(]| - "
)
_CONTRACTIONS = {
    "i'm": "I am", "im": "I am", "we're": "we are", "i've": "I have", "we've": "we have",
    "it's": "it is", "she's": "she is", "he's": "he is", "they're": "they are",
    "isn't": "is not", "aren't": "are not", "don't": "do not", "dont": "do not",
    "doesn't": "does not", "doesnt": "does not", "hasn't": "has not", "haven't": "have not",
    "didn't": "did not", "wasn't": "was not", "can't": "can not", "cannot": "can not",
}  # fmt: skip
# Each is searched for only in a sentence that has one of the words beside it.
_IDIOMS = [
    (word_set("longer"), r"(?i)\bno longer\b", "now not"),
    (word_set("now moment"), r"(?i)\b(?:right now|for now|at the moment)\b", "temporarily"),
    (word_set("now"), r"(?i)\b(?:every )?now (?:and|&) (?:then|again)\b", "temporarily"),
    (word_set("well"), r"(?i)\bas well(?: as)?\b", "also"),
    (word_set("used"), r"(?i)(?<!is )(?<!are )\bused to\b", "now do not"),
    (word_set("ago last"), r"(?i)\b(?:\w+ years? ago|last year)\b", "formerly"),
    (
        word_set("more days from going effective as starting since"),
        r"(?i)\b(?:any more|these days|from now on|going forward|effective immediately"
        r"|(?:as of|starting|effective|since|^from(?= next| this)) "
        r"(?:from |on |in |this |last |next )?\w+(?: \d+\w*)?)\b",
        "now",
    ),
    (
        word_set("yesterday last ago"),
        r"(?i)\b(?:yesterday|last (?:week|month|night|weekend|\w+day)|(?:a )?\w+ \w+ ago)\b",
        "just",
    ),
    (
        word_set("this"),
        r"(?i)\bthis (?:morning|afternoon|evening|week|weekend|month|sprint|time)\b",
        "today",
    ),
]
_HENCEFORTH = r"(?i)\b(?:from now on|going forward|henceforth|instead)\b"
_LASTING = r"(?i)\b(?:from now on|going forward|any ?more)\b|^(?:please )?(?:always|never|stop)\b"
_ORDER = (
    r"(?i)(?P<lead>(?:from now on|going forward),? )?(?P<plan>please |let's |we'll |we will )?"
    r"(?P<how>don't |do not |never |always |stop (?=using))?"
    r"(?P<verb>use|using(?<=stop using)|run|deploy|build|store|keep|write|indent|format|lint) "
)
_BREAKS = word_set(", ; — ( but") | {" - "}
_SAY_NOTHING = FILLERS | _BREAKS
_REASONS = word_set("because so which since after")
_BE = word_set("is are am = :")
_AUXILIARIES = _BE | word_set("was were has have had do does did can been being be")
_NEGATIONS = word_set("not never")
_WAS = word_set("was were got")
_BEFORE_A_VERB = _AUXILIARIES | _NEGATIONS | _WAS
_AFTER_A_PASSIVE = PREPOSITIONS | word_set("back forward up down")
_HANDING_OVER = stems("replace swap reassign hire")
_ADVERBS = (FILLERS - word_set("no note reminder news good great big and but")) | CHANGE_MARKS
_ADVERBS -= {"update", "correction"}
_OPENS_PREDICATE = _AUXILIARIES | _NEGATIONS | word_set("now just also still recently currently")
_FOR_A_WHILE = word_set("temporarily today tonight tomorrow formerly until when while except")
_HEADINGS = FILLERS | CHANGE_MARKS
_HEADINGS |= word_set(
    "decision decided important fact heads up change of plan plans quick new edit"
)
_PRONOUNS = word_set("he she it they")
_IN_A_SUBJECT = DETERMINERS | word_set("of for in on at and i we")
_NOT_A_SUBJECT = (STOP_WORDS - _IN_A_SUBJECT - _PRONOUNS) | word_set("that's there's what's you're")
_INDEFINITE = word_set("a an one some another no not every each many")


@dataclass(slots=True)
class Clause:
    subject: list[str]
    verb: str
    """A stem; "be" for any form of it."""
    rest: list[str]
    past: bool = False
    passive: bool = False
    negated: bool = False
    changed: bool = False
    switched: bool = False
    adding: bool = False
    unsure: bool = False
    once: bool = False
    unnamed: bool = False
    """It has no subject, so it is of "we" or of "I"."""


def read_clauses(sentence: str, subject: list[str]) -> tuple[list[Clause], bool]:
    """A sentence's clauses, and whether they are all it says. `subject` is who "she" would be."""
    clauses, is_whole = _read_statement_or_order(sentence, subject)
    for clause in clauses:
        clause.switched = pattern(_HENCEFORTH).search(sentence) is not None
    return clauses, is_whole


def _read_statement_or_order(sentence: str, subject: list[str]) -> tuple[list[Clause], bool]:
    clauses, is_whole = _read(sentence, subject)
    if clauses or not (order := pattern(_ORDER).match(sentence)):
        return clauses, is_whole
    is_lasting = pattern(_LASTING).search(sentence) is not None
    if order["plan"] and not is_lasting:
        return [], False
    # An order says how things are done: "Stop using Jenkins" is "we now do not use Jenkins".
    how, verb = (order["how"] or "").lower(), order["verb"].lower().replace("using", "use")
    now = "now " if order["lead"] or how == "stop " else ""
    denial = "" if how in ("", "always ") else "do not "
    clauses, is_whole = _read(f"we {now}{denial}{verb} {sentence[order.end() :]}", [])
    for clause in clauses:
        clause.once = not is_lasting and verb != "use"
    return clauses, is_whole


def _read(sentence: str, subject: list[str]) -> tuple[list[Clause], bool]:
    written = _WORD.findall(sentence)
    lowered = set(map(str.lower, written))
    if lowered <= _SAY_NOTHING:
        return [], True
    if "?" in sentence[-3:] or len(written) > _LONGEST_SENTENCE or not HEDGES.isdisjoint(lowered):
        return [], False
    if "may" in written or sentence[0] in "\"“'>":
        return [], False
    for clues, idiom, plain in _IDIOMS:
        if not clues.isdisjoint(lowered) and pattern(idiom).search(sentence):
            sentence = pattern(idiom).sub(plain, sentence)
            written = _WORD.findall(sentence)
    if not _CONTRACTIONS.keys().isdisjoint(lowered):
        written = " ".join([_CONTRACTIONS.get(word.lower(), word) for word in written]).split()
    return _join(_fragments(written), subject)


def _fragments(written: list[str]) -> list[list[str]]:
    fragments: list[list[str]] = [[]]
    for place, word in enumerate(written):
        if word in _BREAKS or word == "-":
            fragments.append([])
        elif word in _REASONS and len(fragments[-1]) > 2 and not _is_amount(written, place + 1):
            reason = written[place:]  # it goes with the fact, unless it has more to say
            return fragments if _BREAKS.isdisjoint(reason) else [*fragments, reason]
        elif (
            word == "and"
            and len(fragments[-1]) != 1
            and _opens_clause(written[place + 1 : place + 5])
        ):
            fragments.append([])
        elif word == ":" and len(written) - place > 3:
            if not all(label.lower() in _HEADINGS for label in fragments[-1]):
                fragments[-1].insert(0, "for")  # "Project A: the port is 80"
            fragments.append([])
        else:
            fragments[-1].append(word)
    return fragments


def _is_amount(written: list[str], place: int) -> bool:
    return place < len(written) and written[place][0].isdigit()


def _opens_clause(following: list[str]) -> bool:
    first = following[0].lower() if following else ""
    if first in _PRONOUNS or first in ("i", "we") or not _OPENS_PREDICATE.isdisjoint(following):
        return True
    return len(following) > 1 and (stem(first) in VERBS or _is_past(first))


def _join(fragments: list[list[str]], subject: list[str]) -> tuple[list[Clause], bool]:
    """A fragment that is no clause limits its neighbour: "In staging, the port is 80"."""
    clauses: list[Clause] = []
    opening: list[str] = []
    is_whole, is_changed = True, False
    for fragment in fragments:
        while fragment and (word := fragment[0].lower()) and _is_lead_in(word, fragment):
            is_changed |= word in CHANGE_MARKS
            fragment = fragment[1:]
        if not fragment:
            continue
        if clause := _clause(fragment, subject, may_lack_subject=bool(clauses)):
            clause.changed |= is_changed
            clause.rest += opening
            clauses.append(clause)
            subject = clause.subject
        elif clauses:
            is_whole &= len(fragment) <= 3
            clauses[-1].rest += fragment if fragment[0] == "not" else ["for", *fragment]
            clauses[-1].adding |= not ADDITIONS.isdisjoint(fragment)
        elif fragment[0].lower() in PREPOSITIONS:
            opening += ["for", *fragment[1:]]
        else:
            is_whole &= len(fragment) <= 3  # "Hey Mel", "honestly"
    return clauses, is_whole and bool(clauses)


def _is_lead_in(word: str, fragment: list[str]) -> bool:
    if word in ("update", "note", "reminder", "no", "all", "only", "good", "great", "big", "news"):
        return len(fragment) == 1 or fragment[1] in (":", "that", "news")
    return word in FILLERS or word in CHANGE_MARKS or word in (":", "that")


def _clause(fragment: list[str], earlier: list[str], may_lack_subject: bool) -> Clause | None:
    lowered = [word.lower() for word in fragment]
    is_variable = len(lowered[0]) == 1 and lowered[1:2] == ["="]
    if is_variable or lowered[0] in PREPOSITIONS or lowered[0] in _INDEFINITE:
        return None
    if lowered[0] == "there" and len(lowered) > 3 and lowered[1] in _BE:
        fragment = [*fragment[-1:], *fragment[1:-1]]  # "There are 3 replicas"
        lowered = [word.lower() for word in fragment]
    place = _predicate_place(lowered, may_lack_subject)
    if place is None:
        return None
    subject = fragment[:place] or earlier or ["we"]
    if lowered[0] in _PRONOUNS and earlier and earlier[0].lower() not in ("i", "we"):
        subject = earlier
    if lowered[place : place + 1] == [":"] and not _is_setting(lowered[:place]):
        return None
    clause = Clause(subject, "", [], unnamed=not (place or earlier))
    remaining = [word for word in fragment[place:] if not _take_mark(clause, word)]
    clause.changed |= "new" in lowered[:place]
    if not _take_verb(clause, remaining):
        return None
    if place == 0 and _is_order(lowered):  # a commit tells of what was done, and a to-do does not
        clause.past = clause.unsure = True
    return clause


def _is_order(lowered: list[str]) -> bool:
    """Such as "Bump Node to 22"."""
    is_plain = not lowered[0].endswith(("ed", "ing", "s"))
    is_change = stem(lowered[0]) in CHANGE_VERBS or lowered[0] == "replace"
    return is_plain and is_change and not {"to", "with"}.isdisjoint(lowered)


def _is_setting(label: list[str]) -> bool:
    """Tells "staging port: 8041" from the fields of a form, such as "Date: 4 May"."""
    nouns = [stem(word) for word in label if word not in ("new", "current")]
    return len(nouns) > 1 and nouns[-1] in ATTRIBUTES and PASSING.isdisjoint(nouns)


def _predicate_place(lowered: list[str], may_lack_subject: bool) -> int | None:
    first = lowered[0]
    if first in ("i", "we") or first in _PRONOUNS:
        return 1
    is_verb = first in _AUXILIARIES or (stem(first) in VERBS and _is_past(first))
    if may_lack_subject and (is_verb or _is_past(first) or stem(first) in VERBS):
        return 0 if is_verb or _AUXILIARIES.isdisjoint(lowered) else None
    if is_verb and first.endswith("ed") and _AUXILIARIES.isdisjoint(lowered):
        return 0  # "Switched to pnpm"
    if (first in ("use", "prefer") or _is_order(lowered)) and _AUXILIARIES.isdisjoint(lowered):
        return 0
    if first in _NOT_A_SUBJECT:
        return None
    for place in range(1, min(len(lowered), _LONGEST_SUBJECT + 1)):
        word = lowered[place]
        if word in _OPENS_PREDICATE or _is_verb(lowered, place):
            return place
        if word in _NOT_A_SUBJECT or word in ("i", "we"):
            break
    return None


def _is_verb(lowered: list[str], place: int) -> bool:
    """Tells "unit tests run" from "Ines tests", by agreement and by what follows."""
    previous, word = lowered[place - 1 : place + 1]
    following = lowered[place + 1] if place + 1 < len(lowered) else ""
    if previous in _IN_A_SUBJECT or previous.endswith("'s"):
        return False
    if following in _AUXILIARIES or (following == "now" and len(lowered) > place + 2):
        return False
    if _is_past(word):
        return True
    if word.endswith("ing") or stem(word) not in VERBS:
        is_placed = word.endswith("s") and following in ("at", "from", "every", "on")
        return is_placed and _AUXILIARIES.isdisjoint(lowered) and "now" not in lowered[place:-1]
    if word.endswith("s"):
        return following.endswith("s") or stem(following) not in VERBS or following in PREPOSITIONS
    is_plural = previous.endswith("s") or "and" in lowered[:place]
    return is_plural and _AUXILIARIES.isdisjoint(lowered[place:])


def _is_past(word: str) -> bool:
    return word in IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed"))


def _take_mark(clause: Clause, word: str) -> bool:
    """Note what a word says about the whole clause, if it does."""
    if word in ADDITIONS:
        clause.adding = True
    elif word in _FOR_A_WHILE:
        clause.unsure |= word != "today"
        return word in ("temporarily", "formerly")
    elif word in CHANGE_MARKS and word in _ADVERBS:
        clause.changed = True
        return word != "instead"
    return word in _ADVERBS or word in ADDITIONS


def _take_verb(clause: Clause, remaining: list[str]) -> bool:
    """Part the verb from its helpers. False if the clause is about a time that is over."""
    helper = ""
    while remaining and (word := remaining[0].lower()) in _BEFORE_A_VERB:
        if word in ("did", "had"):
            return False
        following = " ".join(remaining[1:2])
        if word == "got" and (not _is_past(following) or following in GROUP_OF):
            break
        clause.negated |= word in _NEGATIONS
        helper = helper if word in _NEGATIONS else word
        remaining = remaining[1:]
    if not remaining:
        return False
    word = remaining[0].lower()
    clause.verb, clause.rest = stem(IRREGULAR_PAST.get(word, word)), remaining[1:]
    clause.past = _is_past(word)
    if helper in ("has", "have") and not clause.past:
        clause.verb, clause.rest = "have", remaining
    elif helper in _BE or helper in _WAS or helper in ("been", "be"):
        _take_complement(clause, helper, remaining)
    return True


def _take_complement(clause: Clause, helper: str, remaining: list[str]) -> None:
    """Tell "is hosted on" and "is using", which have verbs of their own, from "is 8041"."""
    word = remaining[0]
    takes_more = len(remaining) > 1 and word.islower()
    is_passive = takes_more and clause.past and remaining[1] in _AFTER_A_PASSIVE
    is_passive &= word not in GROUP_OF or remaining[1:2] == ["to"]  # "is enabled in staging"
    clause.passive = is_passive or (takes_more and word in ("called", "named"))
    if helper in _WAS:
        # "Was moved to" tells how things are now, and "was hosted on" does not.
        clause.passive &= clause.verb in CHANGE_VERBS or clause.verb in _HANDING_OVER
        clause.changed = clause.past = True
        clause.verb = clause.verb if clause.passive else "be"
    elif not clause.passive and not (takes_more and word.endswith("ing")):
        clause.verb, clause.rest, clause.past = "be", remaining, False
        clause.unsure |= helper == ":"  # it may be a line of a log
