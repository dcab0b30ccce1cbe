"""Turn the extractor's chances for each word into clauses of cause and effect."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ecphora.core.indexes.arrays import Array
from ecphora.graph.candidates import Reason
from ecphora.graph.evidence import Evidence
from ecphora.graph.statements import Clause
from ecphora.language.causes.signals import opens_new_topic

if TYPE_CHECKING:
    from ecphora.core.models.extractor import Reading

_MAX_SPAN_WORDS = 40


def reasons_in(
    evidence: Evidence, by_rules: list[Reason], reading: "Reading", span: range
) -> Iterator[tuple[Reason, Sequence[int]]]:
    """Each reason, and the positions of its cause. The span is left out if rules found it too.

    The rules know the kind of link, and part "a full disk and an expired key" into two causes.
    """
    positions = [evidence.positions_of(reason.cause) for reason in by_rules]
    agreeing = [words for words in positions if 2 * len(set(words) & set(span)) >= len(words)]
    is_found_by_rules = 2 * sum(map(len, agreeing)) > len(span)
    for reason, words in zip(by_rules, positions, strict=True):
        yield reason, span if is_found_by_rules and words in agreeing else words
    if not is_found_by_rules:
        may_be_effect = np.array([word.entry is not None for word in evidence.words])
        may_be_effect[span] = False
        effect_span = likeliest_span(evidence, reading.effect, may_be_effect[: len(reading.effect)])
        cause, effect = evidence.clause(span), evidence.clause(effect_span)
        if cause and effect and not _changes_topic(evidence, cause, effect):
            yield Reason("caused_by", cause, effect, is_read=True), span


def _changes_topic(evidence: Evidence, cause: Clause, effect: Clause) -> bool:
    """In "I fixed the tap, so anyway my neighbour is moving", neither clause explains the other."""
    later = max(cause, effect, key=evidence.positions_of)
    return later.entry is not None and opens_new_topic(later.entry.text, later.start)


def likeliest_span(evidence: Evidence, chances: Array, is_free: Array) -> range:
    """The positions of the likeliest run of free words. It is empty if no word is free."""
    starts, ends = (chances * is_free[:, None]).T
    follows_block = [False, *(word.ends_block for word in evidence.words)][: len(is_free)]
    run = np.cumsum(~is_free | follows_block)  # the same for words that a span may join
    pairs = np.tril(np.triu(np.outer(starts, ends)), _MAX_SPAN_WORDS) * (run[:, None] == run)
    first, last = divmod(int(pairs.argmax()), len(pairs))
    return range(first, last + 1) if pairs.any() else range(0)
