"""Split a sentence into clauses. Questions, guesses and very long sentences give no clauses."""

import re
from typing import NamedTuple

from ecphora.language.claims.lexicon import (
    ADDITION_WORDS,
    CHANGE_WORDS,
    FILLERS,
    HEDGES,
    PREPOSITIONS,
    VERBS,
)
from ecphora.language.claims.parser import (
    PREDICATE_OPENERS,
    THIRD_PERSON_PRONOUNS,
    Clause,
    is_past_form,
    parse_clause,
)
from ecphora.language.grammar import pattern, word_set
from ecphora.language.words import stem

_MAX_SENTENCE_TOKENS = 40
# An unparsed fragment this short ("Hey Mel", "honestly") is taken to state nothing.
_MAX_ASIDE_WORDS = 3

# A word with its inner punctuation ("$1,200", "db.example:5432", "C++"), or a mark between clauses.
_TOKEN = re.compile(
    r"[$€£#+~/]?\w++(?>(?:(?:[-./:'@]++|,(?=\d{3}))\w++)*)(?:\+\+|[#%])?|[,;:=—(]| - "
)
_CONTRACTIONS = {
    "i'm": "I am", "im": "I am", "we're": "we are", "i've": "I have", "we've": "we have",
    "it's": "it is", "she's": "she is", "he's": "he is", "they're": "they are",
    "isn't": "is not", "aren't": "are not", "don't": "do not", "dont": "do not",
    "doesn't": "does not", "doesnt": "does not", "hasn't": "has not", "haven't": "have not",
    "didn't": "did not", "wasn't": "was not", "can't": "can not", "cannot": "can not",
}  # fmt: skip


class _Idiom(NamedTuple):
    """A phrase that is rewritten into words that the parser knows."""

    clues: frozenset[str]
    """For speed, `regex` is tried only on a sentence that has one of these words."""
    regex: str
    replacement: str


_IDIOMS = [
    _Idiom(word_set("longer"), r"(?i)\bno longer\b", "now not"),
    _Idiom(word_set("now moment"), r"(?i)\b(?:right now|for now|at the moment)\b", "temporarily"),
    _Idiom(word_set("now"), r"(?i)\b(?:every )?now (?:and|&) (?:then|again)\b", "temporarily"),
    _Idiom(word_set("well"), r"(?i)\bas well(?: as)?\b", "also"),
    _Idiom(word_set("used"), r"(?i)(?<!is )(?<!are )\bused to\b", "now do not"),
    _Idiom(word_set("ago last"), r"(?i)\b(?:\w+ years? ago|last year)\b", "formerly"),
    _Idiom(  # "these days", "as of March 3", "starting next week"
        word_set("more days from going effective as starting since"),
        r"(?i)\b(?:any more|these days|from now on|going forward|effective immediately"
        r"|(?:as of|starting|effective|since|^from(?= next| this)) "
        r"(?:from |on |in |this |last |next )?\w+(?: \d+\w*)?)\b",
        "now",
    ),
    _Idiom(  # "last Friday", "a few days ago"
        word_set("yesterday last ago"),
        r"(?i)\b(?:yesterday|last (?:week|month|night|weekend|\w+day)|(?:a )?\w+ \w+ ago)\b",
        "just",
    ),
    _Idiom(
        word_set("this"),
        r"(?i)\bthis (?:morning|afternoon|evening|week|weekend|month|sprint|time)\b",
        "today",
    ),
]
_EXPLICIT_SWITCH = r"(?i)\b(?:from now on|going forward|henceforth|instead)\b"
# The start of a command about how to work: "From now on, please don't deploy ", "Stop using ".
_COMMAND_START = (
    r"(?i)(?P<from_now_on>(?:from now on|going forward),? )?"
    r"(?P<request>please |let's |we'll |we will )?"
    r"(?P<modifier>don't |do not |never |always |stop (?=using))?"
    r"(?P<verb>use|using(?<=stop using)|run|deploy|build|store|keep|write|indent|format|lint) "
)
# Words that make a command a lasting rule, rather than a request for one occasion.
_LASTING_RULE = (
    r"(?i)\b(?:from now on|going forward|any ?more)\b|^(?:please )?(?:always|never|stop)\b"
)
_CLAUSE_BREAKS = word_set(", ; — ( but") | {" - "}
_CONTENTLESS_TOKENS = FILLERS | _CLAUSE_BREAKS
_EXPLANATION_OPENERS = word_set("because so which since after")
# Before a colon, these words only announce a statement: "Quick update: the port is 80".
_ANNOUNCEMENT_WORDS = (
    FILLERS
    | CHANGE_WORDS
    | word_set("decision decided important fact heads up change of plan plans quick new edit")
)
# Each of these can open a sentence as a filler ("Note that ...") or as its subject ("Note 4 is").
_AMBIGUOUS_FILLERS = word_set("update note reminder no all only good great big news")


class ParsedSentence(NamedTuple):
    clauses: list[Clause]
    is_complete: bool
    """Whether the clauses cover everything that the sentence states."""


def read_clauses(sentence: str, previous_subject: list[str]) -> ParsedSentence:
    """Parse a statement or a command. A pronoun such as "she" stands for `previous_subject`."""
    parsed = _read_statement(sentence, previous_subject)
    if not parsed.clauses and (command := pattern(_COMMAND_START).match(sentence)):
        parsed = _read_command(sentence, command)
    for clause in parsed.clauses:
        clause.is_explicit_switch = pattern(_EXPLICIT_SWITCH).search(sentence) is not None
    return parsed


