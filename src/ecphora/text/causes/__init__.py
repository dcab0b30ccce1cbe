"""Find what a text gives as causes and effects. A missed cause costs less than a wrong one."""

from ecphora.text.causes.clauses import Cause, causes_in_sentence
from ecphora.text.causes.sections import causes_in_sections
from ecphora.text.grammar import lowered
from ecphora.text.sentences import sentences

__all__ = ["Cause", "find_causes"]


def find_causes(text: str) -> list[Cause]:
    """Each pair of cause and effect that a text states, as ranges of its characters."""
    lower = lowered(text)
    spans = sentences(text)
    found = causes_in_sections(lower, spans)
    for place in range(len(spans)):
        found += causes_in_sentence(lower, spans, place)
    return list(dict.fromkeys(found))
