"""Tell the causal uses of "since", "as", "so" and "to" from their many other uses.

Each public function is the `test` of a signal (see `signals.Signal`). It takes the lower-case text
of the sentence before the signal word and after it, and returns whether the word is causal there.
"""

from ecphora.language.grammar import (
    AUXILIARIES,
    SUBJECT_PRONOUNS,
    VERBS,
    WORD,
    base_verb,
    is_clause,
    is_past,
    pattern,
)

# Text that opens with a time: "monday", "last week", "the early morning", "2019".
TIME = (
    r"(?:(?:the|about|around|at|early|late|mid|last|next|this|that)[ -])*"
    r"(?:\d|(?:mon|tues|wednes|thurs|fri|satur|sun|yester|to)day|then\b|noon|midnight|tomorrow"
    r"|(?:january|february|march|april|may|june|july|august|september|october|november|december"
    r"|spring|summer|autumn|fall|winter|morning|night|week|weekend|month|year|lunch)\b(?!'))"
)

# Patterns for "since" and "as".
# A word which shows that a clause describes a state, and not an event: "is", "needs", "too", "n't".
# "Was" does not count in "was walking", "was born" or "was a student", which give a time.
_STATE = (
    r"(?:\b(?:is|are|am|has|have|cannot|can|will|would|must|needs?|needed|wants?|wanted|keeps?|kept"
    r"|lacks?|lacked|costs?|requires?|supports?|already|too|no longer)|n't|'s|'re|'m"
    r"|\bhad|(?:was|were)(?! (?:\w+ing|born|an? |in |at |little|young|small|\d|here|there"
    r"|\w+ted)))\b"
)
_PERFECT_TENSE = (
    r"(?:\b(?:has|have|had|been|hasn't|haven't|hadn't|havent|hasnt|ive)|'ve)\b"  # "has been"
)
_DURATION_WORD = r"\b(?:ever|long|while|ages|first|\w+est|time|years|months|weeks|days|hours)\b"
# A main clause about something that has lasted, after which "since" introduces a time: "it has been
# slow", "it is the worst", "no errors".
_HAS_LASTED = (
    rf"{_PERFECT_TENSE}|{_DURATION_WORD}|\b(?:is|are|am|feel|feels)\b|'[sm]\b|^(?:no|\d+) "
)
# A clause that names a time in the past: "we last spoke", "i was a kid".
_PAST_MOMENT = r"\blast (?:\w+ed|spoke|saw|met)\b|\b(?:was|were) (?:a kid|a child|\d+)\b"
# A subject and a verb that ends in "s". The verb need not be in `VERBS`, because it is recognised
# by a code span before it ("`--force` skips checks") or an object after it ("auth0 throttles the").
_PRESENT_TENSE_CLAUSE = (
    r"`[^`]+` (?:\w+ly |only |always |never )?\w{2,}[^\Ws]s \S"
    r"|(?>(?:(?:the|our|my) )?)(?:[\w.+#-]+ ){1,2}?\w{2,}[^\Ws]s "
    r"(?:(?:the|an?|our|my|its|all|no) (?!other|day|week)|(?!was|has|this)\w{2,}[^\Ws]s\b)"
)
# After "as", a side remark and not a reason: "you know", "we discussed", "it turns out".
_SIDE_REMARK = (
    r"(?:\w+(?:'\w+)? ){1,3}(?:know|said|say|see|mentioned|discussed|expected|agreed|imagine|like"
    r"|guessed|noted|suggested|wish|go|were|happens|turns|turned|stands|should|tell|grow|get)\b"
)
_SUBJECT_START = r"(?:i|we|it|he|she|they|there|the|our|my|their|this|no|nobody)\b|`"
_CLAUSE_BREAK = r"[,;:]| (?:and|but) "
# Before "as", the start of a comparison or a fixed phrase: "as fast as", "such as", "known as".
_COMPARISON_BEFORE_AS = (
    r"\bas \S+ (?:\S+ )?$|\b(?:such|same|just|even|well|known|much|far|long|so) $"
)
# Before "as", a verb after which "as" introduces a role: "works as", "use it as".
_ROLE_VERB_BEFORE_AS = (
    r"\b(?:work|serv|act|us|join|describ|regard|treat|view|nam|mark|set|see)\w* (?:\S+ )?$"
)
# After "as", a state, a habit ("it breaks") or an omission ("nobody checked", "we forgot").
_STATE_HABIT_OR_OMISSION = rf"{_STATE}|^(?:it|he|she) [\w-]+s |^no(?:body| one) |\bforgot"

