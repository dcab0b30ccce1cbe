"""The pathways that vote. Each gives named features of the shortlist, which weights.json weighs."""

from collections.abc import Callable

import numpy as np

from ecphora.engine.view import DAY
from ecphora.indexes.arrays import Array
from ecphora.indexes.memories import NO_ROW
from ecphora.recall.completion import completion
from ecphora.recall.search import Search, lookup
from ecphora.recall.shortlist import Shortlist, context_fit, neighbours, speaker_fit
from ecphora.recall.spreading import activation
from ecphora.rules.confidence import confidence
from ecphora.rules.strength import retention

Features = dict[str, Array]

_PLACES = ("before", "after", "two_before", "two_after")
_COMMON = 20_000  # passages; a term in more of them says nothing of an episode


def words(search: Search, found: Shortlist) -> Features:
    return {"words": found.match.words, "coverage": search.coverage(found.held)}


def meaning(search: Search, found: Shortlist) -> Features:
    return {} if search.direction is None else {"meaning": found.match.meaning}


def speaker(search: Search, found: Shortlist) -> Features:
    return {"speaker": speaker_fit(search, found.rows)}


def time(search: Search, found: Shortlist) -> Features:
    features = {"dated_for_when": found.table["dated"] * (search.cue.asks == "when")}
    if search.timely is not None and search.speaks_of is not None:
        features |= {
            "said_then": search.timely[found.rows],
            "about_then": search.speaks_of[found.rows],
        }
    return features


def episode(search: Search, found: Shortlist) -> Features:
    """A turn is often the answer to its neighbour's words, and shares its episode's topic."""
    memories = search.memories
    near = neighbours(search, found.rows)
    rows, places = np.unique(near, return_inverse=True)
    match = search.match(np.maximum(rows, 0))
    is_there = near != NO_ROW
    features = {}
    asked = memories.rows.values["asks"][near[0]] & is_there[0]
    parts = {"words": (match.words, found.match.words)}
    if search.direction is not None:
        parts["meaning"] = (match.meaning, found.match.meaning)
    for name, (theirs, own) in parts.items():
        # A memory with no neighbour stands in for it, so that notes can compete with turns.
        scores = np.where(is_there, theirs[places.reshape(near.shape)], 0.5 * own)
        features |= {f"{name}_{place}": score for place, score in zip(_PLACES, scores, strict=True)}
        features[f"{name}_asked"] = scores[0] * asked
    episodes, member = np.unique(memories.episode.values[found.match.passage], return_inverse=True)
    best_member = np.full(len(episodes), -np.inf)
    np.maximum.at(best_member, member, found.first_pass)
    return features | {
        "episode_best": best_member[member] - best_member.max(),
        "episode_words": _episode_words(search, episodes)[member],
    }


def links(search: Search, found: Shortlist) -> Features:
    """What the memory is about, and the activation that spread to it."""
    unmatched = ~found.held[:, found.first_pass.argmax(), None]
    rest = search.coverage(found.held & unmatched)
    by_subject = np.sqrt(activation(found.spread.by_subject, found.rows))
    by_name = np.sqrt(activation(found.spread.by_name, found.rows))
    alone = ~found.table["in_episode"]
    return {
        "about": lookup(search.about, found.rows),
        "by_subject": by_subject,
        "by_name": by_name,
        "by_name_alone": by_name * alone,
        "by_link": activation(found.spread.by_link, found.rows),
        "rest": rest,
        "rest_reached": rest * np.maximum(by_subject, by_name),
    }


def context(search: Search, found: Shortlist) -> Features:
    return {"context": context_fit(search, found.rows)} if search.cue.context else {}


def form(search: Search, found: Shortlist) -> Features:
    """What makes a turn likely to hold a fact, whatever is asked."""
    table = found.table
    is_turn = table["in_episode"]
    return {
        "length": np.log1p(table["terms"]) - 2.5,
        "passages": np.log(table["passages"]),
        "fresh": np.sqrt(table["fresh"] / np.maximum(table["terms"], 1)) * is_turn,
        "first_person": table["first_person"] * is_turn,
        "both_first_person": table["first_person"] * is_turn * search.cue.first_person,
        "asks": table["asks"],
        "dated": table["dated"] * is_turn,
        "opens": is_turn & (table["before"] == NO_ROW),
    }


def strength(search: Search, found: Shortlist) -> Features:
    """Bounded, so that it settles close calls and never buries what a cue names."""
    table = found.table
    left = retention(table["stability"], (search.cue.now.timestamp() - table["used_at"]) / DAY)
    return {"strength": np.where(table["pinned"], 1.0, left)}


def belief(search: Search, found: Shortlist) -> Features:
    table = found.table
    return {"confidence": np.log(table["confidence"] / confidence()), "trust": table["trust"] - 1}


PATHWAYS: tuple[Callable[[Search, Shortlist], Features], ...] = (
    words,
    meaning,
    completion,
    speaker,
    time,
    episode,
    links,
    context,
    form,
    strength,
    belief,
)


def _episode_words(search: Search, episodes: Array) -> Array:
    """The cue's words in each whole episode, as a share of the best."""
    scores = np.zeros(len(episodes))
    slot = np.zeros(len(search.memories), dtype=np.int32)
    slot[episodes] = np.arange(1, len(episodes) + 1)
    for (passages, _), weight in zip(search.matches, search.cue.weights.tolist(), strict=True):
        if 0 < len(passages) < _COMMON:
            slots = slot[search.memories.episode.values[passages]]
            counts = np.bincount(slots, minlength=len(episodes) + 1)[1:]
            scores += weight * counts / (counts + 1.0)
    return scores / max(scores.max(), 1e-6)