def _read_command(sentence: str, command: re.Match[str]) -> ParsedSentence:
    """Read a command as a statement: "Stop using Jenkins" as "we now do not use Jenkins"."""
    is_lasting = pattern(_LASTING_RULE).search(sentence) is not None
    if command["request"] and not is_lasting:  # "Please run the tests" states no fact
        return ParsedSentence([], is_complete=False)
    modifier = (command["modifier"] or "").lower()
    verb = command["verb"].lower().replace("using", "use")
    now = "now " if command["from_now_on"] or modifier == "stop " else ""
    negation = "" if modifier in ("", "always ") else "do not "
    parsed = _read_statement(f"we {now}{negation}{verb} {sentence[command.end() :]}", [])
    for clause in parsed.clauses:
        clause.is_one_off = not is_lasting and verb != "use"
    return parsed


def _read_statement(sentence: str, previous_subject: list[str]) -> ParsedSentence:
    tokens = _TOKEN.findall(sentence)
    lowered = set(map(str.lower, tokens))
    if lowered <= _CONTENTLESS_TOKENS:
        return ParsedSentence([], is_complete=True)
    is_question = "?" in sentence[-3:]
    is_quoted = sentence[0] in "\"“'>"
    is_hedged = not HEDGES.isdisjoint(lowered) or "may" in tokens  # but "May" is a month
    if is_question or is_quoted or is_hedged or len(tokens) > _MAX_SENTENCE_TOKENS:
        return ParsedSentence([], is_complete=False)
    for idiom in _IDIOMS:
        if not idiom.clues.isdisjoint(lowered) and pattern(idiom.regex).search(sentence):
            sentence = pattern(idiom.regex).sub(idiom.replacement, sentence)
            tokens = _TOKEN.findall(sentence)
    if not _CONTRACTIONS.keys().isdisjoint(lowered):
        tokens = " ".join([_CONTRACTIONS.get(token.lower(), token) for token in tokens]).split()
    return _parse_fragments(_split_into_fragments(tokens), previous_subject)


def _split_into_fragments(tokens: list[str]) -> list[list[str]]:
    """Split at punctuation and conjunctions, into runs of words that may each be a clause."""
    fragments: list[list[str]] = [[]]
    for index, token in enumerate(tokens):
        fragment = fragments[-1]
        if token in _CLAUSE_BREAKS or token == "-":
            fragments.append([])
        elif len(fragment) > 2 and _opens_explanation(tokens, index):
            # A final "because ..." only explains the fact, so it is dropped. It is kept if it
            # contains a clause break such as a comma, because another statement may follow.
            explanation = tokens[index:]
            if not _CLAUSE_BREAKS.isdisjoint(explanation):
                fragments.append(explanation)
            break
        elif token == "and" and len(fragment) != 1 and _opens_clause(tokens[index + 1 : index + 5]):
            fragments.append([])
        elif token == ":" and len(tokens) - index > 3:
            if not all(word.lower() in _ANNOUNCEMENT_WORDS for word in fragment):
                fragment.insert(0, "for")  # "Project A: the port is 80" is scoped to project A
            fragments.append([])
        else:
            fragment.append(token)
    return fragments


def _opens_explanation(tokens: list[str], index: int) -> bool:
    """True at "because", and false at the "after" of "expires after 30 days"."""
    if tokens[index] not in _EXPLANATION_OPENERS:
        return False
    is_before_number = index + 1 < len(tokens) and tokens[index + 1][0].isdigit()
    return not is_before_number


def _opens_clause(after_and: list[str]) -> bool:
    """Tell "... and she works at Acme" from "... and Redis", by the next few words."""
    first = after_and[0].lower() if after_and else ""
    if first in THIRD_PERSON_PRONOUNS or first in ("i", "we"):
        return True
    if not PREDICATE_OPENERS.isdisjoint(after_and):
        return True
    return len(after_and) > 1 and (stem(first) in VERBS or is_past_form(first))


def _parse_fragments(fragments: list[list[str]], previous_subject: list[str]) -> ParsedSentence:
    """Parse each fragment as a clause. A fragment that is not a clause becomes a clause's scope.

    For example, "In staging, the port is 80" is read as "the port is 80 for staging".
    """
    clauses: list[Clause] = []
    leading_scope: list[str] = []
    is_complete = True
    has_change_word = False
    for fragment in fragments:
        while fragment and _starts_with_filler(fragment):
            has_change_word |= fragment[0].lower() in CHANGE_WORDS
            fragment = fragment[1:]
        if not fragment:
            continue
        if clause := parse_clause(fragment, previous_subject, may_lack_subject=bool(clauses)):
            clause.changed |= has_change_word
            clause.after_verb += leading_scope
            clauses.append(clause)
            previous_subject = clause.subject
        elif clauses:  # "..., not npm" or "..., in staging too"
            is_complete &= len(fragment) <= _MAX_ASIDE_WORDS
            clauses[-1].after_verb += fragment if fragment[0] == "not" else ["for", *fragment]
            clauses[-1].is_addition |= not ADDITION_WORDS.isdisjoint(fragment)
        elif fragment[0].lower() in PREPOSITIONS:
            leading_scope += ["for", *fragment[1:]]
        else:
            is_complete &= len(fragment) <= _MAX_ASIDE_WORDS
    return ParsedSentence(clauses, is_complete and bool(clauses))


def _starts_with_filler(fragment: list[str]) -> bool:
    """Whether the first word comes before the subject, as "OK" and "Actually" do."""
    word = fragment[0].lower()
    if word in _AMBIGUOUS_FILLERS:
        return len(fragment) == 1 or fragment[1] in (":", "that", "news")
    return word in FILLERS or word in CHANGE_WORDS or word in (":", "that")
