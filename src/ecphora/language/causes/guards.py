"""Tell the causal uses of "since", "as", "so" and "to" from their many others.

Each test takes the lower-case words of the sentence before and after the signal.
"""

from itertools import pairwise

from ecphora.language.grammar import (
    AUXILIARIES,
    SUBJECTS,
    VERBS,
    WORD,
    is_clause,
    is_past,
    pattern,
    verb_of,
)
from ecphora.language.words import STOP_WORDS

TROUBLE = (
    r"\b(?:fail|(?<!\ba )br[eo]a?k(?!fast)|crash|error|bug|outage|slow|hang|hung|stuck|stall|leak"
    r"|(?<!you )(?<!calm )(?<!sit )(?<!sat )down\b"
    r"|time[ds]? ?out|timing out|flak|spik|regress|corrupt|missing|lost|wrong|incident|problem"
    r"|issue|[45]\d\ds?\b|oom|panic|fr[eo]e?z|offline|unavailable|unreachable|laten|lag|delay"
    r"|late\b|expir|stale|wors[et]|bad\b|un\w+[ai]ble\b|mis(?:config|match|rout|sed)"
    r"|duplicat|drop|reject|stopp|exception|deadlock|blank|empty|died|dead\b|red\b|sick|ill\b|pain"
    r"|r[au]ns? out|fault|back(?:ed|ing) up|cancel|flood|out of (?:order|service|date|sync)"
    r"|hurt|ache|headache|rash|tired|sore|nois|not \w+ing|\w+n't \w+|kept \w+ing|keeps \w+ing)"
)
# A clause that opens with someone giving a thing up, undoing it, or taking another.
DECISION = (
    r"(?:(?!not |never |if |will |should |may |might |could |the \w+ \w+ )"
    r"\w+(?:'ve|'re|'m)? ){0,3}?"
    r"(?:revert|roll(?:ed|ing)? (?:\w+ )?back|disabl|remov|delet|ditch|scrap|abandon|cancel|postpon"
    r"|skip|reject|declin|resign|pinn|downgrad|replac|switch|uninstall|paus|quit|sold|chose|picked"
    r"|(?:turn|call)\w* (?:\w+ )?off|gave up|went with|ha(?:d|ve) to"
    r"|stopped \w+ing|(?<=we )dropp|^dropp|^pin)"
    r"(?:e|ed|ing|[lp]ed|[lpt]ing)?\b"
)
TIME = (
    r"(?:(?:the|about|around|at|early|late|mid|last|next|this|that)[ -])*"
    r"(?:\d|(?:mon|tues|wednes|thurs|fri|satur|sun|yester|to)day|then\b|noon|midnight|tomorrow"
    r"|(?:january|february|march|april|may|june|july|august|september|october|november|december"
    r"|spring|summer|autumn|fall|winter|morning|night|week|weekend|month|year|lunch)\b(?!'))"
)
_STATE = (
    r"(?:\b(?:is|are|am|has|have|cannot|can|will|would|must|needs?|needed|wants?|wanted|keeps?|kept"
    r"|lacks?|lacked|costs?|requires?|supports?|already|too|no longer)|n't|'s|'re|'m"
    r"|\bhad|(?:was|were)(?! (?:\w+ing|born|an? |in |at |little|young|small|\d|here|there"
    r"|\w+ted)))\b"
)
_PERFECT = r"(?:\b(?:has|have|had|been|hasn't|haven't|hadn't|havent|hasnt|ive)|'ve)\b"
_SPAN_OF_TIME = r"\b(?:ever|long|while|ages|first|\w+est|time|years|months|weeks|days|hours)\b"
_LASTS = rf"{_PERFECT}|{_SPAN_OF_TIME}|\b(?:is|are|am|feel|feels)\b|'[sm]\b|^(?:no|\d+) "
_A_MOMENT = r"\blast (?:\w+ed|spoke|saw|met)\b|\b(?:was|were) (?:a kid|a child|\d+)\b"
# A verb in the present, known or not, shown by the code span before it or the object after it.
_HABIT = (
    r"`[^`]+` (?:\w+ly |only |always |never )?\w{2,}[^\Ws]s \S"
    r"|(?>(?:(?:the|our|my) )?)(?:[\w.+#-]+ ){1,2}?\w{2,}[^\Ws]s "
    r"(?:(?:the|an?|our|my|its|all|no) (?!other|day|week)|(?!was|has|this)\w{2,}[^\Ws]s\b)"
)
_ASIDE = (
    r"(?:\w+(?:'\w+)? ){1,3}(?:know|said|say|see|mentioned|discussed|expected|agreed|imagine|like"
    r"|guessed|noted|suggested|wish|go|were|happens|turns|turned|stands|should|tell|grow|get)\b"
)
# After these words, "to" goes on with the same thought and gives no purpose.
_TAKES_INFINITIVE = (
    r"\b(?:(?:want|need|ask|allow|forc|inspir|encourag|motivat|expect|remind|convinc|persuad|invit"
    r"|urg|advis|enabl|requir|help|push|prompt|caus|order|instruct|like|lov|teach|tell|wait)"
    r"(?:e|es|s|ed|ing)?|told|taught|led|too|enough|how|what|where|whether|it's|it is|it was"
    r"|(?:takes?|took) .*(?:time|s|while|hour|day|week|month|year))\b(?: \S+){0,6} $"
    r"|\b(?:(?:tr[yi]|decid|plan|plann|hop|start|begin|continu|fail|refus|manag|agre|promis|learn"
    r"|seem|appear|tend|us|happen|offer|aim|intend|attempt|threaten|struggl|prefer|vow|opt|choos"
    r"|schedul|design|suppos|remember|forget|prepar|hav|go|gett|mean|look|deserv|wish|propos)"
    r"(?:e|es|s|ed|ing)?|has|had|get|got|began|chose|forgot|meant|is|are|was|were|be|not|and|or"
    r"|able|unable|about|ready|set|due|sure|glad|happy|excited|thrilled|proud|sorry|sad|eager|keen"
    r"|likely|willing|afraid|free|lucky|\w+ful|great|good|nice|cool|awesome|amazing|fun|hard|tough"
    r"|easy|easier|important|best|better|possible|difficult|determined|ways?|time|chances?|places?"
    r"|opportunit\w+|abilit\w+|right|efforts?|decision|reasons?|courage|strength|power|freedom"
    r"|permission|desire|goal|\w+thing|things?|lots?|much|more|someone|first|last|next|back|close"
    r"|forward|me|us|you|him|them|motivation|inspiration|reminder|space|energy|passion"
    r"|room|drive|demand|experience|here|there|together|\w+ed|urge|request|proposal|move|call) $"
)
_AS_OFTEN_A_NOUN = frozenset(
    {"work", "sleep", "release", "review", "test", "store", "design", "scale", "plan", "practice"}
    | {"be", "go", "use", "set", "read", "open", "start", "like", "live", "lead", "change", "come"}
)
_WARDS_OFF = frozenset(
    {"avoid", "prevent", "reduce", "save", "ensure", "protect", "comply", "keep"}
)
_WAS_DONE = (
    r"\b(?:is|are|was|were|been|got) (?!design|suppos|intend|expect|requir|need|ask|forc|us|allow"
    r"|excit|determin|motivat|inspir|commit|dedicat|prepar|encourag|tempt|thrill|bless)\w+ed $"
)
_OPENS_A_REASON = r"(?:i|we|it|he|she|they|there|the|our|my|their|this|no|nobody)\b|`"
_NEXT_CLAUSE = r"[,;:]| (?:and|but) "
_BEFORE_ANOTHER_SO = (
    r"\b(?:think|hope|guess|say|said|do|did|if|or|even|is|was|are|am|'m|be|been"
    r"|\w*(?:sound|look|seem)\w*) $"
)
_AFTER_ANOTHER_SO = r"(?:far|much|many|long|what|how|why|yeah|to|please|let|you|if|true)\b"
_FEELING = r"(?:\w+ly|glad|happy|proud|good|great|cool|nice|excited|tired|pumped|stoked|\w+ful)\b"
_NO_DEED = r"(?:'m|'s|'re|'ve got|\b(?:is|are|am|feel|let's|gives?|gave))\b(?! \w+ing)"


