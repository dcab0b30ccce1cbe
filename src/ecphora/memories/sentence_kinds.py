"""Find the kind of each sentence of a memory, which is stored in `Analysis.sentences`.

language/kinds.py judges one sentence. This module adds the votes that the embedding model gave
while it embedded the memory's passages, and marks the sentences that quote someone else.

A sentence that has any real chance of lasting is also a statement, in `Analysis.statements`.
"""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ecphora.core.models.base import Embedding
from ecphora.core.records.memories import STATEMENT, Analysis, Passage, Voice
from ecphora.language.grammar import Range
from ecphora.language.kinds import (
    KINDS,
    LASTING_KINDS,
    MIN_LASTING_CHANCE,
    Judgement,
    Kind,
    Votes,
    judge,
    prose_sentences,
)
from ecphora.language.quotations import find_quotations, is_passed_on, opens_material

# A stored sentence: start, end, position in `KINDS`, chance in hundredths, and `is_quoted`.
_STORED = struct.Struct("<IIBB?")
# A statement in another language may be anything, and to drop it could lose a fact.
_KEPT_KINDS = frozenset({*LASTING_KINDS, "unread"})
# Low, since a statement costs only a vector, and one that is missed can't be found by itself.
_MIN_STATEMENT_CHANCE = 0.1
_MIN_CHANGE_CHANCE = 0.3  # a report of a change is a statement, whatever its kind
_MAX_STATEMENTS = 32  # of one memory; the likeliest are kept


class Sentence(NamedTuple):
    """A sentence outside code fences, `text[start:end]`."""

    start: int
    end: int
    kind: Kind
    chance: float  # that it is of any lasting kind
    is_quoted: bool  # some of it is someone else's words, so it doesn't speak for the writer

    @property
    def lasts(self) -> bool:
        """Whether it is the writer's own, and worth remembering."""
        return not self.is_quoted and self.kind in _KEPT_KINDS


def read_sentences(text: str) -> list[Sentence]:
    """Judge each sentence by its wording alone."""
    return [sentence for sentence, _ in _judge_sentences(text, (), ())]


def with_sentences(analysis: Analysis, text: str, embeddings: Sequence[Embedding] = ()) -> Analysis:
    """The analysis with its sentences and statements. The passages' embeddings may have a vote."""
    judged = list(_judge_sentences(text, analysis.passages, embeddings))
    sentences = pack_sentences([sentence for sentence, _ in judged])
    return replace(analysis, sentences=sentences, statements=_pack_statements(judged))


def takes_votes(voice: Voice) -> bool:
    """Whether a model votes on the sentences of a memory in this voice.

    A document's are judged by their wording alone. They never speak for the user, and a large
    import would have to be embedded anew each time that it is read again.
    """
    return voice != "document"


def with_votes(
    analysis: Analysis, text: str, voice: Voice, embeddings: Sequence[Embedding]
) -> Analysis:
    """The analysis with its sentences judged again, if the passages' embeddings have votes."""
    if embeddings[0].kind_votes is None or not takes_votes(voice):
        return analysis
    return with_sentences(analysis, text, embeddings)


def unpack_sentences(packed: bytes) -> list[Sentence]:
    """A kind that a later version has added is given as "unread"."""
    return [
        Sentence(start, end, KINDS[kind] if kind < len(KINDS) else "unread", chance / 100, quoted)
        for start, end, kind, chance, quoted in _STORED.iter_unpack(packed)
    ]


def _judge_sentences(
    text: str, passages: Sequence[Passage], embeddings: Sequence[Embedding]
) -> Iterator[tuple[Sentence, Judgement]]:
    ranges = prose_sentences(text)
    votes = dict(_votes_by_start(text, ranges, passages, embeddings))
    quotations = list(reversed(find_quotations(text)))
    material_end = 0  # it runs to the end of its paragraph
    for start, end in ranges:
        while quotations and quotations[-1][1] <= start:
            quotations.pop()
        judgement = judge(sentence := text[start:end], votes.get(start))
        kind = judgement.kind
        is_quoted = bool(quotations) and quotations[-1][0] < end
        is_quoted = is_quoted or (start < material_end and kind != "rule")
        if ": " in sentence and opens_material(sentence):
            material_end = found if (found := text.find("\n\n", end)) >= 0 else len(text)
        if not is_quoted and judgement.chance >= _MIN_STATEMENT_CHANCE:
            is_quoted = is_passed_on(sentence, judgement.lasting_kind)
        yield Sentence(start, end, kind, judgement.chance, is_quoted), judgement


def pack_sentences(sentences: Sequence[Sentence]) -> bytes:
    return b"".join(
        _STORED.pack(start, end, KINDS.index(kind), round(chance * 100), is_quoted)
        for start, end, kind, chance, is_quoted in sentences
    )


def _pack_statements(judged: Sequence[tuple[Sentence, Judgement]]) -> bytes:
    statements = []
    for sentence, (_, chance, kind, health, change) in judged:
        is_likely = chance >= _MIN_STATEMENT_CHANCE or change >= _MIN_CHANGE_CHANCE
        if is_likely and not sentence.is_quoted:
            # A sentence in another language lasts from a lower chance than one in English.
            lasts = max(chance, MIN_LASTING_CHANCE * sentence.lasts)
            hundredths = (round(100 * value) for value in (lasts, health, change))
            statements.append((sentence.start, sentence.end, KINDS.index(kind), *hundredths))
    likeliest = sorted(statements, key=lambda statement: -statement[3])[:_MAX_STATEMENTS]
    return np.array(sorted(likeliest), STATEMENT).tobytes()


def _votes_by_start(
    text: str, ranges: Sequence[Range], passages: Sequence[Passage], embeddings: Sequence[Embedding]
) -> Iterator[tuple[int, Votes]]:
    """The model's votes on each sentence, from the first passage that has the sentence's start."""
    remaining = list(reversed(ranges))
    for passage, embedding in zip(passages, embeddings, strict=False):
        if embedding.kind_votes is None:
            return
        while remaining and remaining[-1][0] < passage.last:
            start, end = remaining.pop()
            # Words are counted back from the passage's end, as a speaker's name may come before it.
            word_count = len(text[start : min(end, passage.last)].split())
            words_to_end = len(text[start : passage.last].split())
            yield start, embedding.kind_votes.of_words(-words_to_end, word_count)
