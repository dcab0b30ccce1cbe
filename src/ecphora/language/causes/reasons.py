"""Signals that lead from an effect back to its cause or its purpose."""

from ecphora.language.causes import guards
from ecphora.language.causes.guards import DECISION, TIME, TROUBLE
from ecphora.language.causes.signals import NOUN_NEXT, backward, is_reason

_CHANGE = (
    r"(?:\S+ ){0,5}?(?:upgrad|updat|deploy|migrat|chang|switch|bump|merg|install|enabl|disabl|remov"
    rf"|added|rotat|renam|delet|patch|expir|ran out|runs out|{TROUBLE})"
)
_DUE_TO_HAPPEN = (
    r"(?:be|arrive|start|begin|end|finish|open|close|expire|land|leave|go|come|take|meet|appear"
    r"|return|retire|speak|give|visit|resume|depart|run|play|present|hold|move|make|get|publish"
    r"|announce|receive|deliver|happen|renew|complete|graduate|join|attend|you|me|him|them|us)\b"
    r"|(?:launch|ship|release|report|review)(?: (?:on|in|at|by|next|this|the|its|tomorrow)\b|\W*$)"
    rf"|(?:\S+ ){{1,3}}(?:by|on) {TIME}\w*\W*$"
)
_FAILS = (
    r"\b(?:fail|crash|br[eo]a?k(?!fast)|hang|hung|fr[eo]e?z|lost data|time[sd] out|panic"
    r"|leak)(?:e|s|es|ed|ing)?\b"
)
_CHOICE = (
    r"\b(?:chose|chosen|picked|selected|prefer|went with|going with|use|adopted|switched|moved"
    r"|rewrote|rewritten|migrated)\b"
)
_ADVICE = r".*\b(?:can|may|should|just|fine|ok|okay|good)\b"
_ONLOOKER = r"(?:i|we|you|he|she) (?:was|were|got|arrived|came|woke|checked|looked|left)\b|it was\b"

