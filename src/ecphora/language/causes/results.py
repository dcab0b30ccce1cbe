"""Signals that lead from a cause on to its effect, and those of fixing, enabling and preventing."""

from ecphora.language.causes import guards
from ecphora.language.causes.guards import TIME, TROUBLE
from ecphora.language.causes.signals import (
    COPULA,
    NO_OBJECT,
    NO_SUBJECT,
    NOUN_NEXT,
    PASSIVE,
    SOMEONE,
    Signal,
    backward,
    forward,
    is_reason,
)

RESULTS = [
    (
        "made|makes",
        forward(
            verb=True,
            kept=True,
            not_before=rf"{NO_SUBJECT}|\bwhat $",
            not_after=rf"{NO_OBJECT}|(?:an?|sure) ",
            test=guards.makes_do,
        ),
    ),
    (
        "is|are|was|were|keeps|kept breaking|slowing|killing|draining|crashing|corrupting",
        forward(verb=True, kept=True, not_before=NO_SUBJECT, after=r"(?:the|my|our|all) "),
    ),
    (
        "is|are|was|were|keeps|kept making",
        forward(verb=True, kept=True, not_before=NO_SUBJECT, after=rf"(?:\S+ ){{1,4}}{TROUBLE}"),
    ),
    (
        "convinced|persuaded|inspired|motivated",
        forward(verb=True, kept=True, after=rf"{SOMEONE} to ", not_before=NO_SUBJECT),
    ),
    ("meant", forward(before=r"\w \w+ $", not_before=NO_SUBJECT, test=is_reason)),
    (
        "drove|drives|fuelled|fueled|produced|produces|created|creates|introduced",
        forward(
            verb=True,
            not_before=NO_SUBJECT,
            after=rf"up |(?!an? (?:new )?(?:issue|incident|bug report))(?:\S+ ){{0,2}}{TROUBLE}",
        ),
    ),
    (
        """killed|kills|damaged|destroyed|blocked|clogged|jammed|cracked|drained|drains|filled|fills,
        saturated|tripped|starved|fried|burst|spoiled|woke|invalidated|overwrote|doubled|tripled,
        invalidates|overwrites, filled|fills|used|uses|ate|eats|blew|pushed|pushes up""",
        forward(
            verb=True, kept=True, not_before=rf"{NO_SUBJECT}|\band $", after=r"(?:the|my|our|all) "
        ),
    ),
    (  # after a deed: "caching it cut the bill"
        """reduced|reduces|cut|cuts|halved|lowered|increased|increases|raised|improved|improves,
        boosted|saved|saves|freed|helped|stopped|eliminated, sped|speeds up""",
        forward(
            verb=True,
            kept=True,
            before=r"^\W*(?!during|morning|evening|\w*thing)\w{3,}ing [^,]+$|(?:, which|^this) $",
            not_before=NO_SUBJECT,
            not_after=NO_OBJECT,
        ),
    ),
    (  # people do these too, so the subject must be a mishap
        "closed|shut|stopped|halted|cancelled|canceled|grounded|ended|cut|deleted|disabled",
        forward(
            verb=True,
            kept=True,
            before=rf"(?:{TROUBLE}|\b(?:snow|rain|fog|storm|wind|ice|fire|strike|typo))\w* $",
            after=r"(?:the|my|our|all) ",
        ),
    ),
    (
        "took|taking|brought|bringing|knocked|knocking",
        forward(
            verb=True,
            kept=True,
            not_before=NO_SUBJECT,
            after=r"(?:the|our) (?:\S+ ){1,2}(?:down|offline)\W*(?:$|for )",
        ),
    ),
    (
        """breaking|crashing|slowing|delaying|killing|injuring|corrupting|blocking,
        leaving|making|filling|draining|exhausting""",
        forward(verb=True, kept=True, before=r"\w, $", not_after=rf"{NO_OBJECT}|sure"),
    ),
    ("so", forward(test=guards.gives_result_so)),
    (
        "that",
        forward(
            before=r"\bso (?!glad|happy|sorry|proud|\w+ful|cool|great|good|nice|awesome|excited"
            r"|important|true|amazing|lucky)(?:much \w+|many \w+|\w+) $",
            test=is_reason,
        ),
    ),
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
        forward(not_before=r"\b(?:question|i|we|he|she|they|what|here|days|years|weeks) $"),
    ),
    ("thus|thereby", forward(not_after="far")),
    ("which|that|this meant, which means", forward(test=is_reason)),
    (
        "meaning|meant",
        forward(before=r", $|\b(?:the|an?) [\w -]+ $", not_before=PASSIVE, test=is_reason),
    ),
    (
        "is|was|are|were responsible for, is|was|are|were behind",
        forward(verb=True, after=rf"(?:\S+ ){{0,4}}{TROUBLE}", not_after=r"\w+ing |schedule"),
    ),
    (
        """caused|causing|triggered|triggering|sparked|sparking|provoked|prompted|prompting,
        resulted|resulting in, contributed|contributes|contributing to, gave|gives|giving rise to,
        brought about, set off""",
        forward(
            verb=True,
            not_before=rf"{NOUN_NEXT}|\b(?:i|we|they|without|for|of|said) $",
            not_after=NO_OBJECT,
        ),
    ),
    (
        "cause|causes|triggers, result|results in",
        forward(
            verb=True,
            not_before=rf"{NO_SUBJECT}|\b(?:search|test|query|lab|an? \w+|for \w+|(?:show|stor|sav"
            rf"|cach|put|return)\w*(?: \w+)?) $",
            not_after=rf"{NO_OBJECT}|(?:that|i|we|like)\b",
        ),
    ),
    (
        "lead|leads|led|leading to",
        forward(
            verb=True,
            not_before=rf"{NOUN_NEXT}|\b(?:road|path|trail|door|stairs|street|link|corridor|tunnel"
            rf"|gate|track|team|tech|sales)s? (?:that |which )?$",
        ),
    ),
    (
        """forced|forces|forcing|led|drove|pushed|prompted|inspired|motivated|convinced|persuaded""",
        forward(verb=True, kept=True, after=r"(?:me|us|him|her|them) to ", not_before=NO_SUBJECT),
    ),
    (
        "forced|forces|forcing",
        forward(
            verb=True,
            not_before=rf"{NO_SUBJECT}|\b(?:security|armed|police|special) $",
            after=rf"(?:an?|the) |{SOMEONE} to ",
        ),
    ),
    (
        "got",
        forward(
            verb=True,
            kept=True,
            after=r"(?:me|us|him|her|them) (?:into|interested|hooked|started)\b",
            not_before=NO_SUBJECT,
        ),
    ),
    (
        "gave|gives",
        forward(
            verb=True,
            kept=True,
            after=rf"(?:me|us|him|her|them) (?:\S+ ){{0,2}}{TROUBLE}",
            not_before=NO_SUBJECT,
        ),
    ),
    (
        "made|makes|making|left|leaving",
        forward(
            verb=True,
            kept=True,
            not_before=rf"{NO_SUBJECT}|\bwhat $",
            not_after=rf"{NO_OBJECT}|(?:an?|some|sure|sense|it to|since|as|due|so|early)\b",
            after=r"(?:me|us|him|them) (?!an? |the |some |to |for |with )\w"
            r"|(?:\S+ ){1,4}?(?:slow(?:er)?|faster|fail|crash|hang|flaky|worse|harder|easier|late"
            r"|sick|time out|impossible|stranded|un\w+ble|without|sad|angry|quit|leave|back up"
            r"|overflow|spike|stall|freeze|lag|leak|complain)\b",
        ),
    ),
    (
        """broke|breaks|crashed|crashes|corrupted|corrupts|delayed|slowed|slows|ruined|wiped,
        flooded|overloaded|overloads|exhausted|exhausts|stalled, knocked out,
        took|takes|brought|brings down""",
        forward(
            verb=True,
            kept=True,
            not_before=rf"{NO_SUBJECT}|\b(?:and|but|then) $",
            not_after=rf"{NO_OBJECT}|{TIME}|(?:his|her|their|into|out|again|twice|since|due|\w+ly"
            r"|\w+ing|while|as|so|but|until|under|over|every|once|before|a lot|even|down\W*$"
            r"|down (?:on|in|at|because|after|when)|overnight|earlier|right|just|all|cuz|bc|cause"
            r")\b",
        ),
    ),
]

