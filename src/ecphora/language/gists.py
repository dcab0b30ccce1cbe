"""Reduce a clause to its key words (its gist), and judge whether two clauses describe one event.

Embeddings are not enough for that: they put "the backup is slow" close to "the backup failed", and
"pushed back" far from "delayed". So words for common events are compared by family. A family is a
group of near-synonyms from `word_families`, such as "fail" for "crash", "error" and "break".
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ecphora.language.grammar import irregular_to_base, lowered, pattern
from ecphora.language.trouble import TROUBLE
from ecphora.language.word_families import (
    CANONICAL_NOUNS,
    OPPOSITE_FAMILIES,
    RELATED_FAMILIES,
    SETBACK_FAMILIES,
    families_by_stem,
    mutually_exclusive_stems,
)
from ecphora.language.words import stem, terms

# How well a word is matched by another clause, where the very same stem scores 1. These scores and
# the two limits below are hand-set, and are checked by tests/graph/test_why.py.
PREFIX_MATCH_SCORE = 0.9  # "postgres" and "postgresql"
_MIN_SAME_CLAUSE_SHARE = 0.85  # clauses that share more than this of their key words are the same
_SAME_FAMILY_SCORE = 0.8  # "crash" and "error"
_RELATED_FAMILY_SCORE = 0.5  # "crash" and "outage"

_MIN_PREFIX_CHARS = 5  # for a prefix match. Stored labels are cut to this length too.
# In a clause with more key words than this, a "not" may well apply to some other part of it.
_MAX_WORDS_NEGATED_AS_A_WHOLE = 6

# For each one-word verb, the phrases that mean the same: "turned off" is "disable". The particle
# ("off", "up") is in a capturing group, which shows `_replace_phrasal_verb` where an object may
# come first: "turned the cache off".
_PHRASAL_VERBS = {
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
# The phrases for these verbs take no object before the particle, unlike "turned the cache off".
_INSEPARABLE_PHRASAL_VERBS = ("choose", "rise", "exhaust", "break", "close")
_PARTICLE = r" (?:off|down|up|on|back|with|out|away)\b"
# "Down" as a state ("the site is down"), and not as a direction ("down the road").
_DOWN_AS_STATE = r"\bdown\b(?! (?:the|a|to)\b)|\b(?:took|brought) down"
# Words that say too little about an event to be key words.
_VAGUE_STEMS = frozenset(
    terms(
        """happen occur get go keep make come become thing really still suddenly always often much
        decide decision suggest want try seem reason cause root many lot actually finally ever
        inspire motivate prompt lead
        cannot dont didnt doesnt wont cant isnt never longer anymore yet even need feel take"""
    )
)
_NEGATION = r"n't\b|(?:^|there )no |\b(?:not|never|cannot|dont|didnt|doesnt|wont|cant|isnt)\b"
# Patterns and their replacements, which give different wordings the same key words.
_REWRITES = {
    r"(?i)\bno longer\b": "stopped",
    r"(?i)\b(stop(?:s|ped)?) work(?:s|ing)?\b": r"\1 broken",  # "stopped working"
    r"(?i)\b(?:not|(?:is|are|was|does|do|did|wo)n'?t) work(?:s|ing)?\b": "broken",  # "won't work"
    r"(?i)\b(log|sign|check)(?:ged|ging|ed|ing)?[ -](in|up|out)\b": r"\1\2",  # "logged in": "login"
    r"(?i)\b(\d+)(?:m?s|min|h|[kmgt]b)\b": r"\1",  # "502s", "60s" and "10MB" keep only the number
}
# A quick test that lets most clauses skip `_REWRITES`. It must match whatever they match.
_MAY_NEED_REWRITE = r"no longer|work|log|sign|check|\d[smhkgt]"


class Gist(NamedTuple):
    """The key words of a clause. The examples are for "the backup didn't crash"."""

    words: frozenset[str]  # their stems: "backup" and "crash"
    families: frozenset[str]  # the families that the words belong to: "fail"
    negated: bool  # whether the clause has a "not", "never" or the like: True

    @property
    def topic_words(self) -> frozenset[str]:
        """The words in no family. They name the topic ("backup"), and not the event ("crash")."""
        return self.words.difference(families_by_stem())

    def index_keys(self) -> list[str]:
        """The keys under which the clause is indexed: one for each word, and "~" + each family."""
        word_keys = {_index_key(word) for word in self.words}
        family_keys = {f"~{family}" for family in self.families}
        return sorted(word_keys | family_keys)


def _index_key(word: str) -> str:
    """Cut a word short, so that "postgres" and "postgresql" are indexed under the same key."""
    return word[:_MIN_PREFIX_CHARS] if word.isalpha() else word


@lru_cache(maxsize=4096)
def gist(clause: str) -> Gist:
    """The key words of a clause, normalised: "broke" gives "break", and "db" gives "database"."""
    if pattern(_MAY_NEED_REWRITE).search(clause.lower()):
        for wording, replacement in _REWRITES.items():
            clause = pattern(wording).sub(replacement, clause)
    lower_clause = lowered(clause)
    clause_terms = terms(clause)
    if pattern(_PARTICLE).search(lower_clause):
        clause_terms = _replace_phrasal_verb(clause_terms, lower_clause)
    words = frozenset(map(_canonical_stem, clause_terms))
    words = words - _VAGUE_STEMS or words  # vague words are kept if there are no others
    families = frozenset(family for word in words for family in families_by_stem().get(word, ()))
    return Gist(words, families, negated=pattern(_NEGATION).search(lower_clause) is not None)


def merge_gists(gists: Iterable[Gist]) -> Gist:
    """Merge several gists into one with all their words. It is negated if the first one is."""
    first, *others = gists
    words = first.words.union(*(other.words for other in others))
    families = first.families.union(*(other.families for other in others))
    return Gist(words, families, first.negated)


def word_match_score(word: str, other: Gist) -> float:
    """How well a gist matches one key word: 1 if it has the word, less for a synonym, or 0."""
    if word in other.words:
        return 1.0
    if len(word) >= _MIN_PREFIX_CHARS and word.isalpha():
        for other_word in other.words:
            if len(other_word) >= _MIN_PREFIX_CHARS and (
                other_word.startswith(word) or word.startswith(other_word)
            ):
                return PREFIX_MATCH_SCORE
    families = families_by_stem().get(word, frozenset())
    if families & other.families:
        return _SAME_FAMILY_SCORE
    setback_fits_negation = other.negated and families & SETBACK_FAMILIES  # "failed", "didn't run"
    if setback_fits_negation or _are_related(families, other.families):
        return _RELATED_FAMILY_SCORE
    return 0.0


def coverage(wanted: Gist, other: Gist) -> float:
    """From 0 to 1, the share of `wanted`'s words that `other` has. A synonym counts in part."""
    return sum(word_match_score(word, other) for word in wanted.words) / max(len(wanted.words), 1)


