"""Score a shortlist: each pathway's features, times their weights, is its vote."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ecphora.indexes.arrays import Array
from ecphora.recall.pathways import PATHWAYS, Features
from ecphora.recall.search import Search
from ecphora.recall.shortlist import Shortlist

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Ranking:
    features: Features
    votes: dict[str, Array]  # by pathway
    scores: Array


@cache
def weights() -> dict[str, dict[str, dict[str, float]]]:
    """By purpose, then by profile, then by feature. benchmarks/fit.py writes the file."""
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def profile(features: Features) -> str:
    """Which weights apply: that depends on what the embedder, if any, gives."""
    return "tokens" if "completion" in features else "vectors" if "meaning" in features else "words"


def rank(search: Search, found: Shortlist) -> Ranking:
    by_pathway = {pathway.__name__: pathway(search, found) for pathway in PATHWAYS}
    features = {name: value for group in by_pathway.values() for name, value in group.items()}
    worth = weights()["ranking"][profile(features)]
    votes = {
        pathway: np.dot([worth.get(name, 0.0) for name in group], np.array([*group.values()]))
        for pathway, group in by_pathway.items()
        if group
    }
    return Ranking(features, votes, np.sum([*votes.values()], axis=0))
