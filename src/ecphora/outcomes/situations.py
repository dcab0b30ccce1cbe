"""Find the known situations that are like a given one, by shape, by words and by meaning.

A situation's shape is its text with paths, numbers and ids masked (`language.shapes`).
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache

import numpy as np
from msgspec.structs import replace

from ecphora.core import Draft, Engine, View
from ecphora.core.models import DEFAULT_MODEL
from ecphora.core.models.base import unit
from ecphora.core.records.base import make_id
from ecphora.language.shapes import distinctive_words, error_codes, shape, shape_terms
from ecphora.outcomes.maths.evidence import closeness
from ecphora.outcomes.records import Situation, StoredAttempt

_NEAREST_BY_MEANING = 96
_NEAREST_BY_WORDS = 48
_MAX_PER_TERM = 256
_MAX_OTHER_SHAPE = 0.9  # a cap on the closeness of another shape, so the same shape ranks first
_OTHER_ERROR = 0.6  # scales the cosines between errors whose codes differ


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
    """The record for a text's shape. The model is called only for a shape that is new."""
    situation = situation_of(text)
    with engine.view() as view:
        known, model = view.get(Situation, situation.id), view.index.model
    if known and model and known.model == model.tag:
        return known
    embedded = (engine.embed_to_store if to_store else engine.embed)([situation.gist])
    if embedded is None:
        return situation
    return replace(situation, model=embedded.model, vector=embedded.embeddings[0].vector.tobytes())


def similar_situations(view: View, situation: Situation) -> dict[str, float]:
    """The closeness of each related situation by id, closest first. The situation itself has 1."""
    catalog = view.index.catalog
    known = catalog.count(Situation.prefix)

    @cache
    def rarity(term: str) -> float:
        """Inverse document frequency (Spärck Jones, 1972)."""
        return math.log(1 + (known + 1) / (catalog.count(Situation.prefix, term) + 0.5))

    def weight(terms: Iterable[str]) -> float:
        return math.fsum(map(rarity, terms))

    votes: dict[str, float] = {}
    for term in situation.labels:
        for id in catalog.ids(Situation.prefix, term, _MAX_PER_TERM):
            votes[id] = votes.get(id, 0.0) + rarity(term)
    ids = [id for id, _ in Counter(votes).most_common(_NEAREST_BY_WORDS)]
    if _has_usable_vector(view, situation):
        vector = np.frombuffer(situation.vector, np.int8)
        ids += catalog.nearest(Situation.prefix, vector, _NEAREST_BY_MEANING)
    others = list(view.get_many(Situation, (id for id in ids if id != situation.id)).values())

    terms, own_weight = set(situation.labels), weight(situation.labels)
    words, meaning = np.zeros(len(others)), _cosines(view, situation, others)
    for place, other in enumerate(others):
        if shared := terms.intersection(other.labels):
            words[place] = weight(shared) / math.sqrt(own_weight * weight(other.labels))
        if situation.codes and other.codes and set(situation.codes).isdisjoint(other.codes):
            words[place] *= _OTHER_ERROR
            meaning[place] *= _OTHER_ERROR
    scores = _MAX_OTHER_SHAPE * closeness(words, meaning)
    ranked = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
    return {situation.id: 1.0} | {others[place].id: float(scores[place]) for place in ranked}


def _cosines(view: View, situation: Situation, others: list[Situation]) -> np.ndarray:
    cosines = np.zeros(len(others))
    places = [place for place, other in enumerate(others) if _has_usable_vector(view, other)]
    if places and _has_usable_vector(view, situation):
        packed = b"".join([situation.vector, *(others[place].vector for place in places)])
        vectors = unit(np.frombuffer(packed, np.int8).reshape(len(places) + 1, -1))
        cosines[places] = vectors[1:] @ vectors[0]
    return cosines


def _has_usable_vector(view: View, situation: Situation) -> bool:
    model = view.index.model
    if model is None or situation.model != model.tag:
        return False
    # The default model reads only English, and finds all texts in another script alike. So use its
    # vector only for a text that is mostly ASCII.
    gist = situation.gist
    return model.name != DEFAULT_MODEL or 2 * len(gist.encode("ascii", "ignore")) > len(gist)


def situations_to_keep(draft: Draft, erased: Collection[str]) -> list[Situation]:
    """The situations whose source attempt is being erased, each with another as its source."""
    kept = []
    for id in {attempt.shape for attempt in draft.get_many(StoredAttempt, erased).values()}:
        situation = draft.get(Situation, id)
        attempts = draft.find(StoredAttempt, id, len(erased) + 1)
        remaining = [attempt.id for attempt in attempts if attempt.id not in erased]
        if situation and remaining:
            kept.append(replace(situation, sources=(remaining[0],)))
    return kept
