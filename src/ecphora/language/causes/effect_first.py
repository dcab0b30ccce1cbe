"""The signal phrases that follow an effect and introduce its cause or purpose, such as "because".

Each entry pairs phrases with a `Signal`, and has an example above it. Commas separate the phrases,
and `|` the alternatives for one word. If a phrase is in several entries, the first entry whose
conditions are met is used. `signals.Signal` explains the keyword arguments.
"""

from ecphora.language.causes import guards
from ecphora.language.causes.guards import DECISION, TIME
from ecphora.language.causes.signals import NOUN_EXPECTED, caused_by, is_followed_by_clause
from ecphora.language.trouble import TROUBLE

# A change or a problem within the first six words: "we upgraded redis", "the token expired".
_CHANGE_OR_PROBLEM = (
    r"(?:\S+ ){0,5}?(?:upgrad|updat|deploy|migrat|chang|switch|bump|merg|install|enabl|disabl|remov"
    rf"|added|rotat|renam|delet|patch|expir|ran out|runs out|{TROUBLE})"
)
# Text after "due to" that gives a schedule or a debt, and not a cause: "arrive at noon", "launch on
# friday", "ana by monday".
_SCHEDULED_EVENT = (
    r"(?:be|arrive|start|begin|end|finish|open|close|expire|land|leave|go|come|take|meet|appear"
    r"|return|retire|speak|give|visit|resume|depart|run|play|present|hold|move|make|get|publish"
    r"|announce|receive|deliver|happen|renew|complete|graduate|join|attend|you|me|him|them|us)\b"
    r"|(?:launch|ship|release|report|review)(?: (?:on|in|at|by|next|this|the|its|tomorrow)\b|\W*$)"
    rf"|(?:\S+ ){{1,3}}(?:by|on) {TIME}\w*\W*$"
)
_FAILURE_VERB = (
    r"\b(?:fail|crash|br[eo]a?k(?!fast)|hang|hung|fr[eo]e?z|lost data|time[sd] out|panic"
    r"|leak)(?:e|s|es|ed|ing)?\b"
)
_CHOICE_VERB = (
    r"\b(?:chose|chosen|picked|selected|prefer|went with|going with|use|adopted|switched|moved"
    r"|rewrote|rewritten|migrated)\b"
)
# Text after "otherwise" that offers another option, and not a bad outcome: "you can skip it", "it
# is fine".
_ADVICE = r".*\b(?:can|may|should|just|fine|ok|okay|good)\b"
# After "when", a clause that only says when a failure was noticed: "i arrived", "we checked".
_ONLY_A_TIME = (
    r"(?:i|we|you|he|she) (?:was|were|got|arrived|came|woke|checked|looked|left)\b|it was\b"
)

