"""Find the kind of each sentence of a memory, which is stored in `Analysis.sentences`.

language/kinds.py judges one sentence. This module adds the votes that the embedding model gave
while it embedded the memory's passages, and marks the sentences that quote someone else.
"""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ecphora.core.models.base import Embedding
from ecphora.core.records.memories import Analysis, Passage, Voice
from ecphora.language.grammar import Range
from ecphora.language.kinds import KINDS, LASTING_KINDS, Kind, Votes, judge, prose_sentences
from ecphora.language.quotations import find_quotations, is_passed_on

# A stored sentence: start, end, position in `KINDS`, chance in hundredths, and `is_quoted`.
_STORED = struct.Struct("<IIBB?")
# A statement in another language may be anything, and to drop it could lose a fact.
_KEPT_KINDS = frozenset({*LASTING_KINDS, "unread"})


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


def read_sentences(
    text: str, passages: Sequence[Passage] = (), embeddings: Sequence[Embedding] = ()
) -> list[Sentence]:
    """Judge each sentence. Give the passages and their embeddings for the model to have a vote."""
    ranges = prose_sentences(text)
    votes = dict(_votes_by_start(text, ranges, passages, embeddings))
    quotations = list(reversed(find_quotations(text)))
    sentences = []
    for start, end in ranges:
        while quotations and quotations[-1][1] <= start:
            quotations.pop()
        kind, chance = judge(sentence := text[start:end], votes.get(start))
        is_quoted = bool(quotations) and quotations[-1][0] < end
        is_quoted = is_quoted or (kind in _KEPT_KINDS and is_passed_on(sentence, kind))
        sentences.append(Sentence(start, end, kind, chance, is_quoted))
    return sentences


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
    sentences = read_sentences(text, analysis.passages, embeddings)
    return replace(analysis, sentences=pack_sentences(sentences))


def pack_sentences(sentences: Sequence[Sentence]) -> bytes:
    return b"".join(
        _STORED.pack(start, end, KINDS.index(kind), round(chance * 100), is_quoted)
        for start, end, kind, chance, is_quoted in sentences
    )


def unpack_sentences(packed: bytes) -> list[Sentence]:
    """A kind that a later version has added is given as "unread"."""
    return [
        Sentence(start, end, KINDS[kind] if kind < len(KINDS) else "unread", chance / 100, quoted)
        for start, end, kind, chance, quoted in _STORED.iter_unpack(packed)
    ]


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
