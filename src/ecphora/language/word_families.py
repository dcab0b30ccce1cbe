"""The synonyms and opposites with which `gists` compares two clauses.

A family is a named group of words for one kind of event or state: "crash", "error" and "break" are
all in the family "fail". A word can be in several families. Family names are stored in the labels
that index memories (see `Gist.index_keys`), so renaming a family changes stored data.
"""

from collections import defaultdict
from functools import cache

from ecphora.language.grammar import word_set
from ecphora.language.words import stem, terms

_WORDS_BY_FAMILY = {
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
# Families that can be another way to say that something did not happen: "the job failed" and "the
# job was cancelled" both agree with "the job didn't run".
SETBACK_FAMILIES = frozenset({"fail", "down", "end", "reject", "late", "leave", "hate", "full"})
# Pairs of families that can describe the same event: "the site crashed" and "the site was down".
RELATED_FAMILIES = [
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
# Pairs of families that can't describe the same event: "costs rose" and "costs fell".
OPPOSITE_FAMILIES = [
    set(pair.split("/"))
    for pair in word_set(
        """rise/fall start/end fail/pass fail/fix fail/slow fail/fast slow/fast buy/sell hire/fire
        like/hate glad/upset choose/reject choose/end"""
    )
]
# Maps the stem of each word in a group to the stem of the group's first word: "db" to "databas".
CANONICAL_NOUNS = {
    stem(word): stem(group.partition("/")[0])
    for group in word_set(
        """database/db certificate/cert production/prod repository/repo application/app
        authentication/auth kubernetes/k8s email/mail cost/bill memory/ram car/vehicle site/website
        login/signin logout/signout disk/storage documentation/docs mother/mom/mum father/dad
        child/kid/children"""
    )
    for word in group.split("/")
}
# Two clauses with different words from one line are about different things, however alike they are
# otherwise: "the staging deploy failed" and "the production deploy failed".
_MUTUALLY_EXCLUSIVE_WORDS = [
    "staging production dev",
    "monday tuesday wednesday thursday friday saturday sunday",
    "android ios",
    "mobile web desktop",
    "frontend backend",
]


@cache
def families_by_stem() -> dict[str, frozenset[str]]:
    """The names of the families that each stem belongs to."""
    families = defaultdict(set)
    for family, words in _WORDS_BY_FAMILY.items():
        for word in words.split():
            families[stem(word)].add(family)
    return {word: frozenset(names) for word, names in families.items()}


@cache
def mutually_exclusive_stems() -> list[frozenset[str]]:
    """The stems of each line of `_MUTUALLY_EXCLUSIVE_WORDS`."""
    return [frozenset(terms(words)) for words in _MUTUALLY_EXCLUSIVE_WORDS]