def are_same_clause(text: str, other_text: str) -> bool:
    """Whether two clauses have nearly all their key words in common."""
    if text == other_text:
        return True
    one, other = gist(text), gist(other_text)
    return min(coverage(one, other), coverage(other, one)) > _MIN_SAME_CLAUSE_SHARE


def are_incompatible(first: Gist, second: Gist) -> bool:
    """Whether two clauses can't describe one event: rose and fell, did and didn't, v2 and v3."""
    if _name_different_things(first, second):
        return True
    if first.negated and not second.negated:
        return _contradicts(negative=first, positive=second)
    if second.negated and not first.negated:
        return _contradicts(negative=second, positive=first)
    return name_different_events(first, second) and any(
        pair & first.families and pair & second.families for pair in OPPOSITE_FAMILIES
    )


def name_different_events(first: Gist, second: Gist) -> bool:
    """Whether both clauses name a kind of event, and the kinds are unrelated: slow and deleted."""
    if not first.families or not second.families or first.families & second.families:
        return False
    if first.negated != second.negated:  # "didn't win" and "lost" may be the same event
        return False
    return not _are_related(first.families, second.families)


def _name_different_things(first: Gist, second: Gist) -> bool:
    """Whether each clause has its own number (v2, v3) or exclusive word (staging, production)."""
    only_first, only_second = first.topic_words - second.words, second.topic_words - first.words
    if any(map(_has_digit, only_first)) and any(map(_has_digit, only_second)):
        return True
    return any(only_first & group and only_second & group for group in mutually_exclusive_stems())


def _contradicts(negative: Gist, positive: Gist) -> bool:
    """Whether a clause with a "not" contradicts a clause without one.

    There is no contradiction if the positive clause names a problem that the negative one doesn't.
    "It didn't run" agrees with "it failed", but "it didn't fail" contradicts "it failed".
    """
    adds_setback = (positive.families - negative.families) & SETBACK_FAMILIES
    adds_trouble = pattern(TROUBLE).search(" ".join(positive.words - negative.words))
    if adds_setback or adds_trouble:
        return False
    return len(negative.words) <= _MAX_WORDS_NEGATED_AS_A_WHOLE


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _are_related(families: frozenset[str], other_families: frozenset[str]) -> bool:
    if not families or not other_families:
        return False
    return any(pair & families and pair & other_families for pair in RELATED_FAMILIES)


def _canonical_stem(term: str) -> str:
    base = irregular_to_base(term)
    if base != term:
        term = stem(base)
    return CANONICAL_NOUNS.get(term, term)


def _replace_phrasal_verb(clause_terms: list[str], lower_clause: str) -> list[str]:
    """Replace the terms of one phrasal verb: "pushed the release back" gives "release", "delay"."""
    for verb, regex in _PHRASAL_VERBS.items():
        if verb not in _INSEPARABLE_PHRASAL_VERBS:
            regex = regex.replace(" (", r" (?:\w+ ){0,3}?(")  # up to three words of an object
        if phrase := pattern(rf"\b(?:{regex})\b").search(lower_clause):
            first_word, *_, last_word = phrase.group().split()
            # "Out of memory" ends in a noun that is still needed, and not in a particle.
            ends_in_noun = verb == "exhaust" and first_word == "out"
            replaced = [] if ends_in_noun else terms(f"{first_word} {last_word}")
            return [*(term for term in clause_terms if term not in replaced), stem(verb)]
    if pattern(_DOWN_AS_STATE).search(lower_clause):
        return [*clause_terms, "down"]  # `terms` dropped it as a stop word
    return clause_terms