BOTH_SIDES_FOLLOW = [
    ("why", backward(split=r":\s", before=r"^\W*$", after=r"\w")),
    (
        "the reason, the main|real|only|whole reason, one reason",
        backward(split=COPULA, not_after=r"(?:is|was)\b"),
    ),
    (
        """the cause|source of, root cause of|for, the root|main|real|underlying cause of|for,
        the cause|culprit behind|for""",
        backward(split=COPULA, lists=True),
    ),
    ("what caused|causes|triggered|made|broke|prompted", backward(split=COPULA)),
    (
        """is|was what caused|causes|triggered|made|broke|prompted, is|was what's causing,
        is|was what is|was causing""",
        forward(verb=True),
    ),
    (
        "traced|tracked|attributed|attribute|attributes",
        backward(
            split=r" (?:back |down )?to ",
            lists=True,
            after=rf"(?:it|this|that) |.*{TROUBLE}|(?:the|his|her|their|our) ",
        ),
    ),
    ("blame|blames|blamed", backward(split=" on ", lists=True)),
    ("blame|blames|blamed", forward(split=" for ")),
    (
        "fix|fixed|fixes|solved|resolved|mitigated|cured, worked|work around",
        Signal(
            "resolved_by",
            "effect",
            split=r" (?:by(?= \w+ing)|with|via) ",
            not_after=r"(?:by|with|via)\b",
            not_before=NOUN_NEXT + r"|\bto $",
        ),
    ),
    ("the fix|solution|workaround for|to", Signal("resolved_by", "effect", split=COPULA)),
]

