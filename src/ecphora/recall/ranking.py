"""Score a shortlist. A pathway's vote is the weighted sum of its features; the votes add up."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecphora.core.indexes.arrays import Array
from ecphora.core.models.catalogue import MULTILINGUAL_MODEL
from ecphora.recall.breadth import BROAD_FEATURES, broad_name, repeat_penalty
from ecphora.recall.paraphrase import PARAPHRASE_WEIGHTS, paraphrase_share
from ecphora.recall.pathways import MAX_COUNTED_PASSAGES, PATHWAYS, Features
from ecphora.recall.search import Search
from ecphora.recall.shortlist import Shortlist

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# From benchmarks/fit_multilingual.py: where that model's weights differ from the profile "tokens".
MULTILINGUAL_WEIGHTS_FILE = Path(__file__).with_name("multilingual.json")

# By feature name: a weight for each kind of text, in the order of the fields of `TextMix`.
Weights = dict[str, list[float]]

# Both are hand-set. benchmarks/recall.py measures their effect.
# If the turns' mean log(passage count) reaches this, they all count as `TextMix.long_messages`.
_LONG_MESSAGE_LOG_PASSAGES = 0.5
_MAX_GAP_BELOW_BEST = 0.1  # in score; see `add_links_vote`


class TextMix(NamedTuple):
    """The share of each kind of text in a set of memories. The shares add up to 1.

    Each kind needs its own weights: a short turn depends on its neighbours for its sense, and a
    long message matches many cues just by being long. The weights are mixed in these shares once
    for a whole shortlist, and not for each memory, so that all its scores are comparable.
    """

    notes: float  # memories that are in no episode
    chat: float  # short turns
    long_messages: float  # turns of several passages


@dataclass(frozen=True)
class Ranking:
    """Each array has a value for each memory of the shortlist."""

    features: Features
    text_mix: TextMix
    votes: dict[str, Array]  # by pathway
    scores: Array


@cache
def load_weights() -> dict[str, dict[str, Weights]]:
    """The weights from benchmarks/fit.py, keyed by "ranking" or "knowing", then `profile_of`."""
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


@cache
def _multilingual_weights(purpose: str) -> Weights:
    differences = json.loads(MULTILINGUAL_WEIGHTS_FILE.read_text(encoding="utf-8"))
    return load_weights()[purpose]["tokens"] | dict(differences[purpose])


def weights_for(purpose: str, search: Search, features: Features) -> Weights:
    """The weights of "ranking" or of "knowing" that suit the brain's embedder."""
    profile, model = profile_of(features), search.index.model
    if profile == "tokens" and model is not None and model.name == MULTILINGUAL_MODEL:
        return _multilingual_weights(purpose)
    return load_weights()[purpose][profile]


def profile_of(features: Features) -> str:
    """The name of the set of weights to use, which depends on what the embedder provides."""
    if "completion" in features:
        return "tokens"  # a vector for each token, as well as for each text
    if "meaning" in features:
        return "vectors"  # only a vector for each text
    return "words"  # no embedder


def text_mix_of(table: Array) -> TextMix:
    """The mix of kinds of text in `table`, which is a selection of rows of `Memories.rows`."""
    is_turn = table["in_episode"]
    turn_share = is_turn.mean()
    if not turn_share:
        return TextMix(notes=1.0, chat=0.0, long_messages=0.0)
    mean_log_passages = np.log(table["passages"][is_turn].clip(max=MAX_COUNTED_PASSAGES)).mean()
    long_share = min(mean_log_passages / _LONG_MESSAGE_LOG_PASSAGES, 1)
    return TextMix(
        notes=1 - turn_share,
        chat=turn_share * (1 - long_share),
        long_messages=turn_share * long_share,
    )


def feature_weights(weights: Weights, features: Features, text_mix: TextMix) -> Array:
    """One weight for each of the features, in their order; zero for one that `weights` lacks."""
    by_kind_of_text = np.array([weights.get(name, (0, 0, 0)) for name in features])
    return np.asarray(by_kind_of_text @ np.array(text_mix))


def rank(search: Search, shortlist: Shortlist) -> Ranking:
    features: Features = {}
    first_features: dict[str, int] = {}  # by pathway: the position of its first feature
    for pathway in PATHWAYS:
        if pathway_features := pathway(search, shortlist):
            first_features[pathway.__name__] = len(features)
            features |= pathway_features
            if shortlist.is_broad:
                counted_again = (name for name in BROAD_FEATURES if name in pathway_features)
                features |= {broad_name(name): features[name] for name in counted_again}
    text_mix = text_mix_of(shortlist.table)
    weights = feature_weights(weights_for("ranking", search, features), features, text_mix)
    if share := paraphrase_share(search, shortlist, features):
        for_paraphrase = map(PARAPHRASE_WEIGHTS.get, features, weights)
        weights += share * (np.fromiter(for_paraphrase, float) - weights)
    weighted_features = np.array([*features.values()]) * weights[:, None]
    sums_by_pathway = np.add.reduceat(weighted_features, [*first_features.values()])
    votes = dict(zip(first_features, sums_by_pathway, strict=True))
    direct_scores = weighted_features.sum(axis=0) - votes["links"]
    scores = add_links_vote(direct_scores, votes["links"])
    votes["links"] = scores - direct_scores  # as capped, so that the votes add up to the score
    if shortlist.is_broad and "episode" in votes:
        penalty = repeat_penalty(scores, shortlist.episodes)
        votes["episode"] -= penalty
        scores -= penalty
    return Ranking(features, text_mix, votes, scores)


def add_links_vote(direct_scores: Array, links_vote: Array) -> Array:
    """Add the vote of `links` to the sum of the other votes, but keep the best direct match first.

    The best direct match is the memory that scores highest without `links`. A memory that would
    overtake it is put just below it instead. A higher uncapped score gives a smaller gap, so the
    capped memories keep their order.
    """
    uncapped = direct_scores + links_vote
    best_direct = direct_scores.max()
    gap = _MAX_GAP_BELOW_BEST / (1 + np.abs(uncapped - best_direct))
    cap = np.maximum(direct_scores, best_direct - gap)
    return np.asarray(np.minimum(uncapped, cap))
