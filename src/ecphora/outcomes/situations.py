"""Find the stored situations that resemble a given one in their words or their meaning.

Situations are compared by "shape": the text with paths, numbers and ids masked, as in "Timeout
after # s" (see `language/shapes.py`). Each shape is stored as one `Situation`.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache

import numpy as np
from msgspec.structs import replace

from ecphora.core import Draft, Engine, View
from ecphora.core.models import can_embed
from ecphora.core.models.base import unit
from ecphora.core.records.base import make_id
from ecphora.language.shapes import distinctive_words, error_codes, shape, shape_terms
from ecphora.outcomes.maths.evidence import closeness
from ecphora.outcomes.records import Situation, StoredAttempt

_MAX_CANDIDATES_BY_MEANING = 96
_MAX_CANDIDATES_BY_WORDS = 48
_MAX_SITUATIONS_PER_TERM = 256
_DIFFERENT_SHAPE_FACTOR = 0.9  # scales closeness, so that the same shape always ranks first
_DIFFERENT_ERROR_FACTOR = 0.6  # scales similarity when error codes differ, as with 404 and 500


def situation_of(text: str) -> Situation:
    """The record for a text's shape, without a vector."""
    shaped = shape(text)
    return Situation(
        id=make_id("situation", shaped.casefold()),
        gist=distinctive_words(shaped),
        labels=tuple(shape_terms(shaped)),
        codes=tuple(sorted(error_codes(shaped))),
    )


def read_situation(engine: Engine, text: str, *, to_store: bool = False) -> Situation:
    """The record for a text's shape, with a vector if an embedder is available.

    The stored record is reused if its vector is from the current model. Nothing is stored here:
    `to_store` says that the caller will store the result.
    """
    situation = situation_of(text)
    with engine.view() as view:
        stored, model = view.get(Situation, situation.id), view.index.model
    if stored and model and stored.model == model.tag:
        return stored
    embedded = (engine.embed_to_store if to_store else engine.embed)([situation.gist])
    if embedded is None:
        return situation
    return replace(situation, model=embedded.model, vector=embedded.embeddings[0].vector.tobytes())


def similar_situations(view: View, situation: Situation) -> dict[str, float]:
    """The closeness (0 to 1) of each related situation, by id, closest first.

    The given situation comes first, with a closeness of 1.
    """
    catalog = view.index.catalog
    situation_count = catalog.count(Situation.prefix)

    @cache
    def rarity(term: str) -> float:
        """Inverse document frequency (Spärck Jones, 1972)."""
        return math.log(1 + (situation_count + 1) / (catalog.count(Situation.prefix, term) + 0.5))

    def weight(terms: Iterable[str]) -> float:
        return math.fsum(map(rarity, terms))

    shared_rarity: dict[str, float] = {}  # by situation id, summed over the shared terms
    for term in situation.labels:
        for id in catalog.ids(Situation.prefix, term, _MAX_SITUATIONS_PER_TERM):
            shared_rarity[id] = shared_rarity.get(id, 0.0) + rarity(term)
    ids = [id for id, _ in Counter(shared_rarity).most_common(_MAX_CANDIDATES_BY_WORDS)]
    if _has_usable_vector(view, situation):
        vector = np.frombuffer(situation.vector, np.int8)
        ids += catalog.nearest(Situation.prefix, vector, _MAX_CANDIDATES_BY_MEANING)
    others = list(view.get_many(Situation, (id for id in ids if id != situation.id)).values())

    terms, situation_weight = set(situation.labels), weight(situation.labels)
    word_cosines, meaning_cosines = np.zeros(len(others)), _cosines(view, situation, others)
    for index, other in enumerate(others):
        if shared_terms := terms.intersection(other.labels):
            word_cosines[index] = weight(shared_terms) / math.sqrt(
                situation_weight * weight(other.labels)
            )
        if situation.codes and other.codes and set(situation.codes).isdisjoint(other.codes):
            word_cosines[index] *= _DIFFERENT_ERROR_FACTOR
            meaning_cosines[index] *= _DIFFERENT_ERROR_FACTOR
    scores = _DIFFERENT_SHAPE_FACTOR * closeness(word_cosines, meaning_cosines)
    ranked = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
    return {situation.id: 1.0} | {others[index].id: float(scores[index]) for index in ranked}


def _cosines(view: View, situation: Situation, others: list[Situation]) -> np.ndarray:
    """The cosine between the situation's vector and each other's; 0 if either is unusable."""
    cosines = np.zeros(len(others))
    usable = [index for index, other in enumerate(others) if _has_usable_vector(view, other)]
    if usable and _has_usable_vector(view, situation):
        packed = b"".join([situation.vector, *(others[index].vector for index in usable)])
        vectors = unit(np.frombuffer(packed, np.int8).reshape(len(usable) + 1, -1))
        cosines[usable] = vectors[1:] @ vectors[0]
    return cosines


def _has_usable_vector(view: View, situation: Situation) -> bool:
    model = view.index.model
    return bool(model and situation.model == model.tag and can_embed(model.name, situation.gist))


def situations_to_keep(draft: Draft, erased: Collection[str]) -> list[Situation]:
    """The situations that must survive the erasure of some attempts, for the caller to store.

    A `Situation` names one attempt as its source, and is erased with it. If an attempt with the
    same shape remains, the situation is returned with that attempt as its new source.
    """
    kept = []
    for id in {attempt.shape for attempt in draft.get_many(StoredAttempt, erased).values()}:
        situation = draft.get(Situation, id)
        attempts = draft.find(StoredAttempt, id, len(erased) + 1)
        remaining = [attempt.id for attempt in attempts if attempt.id not in erased]
        if situation and remaining:
            kept.append(replace(situation, sources=(remaining[0],)))
    return kept