OTHER_KINDS = [
    (
        "fixed|solved|resolved|mitigated|cured|addressed by|with|via",
        Signal("resolved_by", "effect", not_after=TIME),
    ),
    (
        "went away after|when|once, cleared up after|when|once, recovered after|once",
        Signal("resolved_by", "effect", not_after=rf"{TIME}|an? (?:few|while|hour|day|week)"),
    ),
    (
        "the fix|solution|workaround|remedy is|was",
        Signal("resolved_by", "effect", after=r"(?:to|an?|the|\w+ing)\b"),
    ),
    (
        "fixed|fixes|solved|solves|resolved|resolves|cured",
        Signal("resolved_by", "cause", verb=True, not_before=NO_SUBJECT, not_after=NO_OBJECT),
    ),
    (
        """enables|enabled|enabling|unblocked|unblocks, made|makes|making it possible to|for,
        paved the way for""",
        Signal(
            "enables",
            "cause",
            verb=True,
            not_before=rf"{NO_SUBJECT}|\b(?:by|after|and|before) $",
            not_after=NO_OBJECT,
        ),
    ),
    (
        "allows|allowed|allowing|allow",
        Signal(
            "enables", "cause", verb=True, not_before=NO_SUBJECT, after=r"(?:\S+ ){1,4}to |for "
        ),
    ),
    (
        "lets|let|letting",
        Signal(
            "enables",
            "cause",
            verb=True,
            not_before=rf"{NO_SUBJECT}|\b(?:so|and|just|ok|now)\W+$",
            after=r"(?:us|me|them|you|users|people|the \w+) (?!know|down)\w",
        ),
    ),
    ("made possible by, enabled by", Signal("enables", "effect", not_after="default")),
    (
        "prevents|prevented|preventing|prevent|averted|avoids, protects|guards against",
        Signal("prevents", "cause", verb=True, not_before=NO_SUBJECT, not_after=NO_OBJECT),
    ),
    (
        "stops|stopped|stopping|keeps|kept|keeping|blocks|blocked",
        Signal(
            "prevents",
            "cause",
            verb=True,
            not_before=NO_SUBJECT,
            after=r"(?!\w+ing )(?:\S+ ){1,4}from \w+ing\b",
        ),
    ),
    (
        "blocks, is|are|was blocking",
        Signal("prevents", "cause", verb=True, not_before=NO_SUBJECT, not_after=NO_OBJECT),
    ),
    ("prevented|blocked by, held up by, blocked on", Signal("prevents", "effect")),
]
