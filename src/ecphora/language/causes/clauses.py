"""Find the causes that one sentence states, with a signal such as "because" or by asking why.

Signals are read by `signal_reader`. This module handles questions, and finds the earlier sentence
that a word such as "this" refers to.
"""

from collections.abc import Sequence

from ecphora.language.causes.boundaries import trim_clause
from ecphora.language.causes.cause import Cause
from ecphora.language.causes.signal_reader import SignalReader, find_signals
from ecphora.language.grammar import WORD, Range, pattern

# The opening of a question that asks for a cause: "why", "so, how come", "what made".
_WHY_QUESTION = (
    r"\W*(?:(?:so|but|and|oh|wow|ok|hey|q)\W+)?(?:why(?! not| don't)|how come"
    r"|what (?:made|caused|led|inspired|prompted|motivated|got \w+ into))\b"
)
# The opening of a reply that gives no cause: "no idea", "I don't know", "still investigating".
# "I don't want ..." and the like are real reasons, and do not match.
NO_ANSWER = (
    r"\W*(?:(?:i|we)\W+(?:\w+ )?(?:don't|dont|do not|have no|'m not|m not|am not)"
    r"(?! (?:want|need|like|trust|use|support)\b)"
    r"|no (?:idea|clue|one)|not sure|dunno|idk|who knows|nobody knows|good question|unknown"
    r"|unclear|tbd|n/a|let me|sorry"
    r"|(?:still |under )?investigat|not (?:yet )?(?:known|found)|to be determined|none\b)"
)
_ANSWER_PREFIX = r"(?:a: )?(?:because)?"  # "A: " is the label of an answer, after "Q: "
_MAX_SENTENCES_BACK = 2  # how far back "this" or a bare "Why?" can refer


def causes_in_sentence(lower_text: str, sentence_spans: Sequence[Range], index: int) -> list[Cause]:
    """The causes that the sentence at `index` states. One side may be in a nearby sentence."""
    start, end = sentence_spans[index]
    ending = lower_text[max(start, end - 3) : end]  # the "?" may not be last, as in `?!"`
    if "?" in ending or lower_text.startswith(("why did", "why is"), start):
        return _read_question(lower_text, sentence_spans, index)
    matches = find_signals(lower_text, start, end)
    if not matches:
        return []
    previous_sentence = _previous_sentence(lower_text, sentence_spans, index)
    return SignalReader(lower_text, (start, end), previous_sentence, matches).causes()


def _read_question(lower_text: str, sentence_spans: Sequence[Range], index: int) -> list[Cause]:
    """Pair a why-question with the sentence that answers it. Other questions give no cause."""
    start, end = sentence_spans[index]
    opening = pattern(_WHY_QUESTION).match(lower_text, start, end)
    if not opening:
        return []
    effect_in_question = trim_clause(lower_text, opening.end(), end)
    # A bare "Why?" asks about the sentence before it.
    effect = effect_in_question or _previous_sentence(lower_text, sentence_spans, index)

    is_last_sentence = index + 1 == len(sentence_spans)
    if is_last_sentence or pattern(r"\byour?\b").search(lower_text, start, end):
        # The writer does not answer the question, so the next turn of the conversation may.
        question = trim_clause(lower_text, start, end) if effect_in_question else effect
        return [Cause("asked", None, question)] if question else []
    cause = _read_answer(lower_text, *sentence_spans[index + 1])
    return [Cause("caused_by", cause, effect)] if cause else []


def _read_answer(lower_text: str, start: int, end: int) -> Range | None:
    """The cause in the sentence after a why-question, or None if that sentence gives none."""
    if lower_text[end - 1] == "?" or pattern(NO_ANSWER).match(lower_text, start, end):
        return None
    if prefix := pattern(_ANSWER_PREFIX).match(lower_text, start, end):
        start = prefix.end()
    return trim_clause(lower_text, start, end)


def _previous_sentence(
    lower_text: str, sentence_spans: Sequence[Range], index: int
) -> Range | None:
    """The earlier sentence that "this" would refer to. A one-word sentence ("Wow!") is skipped."""
    for start, end in reversed(sentence_spans[max(0, index - _MAX_SENTENCES_BACK) : index]):
        if opening := pattern(_WHY_QUESTION).match(lower_text, start, end):
            start = opening.end()
        sentence = trim_clause(lower_text, start, end)
        if sentence and len(WORD.findall(lower_text, *sentence)) > 1:
            return sentence
    return None
