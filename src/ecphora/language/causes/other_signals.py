"""Signal phrases in two parts ("traced X to Y"), and those for fixing, enabling and preventing.

Each entry pairs phrases with a `Signal`, and has an example above it. Commas separate the phrases,
and `|` the alternatives for one word. If a phrase is in several entries, the first entry whose
conditions are met is used. `signals.Signal` explains the keyword arguments.
"""

from ecphora.language.causes.guards import TIME
from ecphora.language.causes.signals import (
    IS_OR_COLON,
    NO_CAUSE_AS_SUBJECT,
    NO_OBJECT,
    NOUN_EXPECTED,
    Signal,
    caused_by,
    leads_to,
)
from ecphora.language.trouble import TROUBLE

# The cause and the effect both follow the phrase, with the signal's `separator` between them.
TWO_PART_SIGNALS = [
    # "Why we left: the rent doubled"
    ("why", caused_by(separator=r":\s", before=r"^\W*$", after=r"\w")),
    # "The reason we left is the rent"
    (
        "the reason, the main|real|only|whole reason, one reason",
        caused_by(separator=IS_OR_COLON, not_after=r"(?:is|was)\b"),
    ),
    # "The cause of the outage was DNS"
    (
        """the cause|source of, root cause of|for, the root|main|real|underlying cause of|for,
        the cause|culprit behind|for""",
        caused_by(separator=IS_OR_COLON, takes_list=True),
    ),
    # "What caused the outage was DNS"
    ("what caused|causes|triggered|made|broke|prompted", caused_by(separator=IS_OR_COLON)),
    # "A race is what's causing the stale prices": here alone, the cause is before the phrase
    (
        """is|was what caused|causes|triggered|made|broke|prompted, is|was what's causing,
        is|was what is|was causing""",
        leads_to(is_verb=True),
    ),
    # "We traced the crash to a null pointer"
    (
        "traced|tracked|attributed|attribute|attributes",
        caused_by(
            separator=r" (?:back |down )?to ",
            takes_list=True,
            after=rf"(?:it|this|that) |.*{TROUBLE}|(?:the|his|her|their|our) ",
        ),
    ),
    # "We blamed the crash on the cache"
    ("blame|blames|blamed", caused_by(separator=" on ", takes_list=True)),
    # "We blamed the cache for the crash"
    ("blame|blames|blamed", leads_to(separator=" for ")),
    # "Fix the crash by checking for None"
    (
        "fix|fixed|fixes|solved|resolved|mitigated|cured, worked|work around",
        Signal(
            "resolved_by",
            "effect",
            separator=r" (?:by(?= \w+ing)|with|via) ",
            not_after=r"(?:by|with|via)\b",
            not_before=NOUN_EXPECTED + r"|\bto $",
        ),
    ),
    # "The fix for the crash is a null check"
    ("the fix|solution|workaround for|to", Signal("resolved_by", "effect", separator=IS_OR_COLON)),
]

# A signal's first two arguments are the kind of link, and the side that is said first. For
# "resolved_by", the effect is the problem and the cause is its fix.
FIX_ENABLE_PREVENT_SIGNALS = [
    # "The leak was fixed by closing the cursor"
    (
        "fixed|solved|resolved|mitigated|cured|addressed by|with|via",
        Signal("resolved_by", "effect", not_after=TIME),
    ),
    # "The error went away after we cleared the cache"
    (
        "went away after|when|once, cleared up after|when|once, recovered after|once",
        Signal("resolved_by", "effect", not_after=rf"{TIME}|an? (?:few|while|hour|day|week)"),
    ),
    # "CI is red, the fix is to pin numpy"
    (
        "the fix|solution|workaround|remedy is|was",
        Signal("resolved_by", "effect", after=r"(?:to|an?|the|\w+ing)\b"),
    ),
    # "A reboot fixed the VPN"
    (
        "fixed|fixes|solved|solves|resolved|resolves|cured",
        Signal(
            "resolved_by",
            "cause",
            is_verb=True,
            not_before=NO_CAUSE_AS_SUBJECT,
            not_after=NO_OBJECT,
        ),
    ),
    # "The index enables fast search"
    (
        """enables|enabled|enabling|unblocked|unblocks, made|makes|making it possible to|for,
        paved the way for""",
        Signal(
            "enables",
            "cause",
            is_verb=True,
            not_before=rf"{NO_CAUSE_AS_SUBJECT}|\b(?:by|after|and|before) $",
            not_after=NO_OBJECT,
        ),
    ),
    # "The grant allowed us to hire Mia"
    (
        "allows|allowed|allowing|allow",
        Signal(
            "enables",
            "cause",
            is_verb=True,
            not_before=NO_CAUSE_AS_SUBJECT,
            after=r"(?:\S+ ){1,4}to |for ",
        ),
    ),
    # "The cache lets us skip the query"
    (
        "lets|let|letting",
        Signal(
            "enables",
            "cause",
            is_verb=True,
            not_before=rf"{NO_CAUSE_AS_SUBJECT}|\b(?:so|and|just|ok|now)\W+$",
            after=r"(?:us|me|them|you|users|people|the \w+) (?!know|down)\w",
        ),
    ),
    # "The trip was made possible by a grant", but not "enabled by default"
    ("made possible by, enabled by", Signal("enables", "effect", not_after="default")),
    # "Rate limits prevent abuse"
    (
        "prevents|prevented|preventing|prevent|averted|avoids, protects|guards against",
        Signal(
            "prevents", "cause", is_verb=True, not_before=NO_CAUSE_AS_SUBJECT, not_after=NO_OBJECT
        ),
    ),
    # "The lock stops workers from colliding"
    (
        "stops|stopped|stopping|keeps|kept|keeping|blocks|blocked",
        Signal(
            "prevents",
            "cause",
            is_verb=True,
            not_before=NO_CAUSE_AS_SUBJECT,
            after=r"(?!\w+ing )(?:\S+ ){1,4}from \w+ing\b",
        ),
    ),
    # "Legal review is blocking the launch"
    (
        "blocks, is|are|was blocking",
        Signal(
            "prevents", "cause", is_verb=True, not_before=NO_CAUSE_AS_SUBJECT, not_after=NO_OBJECT
        ),
    ),
    # "The launch is blocked by legal review"
    ("prevented|blocked by, held up by, blocked on", Signal("prevents", "effect")),
]
