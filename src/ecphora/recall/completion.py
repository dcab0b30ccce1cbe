"""Pattern completion: how well each token of the cue finds a counterpart in a memory.

This is late interaction (Khattab and Zaharia, 2020) on sign bits.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array
from ecphora.core.records.memories import tokens_key
from ecphora.language.codes import code
from ecphora.language.words import terms
from ecphora.recall.search import Search
from ecphora.recall.shortlist import Shortlist

_MOST_TOKENS = 32  # of a long cue, the rarest
_COUNTERPART = 0.35  # the agreement of bits below which a token has found none


def completion(search: Search, found: Shortlist) -> dict[str, Array]:
    embedding = search.cue.embedding
    if search.direction is None or embedding is None or not embedding.tokens:
        return {}
    weights = _token_weights(search, embedding.words)
    kept = weights.argsort()[-_MOST_TOKENS:]
    wanted = np.frombuffer(embedding.tokens, dtype=np.uint64).reshape(len(weights), -1)[kept]
    similarity = _best_matches(search, found, wanted)
    weights = weights[kept] / weights[kept].sum()
    # A memory that waits for its vectors is taken to match as it does in words.
    is_waiting = ~search.index.vectors.filled.values[found.match.passage]
    similarity[:, is_waiting] = 0.15 + 0.5 * search.coverage(found.held[:, is_waiting])
    own = weights @ similarity
    # A token that nothing matches well should not drown out those that something does.
    relative = np.sqrt(weights) / np.sqrt(weights).sum() / np.maximum(similarity.max(axis=1), 0.1)
    features = {"completion": own, "completion_relative": relative @ similarity}
    # These two are for `knowing`: "Ana's phone number" is not known from "Ana likes tea".
    features["completion_weakest"] = similarity[weights > 0.3 * weights.max()].min(axis=0)
    features["completion_lacking"] = weights @ np.maximum(_COUNTERPART - similarity, 0)
    if not found.table["in_episode"].any():
        return features
    # An answer often leaves unsaid what the turns around it have just said.
    places = found.rows.searchsorted(found.neighbours).clip(max=len(found.rows) - 1)
    places = np.where(found.rows[places] == found.neighbours, places, np.arange(len(found.rows)))
    with_before = np.maximum(similarity, similarity[:, places[0]])
    with_around = np.maximum(with_before, similarity[:, places[1:]].max(axis=1))
    return features | {
        "completion_before": found.of_turns(weights @ with_before - own),
        "completion_around": found.of_turns(weights @ with_around - own),
        "completion_episode": found.of_turns(relative @ found.best_in_episode(similarity)),
    }


def _token_weights(search: Search, words: tuple[str, ...]) -> Array:
    by_term = dict(zip(search.cue.terms.tolist(), search.cue.weights.tolist(), strict=True))
    by_word = {
        word: max((by_term.get(code(term), 0.01) for term in terms(word)), default=0.01)
        for word in words
    }
    return np.array([by_word[word] / words.count(word) ** 0.5 for word in words])


def _best_matches(search: Search, found: Shortlist, wanted: Array) -> Array:
    """For each wanted token and each memory, the best agreement of bits, from -1 to 1."""
    view, width = search.view, wanted.shape[1]
    ids = search.memories.ids_of(found.rows)
    places = (found.match.passage - found.table["first"]).tolist()
    keys = [tokens_key(id, place) for id, place in zip(ids, places, strict=True)]
    stored = view.store.get(view.name, keys)
    bodies = [(stored[key].body or b"") if key in stored else b"" for key in keys]
    bodies = [body if len(body) % (8 * width) == 0 else b"" for body in bodies]  # another model's
    counts = np.array([len(body) for body in bodies]) // (8 * width)
    similarity = np.zeros((len(wanted), len(keys)))
    if counts.any():
        bits = np.frombuffer(b"".join(bodies), dtype=np.uint64).reshape(-1, width).T.copy()
        differing = np.zeros((len(wanted), bits.shape[1]), dtype=np.uint16)
        for word in range(width):
            differing += np.bitwise_count(wanted[:, word, None] ^ bits[word])
        starts = (counts.cumsum() - counts)[counts > 0]
        fewest = np.minimum.reduceat(differing, starts, axis=1)
        similarity[:, counts > 0] = 1 - fewest * (2 / search.index.vectors.size)
    return similarity
