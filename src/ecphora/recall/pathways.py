"""The pathways: functions that each compute a few named features of the shortlisted memories.

weights.json has a weight for each feature's name. A pathway's vote is the weighted sum of its
features, and is shown to the user under the name of the pathway's function.
"""

from collections.abc import Callable

import numpy as np

from ecphora.core.confidence import confidence
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.strength import retention
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.recall.asked_about import about_another, only_the_name
from ecphora.recall.completion import completion
from ecphora.recall.first_pass import MAX_COUNTED_NEW_TERMS
from ecphora.recall.search import Search
from ecphora.recall.shortlist import Shortlist
from ecphora.recall.spreading import activations

Features = dict[str, Array]  # by name: a value for each memory of the shortlist

FULL_COVERAGE = 0.999  # above this, a passage has every term; a sum of floats may fall short of 1

# These constants are hand-set. benchmarks/fit.py fits the weights of the features that depend on
# them, so run it again after changing one.
MAX_COUNTED_PASSAGES = 8
_MAX_COUNTED_TERMS = 600
_TYPICAL_LOG_LENGTH = 2.5  # a memory of about 11 terms has a `length` of zero
_MAX_KEYWORD_CUE_WORDS = 2


def words(search: Search, shortlist: Shortlist) -> Features:
    """The memory contains the cue's terms.

    - `words`: the memory's BM25, divided by the highest in the brain.
    - `coverage`: the share of the cue's terms, by weight, that the best passage contains.
    - `every_word`: the best passage contains all of the terms.
    - `looked_up`: equals `every_word`, but only for a cue of one or two words. Someone who types
      so little wants those exact words, and not others that the model finds similar.
    """
    coverage = search.coverage(shortlist.has_term)
    has_every_term = coverage > FULL_COVERAGE
    features = {"words": shortlist.match.words, "coverage": coverage, "every_word": has_every_term}
    if len(search.cue.text.split(maxsplit=_MAX_KEYWORD_CUE_WORDS)) <= _MAX_KEYWORD_CUE_WORDS:
        features["looked_up"] = has_every_term
    return features


def meaning(search: Search, shortlist: Shortlist) -> Features:
    """The cue's cosine with the closest passage (`meaning`) and with the first (`opening`)."""
    if search.cue_vector is None:
        return {}
    return {"meaning": shortlist.match.meaning, "opening": shortlist.match.opening}


def speaker(search: Search, shortlist: Shortlist) -> Features:
    return speaker_features(search, shortlist.rows, shortlist.table)


def speaker_features(search: Search, rows: Array, table: Array) -> Features:
    """`speaker` is -1 for a memory that is neither by nor about a speaker whom the cue names.

    The others help `knowing` to tell whose matter a conversation was about.

    - `speaks_of_self`: the memory is in the first person, or is a note, which has no listener.
    - `only_asks`: it is a question, and says nothing of its speaker.
    - `by_another`: it is by a person whom the cue does not name, and not by an agent or a document.
    """
    penalty = search.speaker_penalty(rows)
    if not search.cue.speakers:
        return {"speaker": penalty}
    is_first_person = table["first_person"]
    return {
        "speaker": penalty,
        "speaks_of_self": is_first_person | ~table["in_episode"],
        "only_asks": table["asks"] & ~is_first_person,
        "by_another": (penalty < 0) & table["is_users"],
    }


def time(search: Search, shortlist: Shortlist) -> Features:
    """The memory matches the time that the cue names or asks for.

    - `dated_for_when`: the cue asks "when", and the memory's text has a date.
    - `said_then`, `about_then`: the memory was said in the cue's period, or mentions the period.
    - `only_then`: the cue names only a period, and the memory was said in it or mentions it. "What
      happened on Friday?" has no topic, so the period must outweigh chance matches in meaning.
    """
    cue = search.cue
    features = {"dated_for_when": shortlist.table["dated"] * (cue.question_kind == "when")}
    if (period := search.period_match) is None:
        return features
    said_then, about_then = period.said_then[shortlist.rows], period.about_then[shortlist.rows]
    features |= {"said_then": said_then, "about_then": about_then}
    if not cue.has_topic and not cue.speakers:
        features["only_then"] = period.holds(shortlist.rows)
    return features


def episode(search: Search, shortlist: Shortlist) -> Features:
    """Nearby turns match the cue. "To Lisbon" is found through "Where did you go?" before it.

    - `words_before`, `words_two_before`: the BM25 of the turn before, and of the one before that.
    - `words_asked`: equals `words_before` if the turn before is a question, and 0 otherwise.
    - `opens`: the memory is the first turn of its episode.
    - `meaning_before`, `meaning_after`: the cosine of the turn before, and of the turn after.
    - `episode_best`: the best first-pass score in the memory's episode, minus the worst episode's.
    """
    if not shortlist.table["in_episode"].any():
        return {}
    neighbours = shortlist.neighbours
    neighbour_rows = np.stack((neighbours.before, neighbours.after, neighbours.two_before))
    # Turns share neighbours, so each distinct row is matched once. Row 0 stands in for NO_ROW.
    distinct_rows, positions = np.unique(neighbour_rows, return_inverse=True)
    match = search.match(np.maximum(distinct_rows, 0))
    positions = positions.reshape(neighbour_rows.shape)
    exists = neighbour_rows != NO_ROW
    words_before, _, words_two_before = match.words[positions] * exists
    follows_question = search.memories.rows.values["asks"][neighbours.before]
    features = {
        "words_before": words_before,
        "words_asked": words_before * follows_question,
        "words_two_before": words_two_before,
        "opens": neighbours.before == NO_ROW,
    }
    if search.cue_vector is not None:
        meaning_before, meaning_after, _ = match.meaning[positions] * exists
        features |= {"meaning_before": meaning_before, "meaning_after": meaning_after}
    features = {name: shortlist.fill_in_notes(feature) for name, feature in features.items()}
    episode_scores = shortlist.best_in_episode(shortlist.first_pass_scores)
    return features | {"episode_best": episode_scores - episode_scores.min()}