REASON_SIGNALS = [
    # "Login fails when the clock is wrong"
    (
        "when|whenever|if",
        caused_by(
            before=_FAILURE_VERB,
            not_before=r"\b(?:will|would|could|may|might|should|if|even|to|a|don't|never)\b",
            not_after=_ONLY_A_TIME,
            test=is_followed_by_clause,
        ),
    ),
    # "It is slow whenever the backup runs"
    ("whenever", caused_by(before=TROUBLE, not_after=r"(?:possible|you|needed|necessary)\b")),
    # "The page is blank every time we deploy"
    ("every|each time", caused_by(before=TROUBLE, test=is_followed_by_clause)),
    # "We left for two reasons: the rent and the noise"
    ("for one|two|three|several reason|reasons", caused_by(takes_list=True, after=":")),
    # "With the lift broken, we had to walk"
    (
        "with",
        caused_by(
            can_open_sentence=True, before=r"^\W*$", after=r"[^,]+, \w+ (?:had|have|has) to "
        ),
    ),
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
    # "By caching tokens, we halved the load"
    (
        "by",
        caused_by(
            can_open_sentence=True, before=r"^\W*$", after=r"(?!morning|evening|spring)\w{2,}ing "
        ),
    ),
    # "Without an index, the query is slow"
    (
        "without",
        caused_by(
            can_open_sentence=True,
            keeps_phrase=True,
            before=r"^\W*$",
            after=rf"[^,]+, .*(?:{TROUBLE})",
        ),
    ),
    # "The patch was rejected for not having tests"
    ("for", caused_by(keeps_phrase=True, before=r"\w{2}ed ", after=r"not \w{2,}ing\b")),
    # "The errors started after we upgraded Redis"
    (
        "after|when",
        caused_by(before=r"\b(?:started|began) (?:right |just )?$", after=_CHANGE_OR_PROBLEM),
    ),
    # "We can't ship until legal has approved it"
    (
        "until",
        caused_by(
            keeps_phrase=True,
            before=r"\b(?:can't|cant|cannot|blocked) ",
            test=is_followed_by_clause,
        ),
    ),
    # "The release is on hold until legal signs off"
    (
        "until",
        caused_by(keeps_phrase=True, before=r"\b(?:on hold|paused|frozen) $", not_after=TIME),
    ),
    # "The launch was put off over safety concerns"
    ("over|amid", caused_by(after=r"(?:\S+ ){0,2}(?:concerns|fears|worries|complaints)\b")),
    # "Sales rose on the back of the campaign"
    ("on the back of", caused_by(before=r"\b(?:rose|fell|grew|dipped|dropped|jumped|up|down)\b")),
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
    # "The move was driven by cost", but not "driven by a chauffeur"
    (
        "driven|fueled|fuelled|inspired by",
        caused_by(
            takes_list=True, not_after=r"(?:an? |the |my )?(?:\S+ )?(?:driver|chauffeur|you|your)\b"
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
    # "The error comes from the proxy"
    (
        "come|comes|came|coming|originated|originates from, introduced by|in",
        caused_by(before=TROUBLE, not_after=TIME),
    ),
    # "I am tired from the flight"
    (
        "from",
        caused_by(
            takes_list=True,
            before=r"\b(?:died|dying|exhausted|tired|sore|sick|crashed|hurts?|aches?) $"
            rf"|(?:{TROUBLE}|fever)\w* (?:is|was|are|were) (?:\w+ly )?$",
            not_after=TIME,
        ),
    ),
    # "The plant died of thirst"
    ("of", caused_by(takes_list=True, before=r"\b(?:died|dying) $")),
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
    # "The site crashed after we upgraded Redis": a problem after a change
    (
        "after|when|whenever|following",
        caused_by(
            before=TROUBLE,
            after=_CHANGE_OR_PROBLEM,
            not_after=TIME,
            not_before=r"\b(?:will|would|should|if|fix\w*|the)\b \S* ?$",
        ),
    ),
    # "We reverted it after the build failed": a decision after a problem
    (
        "after|following|over",
        caused_by(before=f"^{DECISION}", after=rf"(?:\S+ ){{0,5}}?{TROUBLE}", not_after=TIME),
    ),
    # "We switched on Ana's advice"
    (
        "on|at",
        caused_by(
            keeps_phrase=True,
            before=r"\w{2}ed ",
            after=r"(?:\S+ ){0,2}(?:\w+'s|the) (?:advice|request|recommendation|insistence)\b",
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
    # "We chose Go mainly for the tooling"
    ("mainly|mostly|purely|largely for", caused_by(before=_CHOICE_VERB, not_after=TIME)),
    # "He was fired for lying"
    (
        "for",
        caused_by(
            after=r"(?:not )?\w{2,}ing\b",
            not_after=r"\w*thing",
            before=r"\b(?:fired|promoted|sacked|fined?|ticket|award|arrested|banned|sued|jailed"
            r"|rewarded|suspended|punished|praised|charged|blamed|rejected|expelled|convicted"
            r"|sentenced|critici[sz]ed)\b",
        ),
    ),
    # "She resigned over the merger", but not "left over the weekend"
    (
        "over",
        caused_by(
            before=r"\b(?:resigned|quit|sued|argued|fought|protested|clashed|fell out|broke up"
            r"|fired|arrested|strike|protests?|left|churned) $",
            not_after=r"(?:the )?(?:\d|weekend|phone|past|last|next|summer|a )",
        ),
    ),
    # "I tried it out of curiosity"
    (
        "out of",
        caused_by(
            keeps_phrase=True,
            after=r"(?:fear|concern|frustration|boredom|curiosity|necessity|spite|caution"
            r"|respect)\b",
            before=r"\w",
        ),
    ),
]

# The purpose of an action is recorded as its cause.
PURPOSE_SIGNALS = [
    # "The pool is closed for repairs"
    (
        "for",
        caused_by(
            keeps_phrase=True,
            after=r"(?:\w+ )?(?:repairs|maintenance|renovations?|cleaning|upgrades)\b",
            before=r"\b(?:closed|down|offline|shut)\b",
        ),
    ),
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
    # "Restart it nightly, otherwise it leaks"
    ("otherwise, or else", caused_by(keeps_phrase=True, after=rf".*{TROUBLE}")),
    # "We need the lock, otherwise two workers take the same job"
    (
        "otherwise, or else",
        caused_by(
            keeps_phrase=True,
            before=r"\b(?:needs?|must) ",
            not_after=_ADVICE,
            test=is_followed_by_clause,
        ),
    ),
    # "We are adding a cache, the goal is to halve the load"
    ("the goal|aim|idea|point is|was to", caused_by(before=r"(?:^\W*|[,;:—–-] ?)$")),
]
