"""How well any texts fit a cue, on a scale that does not depend on what else the brain holds."""

from collections.abc import Iterable

from ecphora import checks
from ecphora.core import Engine
from ecphora.core.models.base import unit
from ecphora.errors import InputError
from ecphora.language.words import search_terms

_WORDS = 0.5  # holding every word of the cue closes this much of the gap that meaning leaves
# To a sentence model, any two lone words are somewhat alike. Unrelated sentences are not.
_FEW_WORDS, _CHANCE = 2, 0.25
_OPENING = 2000  # characters of a text that the model reads


def fit(engine: Engine, cue: str, texts: Iterable[str]) -> list[float]:
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise InputError(f"The texts must be a list of strings, not {type(texts).__name__}.")
    given = [checks.text(text) for text in texts]
    wanted = set(search_terms(checks.cue(cue)))
    shares = [len(wanted.intersection(search_terms(text))) / (len(wanted) or 1) for text in given]
    # The brain's model, or for a brain that has none yet, the one that it would take on.
    openings = [text[:_OPENING] for text in (checks.cue(cue), *given)]
    embeddings = engine.embedder.embed(openings, engine.model()) if given else None
    if embeddings is None:
        return shares
    asked, *others = (unit(embedding.vector) for embedding in embeddings)
    fits = []
    for text, other, share in zip(given, others, shares, strict=True):
        chance = _CHANCE if max(len(cue.split()), len(text.split())) <= _FEW_WORDS else 0.0
        meaning = min(max((float(asked @ other) - chance) / (1 - chance), 0.0), 1.0)
        fits.append(meaning + (1 - meaning) * _WORDS * share)
    return fits
