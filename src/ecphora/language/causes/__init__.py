"""Find the causes and effects that a text states.

The rules favour precision, because a missed cause does less harm than a wrong one.

`find_causes` combines three ways of reading:
    clauses    a signal (a phrase such as "because" or "led to"), or a why-question and its answer
    sections   headings and labels, such as "Root cause:"
    implied    no signal at all: "We rolled it back, it was leaking memory"

The other modules:
    cause          `Cause`, the result
    signals        `Signal`, which says when a phrase is causal and how to read the text around it
    effect_first, cause_first, other_signals   the tables of signals
    guards         tests for ambiguous signals: "since", "as", "so" and "to"
    signal_reader  finds the signals in a sentence, and the cause and effect of each
    boundaries     where a clause starts and ends
    blame          who changed the thing that a problem is blamed on (used for why-questions)
"""

from collections.abc import Sequence

from ecphora.language.causes.cause import Cause
from ecphora.language.causes.clauses import causes_in_sentence
from ecphora.language.causes.implied import implied_cause
from ecphora.language.causes.sections import causes_in_sections
from ecphora.language.grammar import Range, lowered
from ecphora.language.sentences import sentences

__all__ = ["Cause", "find_causes"]


def find_causes(text: str) -> list[Cause]:
    """Each pair of cause and effect that a text states, as ranges of its characters."""
    lower_text = lowered(text)
    sentence_spans = sentences(text)
    stated = causes_in_sections(lower_text, sentence_spans)
    for index in range(len(sentence_spans)):
        stated += causes_in_sentence(lower_text, sentence_spans, index)
    stated = _resolve_it_after_denial(stated)
    implied = _implied_causes(lower_text, sentence_spans, stated)
    stated = _drop_misread_pronouns(lower_text, stated, implied)
    return list(dict.fromkeys(stated + implied))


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


def _implied_causes(
    lower_text: str, sentence_spans: Sequence[Range], stated: list[Cause]
) -> list[Cause]:
    """The implied causes of those effects for which no cause was stated or ruled out."""
    explained_starts = {pair.effect[0] for pair in stated if pair.effect}
    implied = []
    for index in range(len(sentence_spans)):
        pair = implied_cause(lower_text, sentence_spans, index)
        if pair and pair.effect and pair.effect[0] not in explained_starts:
            implied.append(pair)
    return implied


def _drop_misread_pronouns(
    lower_text: str, stated: list[Cause], implied: list[Cause]
) -> list[Cause]:
    """In "Disable it (it breaks search)", drop the reading that the disabling breaks search.

    That reading assumes that the second "it" means the clause before. The implied reading is the
    right one: "it breaks search" is the reason for "disable it".
    """
    implied_effects = {pair.effect for pair in implied}

    def is_misread(pair: Cause) -> bool:
        follows_it = pair.effect is not None and lower_text.endswith("it ", 0, pair.effect[0])
        return follows_it and pair.cause in implied_effects

    return [pair for pair in stated if not is_misread(pair)]
