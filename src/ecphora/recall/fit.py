"""The `fit` verb: score how well given texts match a cue, from 0 to 1. No memories are read."""

from collections.abc import Iterable

from ecphora import checks
from ecphora.core import Engine
from ecphora.core.models import can_embed
from ecphora.core.models.base import unit
from ecphora.errors import InputError
from ecphora.language.words import search_terms

# The weights are hand-set, and checked by tests/recall/test_fit.py and tests/tiers.
# Shared terms raise a score. With all the cue's terms, a similarity of 0.6 goes halfway to 1: 0.8.
_SHARED_TERMS_WEIGHT = 0.5
# The model gives unrelated sentences a cosine near zero, but unrelated single words a higher one.
# So if the cue and the text are both very short, a cosine up to this value counts as no match.
_SHORT_TEXT_BASELINE_COSINE = 0.25
_MAX_SHORT_TEXT_WORDS = 2

_MAX_EMBEDDED_CHARS = 2000  # from the start of each text


def fit(engine: Engine, cue: str, texts: Iterable[str]) -> list[float]:
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise InputError(f"The texts must be a list of strings, not {type(texts).__name__}.")
    checked_texts = [checks.text(text) for text in texts]
    checked_cue = checks.cue(cue)
    if not checked_texts:
        return []
    cue_terms = set(search_terms(checked_cue))
    term_shares = [_share_of_terms(cue_terms, text) for text in checked_texts]
    # `engine.embed` would give nothing for an empty brain, which has not recorded a model yet.
    beginnings = [text[:_MAX_EMBEDDED_CHARS] for text in (checked_cue, *checked_texts)]
    model = engine.model()
    embedder = engine.embedder.for_model(model)
    embeddings = engine.embedder.embed(beginnings, model)
    if embedder is None or embeddings is None or not can_embed(embedder.name, checked_cue):
        return term_shares
    cue_vector, *text_vectors = (unit(embedding.vector) for embedding in embeddings)
    fits = []
    for text, vector, term_share in zip(checked_texts, text_vectors, term_shares, strict=True):
        cosine = float(cue_vector @ vector) if can_embed(embedder.name, text) else 0.0
        meaning = _similarity_in_meaning(cue, text, cosine)
        fits.append(meaning + (1 - meaning) * _SHARED_TERMS_WEIGHT * term_share)
    return fits


def _share_of_terms(cue_terms: set[str], text: str) -> float:
    return len(cue_terms.intersection(search_terms(text))) / (len(cue_terms) or 1)


def _similarity_in_meaning(cue: str, text: str, cosine: float) -> float:
    """The cosine, rescaled to run from 0 for unrelated texts to 1."""
    are_both_short = max(len(cue.split()), len(text.split())) <= _MAX_SHORT_TEXT_WORDS
    baseline = _SHORT_TEXT_BASELINE_COSINE if are_both_short else 0.0
    similarity = (cosine - baseline) / (1 - baseline)
    return min(max(similarity, 0.0), 1.0)
