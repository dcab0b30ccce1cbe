"""Find a reason that has no word such as "because": "We rolled it back, it was leaking memory".

There are two conditions. The first clause must call for an explanation: it reports a decision,
forbids something, or reports a problem. And the second clause must read as an explanation, and not
as the next event. Tense helps to tell: events are told in the simple past ("we restarted it"),
whereas explanations use forms such as "was leaking", "had expired" and "couldn't".
"""

from collections.abc import Sequence

from ecphora.language.causes.boundaries import MAX_CLAUSE_CHARS, clause_after, trim_clause
from ecphora.language.causes.cause import Cause
from ecphora.language.causes.clauses import NO_ANSWER
from ecphora.language.causes.guards import DECISION
from ecphora.language.grammar import VERBS, Range, is_clause, pattern
from ecphora.language.trouble import TROUBLE

# The punctuation between the two clauses: ", ", "; ", ": ", a dash or an opening parenthesis.
_CLAUSE_SEPARATOR = r"(?<=\S)(?:[,;:] | [—–-]{1,2} |—| \()"
_MIN_FIRST_CLAUSE_CHARS = 8  # so that the comma of "Well, ..." is not taken for the separator

# Patterns for the first clause.
# "Don't use", "never deploy", but not "don't worry".
_PROHIBITION = r"(?:please )?(?:don't|do not|never|avoid) (?!worry|forget|mind|know|think|be |get )"
_PROBLEM = rf"{TROUBLE}|\b(?:shut|closed)\b"

# Patterns for the second clause.
# The clause moves on and explains nothing: "then we ...", "it is fine now", "... too".
_CONTINUATION = (
    r"\W*(?:then|now|so|and|but|or|which|who|though|although|if|when|while|after|later|please|not"
    r"|you|since|as|because)\b|.*\b(?:now|still|also|anyway|either|again|will|later|afterwards"
    r"|anymore|fine|as well)\b|.*\btoo\W*$"
)
# The clause describes a state or an earlier time: "was", "had", "kept", "couldn't", "it leaks",
# "too slow".
_BACKGROUND_TENSE = (
    r"\b(?:was|were|had|kept|keeps?|is|are|never)\b|n'?t\b|'s\b|^(?:it|they) \w+(?<!ed)\b|^too "
)
# The clause says what a thing does, or has too much of: "it drops rows", "they're too slow".
_DRAWBACK = (
    r"(?:it (?!is |was |has |does|seems|looks|depends)\w+s|it(?:'s| is) too|they(?:'re| are) too) "
)
# The clause names something wrong: "crashed", "too slow", "nobody used it", "had expired".
_FAULT = rf"{TROUBLE}|\btoo \w|\b(?:never|nobody|no one)\b|\bhad \w+ed\b"
# "It's much cheaper", "is more stable".
_COMPARATIVE = r"(?:'s|\b(?:is|are|was|were|its))(?: way| much| far)? (?:\w{3,}er|more|less)\b"
# "Was leaking", "keeps restarting".
_CONTINUOUS_TENSE = r"\b(?:was|were|kept|keeps) \w+ing\b"
# The clause opens with a pronoun or the like, which ties it to the sentence before.
_OPENS_WITH_PRONOUN = r"(?:it|he|she|they|i|we|nobody|no one|too)\b"
# The clause says who a problem affects, or comments on it: "users are angry", "we are on it".
_REACTION_TO_PROBLEM = (
    r"(?:i|we|im|all|every\w*|users|customers|people|nobody|no one|it's|its|this|that)\b"
)

# Patterns for commit messages.
# A short first line with no full stop, then a blank line and a body.
_COMMIT_SUBJECT_LINE = r"[^\r\n]{8,100}+(?<![.!?:])\r?\n\r?\n\w"
# Captures the first word of the subject line, after any prefix such as "fix(auth): ".
_FIRST_WORD_OF_SUBJECT = r"(?:\w+(?:\(\S+\))?: )?(\w*)"
# A body that describes the change, and not the problem: "this adds", "it no longer hangs".
_DESCRIBES_CHANGE = r"(?:this|it) |.*\b(?:now|no longer|anymore|fixe[sd])\b"


