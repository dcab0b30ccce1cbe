"""The signal phrases that follow an effect and introduce its cause or purpose, such as "because".

Each entry pairs phrases with a `Signal`, and has an example above it. Commas separate the phrases,
and `|` the alternatives for one word. If a phrase is in several entries, the first entry whose
conditions are met is used. `signals.Signal` explains the keyword arguments.
"""

from ecphora.language.causes import guards
from ecphora.language.causes.guards import TIME
from ecphora.language.causes.signals import NOUN_EXPECTED, caused_by, is_followed_by_clause
from ecphora.language.trouble import TROUBLE

# Text after "due to" that gives a schedule or a debt, and not a cause: "arrive at noon", "launch on
# friday", "ana by monday".
_SCHEDULED_EVENT = (
    r"(?:be|arrive|start|begin|end|finish|open|close|expire|land|leave|go|come|take|meet|appear"
    r"|return|retire|speak|give|visit|resume|depart|run|play|present|hold|move|make|get|publish"
    r"|announce|receive|deliver|happen|renew|complete|graduate|join|attend|you|me|him|them|us)\b"
    r"|(?:launch|ship|release|report|review)(?: (?:on|in|at|by|next|this|the|its|tomorrow)\b|\W*$)"
    rf"|(?:\S+ ){{1,3}}(?:by|on) {TIME}\w*\W*$"
)
_CHOICE_VERB = (
    r"\b(?:chose|chosen|picked|selected|prefer|went with|going with|use|adopted|switched|moved"
    r"|rewrote|rewritten|migrated)\b"
)

