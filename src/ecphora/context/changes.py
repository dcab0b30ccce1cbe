"""Find the later statements that may change an earlier one, though they share no words with it.

memories/changes.py supersedes a memory when it is written, but only on plain evidence. This is for
the rest, such as "we swapped to the lorry" after "we rent the small van". It is a guess, made anew
at each reading, and it only ever adds a line.
"""

import math
from typing import NamedTuple

from ecphora.context.statements import StatementSearch
from ecphora.core.indexes.arrays import Array
from ecphora.language.kinds import judge

# The log odds of a change. The first five weights come from a logistic regression on the tuning
# half of benchmarks/chats.py, and the others are hand-set.
_BIAS = -4.2
_PER_SIMILARITY = 8.0
_PER_WORDING = 0.35  # for each unit of the log odds that the later one reports a change
_PER_LAG_BEHIND_LATER = -7.0  # in similarity, behind the later statement that is closest
_PER_LAG_BEHIND_EARLIER = -12.0  # behind the earlier statement that is closest to the later one
_PER_BEARING = 3.0  # of the later one on the cue
_IN_SAME_SITTING = -1.5  # the turns of one conversation are alike anyway
_PER_LOG_RIVALS = -0.6  # among more statements, the closest is closer by chance
_USUAL_RIVALS, _MAX_RIVALS_FACTOR = 20, 20
# If even the last one weighed is close, the topic comes up often, and most mentions change nothing.
_PER_DENSITY, _USUAL_DENSITY = -10.0, 0.2
_SITTING_SECONDS = 6 * 3600
_MIN_SIMILARITY = 0.12
_MAX_SIMILARITY = 0.6  # any closer, and it is as likely to be a repeat
_MAX_WEIGHED, _MAX_CHANGES = 4, 2
# A wrong mark casts doubt on a fact. "I speak Spanish" changes nothing about "I speak German", so
# a likely change must also say that something has changed.
_MIN_LIKELY_LOG_ODDS, _MIN_LIKELY_WORDING, _MIN_LIKELY_SIMILARITY = -1.4, 0.6, 0.24
_SIMILARITY_OF_TWO_CHANGES = 0.15


class Change(NamedTuple):
    slot: int  # of the later statement
    log_odds: float
    is_likely: bool  # enough to say so, and not only to show the two together


def changes_to(
    search: StatementSearch, row: int, vector: Array | None, text: str, min_log_odds: float
) -> list[Change]:
    """What may change a text of the memory in `row`, the likeliest first."""
    slots, similarities, rival_count = search.closest_later(row, vector, text, _MAX_WEIGHED)
    candidates = [
        (slot, min(similarity, _MAX_SIMILARITY))
        for slot, similarity in zip(slots.tolist(), similarities.tolist(), strict=True)
        if similarity >= _MIN_SIMILARITY and _may_speak_for(search, search.owners[slot], row)
    ]
    prior = _BIAS + _PER_LOG_RIVALS * math.log(
        min(max(rival_count / _USUAL_RIVALS, 1), _MAX_RIVALS_FACTOR)
    )
    if len(slots) == _MAX_WEIGHED:
        prior += _PER_DENSITY * max(float(similarities[-1]) - _USUAL_DENSITY, 0)
    # Two reports of a change are somewhat alike just for being that.
    min_similarity = _MIN_LIKELY_SIMILARITY + _SIMILARITY_OF_TWO_CHANGES * judge(text).change
    changes = []
    for slot, similarity in candidates:
        wording = min(max(int(search.table["change"][slot]), 1), 99) / 100
        log_odds = (
            prior
            + _PER_SIMILARITY * similarity
            + _PER_WORDING * math.log(wording / (1 - wording))
            + _PER_LAG_BEHIND_LATER * (candidates[0][1] - similarity)
            + _IN_SAME_SITTING * _is_same_sitting(search, search.owners[slot], row)
        )
        bearing = _PER_BEARING * search.bearing_of(slot)
        if log_odds + bearing >= min_log_odds:  # the rest only lowers it, and takes another search
            log_odds += _PER_LAG_BEHIND_EARLIER * max(
                _closest_earlier(search, slot) - similarity, 0
            )
            is_plain = wording >= _MIN_LIKELY_WORDING and similarity >= min_similarity
            is_likely = is_plain and log_odds >= _MIN_LIKELY_LOG_ODDS
            changes.append(Change(slot, log_odds + bearing, is_likely))
    changes.sort(key=lambda change: -change.log_odds)
    return [change for change in changes[:_MAX_CHANGES] if change.log_odds >= min_log_odds]


def _may_speak_for(search: StatementSearch, later: int, earlier: int) -> bool:
    """One person's words change nothing about another, and an agent's overrule no user's."""
    fields = search.memories.rows.values
    is_users, who = fields["is_users"], fields["who"]
    is_other_person = who[later] and who[earlier] and who[later] != who[earlier]
    return bool(not is_users[earlier] or (is_users[later] and not is_other_person))


def _is_same_sitting(search: StatementSearch, later: int, earlier: int) -> bool:
    memories = search.memories
    episodes, first = memories.episode.values, memories.rows.values["first"]
    is_soon = memories.at.values[later] - memories.at.values[earlier] < _SITTING_SECONDS
    return bool(is_soon and episodes[first[later]] == episodes[first[earlier]])


def _closest_earlier(search: StatementSearch, slot: int) -> float:
    """A later statement that is much closer to some other earlier one is about that instead."""
    if (vector := search.vector(slot)) is None:
        return 0.0
    is_earlier = search.said_at < search.said_at[slot] - _SITTING_SECONDS
    _, similarities = search.closest(vector, "", search.allowed & is_earlier, 1)
    return float(min(similarities.max(initial=0), _MAX_SIMILARITY))