def implied_cause(lower_text: str, sentence_spans: Sequence[Range], index: int) -> Cause | None:
    """The implied reason for the first clause of the sentence at `index`, if there is one.

    The reason is the sentence's second clause or, if it has only one clause, the next sentence.
    """
    start, end = sentence_spans[index]
    has_next_sentence = index + 1 < len(sentence_spans)
    if index == 0 and has_next_sentence and pattern(_COMMIT_SUBJECT_LINE).match(lower_text, start):
        return _cause_in_commit_message(lower_text, sentence_spans[0], sentence_spans[1])
    separator = pattern(_CLAUSE_SEPARATOR).search(
        lower_text, start + _MIN_FIRST_CLAUSE_CHARS, min(end, start + MAX_CLAUSE_CHARS)
    )
    if not separator and not has_next_sentence:
        return None

    effect = trim_clause(lower_text, start, separator.start() if separator else end)
    if effect is None or " " not in (effect_text := lower_text[slice(*effect)]):
        return None
    is_prohibition = bool(pattern(_PROHIBITION).match(effect_text))
    is_decision = is_prohibition or bool(pattern(DECISION).match(effect_text))
    # After a problem, a comma or a full stop is too weak a hint that its cause follows.
    has_strong_separator = separator is not None and not separator.group().startswith(",")
    if not is_decision and not (has_strong_separator and pattern(_PROBLEM).search(effect_text)):
        return None

    reason_span = (separator.end(), end) if separator else sentence_spans[index + 1]
    cause = _possible_reason(lower_text, *reason_span)
    if cause is None or lower_text[end - 1] == "?":
        return None
    reason = lower_text[slice(*cause)]
    if is_prohibition and pattern(_DRAWBACK).match(reason):  # "Don't use it, it drops rows"
        is_explanation = True
    elif is_decision:
        is_explanation = _explains_decision(reason, is_same_sentence=separator is not None)
    else:
        is_explanation = _explains_problem(reason)
    return Cause("caused_by", cause, effect) if is_explanation else None


def _possible_reason(lower_text: str, start: int, end: int) -> Range | None:
    """The first clause in a range, unless it is a question, moves on, or says "no idea"."""
    clause = clause_after(lower_text, start, end)
    if clause is None or lower_text[end - 1] == "?":
        return None
    _, clause_end = clause
    # Match from `start`, because `clause_after` has trimmed away an opening "then" or "so".
    if pattern(f"{_CONTINUATION}|{NO_ANSWER}").match(lower_text[start:clause_end]):
        return None
    return clause


def _cause_in_commit_message(lower_text: str, subject: Range, body_opening: Range) -> Cause | None:
    """Take the first sentence of a commit's body as the reason for it, if that reports a fault."""
    effect, cause = trim_clause(lower_text, *subject), trim_clause(lower_text, *body_opening)
    if not effect or not cause or lower_text[body_opening[1] - 1] == "?":
        return None
    first_word = pattern(_FIRST_WORD_OF_SUBJECT).findall(lower_text[slice(*effect)])[0]
    reason = lower_text[slice(*cause)]
    # A commit's subject opens with a verb ("Remove the cache"), unlike the title of a note.
    if first_word not in VERBS or pattern(_DESCRIBES_CHANGE).match(reason):
        return None
    reports_fault = pattern(_FAULT).search(reason) and is_clause(reason)
    return Cause("caused_by", cause, effect) if reports_fault else None


def _explains_decision(reason: str, *, is_same_sentence: bool) -> bool:
    """Whether a clause names a fault ("it was leaking") or an advantage ("it's much cheaper")."""
    if not pattern(_BACKGROUND_TENSE).search(reason):
        return False
    if is_same_sentence:
        return bool(pattern(f"{_FAULT}|{_COMPARATIVE}|{_CONTINUOUS_TENSE}").search(reason))
    # A separate sentence is more likely to be about something else, so it needs more evidence.
    refers_back = pattern(_OPENS_WITH_PRONOUN).match(reason)
    return bool(refers_back and pattern(f"{_FAULT}|{_COMPARATIVE}").search(reason))


def _explains_problem(reason: str) -> bool:
    """Whether the clause after "the build failed:" gives the cause, as "the disk was full" does."""
    if not is_clause(reason) or pattern(_REACTION_TO_PROBLEM).match(reason):
        return False
    return bool(pattern(rf"{_FAULT}|\b(?:got|had|forgot|full)\b").search(reason))
