"""The pathways that vote. Each gives named features of the shortlist, which weights.json weighs."""

from collections.abc import Callable

import numpy as np

from ecphora.core.confidence import confidence
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.strength import retention
from ecphora.core.view import DAY
from ecphora.recall.completion import completion
from ecphora.recall.search import Search, lookup
from ecphora.recall.shortlist import Shortlist, context_fit, speaker_fit
from ecphora.recall.spreading import activation

Features = dict[str, Array]

_RICH_IN_NEWS = 11  # new terms
_LONGEST_LOOKUP = 2  # words
_MOSTLY_THEN = 0.35  # as `Search.speaks_of` gives it: a week, for one of its days


def words(search: Search, found: Shortlist) -> Features:
    coverage = search.coverage(found.held)
    features = {"words": found.match.words, "coverage": coverage, "every_word": coverage > 0.999}
    # Someone who types a word or two wants those words, not what a model finds them to resemble.
    is_lookup = len(search.cue.text.split(maxsplit=_LONGEST_LOOKUP)) <= _LONGEST_LOOKUP
    return features | ({"looked_up": features["every_word"]} if is_lookup else {})


def meaning(search: Search, found: Shortlist) -> Features:
    if search.direction is None:
        return {}
    return {"meaning": found.match.meaning, "opening": found.match.opening}


def speaker(search: Search, found: Shortlist) -> Features:
    return {"speaker": speaker_fit(search, found.rows)}


def time(search: Search, found: Shortlist) -> Features:
    features = {"dated_for_when": found.table["dated"] * (search.cue.asks == "when")}
    if search.timely is not None and search.speaks_of is not None:
        features |= {
            "said_then": search.timely[found.rows],
            "about_then": search.speaks_of[found.rows],
        }
        # "What happened on Friday?" has no meaning to match, so what a model makes of it is noise.
        if not search.cue.has_topic and not search.cue.speakers:
            is_then = (features["said_then"] == 1) | (features["about_then"] > _MOSTLY_THEN)
            features["only_then"] = is_then
    return features


def episode(search: Search, found: Shortlist) -> Features:
    """A turn is often the answer to its neighbour's words, and shares its episode's topic."""
    if not found.table["in_episode"].any():
        return {}
    memories, near = search.memories, found.neighbours[:3]
    rows, places = np.unique(near, return_inverse=True)
    match = search.match(np.maximum(rows, 0))
    places = places.reshape(near.shape)
    their_words, their_meaning = (part[places] * (near != NO_ROW) for part in match[1:3])
    features = {
        "words_before": their_words[0],
        "words_asked": their_words[0] * memories.rows.values["asks"][near[0]],
        "words_two_before": their_words[2],
        "opens": near[0] == NO_ROW,
    }
    if search.direction is not None:
        features |= {"meaning_before": their_meaning[0], "meaning_after": their_meaning[1]}
    features = {name: found.of_turns(feature) for name, feature in features.items()}
    best_member = found.best_in_episode(found.first_pass)
    return features | {"episode_best": best_member - best_member.min()}


def subject(search: Search, found: Shortlist) -> Features:
    """The cue names what the memory is about."""
    return {"about": lookup(search.about, found.rows)}


def links(search: Search, found: Shortlist) -> Features:
    """Activation that spread to a memory counts most if it has what the first hit lacks."""
    by_subject = activation(found.spread.by_subject, found.rows)
    by_name = np.sqrt(activation(found.spread.by_name, found.rows))
    lacking = ~found.held[:, found.first_pass.argmax(), None]
    return {
        "by_subject": by_subject,
        "by_name": by_name,
        "by_link": activation(found.spread.by_link, found.rows),
        "completes": search.coverage(found.held & lacking)
        * np.maximum(np.sqrt(by_subject), by_name),
    }


def context(search: Search, found: Shortlist) -> Features:
    return {"context": context_fit(search, found.rows)} if search.cue.context else {}


def form(search: Search, found: Shortlist) -> Features:
    """What makes a memory likely to hold a fact, whatever is asked."""
    table = found.table
    return {
        "length": np.log1p(table["terms"].clip(max=600)) - 2.5,
        "passages": np.log(table["passages"].clip(max=8)),
        "fresh": found.of_turns(np.log1p(table["fresh"].clip(max=_RICH_IN_NEWS))),
        "first_person": found.of_turns(table["first_person"]),
        "asks": table["asks"],
    }


def strength(search: Search, found: Shortlist) -> Features:
    """Bounded, so that it settles close calls and never buries what a cue names.

    Strength that was earned, by use or by pinning, says more than that of being new or replayed.
    """
    table, now = found.table, search.cue.now.timestamp()
    left = retention(table["stability"], (now - table["used_at"]) / DAY)
    left = np.where(table["pinned"], 1.0, left)
    age = (now - search.memories.at.values[found.rows]) / DAY
    unused = retention(table["first_stability"], age)
    was_used = table["pinned"] | (table["used_at"] > search.memories.at.values[found.rows])
    return {"strength": left, "earned": np.maximum(left - unused, 0).round(4) * was_used}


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
    subject,
    links,
    context,
    form,
    strength,
    belief,
)