REASON_SIGNALS = [
    # "We left for two reasons: the rent and the noise"
    ("for one|two|three|several reason|reasons", caused_by(takes_list=True, after=":")),
    # "We left because it rained", with common misspellings
    ("because|becuase|becasue|cuz|coz|bcs|bcos|bcoz|b/c", caused_by(can_open_sentence=True)),
    # "We left bc it rained", but not "Vancouver, BC"
    (
        "bc|cos",
        caused_by(
            not_before=r"\b(?:in|vancouver|victoria),? $",
            not_after=r"(?:and|or|in|to|by|is|was)\b",
            after=r"\w+\W+\w",
        ),
    ),
    # "We left cause we were tired": short for "because", before a pronoun
    (
        "cause",
        caused_by(not_before=NOUN_EXPECTED, after=r"(?:i|we|he|she|they|it's|its|it \w+s)\b"),
    ),
    # "The build failed cause the disk was full": short for "because", before any clause
    (
        "cause",
        caused_by(
            before=r"'$|(?:\w{3}ed|'s|n't|\b(?:is|are|was|were)) ",
            not_before=NOUN_EXPECTED + r"|\b(?:to|can|could|may|might|will|would|not|n't) $",
            test=is_followed_by_clause,
        ),
    ),
    # "We left because of the rain"
    (
        """because|cuz|coz|bc|b/c|cos of, owing to, on account of, as a result|consequence of,
        in response|reaction to, in light|view of, in the wake of, for lack|fear|want of""",
        caused_by(can_open_sentence=True, takes_list=True),
    ),
    # "The flicker is caused not by CSS but by a double render"
    ("caused|triggered|driven not by, due|owing not to", caused_by(denies=True)),
    # "The delay is due to rain", but not "the train is due to arrive"
    (
        "due to",
        caused_by(
            can_open_sentence=True,
            takes_list=True,
            not_after=_SCHEDULED_EVENT,
            not_before=r"\b(?:respect|credit|payment|amount|money|rent) (?:is |was )?$",
        ),
    ),
    # "We shipped early thanks to the new cache", but not "many thanks to Ana"
    (
        "thanks to",
        caused_by(
            can_open_sentence=True,
            takes_list=True,
            not_before=r"\b(?:many|big|special|huge|my|say|said|give|gave) $",
            not_after=r"(?:\S+ ){1,4}(?:for|who)\b",
        ),
    ),
    # "We left given that it was late"
    (
        "due|owing to the fact that, on the grounds that, given|seeing that, seeing as",
        caused_by(can_open_sentence=True, test=is_followed_by_clause),
    ),
    # "Given the cost, we dropped it"
    (
        "given",
        caused_by(
            can_open_sentence=True, before=r"^\W*$|, $", after=r"(?:the|our|how|its|their)\b"
        ),
    ),
    # "We can ship now that the tests are green"
    ("now that", caused_by(can_open_sentence=True, test=is_followed_by_clause)),
    # "We pinned numpy since 2.0 drops our platform"
    ("since", caused_by(can_open_sentence=True, test=guards.gives_reason_since)),
    # "We stayed home as it was late"
    ("as", caused_by(can_open_sentence=True, test=guards.gives_reason_as)),
    # "The outage was caused by DNS", but not "the test results from Monday"
    (
        """caused|triggered|prompted|sparked|provoked|induced|necessitated|motivated|explained by,
        brought on|about by, set off by, result|results|resulted|resulting from,
        stem|stems|stemmed|stemming from, arise|arises|arose|arising from,
        attributable|attributed to, we|i|they attribute|attributed|traced to,
        a|the result|consequence|symptom|byproduct of, a direct result|consequence of,
        a side effect of, a side-effect of, blamed on, traced to, traced back to""",
        caused_by(
            takes_list=True,
            not_before=r"\b(?:the|test|search|lab|survey|query|got|get) $",
            not_after=r"(?:him|her|me)\W*$",
        ),
    ),
    # "The outage was down to a DNS change", but not "we are down to two"
    (
        """came|comes|come|boils|boiled|is|was|were|are|mostly|all|largely|partly down to,
        narrowed|tracked down to""",
        caused_by(
            takes_list=True, not_after=r"[\d$]|(?:one|two|three|zero|earth|the last|the wire)\b"
        ),
    ),
    # "The crash turned out to be a null pointer", but not "it turned out fine"
    (
        "turned|turns out to be, turned|turns out it was, turned|turns out that, turned|turns out",
        caused_by(
            before=rf"{TROUBLE}|^\W*(?:it )?$",
            not_after=r"(?:an? |it was )?(?:\w+ )?(?:fine|ok|okay|great|good|well|nothing|harmless"
            r"|false|wrong|right|easy|amazing)\b",
        ),
    ),
    # "CI is red, the cause was a stale cache", but not "the cause is unknown"
    (
        """the|one|another|my|our cause|culprit|reason|trigger is|was|being,
        the root|main|real|underlying|actual|likely cause|reason|problem|issue is|was,
        root cause is|was, cause was, reason being, the problem|issue|bug was""",
        caused_by(
            before=r"(?:^\W*|[,;:—–>→-] ?|\b(?:and|but|that|think|out) )$",
            not_after=r"(?:\w+ly |still )?(?:\w+ed|unknown|unclear|not|never|found|hard|simple"
            r"|gone)\b(?: (?:by|in|on|yet|to|\w+ed)\b|\W*$)",
        ),
    ),
    # "We rotate keys for security reasons", but not "for some reasons"
    (
        "for",
        caused_by(
            keeps_phrase=True,
            after=r"(?:[\w-]+ ){1,3}(?:reasons|purposes)\b",
            not_after=r"(?:some|many|several|various|two|three|no|these|those|other|a|the|unknown"
            r"|obvious|all)\b",
        ),
    ),
    # "We chose Go for its speed"
    (
        "for",
        caused_by(
            after=r"(?:its|their|speed|safety|simplicity|performance"
            r"|(?:the |a )?(?:bett|fast|low|cheap|small|simpl|easi|saf|bigg|high|short)er)\b",
            before=_CHOICE_VERB,
        ),
    ),
]

# The purpose of an action is recorded as its cause.
PURPOSE_SIGNALS = [
    # "We moved in order to save money"
    (
        """in order to|that, so as to, so as not to, in order not to,
        in an effort|attempt to, in a bid to, in the hope of|that,
        in hopes of, with the aim|goal|intention of, for the sake|purpose of, so that,
        in protest against|at|of|over""",
        caused_by(can_open_sentence=True, keeps_phrase=True),
    ),
    # "We cached it so pages would load faster"
    ("so", caused_by(keeps_phrase=True, test=guards.gives_purpose_so)),
    # "We added an index to speed up search"
    ("to", caused_by(can_open_sentence=True, keeps_phrase=True, test=guards.gives_purpose_to)),
    # "We are adding a cache, the goal is to halve the load"
    ("the goal|aim|idea|point is|was to", caused_by(before=r"(?:^\W*|[,;:—–-] ?)$")),
]
