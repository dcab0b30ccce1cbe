"""The signal phrases that follow a cause and introduce its effect, such as "so" and "led to".

Each entry pairs phrases with a `Signal`, and has an example above it. Commas separate the phrases,
and `|` the alternatives for one word. If a phrase is in several entries, the first entry whose
conditions are met is used. `signals.Signal` explains the keyword arguments.
"""

from ecphora.language.causes import guards
from ecphora.language.causes.guards import TIME
from ecphora.language.causes.signals import (
    NO_CAUSE_AS_SUBJECT,
    NO_OBJECT,
    NOUN_EXPECTED,
    PASSIVE,
    SOMEONE,
    is_followed_by_clause,
    leads_to,
)
from ecphora.language.trouble import TROUBLE

RESULT_SIGNALS = [
    # "A blank line makes the importer skip rows"
    (
        "made|makes",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            not_before=rf"{NO_CAUSE_AS_SUBJECT}|\bwhat $",
            not_after=rf"{NO_OBJECT}|(?:an?|sure) ",
            test=guards.gives_result_make,
        ),
    ),
    # "The new index is slowing the writes"
    (
        "is|are|was|were|keeps|kept breaking|slowing|killing|draining|crashing|corrupting",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            not_before=NO_CAUSE_AS_SUBJECT,
            after=r"(?:the|my|our|all) ",
        ),
    ),
    # "The proxy is making the uploads slow"
    (
        "is|are|was|were|keeps|kept making",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            not_before=NO_CAUSE_AS_SUBJECT,
            after=rf"(?:\S+ ){{1,4}}{TROUBLE}",
        ),
    ),
    # "The talk convinced me to switch"
    (
        "convinced|persuaded|inspired|motivated",
        leads_to(
            is_verb=True, keeps_phrase=True, after=rf"{SOMEONE} to ", not_before=NO_CAUSE_AS_SUBJECT
        ),
    ),
    # "The strike meant we walked home"
    (
        "meant",
        leads_to(before=r"\w \w+ $", not_before=NO_CAUSE_AS_SUBJECT, test=is_followed_by_clause),
    ),
    # "The merge introduced a bug", but not "Ana created an issue"
    (
        "drove|drives|fuelled|fueled|produced|produces|created|creates|introduced",
        leads_to(
            is_verb=True,
            not_before=NO_CAUSE_AS_SUBJECT,
            after=rf"up |(?!an? (?:new )?(?:issue|incident|bug report))(?:\S+ ){{0,2}}{TROUBLE}",
        ),
    ),
    # "The logs filled the disk"
    (
        """killed|kills|damaged|destroyed|blocked|clogged|jammed|cracked|drained|drains|filled|fills,
        saturated|tripped|starved|fried|burst|spoiled|woke|invalidated|overwrote|doubled|tripled,
        invalidates|overwrites, filled|fills|used|uses|ate|eats|blew|pushed|pushes up""",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            not_before=rf"{NO_CAUSE_AS_SUBJECT}|\band $",
            after=r"(?:the|my|our|all) ",
        ),
    ),
    # "Caching it cut the bill": the subject must be an action, "which" or "this"
    (
        """reduced|reduces|cut|cuts|halved|lowered|increased|increases|raised|improved|improves,
        boosted|saved|saves|freed|helped|stopped|eliminated, sped|speeds up""",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            before=r"^\W*(?!during|morning|evening|\w*thing)\w{3,}ing [^,]+$|(?:, which|^this) $",
            not_before=NO_CAUSE_AS_SUBJECT,
            not_after=NO_OBJECT,
        ),
    ),
    # "The storm closed the road": the subject must be weather or a fault, and not a person
    (
        "closed|shut|stopped|halted|cancelled|canceled|grounded|ended|cut|deleted|disabled",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            before=rf"(?:{TROUBLE}|\b(?:snow|rain|fog|storm|wind|ice|fire|strike|typo))\w* $",
            after=r"(?:the|my|our|all) ",
        ),
    ),
    # "A bad config took the site down"
    (
        "took|taking|brought|bringing|knocked|knocking",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            not_before=NO_CAUSE_AS_SUBJECT,
            after=r"(?:the|our) (?:\S+ ){1,2}(?:down|offline)\W*(?:$|for )",
        ),
    ),
    # "The disk filled up, crashing the server"
    (
        """breaking|crashing|slowing|delaying|killing|injuring|corrupting|blocking,
        leaving|making|filling|draining|exhausting""",
        leads_to(is_verb=True, keeps_phrase=True, before=r"\w, $", not_after=rf"{NO_OBJECT}|sure"),
    ),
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
    # "The lift broke, meaning we walked"
    (
        "meaning|meant",
        leads_to(
            before=r", $|\b(?:the|an?) [\w -]+ $", not_before=PASSIVE, test=is_followed_by_clause
        ),
    ),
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
    # "The price pushed us to switch"
    (
        """forced|forces|forcing|led|drove|pushed|prompted|inspired|motivated|convinced|persuaded""",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            after=r"(?:me|us|him|her|them) to ",
            not_before=NO_CAUSE_AS_SUBJECT,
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
    # "A podcast got me into running"
    (
        "got",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            after=r"(?:me|us|him|her|them) (?:into|interested|hooked|started)\b",
            not_before=NO_CAUSE_AS_SUBJECT,
        ),
    ),
    # "The screen gave me a headache"
    (
        "gave|gives",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            after=rf"(?:me|us|him|her|them) (?:\S+ ){{0,2}}{TROUBLE}",
            not_before=NO_CAUSE_AS_SUBJECT,
        ),
    ),
    # "The update made the app slower"
    (
        "made|makes|making|left|leaving",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            not_before=rf"{NO_CAUSE_AS_SUBJECT}|\bwhat $",
            not_after=rf"{NO_OBJECT}|(?:an?|some|sure|sense|it to|since|as|due|so|early)\b",
            after=r"(?:me|us|him|them) (?!an? |the |some |to |for |with )\w"
            r"|(?:\S+ ){1,4}?(?:slow(?:er)?|faster|fail|crash|hang|flaky|worse|harder|easier|late"
            r"|sick|time out|impossible|stranded|un\w+ble|without|sad|angry|quit|leave|back up"
            r"|overflow|spike|stall|freeze|lag|leak|complain)\b",
        ),
    ),
    # "The upgrade broke login", but not "the server crashed again"
    (
        """broke|breaks|crashed|crashes|corrupted|corrupts|delayed|slowed|slows|ruined|wiped,
        flooded|overloaded|overloads|exhausted|exhausts|stalled, knocked out,
        took|takes|brought|brings down""",
        leads_to(
            is_verb=True,
            keeps_phrase=True,
            not_before=rf"{NO_CAUSE_AS_SUBJECT}|\b(?:and|but|then) $",
            not_after=rf"{NO_OBJECT}|{TIME}|(?:his|her|their|into|out|again|twice|since|due|\w+ly"
            r"|\w+ing|while|as|so|but|until|under|over|every|once|before|a lot|even|down\W*$"
            r"|down (?:on|in|at|because|after|when)|overnight|earlier|right|just|all|cuz|bc|cause"
            r")\b",
        ),
    ),
]
