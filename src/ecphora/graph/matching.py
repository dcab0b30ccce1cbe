"""Score whether a target and an effect tell of the same event.

The target is the event to be explained, and the effect is an event that some memory explains. For
the question "why did Marta quit?" and the memory "Marta resigned because of the pay freeze", the
target is "Marta quit" and the effect is "Marta resigned". When `why` follows a trail further back,
the target is the cause that it has just found: "the pay freeze".

Clauses are compared by their gists. In a gist, `words` are the stems of the key words, which are of
two sorts. Event words say what happened, and are grouped in `families` of near synonyms ("quit",
"resign", "leave"). All the other words are `topic_words`, and say who or what it happened to
("Marta").

The weights here are hand-set, not fitted. tests/graph/test_why_wordings.py checks them, and lists
pairs of clauses that must or must not match.
"""

from collections.abc import Set
from dataclasses import dataclass

from ecphora.graph.embeddings import EmbeddingCache
from ecphora.graph.targets import Effect, Target
from ecphora.language.gists import (
    Gist,
    are_incompatible,
    coverage,
    gist,
    name_different_events,
    word_match_score,
)
from ecphora.language.grammar import pattern
from ecphora.language.subjects import is_about_someone_else
from ecphora.language.trouble import TROUBLE
from ecphora.language.words import tokens

MIN_MATCH_SCORE = 0.56

# Word overlap. A word of the target counts 1 if it is in the effect. If it is only in the effect's
# context (the text just before the effect), it counts as one of these weights.
_CONTEXT_WEIGHT_IF_DEPENDENT = 0.9  # "bike", in "Sam had a bike. He sold it because ..."
_CONTEXT_WEIGHT_FOR_QUESTION = 0.6  # "Android", in "Android build. The tests failed because ..."
_CONTEXT_WEIGHT_FOR_CAUSE = 0.3  # lower, because a wrong match here spoils the rest of the trail
# Event words count only this much when no topic word matches: "the backup failed" and "the deploy
# failed" share "failed", but are different events.
_EVENT_WEIGHT_IF_THINGS_DIFFER = 0.5
# When the target is a cause, two shares are averaged: the target's words found in the effect, and
# the reverse. The higher share weighs more, so that "the clock drift" matches "the clock drift on
# the CI runners".
_BETTER_DIRECTION_WEIGHT = 0.6
_WORSE_DIRECTION_WEIGHT = 0.4

# Meaning, which is the cosine of the two clauses' embeddings.
_COSINE_PER_SHARED_WORDS = 0.9  # estimated cosine = this * the share of words in common
_SURE_ESTIMATE = 0.8  # skip embedding if the estimated cosine is above this
_HOPELESS_PENALTY_MARGIN = 0.1  # skip it too if the penalty exceeds the word overlap by this much
_MAX_BELOW_COSINE = 0.12  # a low word overlap can pull a score at most this far below the cosine
_MAX_ABOVE_COSINE = 0.25  # a high word overlap can lift a score at most this far above the cosine
# A score within this of `MIN_MATCH_SCORE`, or above, is adjusted for unshared words.
_NEAR_MISS = 0.1
# Unshared words raise the score if their cosine is above this, and lower it if below.
_NEUTRAL_WORD_COSINE = 0.35
_MAX_UNSHARED_WORDS_ADJUSTMENT = 0.3

# Penalties. Each example gives the target, then the effect.
_DIFFERENT_EVENT_PENALTY = 0.1  # "the release was delayed", "the release was reverted"
_UNASKED_EVENT_PENALTY = 0.12  # "the upgrade", "the upgrade failed"
_OTHER_NAME_PENALTY = 0.3  # "Ana moved to Lisbon", "Priya moved to Lisbon"
_SUBSTITUTED_NAME_PENALTY = 0.25  # "we chose adyen", "we chose Stripe"
_MISSING_NAME_PENALTY = 0.08  # "the parser was rewritten in Rust", "the parser was rewritten"
_NO_TROUBLE_PENALTY = 0.06  # "the printer is offline", "the printer arrived"
_OTHER_TROUBLE_BONUS = 0.08  # "the backup didn't run", "the backup failed"


