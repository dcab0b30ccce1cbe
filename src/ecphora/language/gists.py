"""Reduce a clause to its key words, and say how far two clauses tell of the same thing.

An embedding puts "the backup is slow" close to "the backup failed", and "pushed back" far from
"delayed". So the words for what commonly happens to things are sorted into families here.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from ecphora.language.causes.guards import TROUBLE
from ecphora.language.grammar import lowered, pattern, plain_form, word_set
from ecphora.language.words import stem, terms

_FAMILIES = {
    "fail": """fail failure break breakage crash error 500 502 503 504 exception die kill
        red bug buggy fault faulty flaky panic timeout malfunction corrupt wrong regression""",
    "down": "outage down downtime offline unavailable unreachable incident",
    "slow": "slow slowly slower slowdown slowness sluggish lag laggy latency hang stall freeze",
    "fast": "fast faster quick quicker speedup",
    "late": "late delay postpone defer slip reschedule overdue",
    "end": """stop disable drop remove delete cancel cancellation discontinue retire abandon scrap
        close closure end kill deprecate shelve ditch halt shutdown removal quit sunset axe
        pause shut rid""",
    "start": "start begin enable launch open add introduce create",
    "choose": "choose choice pick select adopt use prefer opt switch migrate migration move",
    "reject": "reject refuse decline deny block ban bounce avoid skip miss",
    "leave": "leave quit resign resignation depart departure churn lose",
    "move": "move relocate relocation live",
    "rise": "rise increase grow growth spike jump climb surge raise high higher double soar",
    "fall": "fall decrease drop decline shrink dip reduce low lower plunge cut worse degrade lose",
    "twice": "twice duplicate double repeat",
    "fix": "fix resolve solve recover repair cure",
    "pass": "pass succeed success successful green win",
    "undo": "revert rollback undo",
    "full": "full fill exhaust",
    "old": "old stale outdated",
    "buy": "buy purchase",
    "sell": "sell sale",
    "hire": "hire recruit",
    "fire": "fire sack dismiss layoff",
    "ill": "sick ill illness unwell",
    "upset": "upset angry mad annoy sad unhappy frustrate",
    "glad": "happy glad cheerful",
    "like": "like love enjoy fond",
    "hate": "hate dislike",
}
_PHRASAL = {
    "disable": r"(?:turn|switch|shut|call)\w* (off)|(?:shut\w*|wound) (down)|g[ai]ve\w* (up)",
    "enable": r"(?:turn|switch)\w* (on)|t[oa]+k\w* (up)",
    "delay": r"(?:push|mov|put)\w* (back)|put (off)|held (up)",
    "choose": r"(?:went|go|going|gone) (with)|st[iu]ck\w* (with)|settl\w+ (on)",
    "revert": r"roll\w* (back)",
    "rise": r"(?:went|go|goes|going|gone|shot) (up)",
    "slow": r"slow\w* (down)",
    "timeout": r"tim\w+ (out)",
    "exhaust": r"r[au]n\w* (out)|(out) of (?:space|memory|disk)",
    "quit": r"(?:mov|migrat)\w+ (off|away)|step\w* (down)",
    "break": r"br[eo]a?k\w* (down)|cut\w* (out)|out of (?:order|service)",
    "reject": r"turn\w* (down)",
    "close": r"out of business",
    "layoff": r"la[iy]\w* (off)",
}
_UNPARTED = ("choose", "rise", "exhaust", "break", "close")  # no object comes before the particle
_PARTICLE = r" (?:off|down|up|on|back|with|out|away)\b"
_SETBACKS = frozenset({"fail", "down", "end", "reject", "late", "leave", "hate", "full"})
_NEAR = [
    {"fail", "down"},
    {"fail", "reject"},
    {"end", "down"},
    {"end", "reject"},
    {"end", "leave"},
    {"end", "undo"},
    {"end", "fix"},
    {"end", "sell"},
    {"slow", "late"},
    {"down", "fall"},
    {"fail", "fall"},
    {"start", "choose"},
    {"like", "choose"},
    {"leave", "move"},
    {"late", "move"},
]
_OPPOSITES = [
    set(pair.split("/"))
    for pair in word_set(
        """rise/fall start/end fail/pass fail/fix fail/slow fail/fast slow/fast buy/sell hire/fire
        like/hate glad/upset choose/reject choose/end"""
    )
]
_SAME_THING = {
    stem(word): stem(group.partition("/")[0])
    for group in word_set(
        """database/db certificate/cert production/prod repository/repo application/app
        authentication/auth kubernetes/k8s email/mail cost/bill memory/ram car/vehicle site/website
        login/signin logout/signout disk/storage documentation/docs mother/mom/mum father/dad
        child/kid/children"""
    )
    for word in group.split("/")
}
# Words that rule each other out, however alike the rest of two clauses is.
_RIVALS = [
    "staging production dev",
    "monday tuesday wednesday thursday friday saturday sunday",
    "android ios",
    "mobile web desktop",
    "frontend backend",
]
_EMPTY = frozenset(
    terms(
        """happen occur get go keep make come become thing really still suddenly always often much
        decide decision suggest want try seem reason cause root many lot actually finally ever
        inspire motivate prompt lead
        cannot dont didnt doesnt wont cant isnt never longer anymore yet even need feel take"""
    )
)
_NEGATION = r"n't\b|(?:^|there )no |\b(?:not|never|cannot|dont|didnt|doesnt|wont|cant|isnt)\b"
_PLAINER = {
    r"(?i)\bno longer\b": "stopped",
    r"(?i)\b(stop(?:s|ped)?) work(?:s|ing)?\b": r"\1 broken",
    r"(?i)\b(?:not|(?:is|are|was|does|do|did|wo)n'?t) work(?:s|ing)?\b": "broken",
    r"(?i)\b(log|sign|check)(?:ged|ging|ed|ing)?[ -](in|up|out)\b": r"\1\2",
    r"(?i)\b(\d+)(?:m?s|min|h|[kmgt]b)\b": r"\1",  # "502s", "60s", "10MB"
}
_MAY_BE_PLAINER = r"no longer|work|log|sign|check|\d[smhkgt]"
_SHARED_START = 5  # letters that make "postgres" and "postgresql" one word


class Gist(NamedTuple):
    words: frozenset[str]  # stems
    families: frozenset[str]
    negated: bool

    @property
    def things(self) -> frozenset[str]:
        """The words that say what it is about, as against what became of that."""
        return self.words.difference(_families())

    def filing(self) -> list[str]:
        """What a clause is filed under."""
        return sorted({*map(key_of, self.words), *(f"~{family}" for family in self.families)})


def key_of(word: str) -> str:
    return word[:_SHARED_START] if word.isalpha() else word


@lru_cache(maxsize=4096)
def gist(clause: str) -> Gist:
    """The key words of a clause, with "broke" and "broken" as "break"."""
    if pattern(_MAY_BE_PLAINER).search(clause.lower()):
        for phrase, plain in _PLAINER.items():
            clause = pattern(phrase).sub(plain, clause)
    lower = lowered(clause)
    found = terms(clause)
    if pattern(_PARTICLE).search(lower):
        found = _with_phrasal_verbs(found, lower)
    stems = [term if term == plain_form(term) else stem(plain_form(term)) for term in found]
    words = frozenset(_SAME_THING.get(word, word) for word in stems)
    words = words - _EMPTY or words
    families = frozenset(family for word in words for family in _families().get(word, ()))
    return Gist(words, families, pattern(_NEGATION).search(lower) is not None)


def joined(gists: Iterable[Gist]) -> Gist:
    """One gist with the words of several, negated if the first is."""
    first, *rest = gists
    words = first.words.union(*(each.words for each in rest))
    return Gist(words, first.families.union(*(each.families for each in rest)), first.negated)


def held(word: str, other: Gist) -> float:
    """From 0 to 1, how surely another clause has this word, or one for the same thing."""
    if word in other.words:
        return 1.0
    if len(word) >= _SHARED_START and word.isalpha():
        for known in other.words:
            if len(known) >= _SHARED_START and (known.startswith(word) or word.startswith(known)):
                return 0.9
    families = _families().get(word, frozenset())
    if families & other.families:
        return 0.8
    is_denied_setback = other.negated and families & _SETBACKS
    return 0.5 if is_denied_setback or _are_near(families, other.families) else 0.0


def coverage(wanted: Gist, other: Gist) -> float:
    """The share of one clause's words that another has."""
    return sum(held(word, other) for word in wanted.words) / max(len(wanted.words), 1)