REASONS = [
    (
        "when|whenever|if",
        backward(
            before=_FAILS,
            not_before=r"\b(?:will|would|could|may|might|should|if|even|to|a|don't|never)\b",
            not_after=_ONLOOKER,
            test=is_reason,
        ),
    ),
    ("whenever", backward(before=TROUBLE, not_after=r"(?:possible|you|needed|necessary)\b")),
    ("every|each time", backward(before=TROUBLE, test=is_reason)),
    ("for one|two|three|several reason|reasons", backward(lists=True, after=":")),
    ("with", backward(opens=True, before=r"^\W*$", after=r"[^,]+, \w+ (?:had|have|has) to ")),
    ("because|becuase|becasue|cuz|coz|bcs|bcos|bcoz|b/c", backward(opens=True)),
    (
        "bc|cos",
        backward(
            not_before=r"\b(?:in|vancouver|victoria),? $",
            not_after=r"(?:and|or|in|to|by|is|was)\b",
            after=r"\w+\W+\w",
        ),
    ),
    ("cause", backward(not_before=NOUN_NEXT, after=r"(?:i|we|he|she|they|it's|its|it \w+s)\b")),
    (
        "cause",
        backward(
            before=r"'$|(?:\w{3}ed|'s|n't|\b(?:is|are|was|were)) ",
            not_before=NOUN_NEXT + r"|\b(?:to|can|could|may|might|will|would|not|n't) $",
            test=is_reason,
        ),
    ),
    (
        """because|cuz|coz|bc|b/c|cos of, owing to, on account of, as a result|consequence of,
        in response|reaction to, in light|view of, in the wake of, for lack|fear|want of""",
        backward(opens=True, lists=True),
    ),
    ("caused|triggered|driven not by, due|owing not to", backward(denies=True)),
    (
        "due to",
        backward(
            opens=True,
            lists=True,
            not_after=_DUE_TO_HAPPEN,
            not_before=r"\b(?:respect|credit|payment|amount|money|rent) (?:is |was )?$",
        ),
    ),
    (
        "thanks to",
        backward(
            opens=True,
            lists=True,
            not_before=r"\b(?:many|big|special|huge|my|say|said|give|gave) $",
            not_after=r"(?:\S+ ){1,4}(?:for|who)\b",
        ),
    ),
    (
        "due|owing to the fact that, on the grounds that, given|seeing that, seeing as",
        backward(opens=True, test=is_reason),
    ),
    ("given", backward(opens=True, before=r"^\W*$|, $", after=r"(?:the|our|how|its|their)\b")),
    ("by", backward(opens=True, before=r"^\W*$", after=r"(?!morning|evening|spring)\w{2,}ing ")),
    ("without", backward(opens=True, kept=True, before=r"^\W*$", after=rf"[^,]+, .*(?:{TROUBLE})")),
    ("for", backward(kept=True, before=r"\w{2}ed ", after=r"not \w{2,}ing\b")),
    ("after|when", backward(before=r"\b(?:started|began) (?:right |just )?$", after=_CHANGE)),
    ("until", backward(kept=True, before=r"\b(?:can't|cant|cannot|blocked) ", test=is_reason)),
    ("until", backward(kept=True, before=r"\b(?:on hold|paused|frozen) $", not_after=TIME)),
    ("over|amid", backward(after=r"(?:\S+ ){0,2}(?:concerns|fears|worries|complaints)\b")),
    ("on the back of", backward(before=r"\b(?:rose|fell|grew|dipped|dropped|jumped|up|down)\b")),
    ("now that", backward(opens=True, test=is_reason)),
    ("since", backward(opens=True, test=guards.gives_reason_since)),
    ("as", backward(opens=True, test=guards.gives_reason_as)),
    (
        """caused|triggered|prompted|sparked|provoked|induced|necessitated|motivated|explained by,
        brought on|about by, set off by, result|results|resulted|resulting from,
        stem|stems|stemmed|stemming from, arise|arises|arose|arising from,
        attributable|attributed to, we|i|they attribute|attributed|traced to,
        a|the result|consequence|symptom|byproduct of, a direct result|consequence of,
        a side effect of, a side-effect of, blamed on, traced to, traced back to""",
        backward(
            lists=True,
            not_before=r"\b(?:the|test|search|lab|survey|query|got|get) $",
            not_after=r"(?:him|her|me)\W*$",
        ),
    ),
    (
        "driven|fueled|fuelled|inspired by",
        backward(
            lists=True, not_after=r"(?:an? |the |my )?(?:\S+ )?(?:driver|chauffeur|you|your)\b"
        ),
    ),
    (
        """came|comes|come|boils|boiled|is|was|were|are|mostly|all|largely|partly down to,
        narrowed|tracked down to""",
        backward(lists=True, not_after=r"[\d$]|(?:one|two|three|zero|earth|the last|the wire)\b"),
    ),
    (
        "come|comes|came|coming|originated|originates from, introduced by|in",
        backward(before=TROUBLE, not_after=TIME),
    ),
    (
        "from",
        backward(
            lists=True,
            before=r"\b(?:died|dying|exhausted|tired|sore|sick|crashed|hurts?|aches?) $"
            rf"|(?:{TROUBLE}|fever)\w* (?:is|was|are|were) (?:\w+ly )?$",
            not_after=TIME,
        ),
    ),
    ("of", backward(lists=True, before=r"\b(?:died|dying) $")),
    (
        "turned|turns out to be, turned|turns out it was, turned|turns out that, turned|turns out",
        backward(
            before=rf"{TROUBLE}|^\W*(?:it )?$",
            not_after=r"(?:an? |it was )?(?:\w+ )?(?:fine|ok|okay|great|good|well|nothing|harmless"
            r"|false|wrong|right|easy|amazing)\b",
        ),
    ),
    (
        """the|one|another|my|our cause|culprit|reason|trigger is|was|being,
        the root|main|real|underlying|actual|likely cause|reason|problem|issue is|was,
        root cause is|was, cause was, reason being, the problem|issue|bug was""",
        backward(
            before=r"(?:^\W*|[,;:—–>→-] ?|\b(?:and|but|that|think|out) )$",
            not_after=r"(?:\w+ly |still )?(?:\w+ed|unknown|unclear|not|never|found|hard|simple"
            r"|gone)\b(?: (?:by|in|on|yet|to|\w+ed)\b|\W*$)",
        ),
    ),
    (
        "after|when|whenever|following",
        backward(
            before=TROUBLE,
            after=_CHANGE,
            not_after=TIME,
            not_before=r"\b(?:will|would|should|if|fix\w*|the)\b \S* ?$",
        ),
    ),
    (
        "after|following|over",
        backward(before=f"^{DECISION}", after=rf"(?:\S+ ){{0,5}}?{TROUBLE}", not_after=TIME),
    ),
    (
        "on|at",
        backward(
            kept=True,
            before=r"\w{2}ed ",
            after=r"(?:\S+ ){0,2}(?:\w+'s|the) (?:advice|request|recommendation|insistence)\b",
        ),
    ),
    (
        "for",
        backward(
            kept=True,
            after=r"(?:[\w-]+ ){1,3}(?:reasons|purposes)\b",
            not_after=r"(?:some|many|several|various|two|three|no|these|those|other|a|the|unknown"
            r"|obvious|all)\b",
        ),
    ),
    (
        "for",
        backward(
            after=r"(?:its|their|speed|safety|simplicity|performance"
            r"|(?:the |a )?(?:bett|fast|low|cheap|small|simpl|easi|saf|bigg|high|short)er)\b",
            before=_CHOICE,
        ),
    ),
    ("mainly|mostly|purely|largely for", backward(before=_CHOICE, not_after=TIME)),
    (
        "for",
        backward(
            after=r"(?:not )?\w{2,}ing\b",
            not_after=r"\w*thing",
            before=r"\b(?:fired|promoted|sacked|fined?|ticket|award|arrested|banned|sued|jailed"
            r"|rewarded|suspended|punished|praised|charged|blamed|rejected|expelled|convicted"
            r"|sentenced|critici[sz]ed)\b",
        ),
    ),
    (
        "over",
        backward(
            before=r"\b(?:resigned|quit|sued|argued|fought|protested|clashed|fell out|broke up"
            r"|fired|arrested|strike|protests?|left|churned) $",
            not_after=r"(?:the )?(?:\d|weekend|phone|past|last|next|summer|a )",
        ),
    ),
    (
        "out of",
        backward(
            kept=True,
            after=r"(?:fear|concern|frustration|boredom|curiosity|necessity|spite|caution"
            r"|respect)\b",
            before=r"\w",
        ),
    ),
]

PURPOSES = [
    (
        "for",
        backward(
            kept=True,
            after=r"(?:\w+ )?(?:repairs|maintenance|renovations?|cleaning|upgrades)\b",
            before=r"\b(?:closed|down|offline|shut)\b",
        ),
    ),
    (
        """in order to|that, so as to, so as not to, in order not to,
        in an effort|attempt to, in a bid to, in the hope of|that,
        in hopes of, with the aim|goal|intention of, for the sake|purpose of, so that,
        in protest against|at|of|over""",
        backward(opens=True, kept=True),
    ),
    ("so", backward(kept=True, test=guards.gives_purpose_so)),
    ("to", backward(opens=True, kept=True, test=guards.gives_purpose_to)),
    ("otherwise, or else", backward(kept=True, after=rf".*{TROUBLE}")),
    (
        "otherwise, or else",
        backward(kept=True, before=r"\b(?:needs?|must) ", not_after=_ADVICE, test=is_reason),
    ),
    ("the goal|aim|idea|point is|was to", backward(before=r"(?:^\W*|[,;:—–-] ?)$")),
]