@dataclass(frozen=True, kw_only=True)
class _Comparison:
    """How the words of a target and an effect line up."""

    target: Target
    effect: Effect
    target_gist: Gist  # the target's own gist, or that of an alias if it fits the effect better
    overlap: float  # see `_word_overlap`
    missing_words: set[str]  # stems of the target that the effect and its context both lack
    extra_words: set[str]  # stems of the effect that the target lacks


def word_score(target: Target, effect: Effect) -> float:
    """A cheap score from 0 to 1, by shared words alone. It shortlists effects for `match_score`."""
    if are_about_different_people(target, effect):
        return 0.0
    return max(_word_overlap(wording, effect, target.is_question) for wording in target.all_gists)


def match_score(target: Target, effect: Effect, embeddings: EmbeddingCache) -> float:
    """Roughly from 0 to 1: half for shared words and half for meaning, less any penalties.

    Clauses that contradict each other ("prices rose", "prices fell") score 0.
    The two clauses tell of the same event if the score is at least `MIN_MATCH_SCORE`.
    """
    comparison = _compare_words(target, effect)
    if are_incompatible(comparison.target_gist, effect.gist) or are_about_different_people(
        target, effect
    ):
        return 0.0
    estimated_cosine = _estimate_cosine(comparison)
    estimated_score = (comparison.overlap + estimated_cosine) / 2
    if _effect_refers_to_cause(comparison):
        return max(MIN_MATCH_SCORE, estimated_score)

    penalty = _penalty(comparison)
    cosine = None
    if _is_worth_embedding(comparison, estimated_cosine, penalty):
        cosine = embeddings.cosine(target.text, _effect_with_its_subject(comparison))
    if cosine is None:
        return estimated_score - penalty

    score = _blend(comparison.overlap, cosine) - penalty
    if score > MIN_MATCH_SCORE - _NEAR_MISS:
        score += _unshared_words_adjustment(comparison, embeddings)
    return score


def are_about_different_people(target: Target, effect: Effect) -> bool:
    """Compare the clauses' `speakers` if both have any. Otherwise compare their subjects.

    By their subjects, "I sold the car" and "my cousin sold the car" are about different people.
    """
    if target.speakers and effect.speakers:
        return target.speakers.isdisjoint(effect.speakers)
    if not target.is_question or target.alias_gists:
        return False
    return is_about_someone_else(target.original_text, effect.original_text, effect.context)


# Shared words


def _compare_words(target: Target, effect: Effect) -> _Comparison:
    def overlap(wording: Gist) -> float:
        return _word_overlap(wording, effect, target.is_question)

    target_gist = max(target.all_gists, key=overlap)
    not_in_effect = _words_not_in(target_gist.words, effect.gist)
    return _Comparison(
        target=target,
        effect=effect,
        target_gist=target_gist,
        overlap=overlap(target_gist),
        missing_words=_words_not_in(not_in_effect, gist(effect.context)),
        extra_words=_words_not_in(effect.gist.words, target_gist),
    )


def _words_not_in(words: Set[str], clause: Gist) -> set[str]:
    """The `words` for which a clause has no match at all, not even a near synonym."""
    return {word for word in words if not word_match_score(word, clause)}