def clash(one: Gist, other: Gist) -> bool:
    """Whether two clauses can't be of one event: rose and fell, did and didn't, v2 and v3."""
    only_one, only_other = one.things - other.words, other.things - one.words
    if any(map(_has_digit, only_one)) and any(map(_has_digit, only_other)):
        return True
    if any(only_one & rivals and only_other & rivals for rivals in _rivals()):
        return True
    if one.negated != other.negated:
        denied, affirmed = (one, other) if one.negated else (other, one)
        # "It didn't run" and "it failed" agree; "it didn't fail" and "it failed" don't.
        is_setback = (affirmed.families - denied.families) & _SETBACKS
        is_trouble = pattern(TROUBLE).search(" ".join(affirmed.words - denied.words))
        return not (is_setback or is_trouble) and len(denied.words) < 7
    return differ(one, other) and any(
        pair & one.families and pair & other.families for pair in _OPPOSITES
    )


def differ(one: Gist, other: Gist) -> bool:
    """Whether both clauses say what became of a thing, and say different things."""
    if not one.families or not other.families or one.families & other.families:
        return False
    if one.negated != other.negated:  # "didn't win" and "lost"
        return False
    return not _are_near(one.families, other.families)


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _are_near(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one and other) and any(pair & one and pair & other for pair in _NEAR)


def _with_phrasal_verbs(found: list[str], lower: str) -> list[str]:
    """Put "delay" for the "pushed" and "back" of "pushed the release back"."""
    for verb, source in _PHRASAL.items():
        apart = source if verb in _UNPARTED else source.replace(" (", r" (?:\w+ ){0,3}?(")
        if phrase := pattern(rf"\b(?:{apart})\b").search(lower):
            first, *_, last = phrase.group().split()
            parts = [] if verb == "exhaust" and first == "out" else terms(f"{first} {last}")
            return [*(term for term in found if term not in parts), stem(verb)]
    is_down = pattern(r"\bdown\b(?! (?:the|a|to)\b)|\b(?:took|brought) down").search(lower)
    return [*found, "down"] if is_down else found


@cache
def _families() -> dict[str, frozenset[str]]:
    found = defaultdict(set)
    for family, words in _FAMILIES.items():
        for word in words.split():
            found[stem(word)].add(family)
    return {word: frozenset(families) for word, families in found.items()}


@cache
def _rivals() -> list[frozenset[str]]:
    return [frozenset(terms(words)) for words in _RIVALS]
