"""Estimate "knowing": the chance that the brain contains the answer to a cue.

It is a logistic regression, whose weights benchmarks/fit.py writes to weights.json. Its inputs are
absolute measures of match and never ranks, because some memory ranks first for any cue at all.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array, top_k_positive
from ecphora.recall.asked_about import about_another, only_the_name
from ecphora.recall.first_pass import gather_rows
from ecphora.recall.pathways import FULL_COVERAGE, Features, speaker_features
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
    "completion_strongest",
    "completion_weakest",
    "completion_lacking",
    "speaker",
    "about_another",
    "speaks_of_self",
    "only_asks",
)
# A speaker's name is embedded with each of their turns, so a cue that has the name is close in
# meaning to them all. For such a cue these count once more, and are given a second weight.
_INPUTS_IF_SPEAKER = (
    "bias",
    "coverage",
    "meaning",
    "completion",
    "completion_strongest",
    "rivals_meaning",
)
_TOP_MATCHES = 20  # how many of the best matches the inputs "rivals" and "crowd" average over
_CLOSE_RIVALS = 5  # the same, for "rivals_meaning"
_UNRELATED_COMPLETION = 0.12  # the `completion` assumed for a memory on an unrelated topic
# The number of memories is clipped to the range of the brains that the weights were fitted on.
_SMALL_BRAIN, _LARGE_BRAIN, _HUGE_BRAIN = 10, 1000, 100_000

# These are for `_other_speakers_lead`.
_OWN_MATTER_BONUS = 0.1  # added for a turn in the first person, and taken away for a question
_FULL_LEAD = 0.25
_COVERAGE_AS_COMPLETION = 0.5  # without token vectors, this share of `coverage` stands in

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
    - `rivals_meaning`: the mean `meaning` of the first few runners-up. If it is as high as the best
      memory's, they only share a subject with the cue, and none stands out as its answer.
    - `crowding`: from 0 in a brain of up to `_LARGE_BRAIN` memories to 1 in a huge one, where words
      in common, and many equally good matches, are likely to be accidental.
    - `crowd`, `crowded_coverage`, `crowded_meaning`: `crowding` times the mean match of the best
      memories, and times the memory's own `coverage` and `meaning`.
    - `other_speakers_lead`: see `_other_speakers_lead`.
    - `only_name`: see `asked_about.only_the_name`. Tokens judge it, or else words.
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
    crowding = float(
        np.interp(np.log1p(memory_count), np.log1p([_LARGE_BRAIN, _HUGE_BRAIN]), (0, 1))
    )
    best_matches = np.sort(features.get("meaning", features["coverage"]))[-_TOP_MATCHES:]
    if "meaning" in features:
        inputs["rivals_meaning"] = (
            ones * best_matches[-_CLOSE_RIVALS - 1 : -1].sum() / _CLOSE_RIVALS
        )
        inputs["crowded_meaning"] = crowding * features["meaning"]
    inputs |= {
        "only_name": features.get("only_name_in_tokens", features["only_name_in_words"]),
        "crowding": ones * crowding,
        "crowd": ones * crowding * best_matches.mean(),
        "crowded_coverage": crowding * features["coverage"],
        "then": np.maximum(features.get("said_then", ones), features.get("about_then", ones)),
        "familiar": ones * search.coverage(search.cue.passage_counts > 0),
        "size": ones * np.log(min(max(memory_count, _SMALL_BRAIN), _LARGE_BRAIN)),
        "bias": ones,
    }
    if "completion_around" in inputs:
        # A name in one turn and a matter in the next need not belong together.
        is_whole = ~inputs["about_another"] * (1 - inputs["only_name"])
        inputs["completion_around"] = inputs["completion_around"] * is_whole
    if search.cue.speakers:
        inputs["other_speakers_lead"] = ones * _other_speakers_lead(features)
        counted_again = (name for name in _INPUTS_IF_SPEAKER if name in inputs)
        inputs |= {f"{name}_if_speaker": inputs[name] for name in counted_again}
    return inputs


def _other_speakers_lead(features: Features) -> float:
    """From 0 to 1, how much better another person's own matter matches than the named speaker's.

    If Ben told of his race and Ana cheered him on, her turns match "When was Ana's race?" too. That
    his match better shows whose race it was.
    """
    is_named = features["speaker"] == 0
    tells_of_another = features["about_another"] & ~features["asks"]
    is_others_own = features["by_another"] & (features["speaks_of_self"] | tells_of_another)
    if not is_named.any() or not is_others_own.any():
        return 0.0
    match = features.get("completion", _COVERAGE_AS_COMPLETION * features["coverage"])
    match = match + _OWN_MATTER_BONUS * (1.0 * features["speaks_of_self"] - features["asks"])
    lead = match[is_others_own].max() - match[is_named].max()
    return float(min(max(lead / _FULL_LEAD, 0), 1))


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
    has_every_term = features["coverage"] > FULL_COVERAGE
    if not has_every_term.any():
        return np.asarray(chance)
    return np.asarray(np.maximum(chance, _least_with_every_term(search, features) * has_every_term))


def _least_with_every_term(search: Search, features: Features) -> float:
    """The least relevance of a memory that contains every term of the cue.

    It is "known", because a model's similarity means little for an identifier, or for a writing
    system that the model was not trained on. But in a large brain some memory has any few ordinary
    words, so for those the model decides.
    """
    is_large = len(search.memories) > _LARGE_BRAIN
    if is_large and "completion" in features and not search.is_rare_term().any():
        return MIN_PARTIAL
    return MIN_KNOWN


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
    table, has_term = memories.rows.values[rows], search.has_terms(passages)
    features = speaker_features(search, rows, table) | {
        "coverage": search.coverage(has_term),
        "only_name_in_words": only_the_name(search, has_term[~search.is_asked_name]),
        "asks": table["asks"],
        "about_another": about_another(search, rows, passages),
    }
    if (period := search.period_match) is not None:
        features |= {"said_then": period.said_then[rows], "about_then": period.about_then[rows]}
    return float(relevance(search, features, text_mix_of(table)).max())
