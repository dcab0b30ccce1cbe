"""Find the causes and effects that a text states with an explicit signal, as it is written.

They become edges of the graph, and answer `why` where there is no reader. Any other way of giving
a cause is left to the reader in graph/reader.py, so add no rule for it here.

`find_causes` combines two ways of reading:
    clauses    a signal (a phrase such as "because" or "led to"), or a why-question and its answer
    sections   headings and labels, such as "Root cause:"

The other modules:
    cause          `Cause`, the result
    signals        `Signal`, which says when a phrase is causal and how to read the text around it
    effect_first, cause_first, other_signals   the tables of signals
    guards         tests for ambiguous signals: "since", "as", "so" and "to"
    signal_reader  finds the signals in a sentence, and the cause and effect of each
    boundaries     where a clause starts and ends
    blame          who changed the thing that a problem is blamed on (used for why-questions)
"""

from ecphora.language.causes.cause import Cause
from ecphora.language.causes.clauses import causes_in_sentence
from ecphora.language.causes.sections import causes_in_sections
from ecphora.language.grammar import lowered
from ecphora.language.sentences import sentences

__all__ = ["Cause", "find_causes"]


def find_causes(text: str) -> list[Cause]:
    """Each pair of cause and effect that a text states, as ranges of its characters."""
    lower_text = lowered(text)
    sentence_spans = sentences(text)
    stated = causes_in_sections(lower_text, sentence_spans)
    for index in range(len(sentence_spans)):
        stated += causes_in_sentence(lower_text, sentence_spans, index)
    return list(dict.fromkeys(_resolve_it_after_denial(stated)))


def _resolve_it_after_denial(stated: list[Cause]) -> list[Cause]:
    """In "X was not caused by Y. It was caused by Z", make X the effect of Z.

    The second sentence is first read with "it" standing for the whole of the sentence before.
    """
    # Each key is the range from the start of X to the end of Y.
    effect_by_denial = {
        (pair.effect[0], pair.cause[1]): pair.effect
        for pair in stated
        if pair.kind == "ruled_out" and pair.cause and pair.effect
    }
    return [
        pair._replace(effect=effect_by_denial[pair.effect])
        if pair.effect in effect_by_denial
        else pair
        for pair in stated
    ]
