"""Score a shortlist: each pathway's features, times their weights, is its vote."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ecphora.core.indexes.arrays import Array
from ecphora.recall.pathways import PATHWAYS, Features
from ecphora.recall.search import Search
from ecphora.recall.shortlist import Shortlist

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


_FULLY_WORDY = 0.5  # the mean log of the passages in a turn


@dataclass(frozen=True)
class Ranking:
    features: Features
    blend: Array
    votes: dict[str, Array]  # by pathway
    scores: Array


@cache
def weights() -> dict[str, Any]:
    """From benchmarks/fit.py. A feature has three weights: for notes, chat and long messages."""
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def profile(features: Features) -> str:
    """Which weights apply: that depends on what the embedder, if any, gives."""
    return "tokens" if "completion" in features else "vectors" if "meaning" in features else "words"


def blend_of(table: Array) -> Array:
    """How far some rows of the index are notes, chat and long messages.

    They reward different things: a short turn leans on its neighbours, and a long one collects
    matches by its bulk. One blend serves the whole list, so that all scores stay comparable.
    """
    is_turn = table["in_episode"]
    if not (turns := is_turn.mean()):
        return np.array([1.0, 0.0, 0.0])
    wordy = min(np.log(table["passages"][is_turn].clip(max=8)).mean() / _FULLY_WORDY, 1)
    return np.array([1 - turns, turns * (1 - wordy), turns * wordy])


def blended(known: dict[str, list[float]], features: Features, blend: Array) -> Array:
    """A weight for each of the features."""
    return np.asarray(np.array([known.get(name, (0, 0, 0)) for name in features]) @ blend)


def rank(search: Search, found: Shortlist) -> Ranking:
    by_pathway = {pathway.__name__: pathway(search, found) for pathway in PATHWAYS}
    by_pathway = {pathway: group for pathway, group in by_pathway.items() if group}
    features = {name: value for group in by_pathway.values() for name, value in group.items()}
    blend = blend_of(found.table)
    worth = blended(weights()["ranking"][profile(features)], features, blend)
    weighed = np.array([*features.values()]) * worth[:, None]
    starts = np.cumsum([0, *map(len, by_pathway.values())])[:-1]
    votes = dict(zip(by_pathway, np.add.reduceat(weighed, starts), strict=True))
    direct = weighed.sum(axis=0) - votes["links"]
    scores = behind_the_best(direct, votes["links"])
    return Ranking(features, blend, votes | {"links": scores - direct}, scores)


def behind_the_best(direct: Array, spread: Array) -> Array:
    """Scores with what spread to them. A reminder never beats the best direct match."""
    excess = direct + spread - direct.max()
    capped = np.maximum(direct, direct.max() - 0.1 / (1 + np.abs(excess)))
    return np.asarray(np.minimum(direct + spread, capped))
