"""Estimate "knowing": the chance that the brain contains the answer to a cue.

It is a logistic regression, whose weights benchmarks/fit.py writes to weights.json. Its inputs are
absolute measures of match and never ranks, because some memory ranks first for any cue at all.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array, top_k_positive
from ecphora.recall.first_pass import gather_rows
from ecphora.recall.pathways import FULL_COVERAGE, Features
from ecphora.recall.ranking import TextMix, feature_weights, text_mix_of, weights_for
from ecphora.recall.results import Verdict
from ecphora.recall.search import Search

# The constants of this module are hand-set. tests/recall/test_recall.py checks the verdicts, and
# benchmarks/recall.py and benchmarks/buried.py measure how well it detects unanswerable cues.
MIN_KNOWN = 0.6  # the minimum knowing for the verdict "known"
MIN_PARTIAL = 0.3  # the minimum for the verdict "partial"
JUDGED_HITS = 5  # the knowing of a recall is the highest relevance among this many best hits

_INPUTS_FROM_PATHWAYS = (
    "coverage",
    "meaning",
    "completion",
    "completion_around",
    "completion_weakest",
    "completion_lacking",
    "speaker",
)
_TOP_MATCHES = 20  # how many of the best matches the inputs "rivals" and "crowd" average over
_UNRELATED_COMPLETION = 0.12  # the `completion` assumed for a memory on an unrelated topic
# The number of memories is clipped to the range of the brains that the weights were fitted on.
_SMALL_BRAIN, _LARGE_BRAIN, _HUGE_BRAIN = 10, 1000, 100_000

# These two are for a cue with no topic, such as "What did Noor say on Tuesday?".
_NO_TOPIC_RELEVANCE = 0.9  # the relevance of a memory from the right speaker and period
_NO_TOPIC_PERIOD_EXPONENT = 4  # makes a memory that only partly matches the period count little

_WORDS_ONLY_PASSAGES = 8  # how many of the best matches `knowing_from_words` looks at


def verdict_for(knowing: float) -> Verdict:
    if knowing >= MIN_KNOWN:
        return "known"
    return "partial" if knowing >= MIN_PARTIAL else "unknown"


def knowing_inputs(search: Search, features: Features) -> Features:
    """The regression's inputs for each memory: `_INPUTS_FROM_PATHWAYS`, and those listed below.

    - `rivals`: the mean `completion` of the runners-up to the best memory. The more memories
      there are to choose from, the better the best match will be by chance.
    - `crowd`: the mean match of the best memories, times log(memory count / `_LARGE_BRAIN`), or 0
      in a smaller brain. In a huge brain, many equally good matches are likely to be accidental.
    - `then`: how well the memory matches the cue's period; 1 if the cue has no period.
    - `familiar`: the share of the cue's terms that occur anywhere in the brain.
    - `size`: the log of the number of memories.
    - `bias`: 1, for the intercept.
    """
    inputs = {name: features[name] for name in _INPUTS_FROM_PATHWAYS if name in features}
    ones = np.ones(len(features["coverage"]))  # multiplying by it copies a value to every memory
    if "completion" in features:
        runners_up = np.sort(features["completion"])[-_TOP_MATCHES:-1]
        missing_count = _TOP_MATCHES - 1 - len(runners_up)  # in a brain of very few memories
        total = runners_up.sum() + _UNRELATED_COMPLETION * missing_count
        inputs["rivals"] = ones * total / _TOP_MATCHES
    memory_count = len(search.memories)
    crowding = np.log(min(max(memory_count, _LARGE_BRAIN), _HUGE_BRAIN) / _LARGE_BRAIN)
    best_matches = np.sort(features.get("meaning", features["coverage"]))[-_TOP_MATCHES:]
    return inputs | {
        "crowd": ones * crowding * best_matches.mean(),
        "then": np.maximum(features.get("said_then", ones), features.get("about_then", ones)),
        "familiar": ones * search.coverage(search.cue.passage_counts > 0),
        "size": ones * np.log(min(max(memory_count, _SMALL_BRAIN), _LARGE_BRAIN)),
        "bias": ones,
    }


def relevance(search: Search, features: Features, text_mix: TextMix) -> Array:
    """For each memory, the chance that the cue is answerable if that memory is its best match."""
    inputs = knowing_inputs(search, features)
    if not search.cue.has_topic:
        # "What did Noor say on Tuesday?" is answered by anything that she said that day.
        is_right_speaker = inputs.get("speaker", 0) == 0  # another speaker's memory has -1
        period_match = inputs["then"] ** _NO_TOPIC_PERIOD_EXPONENT
        return np.asarray(_NO_TOPIC_RELEVANCE * period_match * is_right_speaker)
    weights = feature_weights(weights_for("knowing", search, features), inputs, text_mix)
    log_odds = weights @ np.array([*inputs.values()])
    chance = 1 / (1 + np.exp(-log_odds))
    # A memory that contains every term of the cue is always "known", because a model's similarity
    # means little for an identifier, or for a writing system that the model was not trained on.
    has_every_term = features["coverage"] > FULL_COVERAGE
    return np.asarray(np.maximum(chance, MIN_KNOWN * has_every_term))


def knowing_from_words(search: Search) -> float:
    """A quick estimate of knowing, with no embedding and no ranking."""
    memories = search.memories
    if search.cue.has_topic:
        passages = top_k_positive(search.allowed_word_scores, _WORDS_ONLY_PASSAGES)
    else:
        passages = search.first_passages(gather_rows(search, _WORDS_ONLY_PASSAGES))
    if not len(passages):
        return 0.0
    rows = memories.owner.values[passages]
    features = {
        "coverage": search.coverage(search.has_terms(passages)),
        "speaker": search.speaker_penalty(rows),
    }
    if (period := search.period_match) is not None:
        features |= {"said_then": period.said_then[rows], "about_then": period.about_then[rows]}
    return float(relevance(search, features, text_mix_of(memories.rows.values[rows])).max())