def _word_overlap(target: Gist, effect: Effect, is_question: bool) -> float:
    """From 0 to 1, the share of key words that a target and an effect have in common.

    A question may name only part of an effect: "the outage" asks about "the API outage on Tuesday".
    So for a question, this is only the share of the question's words found in the effect. When the
    target is a cause, the share of the effect's words found in the target counts too.
    """
    in_effect = {
        word: word_match_score(word, effect.gist) for word in target.words
    }  # each from 0 to 1
    if not any(in_effect.values()):
        return 0.0

    context, context_weight = gist(effect.context), _context_weight(effect, is_question)
    thing_scores = [
        max(in_effect[word], context_weight * word_match_score(word, context))
        for word in target.topic_words
    ]
    # An event word in the context usually tells of another event, so it counts only if it is the
    # very same word, and the effect can't be read without its context.
    context_events = context.words if effect.depends_on_context else frozenset()
    event_scores = [
        max(in_effect[word], context_weight if word in context_events else 0.0)
        for word in target.words - target.topic_words
    ]
    things_differ = bool(thing_scores) and not any(thing_scores)
    event_weight = _EVENT_WEIGHT_IF_THINGS_DIFFER if things_differ else 1.0
    target_share = (sum(thing_scores) + event_weight * sum(event_scores)) / len(target.words)
    if is_question:
        return target_share

    effect_share = coverage(effect.gist, target) * event_weight
    if len(effect.gist.words) < 2 or len(target.words) < 2:
        # Use a plain mean, since one word matches too easily: all of "fog" is in "fog lamp".
        return (target_share + effect_share) / 2
    worse, better = sorted((target_share, effect_share))
    return _BETTER_DIRECTION_WEIGHT * better + _WORSE_DIRECTION_WEIGHT * worse


def _context_weight(effect: Effect, is_question: bool) -> float:
    if effect.depends_on_context:
        return _CONTEXT_WEIGHT_IF_DEPENDENT
    return _CONTEXT_WEIGHT_FOR_QUESTION if is_question else _CONTEXT_WEIGHT_FOR_CAUSE


def _effect_refers_to_cause(comparison: _Comparison) -> bool:
    """Whether the target is a cause, and the effect is a short phrase for an event in that cause.

    For example, the effect "the timeouts" refers to the cause "the client retried on timeout".
    """
    effect = comparison.effect
    return (
        not comparison.target.is_question
        and bool(effect.gist.families)
        and effect.gist.words <= comparison.target_gist.words
        and effect.text.lower().startswith(("the ", "these ", "those ", "that "))
    )


# Penalties


def _penalty(comparison: _Comparison) -> float:
    target_gist, effect_gist = comparison.target_gist, comparison.effect.gist
    penalty = _DIFFERENT_EVENT_PENALTY if name_different_events(target_gist, effect_gist) else 0.0
    if comparison.target.is_question:
        return penalty + _name_penalty(comparison) + _trouble_penalty(comparison)
    # The target "the upgrade" is not explained by a reason for "the upgrade failed".
    target_has_event = bool(target_gist.families) or target_gist.negated
    if effect_gist.families and not target_has_event:
        penalty += _UNASKED_EVENT_PENALTY
    return penalty


def _name_penalty(comparison: _Comparison) -> float:
    """The penalty for an effect that seems to name another person or product than the question.

    Any word with a capital letter is taken for a name.
    """
    target, effect = comparison.target, comparison.effect
    missing_things = comparison.missing_words & comparison.target_gist.topic_words
    missing_text = _words_as_written(target.text, missing_things)
    extra_text = _words_as_written(effect.text, comparison.extra_words)
    has_extra_name = any(_has_capital(word) for word in extra_text.split() if word[0].isalpha())

    if _has_capital(missing_text):
        is_about_unasked_speaker = bool(effect.speakers) and not target.speakers
        if has_extra_name or is_about_unasked_speaker:
            return _OTHER_NAME_PENALTY
        return _MISSING_NAME_PENALTY

    # In the cases below, a name is the only word that the effect adds.
    if not has_extra_name or len(comparison.extra_words) != 1:
        return 0.0
    if target.speakers and not effect.speakers:  # the question is about a speaker instead
        return _OTHER_NAME_PENALTY
    # The first word of a sentence has a capital whether or not it is a name.
    if len(missing_things) == 1 and not effect.text.startswith(extra_text):
        return _SUBSTITUTED_NAME_PENALTY
    return 0.0


