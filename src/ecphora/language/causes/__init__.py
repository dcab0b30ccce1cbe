"""Find what a text gives as causes and effects. A missed cause costs less than a wrong one."""

from ecphora.language.causes.clauses import Cause, causes_in_sentence
from ecphora.language.causes.implied import implied_cause
from ecphora.language.causes.sections import causes_in_sections
from ecphora.language.grammar import lowered
from ecphora.language.sentences import sentences

__all__ = ["Cause", "find_causes"]


def find_causes(text: str) -> list[Cause]:
    """Each pair of cause and effect that a text states, as ranges of its characters."""
    lower = lowered(text)
    spans = sentences(text)
    found = causes_in_sections(lower, spans)
    for place in range(len(spans)):
        found += causes_in_sentence(lower, spans, place)
    found = _past_denials(found)
    # A reason that is spelled out, or ruled out, leaves none to be implied.
    explained = {each.effect[0] for each in found if each.effect}
    implied = [implied_cause(lower, spans, place) for place in range(len(spans))]
    guesses = [each for each in implied if each and each.effect and each.effect[0] not in explained]
    # In "Disable it (it breaks search)", the second "it" is not the disabling.
    misread = {each.effect for each in guesses}
    found = [each for each in found if each.cause not in misread or not _follows_it(lower, each)]
    return list(dict.fromkeys(found + guesses))


def _past_denials(found: list[Cause]) -> list[Cause]:
    """In "X was not caused by Y. It was caused by Z", "it" is X and not the whole denial."""
    denied = {
        (each.effect[0], each.cause[1]): each.effect
        for each in found
        if each.kind == "ruled_out" and each.cause and each.effect
    }
    return [
        each._replace(effect=denied[each.effect]) if each.effect in denied else each
        for each in found
    ]


def _follows_it(lower: str, stated: Cause) -> bool:
    return stated.effect is not None and lower.endswith("it ", 0, stated.effect[0])