# Patterns for "so".
# "I think so", "if so", "it is so", "looks so".
_BEFORE_NON_CAUSAL_SO = (
    r"\b(?:think|hope|guess|say|said|do|did|if|or|even|is|was|are|am|'m|be|been"
    r"|\w*(?:sound|look|seem)\w*) $"
)
# "So far", "so many", "so what".
_AFTER_NON_CAUSAL_SO = r"(?:far|much|many|long|what|how|why|yeah|to|please|let|you|if|true)\b"
# A word that "so" intensifies: "so glad", "so quickly".
_INTENSIFIED_WORD = (
    r"(?:\w+ly|glad|happy|proud|good|great|cool|nice|excited|tired|pumped|stoked|\w+ful)\b"
)
# What an action is meant to allow: "pages would load faster", "we can test it".
_OUTCOME_ALLOWED = r"(?:\S+ ){1,4}?(?:can|could|would|wouldn't)\b(?!')"
# What an action is meant to prevent: "it won't expire", "the cache stays warm".
_OUTCOME_PREVENTED = r"(?:\S+ ){1,4}?(?:won't|wont|don't|dont|doesn't|doesnt|stays?|never)\b"
_BE_OR_NEGATION = r"\b(?:is|are|was|were|am)\b|'[sm]\b|n't"

# Patterns and words for "to".
# Text after which "to" is an ordinary infinitive, and does not mean "in order to". The pattern's
# first half lists words that can be up to six words before the "to" ("asked the team to"). Its
# second half lists words that come directly before it ("decided to", "happy to", "a chance to").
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
_TAKES_INFINITIVE_CHARS = 70  # how much of the text before "to" is searched for that pattern
# Verbs that don't show that a "to" before them is causal. Many are also nouns: "drove to work".
_AMBIGUOUS_VERBS = frozenset(
    {"work", "sleep", "release", "review", "test", "store", "design", "scale", "plan", "practice"}
    | {"be", "go", "use", "set", "read", "open", "start", "like", "live", "lead", "change", "come"}
)
# Phrases that give a purpose although they start with one of those verbs: "to be closer".
_PURPOSE_WITH_AMBIGUOUS_VERB = r"be (?:closer|near|with|safe|able)\b|work around "
# Verbs that nearly always give a purpose after "to".
_PURPOSE_VERBS = frozenset(
    {"avoid", "prevent", "reduce", "save", "ensure", "protect", "comply", "keep"}
)
# An action in the passive: "was disabled to". It leaves out "was designed to", "is supposed to".
_PASSIVE_ACTION = (
    r"\b(?:is|are|was|were|been|got) (?!design|suppos|intend|expect|requir|need|ask|forc|us|allow"
    r"|excit|determin|motivat|inspir|commit|dedicat|prepar|encourag|tempt|thrill|bless)\w+ed $"
)
# After an opening "To", a stock phrase and not a purpose: "to tell the truth", "to make matters
# worse".
_OPENING_REMARK = r"(?:tell|say|put|give|make matters|get started|keep it short|begin|add to)\b"
# A main clause that reports no action that could have a purpose: "i'm ready", "it gives us room".
_NOT_AN_ACTION = r"(?:'m|'s|'re|'ve got|\b(?:is|are|am|feel|let's|gives?|gave))\b(?! \w+ing)"


def gives_reason_since(before: str, after: str) -> bool:
    """Whether "since" gives a reason ("since the disk is full") and not a time ("since May")."""
    clause, _, after_comma = after.partition(",")
    # A clause that gives a time is in the past tense. So a clause in the present tense gives a
    # reason, unless the text before it suggests a time: "it has been slow since".
    may_be_reason = (
        before.endswith(", ") or clause.startswith("`") or not pattern(_HAS_LASTED).search(before)
    )
    if may_be_reason and _is_in_present_tense(clause):
        return True
    if pattern(TIME).match(after) and not pattern(_STATE).search(clause):
        return False
    if not is_clause(clause) or pattern(r"\bever $").search(before):
        return False
    if pattern(_PAST_MOMENT).search(clause):
        return False
    main_clause = before if WORD.search(before) else after_comma or after
    if pattern(_PERFECT_TENSE).search(main_clause):
        # In "has lived here since she was twelve", the "was" must not count as a state.
        clause = pattern(r"\b(?:was|were|had) (?!too |not |no )").sub("", clause)
    is_present_perfect = pattern(r"'ve |\bha(?:ve|s) \w+ed\b").search(clause)  # "since we've moved"
    if pattern(_STATE).search(clause) and not is_present_perfect:
        return True
    # The clause is an event, which can be a reason or a time. "We moved it since they raised the
    # price" gives a reason, but "it is slow since we moved it" gives a time.
    return not pattern(_HAS_LASTED).search(main_clause)


