"""Let the cross-encoder read the best few candidates with the cue, and vote for those that answer.

Its vote only ever adds. It gives an answer in other words the same low score as an unrelated text,
so a low score says nothing, while a high one is seldom wrong.
"""

import math
from heapq import nlargest
from typing import TYPE_CHECKING

import numpy as np

from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.core.records.memories import Entry
from ecphora.language.codes import code
from ecphora.language.sentences import sentences
from ecphora.language.shapes import excerpt
from ecphora.language.token_counts import count_tokens, truncate_to_tokens
from ecphora.language.words import terms
from ecphora.recall.candidates import Candidates
from ecphora.recall.cue import Cue
from ecphora.recall.knowing import JUDGED_HITS
from ecphora.recall.search import Search

if TYPE_CHECKING:
    from ecphora.core.models.cross_encoder import CrossEncoder

VOTE = "rerank"  # its name among a hit's votes

# These constants are hand-set. benchmarks/reranking.py measures their effect and their cost.
# Reading more candidates gained nothing, and pushed out the second fact of a two-step question.
_READ_CANDIDATES = JUDGED_HITS
_MAX_CUE_CHARS = 280
_MAX_TEXT_TOKENS = 64  # as `count_tokens` estimates them; the model's time grows with its input
_MIN_CUT_SENTENCE_TOKENS = 6
_MIN_TELLING_LOGIT = -4.0  # below this, the vote fades to nothing
_WEIGHT = 0.25  # for each unit of the logit above that, so a sure answer gets about 3.5


def texts_to_read(search: Search, candidates: Candidates) -> dict[str, str]:
    """By memory id, what the cross-encoder should read. Empty if it does not suit this search.

    Call this before links overrule the scores. A superseded memory is read too, since its words
    may be what leads to the memory that superseded it.
    """
    model = search.index.model
    # The cross-encoder knows only English, as the default model does. Beside another model, which
    # may be stronger or know more languages, its vote could do harm.
    if search.cue_vector is None or model is None or model.name != DEFAULT_MODEL:
        return {}
    if not search.cue.has_topic:  # no text says more than another about who spoke, or when
        return {}
    best = nlargest(_READ_CANDIDATES, candidates.values(), key=lambda candidate: candidate.score)
    ids = search.memories.ids_of([candidate.row for candidate in best])
    entries = search.view.get_many(Entry, ids)
    texts = {}
    for id, candidate in zip(ids, best, strict=True):
        if entry := entries.get(id):
            passage = entry.analysis.passages[candidate.passage]
            text = best_sentences(search.cue, entry.text[passage.first : passage.last])
            texts[id] = f"{entry.who}: {text}" if entry.who else text
    return texts


def short_cue(cue: str) -> str:
    return excerpt(cue, _MAX_CUE_CHARS)


def read_votes(cross_encoder: "CrossEncoder", cue: str, texts: dict[str, str]) -> dict[str, float]:
    """The vote for each of the texts, by its id. This is slow, so hold no view meanwhile."""
    logits = np.array(cross_encoder.scores(short_cue(cue), [*texts.values()]))
    votes = _WEIGHT * np.logaddexp(0, logits - _MIN_TELLING_LOGIT)
    return dict(zip(texts, votes.tolist(), strict=True))


def add_votes(search: Search, candidates: Candidates, votes: dict[str, float]) -> None:
    """Add each vote to its memory's score, and to the log odds that the memory answers the cue."""
    for id, vote in votes.items():
        row = search.memories.row(id)
        if row is None or row not in candidates:  # the brain has changed since it was read
            continue
        candidate = candidates[row]
        candidate.votes[VOTE] = vote
        raised = candidate.relevance * math.exp(vote)
        candidate.relevance = raised / (raised + 1 - candidate.relevance)


def best_sentences(cue: Cue, passage: str) -> str:
    """A long passage is cut down to the sentences with most of the cue's terms, in their order."""
    if count_tokens(passage) <= _MAX_TEXT_TOKENS:
        return passage
    weights = dict(zip(cue.terms.tolist(), cue.weights.tolist(), strict=True))
    texts = [passage[first:last] for first, last in sentences(passage)]
    matches = [sum(weights.get(code(term), 0) for term in {*terms(text)}) for text in texts]
    kept, room = {}, _MAX_TEXT_TOKENS
    for position in sorted(range(len(texts)), key=lambda position: -matches[position]):
        kept[position] = truncate_to_tokens(texts[position], room)
        room -= count_tokens(texts[position])
        if room < _MIN_CUT_SENTENCE_TOKENS:
            break
    return " ".join(kept[position] for position in sorted(kept))