def gives_reason_since(before: str, after: str) -> bool:
    """A reason is a clause. With a perfect tense beside it, it must tell of a state."""
    clause, _, rest = after.partition(",")
    is_apart = before.endswith(", ") or clause.startswith("`") or not pattern(_LASTS).search(before)
    if is_apart and _tells_of_a_habit(clause):  # a time would be told in the past tense
        return True
    if pattern(TIME).match(after) and not pattern(_STATE).search(clause):
        return False
    if not is_clause(clause) or pattern(r"\bever $").search(before):
        return False
    if pattern(_A_MOMENT).search(clause):
        return False
    main = before if WORD.search(before) else rest or after
    if pattern(_PERFECT).search(main):  # "has lived here since she was twelve"
        clause = pattern(r"\b(?:was|were|had) (?!too |not |no )").sub("", clause)
    if pattern(_STATE).search(clause) and not pattern(r"'ve |\bha(?:ve|s) \w+ed\b").search(clause):
        return True
    # "We moved it since they raised the price", but "it is slow since we moved it".
    return not pattern(_LASTS).search(main)


def _tells_of_a_habit(clause: str) -> bool:
    habit = pattern(_HABIT).match(clause)
    return habit is not None and not any(map(is_past, clause[: habit.end() + 20].split()[:4]))