def _trouble_penalty(comparison: _Comparison) -> float:
    """The penalty when a question names trouble ("offline") in words that the effect lacks.

    People describe the same trouble in many ways. So an effect that mentions any other trouble gets
    a bonus (a negative penalty), and an effect that mentions no trouble is penalised.
    """
    target_gist, effect = comparison.target_gist, comparison.effect
    if not comparison.missing_words:
        return 0.0
    if not _tells_of_trouble(comparison.target.text, target_gist, comparison.missing_words):
        return 0.0
    if _tells_of_trouble(effect.text, effect.gist, effect.gist.words - target_gist.words):
        return -_OTHER_TROUBLE_BONUS
    return _NO_TROUBLE_PENALTY


def _tells_of_trouble(text: str, text_gist: Gist, stems: Set[str]) -> bool:
    """Whether a clause is negated, or one of its `stems` is a word such as "crash" or "late"."""
    if text_gist.negated:
        return True
    return pattern(TROUBLE).search(_words_as_written(text, stems).lower()) is not None


def _has_capital(text: str) -> bool:
    return text != text.lower()


# Meaning


def _estimate_cosine(comparison: _Comparison) -> float:
    """Estimate the embeddings' cosine without running the model.

    Average the share of the target's words found in the effect, and the reverse.
    """
    effect_share = coverage(comparison.effect.gist, comparison.target_gist)
    return _COSINE_PER_SHARED_WORDS * (comparison.overlap + effect_share) / 2


def _is_worth_embedding(comparison: _Comparison, estimated_cosine: float, penalty: float) -> bool:
    is_sure = estimated_cosine > _SURE_ESTIMATE
    is_hopeless = penalty > comparison.overlap + _HOPELESS_PENALTY_MARGIN
    # The model can't know that the user calls "Falcon" "Project X", so its cosine would mislead.
    uses_alias = comparison.target_gist is not comparison.target.gist
    return not (is_sure or is_hopeless or uses_alias)


def _effect_with_its_subject(comparison: _Comparison) -> str:
    """The text to embed: the effect, after any topic words of the target that are in its context.

    For the target "sold the bike", the effect in "Sam had a bike. He sold it" is "bike He sold it".
    """
    effect = comparison.effect
    if not effect.depends_on_context:
        return effect.text.strip()
    subject = _words_as_written(
        effect.context, comparison.target_gist.topic_words - effect.gist.words
    )
    return f"{subject} {effect.text}".strip()


def _blend(overlap: float, cosine: float) -> float:
    """The mean of the word overlap and the cosine, but never far from the cosine."""
    mean = (overlap + cosine) / 2
    return _clamp(mean, cosine - _MAX_BELOW_COSINE, cosine + _MAX_ABOVE_COSINE)


def _unshared_words_adjustment(comparison: _Comparison, embeddings: EmbeddingCache) -> float:
    """Raise or lower a score by how alike in meaning the unshared words of the clauses are.

    Shared words give two clauses a high cosine whatever the rest says. So "the basement flooded"
    and "the cellar flooded" gain, because "basement" is close to "cellar", while "the printer is
    offline" and "the printer is noisy" lose, because "offline" is far from "noisy".
    """
    missing_words, extra_words = comparison.missing_words, comparison.extra_words
    if not missing_words or not extra_words:
        return 0.0
    cosine = embeddings.cosine(
        _words_as_written(comparison.target.text, missing_words),
        _words_as_written(comparison.effect.text, extra_words),
    )
    # The adjustment grows with the share of each clause's words that the other clause lacks.
    unshared_share = min(
        len(missing_words) / len(comparison.target_gist.words),
        len(extra_words) / len(comparison.effect.gist.words),
    )
    limit = _MAX_UNSHARED_WORDS_ADJUSTMENT
    return unshared_share * _clamp((cosine or 0.0) - _NEUTRAL_WORD_COSINE, -limit, limit)


def _clamp(value: float, lowest: float, highest: float) -> float:
    return min(max(value, lowest), highest)


def _words_as_written(text: str, stems: Set[str]) -> str:
    """The words of a text that have these stems, in their order and with their capitals."""
    return " ".join(dict.fromkeys(word for word in tokens(text) if gist(word).words & stems))
