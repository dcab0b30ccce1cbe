"""Read a reason that no word signals: "We rolled it back, it was leaking memory".

A story moves on by its simple pasts, and a clause in the background ("was leaking", "had expired",
"couldn't") steps back to explain. Even so, the first clause must call for a reason:
someone gave a thing up or chose it, or something went wrong.
"""

from collections.abc import Sequence

from ecphora.language.causes.clauses import NO_ANSWER, Cause
from ecphora.language.causes.edges import LONGEST, clause_after, trimmed
from ecphora.language.causes.guards import DECISION, TROUBLE
from ecphora.language.grammar import VERBS, Range, is_clause, pattern

_JOINT = r"(?<=\S)(?:[,;:] | [—–-]{1,2} |—| \()"
_SUBJECT_LINE = r"[^\r\n]{8,100}+(?<![.!?:])\r?\n\r?\n\w"
_TELLS_THE_CURE = r"(?:this|it) |.*\b(?:now|no longer|anymore|fixe[sd])\b"
_MOVES_ON = (
    r"\W*(?:then|now|so|and|but|or|which|who|though|although|if|when|while|after|later|please|not"
    r"|you|since|as|because)\b|.*\b(?:now|still|also|anyway|either|again|will|later|afterwards"
    r"|anymore|fine|as well)\b|.*\btoo\W*$"
)
_BACKGROUND = (
    r"\b(?:was|were|had|kept|keeps?|is|are|never)\b|n'?t\b|'s\b|^(?:it|they) \w+(?<!ed)\b|^too "
)
_FORBIDS = r"(?:please )?(?:don't|do not|never|avoid) (?!worry|forget|mind|know|think|be |get )"
_DOES = (
    r"(?:it (?!is |was |has |does|seems|looks|depends)\w+s|it(?:'s| is) too|they(?:'re| are) too) "
)
_MISHAP = rf"{TROUBLE}|\b(?:shut|closed)\b"
_FAULT = rf"{TROUBLE}|\btoo \w|\b(?:never|nobody|no one)\b|\bhad \w+ed\b"
_MERIT = r"(?:'s|\b(?:is|are|was|were|its))(?: way| much| far)? (?:\w{3,}er|more|less)\b"
_ONGOING = r"\b(?:was|were|kept|keeps) \w+ing\b"
_REFERS_BACK = r"(?:it|he|she|they|i|we|nobody|no one|too)\b"
_BYSTANDER = r"(?:i|we|im|all|every\w*|users|customers|people|nobody|no one|it's|its|this|that)\b"


def implied_cause(lower: str, spans: Sequence[Range], place: int) -> Cause | None:
    """The reason that follows the opening clause of a sentence, in it or in the next one."""
    start, end = spans[place]
    if place == 0 and len(spans) > 1 and pattern(_SUBJECT_LINE).match(lower, start):
        return _commit(lower, spans[0], spans[1])
    joint = pattern(_JOINT).search(lower, start + 8, min(end, start + LONGEST))
    if not joint and place + 1 == len(spans):
        return None
    effect = trimmed(lower, start, joint.start() if joint else end)
    if effect is None or " " not in (told := lower[slice(*effect)]):
        return None
    is_rule = bool(pattern(_FORBIDS).match(told))
    is_decision = is_rule or bool(pattern(DECISION).match(told))
    is_pointed = joint is not None and joint.group()[0] != ","
    if not is_decision and not (is_pointed and pattern(_MISHAP).search(told)):
        return None
    first, last = (joint.end(), end) if joint else spans[place + 1]
    cause = clause_after(lower, first, last)
    if cause is None or "?" in (lower[end - 1], lower[last - 1]):
        return None
    if pattern(f"{_MOVES_ON}|{NO_ANSWER}").match(lower[first : cause[1]]):
        return None
    reason = lower[slice(*cause)]
    explains = _justifies(reason, is_joined=bool(joint)) if is_decision else _diagnoses(reason)
    explains |= is_rule and bool(pattern(_DOES).match(reason))  # "Don't use it, it drops rows"
    return Cause("caused_by", cause, effect) if explains else None


def _commit(lower: str, subject: Range, body: Range) -> Cause | None:
    """The body of a commit message opens with what was wrong."""
    effect, cause = trimmed(lower, *subject), trimmed(lower, *body)
    if not effect or not cause or lower[body[1] - 1] == "?":
        return None
    verb = pattern(r"(?:\w+(?:\(\S+\))?: )?(\w*)").findall(lower[slice(*effect)])[0]
    reason = lower[slice(*cause)]
    if verb not in VERBS or pattern(_TELLS_THE_CURE).match(reason):
        return None
    is_fault = pattern(_FAULT).search(reason) and is_clause(reason)
    return Cause("caused_by", cause, effect) if is_fault else None


def _justifies(reason: str, *, is_joined: bool) -> bool:
    if not pattern(_BACKGROUND).search(reason):
        return False
    if is_joined:
        return bool(pattern(f"{_FAULT}|{_MERIT}|{_ONGOING}").search(reason))
    return bool(
        pattern(_REFERS_BACK).match(reason) and pattern(f"{_FAULT}|{_MERIT}").search(reason)
    )


def _diagnoses(reason: str) -> bool:
    """After "the build failed:" comes its cause, unless it tells who suffers or who is on it."""
    if not is_clause(reason) or pattern(_BYSTANDER).match(reason):
        return False
    return bool(pattern(rf"{_FAULT}|\b(?:got|had|forgot|full)\b").search(reason))