def _is_in_present_tense(clause: str) -> bool:
    match = pattern(_PRESENT_TENSE_CLAUSE).match(clause)
    if match is None:
        return False
    # The word ending in "s" may be a plural noun, with the real verb after it: "the api keys
    # expired".
    opening_words = clause[: match.end() + 20].split()[:4]
    return not any(map(is_past, opening_words))


def gives_reason_as(before: str, after: str) -> bool:
    """Whether "as" gives a reason: "as it was late", but not "as a vet" or "as you know"."""
    if not pattern(_SUBJECT_START).match(after):
        return False
    if pattern(_COMPARISON_BEFORE_AS).search(before) or pattern(_SIDE_REMARK).match(after):
        return False
    opening_words = WORD.findall(pattern(_CLAUSE_BREAK).split(after)[0])[:6]
    if not opening_words:
        return False
    if opening_words[0] not in SUBJECT_PRONOUNS and pattern(_ROLE_VERB_BEFORE_AS).search(before):
        return False
    if after.startswith("`"):
        return _is_in_present_tense(after)
    clause = " ".join(opening_words)
    if len(opening_words) < 3 or not is_clause(clause):
        return False
    # With an action, "as" gives a time: "as we walked in".
    return pattern(_STATE_HABIT_OR_OMISSION).search(clause) is not None


def gives_purpose_so(before: str, after: str) -> bool:
    """Whether "so" means "so that": "we cached it so pages would load faster"."""
    if before.rstrip().endswith(",") or not WORD.search(before):  # after a comma it gives a result
        return False
    if pattern(_OUTCOME_ALLOWED).match(after):
        return True
    # "We pin it so it won't change" gives a purpose, but "it is old so it won't run" a result.
    follows_state = pattern(_BE_OR_NEGATION).search(before)
    return bool(pattern(_OUTCOME_PREVENTED).match(after)) and not follows_state


def gives_result_so(before: str, after: str) -> bool:
    """Whether "so" gives a result: "so we left", but not "so good", "so far" or "I think so"."""
    if pattern(_BEFORE_NON_CAUSAL_SO).search(before) or pattern(_AFTER_NON_CAUSAL_SO).match(after):
        return False
    words = WORD.findall(after)[:3]
    if len(words) < 2:
        return False
    follows_two_words = pattern(r"\w{2}.* \w").search(before)
    if not follows_two_words:
        # At the start of a sentence "so" is mostly filler, except in a story: "So we left".
        return words[0] in ("i", "we", "he", "she", "they") and any(map(is_past, words))
    if words[0] in SUBJECT_PRONOUNS or words[0] in ("now", "no"):
        return True
    if pattern(_INTENSIFIED_WORD).match(after):
        return False
    starts_with_verb = (
        words[0] in AUXILIARIES or base_verb(words[0]) is not None
    )  # "so had to wait"
    is_feeling = pattern(r"(?:'[sm]|\bfeel|\bfelt) $").search(before)  # "felt so lost"
    return (starts_with_verb and not is_feeling) or is_clause(after)


def gives_purpose_to(before: str, after: str) -> bool:
    """Whether "to" means "in order to": "we sold it to save money", not "we want to save"."""
    verb, _, after_verb = after.partition(" ")
    is_clear_verb = verb in VERBS and verb not in _AMBIGUOUS_VERBS
    if not after_verb or not (is_clear_verb or pattern(_PURPOSE_WITH_AMBIGUOUS_VERB).match(after)):
        return False
    words_before = WORD.findall(before)
    if not words_before:  # "To save money, we moved"
        return "," in after_verb and not pattern(_OPENING_REMARK).match(after)
    if len(words_before) < 2:
        return False
    if verb in _PURPOSE_VERBS and pattern(_PASSIVE_ACTION).search(before):
        return True
    if pattern(_TAKES_INFINITIVE).search(before[-_TAKES_INFINITIVE_CHARS:]):
        return False
    if verb in _PURPOSE_VERBS:
        return True
    if pattern(_NOT_AN_ACTION).search(before):
        return False
    # Only an action can have a purpose, so the text before must have a verb.
    return any(map(is_past, words_before)) or any(map(base_verb, words_before[:4]))