def gives_reason_as(before: str, after: str) -> bool:
    """ "As it was late" gives a reason. "As a translator" and "as you know" give none."""
    if not pattern(_OPENS_A_REASON).match(after):
        return False
    compares = r"\bas \S+ (?:\S+ )?$|\b(?:such|same|just|even|well|known|much|far|long|so) $"
    has_role = (
        r"\b(?:work|serv|act|us|join|describ|regard|treat|view|nam|mark|set|see)\w* (?:\S+ )?$"
    )
    if pattern(compares).search(before) or pattern(_ASIDE).match(after):
        return False
    opening = WORD.findall(pattern(_NEXT_CLAUSE).split(after)[0])[:6]
    if not opening or (opening[0] not in SUBJECTS and pattern(has_role).search(before)):
        return False
    if after.startswith("`"):
        return _tells_of_a_habit(after)
    clause = " ".join(opening)
    # A deed would give the time, as in "as we walked in". A state, a habit or a lapse does not.
    explains = pattern(rf"{_STATE}|^(?:it|he|she) [\w-]+s |^no(?:body| one) |\bforgot").search(
        clause
    )
    return len(opening) > 2 and is_clause(clause) and bool(explains)


def gives_purpose_so(before: str, after: str) -> bool:
    """ "We cached it so pages would load faster" looks ahead, and no comma sets it off."""
    if before.rstrip().endswith(",") or not WORD.search(before):
        return False
    if pattern(r"(?:\S+ ){1,4}?(?:can|could|would|wouldn't)\b(?!')").match(after):
        return True
    wards_off = r"(?:\S+ ){1,4}?(?:won't|wont|don't|dont|doesn't|doesnt|stays?|never)\b"
    tells_of_state = r"\b(?:is|are|was|were|am)\b|'[sm]\b|n't"
    return bool(pattern(wards_off).match(after)) and not pattern(tells_of_state).search(before)


def gives_result_so(before: str, after: str) -> bool:
    """ "So" before a clause, and not "so good", "so far" or "I think so"."""
    if pattern(_BEFORE_ANOTHER_SO).search(before) or pattern(_AFTER_ANOTHER_SO).match(after):
        return False
    words = WORD.findall(after)[:3]
    if len(words) < 2:
        return False
    if not pattern(r"\w{2}.* \w").search(before):  # opening a sentence, it is mostly a filler
        return words[0] in ("i", "we", "he", "she", "they") and any(map(is_past, words))
    if words[0] in SUBJECTS or words[0] in ("now", "no"):
        return True
    if pattern(_FEELING).match(after):
        return False
    is_verb = words[0] in AUXILIARIES or verb_of(words[0]) is not None
    is_felt = pattern(r"(?:'[sm]|\bfeel|\bfelt) $").search(before)
    return (is_verb and not is_felt) or is_clause(after)


def makes_do(_before: str, after: str) -> bool:
    """ "Makes the importer skip rows", and not "made the design review"."""
    words = WORD.findall(after)[:4]
    return any(
        word in VERBS and word not in _AS_OFTEN_A_NOUN and previous not in STOP_WORDS
        for previous, word in pairwise(words)
    ) and not {"to", "and", "for", "of"}.intersection(words[:3])


def gives_purpose_to(before: str, after: str) -> bool:
    """ "To" and a verb, after a deed that is complete without it."""
    verb, _, rest = after.partition(" ")
    if pattern(r"be (?:closer|near|with|safe|able)\b|work around ").match(after):
        verb = "get"
    if verb not in VERBS or verb in _AS_OFTEN_A_NOUN or not rest:
        return False
    words = WORD.findall(before)
    if not words:
        aside = r"(?:tell|say|put|give|make matters|get started|keep it short|begin|add to)\b"
        return "," in rest and not pattern(aside).match(after)
    if len(words) < 2:
        return False
    if verb in _WARDS_OFF and pattern(_WAS_DONE).search(before):
        return True
    if pattern(_TAKES_INFINITIVE).search(before[-70:]):
        return False
    if verb in _WARDS_OFF:
        return True
    if pattern(_NO_DEED).search(before):
        return False
    return any(map(is_past, words)) or any(map(verb_of, words[:4]))
