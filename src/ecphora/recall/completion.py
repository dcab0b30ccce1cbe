"""The `completion` pathway: how well each token of the cue is matched by some token of a memory.

This is late interaction (Khattab and Zaharia, 2020), with each token's vector kept as sign bits.
The similarity of two tokens runs from -1, if all their bits differ, to 1, if none do.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array
from ecphora.core.records.memories import tokens_key
from ecphora.language.codes import code
from ecphora.language.words import terms
from ecphora.recall.asked_about import only_the_name
from ecphora.recall.search import Search
from ecphora.recall.shortlist import Neighbours, Shortlist

# These constants are hand-set. benchmarks/fit.py fits the weights of the features that depend on
# them, so run it again after changing one.
_MAX_CUE_TOKENS = 32  # a longer cue keeps the tokens with the highest weights
_STOP_WORD_WEIGHT = 0.01  # for a token whose word is not among the cue's search terms
_MIN_MATCHED_SIMILARITY = 0.35  # below this, a token of the cue counts as missing from a memory
_UNRELATED_TO_RELATED = (0.2, _MIN_MATCHED_SIMILARITY)  # similarities, for `only_the_name`
_MIN_KEY_TOKEN_SHARE = 0.3  # a "key token" has more than this share of the highest token weight
_MIN_BEST_SIMILARITY = 0.1  # keeps the division in `completion_relative` away from zero
# A memory that has not been embedded yet has no token bits. Its similarity is estimated as
# base + slope * (the share of the cue's terms that it contains).
_UNEMBEDDED_BASE = 0.15
_UNEMBEDDED_SLOPE = 0.5

_BYTES_PER_UINT64 = 8


def completion(search: Search, shortlist: Shortlist) -> dict[str, Array]:
    """Features from each cue token's best match in a memory.

    - `completion`: the mean similarity of those matches, weighted by each token's rarity.
    - `completion_relative`: like `completion`, but each similarity is divided by that token's best
      in the shortlist. So even a token that no memory matches well helps to rank them.
    - `completion_strongest`, `completion_weakest`: the similarity of the key token that is matched
      best, and of the one that is matched worst.
    - `completion_lacking`: the weighted mean of how far tokens are below `_MIN_MATCHED_SIMILARITY`.
    - `only_name_in_tokens`: see asked_about.py.
    - `completion_loose`: like `completion`, but any match counts in full, so that "violin" is as
      good for "instruments" as the word itself. Only among turns, where it was seen to help.

    Only `knowing` weighs the strongest, the weakest and what is lacking. They show that "Ana likes
    tea" does not answer "Ana's phone number", although one token matches perfectly.
    """
    embedding = search.cue.embedding
    if search.cue_vector is None or embedding is None or not embedding.tokens:
        return {}
    weights = _token_weights(search, embedding.words)
    cue_bits = np.frombuffer(embedding.tokens, dtype=np.uint64).reshape(len(weights), -1)
    heaviest = weights.argsort()[-_MAX_CUE_TOKENS:]
    weights = weights[heaviest] / weights[heaviest].sum()

    similarity = _best_similarities(search, shortlist, cue_bits[heaviest])
    is_unembedded = ~search.index.vectors.filled.values[shortlist.match.passage]
    coverage = search.coverage(shortlist.has_term[:, is_unembedded])
    similarity[:, is_unembedded] = _UNEMBEDDED_BASE + _UNEMBEDDED_SLOPE * coverage

    best_by_token = np.maximum(similarity.max(axis=1), _MIN_BEST_SIMILARITY)
    relative_weights = np.sqrt(weights) / np.sqrt(weights).sum() / best_by_token
    is_key_token = weights > _MIN_KEY_TOKEN_SHARE * weights.max()
    features = {
        "completion": weights @ similarity,
        "completion_relative": relative_weights @ similarity,
        "completion_strongest": similarity[is_key_token].max(axis=0),
        "completion_weakest": similarity[is_key_token].min(axis=0),
        "completion_lacking": weights @ np.maximum(_MIN_MATCHED_SIMILARITY - similarity, 0),
    }
    if search.asked_names:
        is_other = _is_beside_name(search, embedding.words)[heaviest]
        matches = np.interp(similarity[is_other], _UNRELATED_TO_RELATED, (0, 1))
        features["only_name_in_tokens"] = only_the_name(search, matches)
    if shortlist.table["in_episode"].any():
        loose_matches = np.minimum(similarity / _MIN_MATCHED_SIMILARITY, 1)
        features["completion_loose"] = weights @ loose_matches
        features |= _episode_features(shortlist, similarity, weights, relative_weights)
    return features


def _episode_features(
    shortlist: Shortlist, similarity: Array, weights: Array, relative_weights: Array
) -> dict[str, Array]:
    """Match the cue's tokens in nearby turns too: "To Lisbon" gains from "Where did you go?".

    - `completion_before`: what `completion` gains from the turn before.
    - `completion_around`: what `completion` gains from the two turns on each side.
    - `completion_episode`: `completion_relative` of the episode's shortlisted turns together.
    """
    positions = _neighbour_positions(shortlist)
    alone = weights @ similarity
    with_before = np.maximum(similarity, similarity[:, positions.before])
    others = [positions.after, positions.two_before, positions.two_after]
    with_around = np.maximum(with_before, similarity[:, others].max(axis=1))
    features = {
        "completion_before": weights @ with_before - alone,
        "completion_around": weights @ with_around - alone,
        "completion_episode": relative_weights @ shortlist.best_in_episode(similarity),
    }
    return {name: shortlist.fill_in_notes(feature) for name, feature in features.items()}


def _neighbour_positions(shortlist: Shortlist) -> Neighbours:
    """Where each memory's neighbours are in the shortlist.

    If a neighbour is not shortlisted, the memory's own position is given, which adds nothing.
    """
    rows, neighbour_rows = shortlist.rows, np.array(shortlist.neighbours)
    positions = rows.searchsorted(neighbour_rows).clip(max=len(rows) - 1)
    is_shortlisted = rows[positions] == neighbour_rows
    return Neighbours(*np.where(is_shortlisted, positions, np.arange(len(rows))))


def _token_weights(search: Search, words: tuple[str, ...]) -> Array:
    """A weight for each token of the cue. `words` holds the word that each token is part of."""
    term_weights = dict(zip(search.cue.terms.tolist(), search.cue.weights.tolist(), strict=True))
    weights = []
    for word in words:
        weights_of_terms = (term_weights.get(code(term), _STOP_WORD_WEIGHT) for term in terms(word))
        word_weight = max(weights_of_terms, default=_STOP_WORD_WEIGHT)
        # Without this, a word that is split into four tokens would count four times.
        weights.append(word_weight / words.count(word) ** 0.5)
    return np.array(weights)


def _is_beside_name(search: Search, words: tuple[str, ...]) -> Array:
    """For each token of the cue, whether its word is a term outside the names asked about."""
    other_terms = set(search.cue.terms[~search.is_asked_name].tolist())
    return np.array([not other_terms.isdisjoint(map(code, terms(word))) for word in words])


def _best_similarities(search: Search, shortlist: Shortlist, cue_bits: Array) -> Array:
    """For each cue token (first axis) and memory (second), the best similarity of their tokens."""
    uint64s_per_token = cue_bits.shape[1]
    bytes_per_token = _BYTES_PER_UINT64 * uint64s_per_token
    stored_bits = _read_token_bits(search, shortlist, bytes_per_token)
    token_counts = np.array([len(bits) for bits in stored_bits]) // bytes_per_token
    has_tokens = token_counts > 0
    similarity = np.zeros((len(cue_bits), len(stored_bits)))
    if not has_tokens.any():
        return similarity
    # The tokens of all the memories go in one array, to be compared 64 bits at a time.
    memory_bits = np.frombuffer(b"".join(stored_bits), dtype=np.uint64)
    memory_bits = memory_bits.reshape(-1, uint64s_per_token).T.copy()
    distances = np.zeros((len(cue_bits), memory_bits.shape[1]), dtype=np.uint16)
    for part in range(uint64s_per_token):
        distances += np.bitwise_count(cue_bits[:, part, None] ^ memory_bits[part])
    first_tokens = (token_counts.cumsum() - token_counts)[has_tokens]
    least_distances = np.minimum.reduceat(distances, first_tokens, axis=1)
    similarity[:, has_tokens] = 1 - least_distances * (2 / search.index.vectors.size)
    return similarity


def _read_token_bits(search: Search, shortlist: Shortlist, bytes_per_token: int) -> list[bytes]:
    """The stored token bits of each memory's best passage, or b"" if it has none."""
    ids = search.memories.ids_of(shortlist.rows)
    passages = shortlist.passage_in_memory.tolist()
    keys = [tokens_key(id, passage) for id, passage in zip(ids, passages, strict=True)]
    records = search.view.store.get(search.view.name, keys)
    bodies = [(records[key].body or b"") if key in records else b"" for key in keys]
    # Bits that don't divide into whole tokens were written by another model.
    return [body if len(body) % bytes_per_token == 0 else b"" for body in bodies]
