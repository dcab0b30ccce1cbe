"""The signal phrases that follow a cause and introduce its effect, such as "so" and "led to".

Each entry pairs phrases with a `Signal`, and has an example above it. Commas separate the phrases,
and `|` the alternatives for one word. If a phrase is in several entries, the first entry whose
conditions are met is used. `signals.Signal` explains the keyword arguments.
"""

from ecphora.language.causes import guards
from ecphora.language.causes.signals import (
    NO_CAUSE_AS_SUBJECT,
    NO_OBJECT,
    NOUN_EXPECTED,
    SOMEONE,
    is_followed_by_clause,
    leads_to,
)
from ecphora.language.trouble import TROUBLE

RESULT_SIGNALS = [
    # "It rained hard, so we left"
    ("so", leads_to(test=guards.gives_result_so)),
    # "It was so slow that we gave up", but not "so glad that"
    (
        "that",
        leads_to(
            before=r"\bso (?!glad|happy|sorry|proud|\w+ful|cool|great|good|nice|awesome|excited"
            r"|important|true|amazing|lucky)(?:much \w+|many \w+|\w+) $",
            test=is_followed_by_clause,
        ),
    ),
    # "The rent doubled, that's why we moved"
    (
        """therefore|hence|consequently, as a result|consequence, for this|that reason,
        due|owing to which, because of which, as a result of which,
        that's|thats why, that's|thats the reason, that's|thats the reason why|for,
        is|was|are|were why, is|was exactly|partly|also why, that's|thats exactly|partly|also why,
        that's|thats the cause, is|was the cause|culprit,
        is|was|are|were the reason|cause|source of|for|why|that|behind, is|was|are|were the reason,
        is|was|are|were the root|main|real|only|likely cause|reason of|for|why,
        is|was|are|were the main|real|only reason, is|was|are|were to blame for,
        explains|explained why, which|that|this explains""",
        leads_to(not_before=r"\b(?:question|i|we|he|she|they|what|here|days|years|weeks) $"),
    ),
    # "It caches tokens, thereby cutting the load", but not "thus far"
    ("thus|thereby", leads_to(not_after="far")),
    # "The lift broke, which meant we walked"
    ("which|that|this meant, which means", leads_to(test=is_followed_by_clause)),
    # "The proxy was responsible for the outage", but not "Ana is responsible for billing"
    (
        "is|was|are|were responsible for, is|was|are|were behind",
        leads_to(is_verb=True, after=rf"(?:\S+ ){{0,4}}{TROUBLE}", not_after=r"\w+ing |schedule"),
    ),
    # "A storm caused a power cut"
    (
        """caused|causing|triggered|triggering|sparked|sparking|provoked|prompted|prompting,
        resulted|resulting in, contributed|contributes|contributing to, gave|gives|giving rise to,
        brought about, set off""",
        leads_to(
            is_verb=True,
            not_before=rf"{NOUN_EXPECTED}|\b(?:i|we|they|without|for|of|said) $",
            not_after=NO_OBJECT,
        ),
    ),
    # "Heat causes crashes": these words can be nouns too, as in "search results in"
    (
        "cause|causes|triggers, result|results in",
        leads_to(
            is_verb=True,
            not_before=rf"{NO_CAUSE_AS_SUBJECT}|\b(?:search|test|query|lab|an? \w+|for \w+"
            r"|(?:show|stor|sav|cach|put|return)\w*(?: \w+)?) $",
            not_after=rf"{NO_OBJECT}|(?:that|i|we|like)\b",
        ),
    ),
    # "The cut led to data loss", but not "the road leads to the beach"
    (
        "lead|leads|led|leading to",
        leads_to(
            is_verb=True,
            not_before=rf"{NOUN_EXPECTED}|\b(?:road|path|trail|door|stairs|street|link|corridor|tunnel"
            rf"|gate|track|team|tech|sales)s? (?:that |which )?$",
        ),
    ),
    # "The bug forced a rollback", but not "the armed forces"
    (
        "forced|forces|forcing",
        leads_to(
            is_verb=True,
            not_before=rf"{NO_CAUSE_AS_SUBJECT}|\b(?:security|armed|police|special) $",
            after=rf"(?:an?|the) |{SOMEONE} to ",
        ),
    ),
]