def subject(search: Search, shortlist: Shortlist) -> Features:
    """The cue names what the memory is about. The others are for `knowing`: see asked_about.py."""
    return {
        "about": search.subject_match(shortlist.rows),
        "about_another": about_another(search, shortlist.rows, shortlist.match.passage),
        "only_name_in_words": only_the_name(search, shortlist.has_term[~search.is_asked_name]),
    }


def links(search: Search, shortlist: Shortlist) -> Features:
    """Activation spread to the memory from the cue or from the best matches.

    - `by_subject`, `by_name`, `by_link`: the activation that came by each route of `Spread`.
    - `completes`: the activation, times the share of the cue's terms that this memory has and the
      best match lacks. When a question needs two facts, this finds the second.
    """
    spread, rows = shortlist.spread, shortlist.rows
    by_subject = activations(spread.by_subject, rows)
    by_name = np.sqrt(activations(spread.by_name, rows))
    best_match_lacks_term = ~shortlist.has_term[:, shortlist.first_pass_scores.argmax(), None]
    added_coverage = search.coverage(shortlist.has_term & best_match_lacks_term)
    return {
        "by_subject": by_subject,
        "by_name": by_name,
        "by_link": activations(spread.by_link, rows),
        "completes": added_coverage * np.maximum(np.sqrt(by_subject), by_name),
    }


def context(search: Search, shortlist: Shortlist) -> Features:
    """The memory was written in the context that the caller gave, such as the same project."""
    return {"context": search.context_match(shortlist.rows)} if search.cue.context else {}


def form(search: Search, shortlist: Shortlist) -> Features:
    """What makes a memory more or less likely to state a fact, whatever the cue is.

    - `length`, `passages`: the log of the number of its terms, and of its passages.
    - `fresh`: the log of the number of its terms that were new to the brain when it was written.
    - `first_person`: the speaker talks about themselves.
    - `asks`: the memory is a question.
    - `dated_if_broad`: its text mentions a time, as the report of an event often does.
    """
    table = shortlist.table
    new_terms = table["fresh"].clip(max=MAX_COUNTED_NEW_TERMS)
    features = {
        "length": np.log1p(table["terms"].clip(max=_MAX_COUNTED_TERMS)) - _TYPICAL_LOG_LENGTH,
        "passages": np.log(table["passages"].clip(max=MAX_COUNTED_PASSAGES)),
        "fresh": shortlist.fill_in_notes(np.log1p(new_terms)),
        "first_person": shortlist.fill_in_notes(table["first_person"]),
        "asks": table["asks"],
    }
    if shortlist.is_broad:
        features["dated_if_broad"] = shortlist.fill_in_notes(table["dated"])
    return features


def strength(search: Search, shortlist: Shortlist) -> Features:
    """The memory has not faded. Both features are at most 1, so they only decide near ties.

    - `strength`: the memory's retention, or 1 if it is pinned.
    - `earned`: the part of `strength` that is due to use or pinning. It has the higher weight,
      because having been useful says more about a memory than being recent does.
    """
    table, now = shortlist.table, search.cue.now.timestamp()
    said_at = search.memories.at.values[shortlist.rows]
    retained = retention(table["stability"], (now - table["used_at"]) / SECONDS_PER_DAY)
    retained = np.where(table["pinned"], 1.0, retained)
    retained_if_unused = retention(table["first_stability"], (now - said_at) / SECONDS_PER_DAY)
    is_used_or_pinned = table["pinned"] | (table["used_at"] > said_at)
    earned = np.maximum(retained - retained_if_unused, 0).round(4) * is_used_or_pinned
    return {"strength": retained, "earned": earned}


def belief(search: Search, shortlist: Shortlist) -> Features:
    """The memory is credible. Both features are zero for an ordinary memory.

    - `confidence`: above zero if the memory was confirmed, and below zero if it was doubted.
    - `trust`: below zero if the memory was shared by a brain that is not fully trusted.
    """
    table = shortlist.table
    return {"confidence": np.log(table["confidence"] / confidence()), "trust": table["trust"] - 1}


PATHWAYS: tuple[Callable[[Search, Shortlist], Features], ...] = (
    words,
    meaning,
    completion,
    speaker,
    time,
    episode,
    subject,
    links,
    context,
    form,
    strength,
    belief,
)
