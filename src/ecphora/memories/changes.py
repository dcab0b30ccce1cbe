"""Detect when a new memory changes an older one: "the port is 8047" after "the port is 8041".

`language.claims` compares the two texts. This module also considers who spoke, when, and in which
project, and stores the verdict as a link: "supersedes", "refines" or "contradicts". These links are
called guesses, because no caller stated them. Their origin is "rule".
"""

import re
from datetime import datetime

from msgspec import to_builtins

from ecphora.core import Draft
from ecphora.core.records.base import make_id
from ecphora.core.records.links import StoredLink, new_link
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.core.results import COMMIT_PREFIX, RECORD_KIND
from ecphora.language import claims
from ecphora.language.claims import Verdict
from ecphora.memories.exchanges import topic_from_question
from ecphora.memories.versions import (
    is_corrected,
    put_supersedes_link,
    reinstate,
    supersede,
)

# Only the latest few memories on a topic are compared, so that a write costs the same in a brain of
# any size.
MAX_CANDIDATES_PER_TOPIC = 8
MAX_CONFLICT_LINKS = 2  # the most "contradicts" and "refines" links that one new memory gets
_WE_OR_OUR = re.compile(r"\b(?:we|our|ours)\b", re.IGNORECASE)


def claim_keys_and_hash(text: str, who: str | None) -> tuple[tuple[str, ...], str]:
    """The values of `Analysis.claims` and `Analysis.claims_hash` for a text."""
    if not (keys := tuple(claims.claim_keys(text, who))):
        return (), ""
    return keys, make_id(to_builtins(claims.read_claims(text, who), order="sorted"))


def detect_changes(draft: Draft, entry: Entry) -> None:
    """Compare a new entry with the memories on the same topic, and store a link for each change.

    The entry must already be in the draft. If it is dated in the past, an existing memory may
    supersede it.
    """
    candidates = [] if stands_alone(entry) else _same_topic_memories(draft, entry)
    later = [other for other in candidates if is_later(other, entry)]
    earlier = [other for other in candidates if not is_later(other, entry)]
    pairs = [(entry, other) for other in reversed(later)]
    pairs += [
        (other, entry) for other in earlier if not _was_superseded_before(draft, other, entry)
    ]
    _compare_and_link(draft, entry, pairs)


def reassert(draft: Draft, entry: Entry, latest: Entry, at: datetime) -> None:
    """Make the superseded `entry` current again, because its text was repeated at the time `at`.

    `latest` is the newest memory that supersedes `entry`. If `latest` states only that one fact,
    `entry` supersedes it in turn. Otherwise hiding `latest` would lose its other facts, so both are
    left current and linked as a conflict.
    """
    states_one_fact = all(
        claim.is_only_statement for claim in claims.read_claims(latest.text, latest.who)
    )
    if states_one_fact and not _must_not_supersede(draft, latest, entry, reports_change=True):
        supersede(draft, entry.id, latest.id, origin="rule", at=at)
    else:
        reinstate(draft, entry.id, at=at)
        put_rule_link(draft, entry, "contradicts", latest)


def carry_over_guesses(draft: Draft, old: Entry, new: Entry) -> None:
    """Update a memory's guessed links when `correct` replaces the `old` entry with the `new` one.

    If both texts make the same claims, as when a typo is fixed, the links are moved to the new
    entry, so that a conflict which the user has settled does not come back. Otherwise the links are
    deleted, and the new entry is compared with other memories as any new memory is.
    """
    has_same_claims = claims.read_claims(old.text, old.who) == claims.read_claims(new.text, new.who)
    for guess in draft.links(old.id):
        if guess.origin != "rule" or (guess.kind == "supersedes" and has_same_claims):
            continue
        draft.delete(StoredLink, guess.id)
        if has_same_claims:
            newer, older = (new.id if id == old.id else id for id in (guess.start, guess.end))
            draft.put(new_link(newer, guess.kind, older, origin="rule", at=guess.at))
    if not has_same_claims:
        detect_changes(draft, new)


def claim_label(key: str) -> str:
    return f"claim:{key}"


def _same_topic_memories(draft: Draft, entry: Entry) -> list[Entry]:
    """The memories that make a claim on the same topic, the latest first."""
    same_topic = {
        other.id: other
        for key in entry.analysis.claims
        for other in draft.labelled(claim_label(key), MAX_CANDIDATES_PER_TOPIC + 1)
    }
    candidates = [other for other in same_topic.values() if are_comparable(draft, other, entry)]
    return sorted(candidates, key=lambda other: other.at, reverse=True)


def are_comparable(draft: Draft, stored: Entry, new: Entry) -> bool:
    """Whether a guess may be made about two memories. `new` is the one that was stored later."""
    return not (
        stored.id in (new.id, new.replaces)
        # A memory derived from others, such as a pattern, changes no fact.
        or (stored.sources or new.sources)
        # If both memories have a key, the keys alone decide whether one supersedes the other.
        or (stored.key and new.key)
        or was_corrected(draft, stored)
    )


def stands_alone(entry: Entry) -> bool:
    """A commit tells what was done at one time, and a row is about what its other fields name."""
    is_commit = (entry.source or "").startswith(COMMIT_PREFIX)
    return (is_commit or entry.state.kind == RECORD_KIND) and voice_of(entry) == "document"


def was_corrected(draft: Draft, entry: Entry) -> bool:
    return draft.status(entry.id) != "current" and is_corrected(draft, entry.id)


def is_undated(entry: Entry) -> bool:
    """Whether the caller gave no `at`, so that the memory's time is the time it was stored."""
    return entry.offset is None and not entry.corrects


def is_later(other: Entry, entry: Entry) -> bool:
    """Whether `other` was said after the new `entry`.

    An undated entry counts as the later one, even if the clock has been set back. The exception is
    an `other` that was dated in the future when it was stored.
    """
    if is_undated(entry) and other.at <= other.recorded_at:
        return False
    return other.at > entry.at


def _compare_and_link(draft: Draft, entry: Entry, pairs: list[tuple[Entry, Entry]]) -> None:
    """Compare each (older, newer) pair and store the verdict as a link. `entry` is in each pair."""
    conflict_count, is_entry_superseded = 0, False
    for older, newer in pairs:
        if older is entry and is_entry_superseded:
            # The next version already supersedes `entry`, so later versions need no link to it.
            continue
        verdict = judge(draft, older, newer)
        if verdict == "supersedes" and older is entry:
            put_supersedes_link(draft, newer.id, older.id, "rule", newer.at)
            is_entry_superseded = True
        elif verdict == "supersedes":
            supersede(draft, newer.id, older.id, origin="rule", at=newer.at)
        elif verdict and conflict_count < MAX_CONFLICT_LINKS:
            conflict_count += 1
            put_rule_link(draft, newer, verdict, older)


def put_rule_link(draft: Draft, newer: Entry, verdict: Verdict, older: Entry) -> None:
    draft.put(new_link(newer.id, verdict, older.id, origin="rule", at=newer.at, evidence=newer.id))


def _was_superseded_before(draft: Draft, older: Entry, entry: Entry) -> bool:
    """Whether `older` had already been superseded at the time that `entry` was said."""
    if draft.status(older.id) != "superseded":
        return False
    is_latest = is_undated(entry) or entry.at >= draft.now
    return is_latest or any(link.at <= entry.at for link in draft.superseded_by(older.id))


def judge(draft: Draft, older: Entry, newer: Entry) -> Verdict | None:
    """How the newer memory relates to the older: "supersedes", "refines", "contradicts" or None."""
    if stands_alone(older) or stands_alone(newer):
        return None
    new_claims = claims.read_claims(newer.text, newer.who)
    verdict = claims.compare(claims.read_claims(older.text, older.who), new_claims)
    if verdict is None:
        return None
    old_context, new_context = draft.state(older.id).context, draft.state(newer.id).context
    if any(old_context.get(name, value) != value for name, value in new_context.items()):
        return None  # their contexts differ, as for two projects, so both can be true
    reports_change = any(claim.changed for claim in new_claims)
    old_topic, new_topic = (topic_from_question(draft, turn) for turn in (older, newer))
    if old_topic and new_topic and old_topic.isdisjoint(new_topic) and not reports_change:
        return None  # the two turns answer different questions
    is_same_topic = old_topic == new_topic or (reports_change and not new_topic)
    if verdict == "supersedes" and (
        not is_same_topic or _must_not_supersede(draft, older, newer, reports_change)
    ):
        return "contradicts"
    return verdict


def _must_not_supersede(draft: Draft, older: Entry, newer: Entry, reports_change: bool) -> bool:
    """Whether `older` must stay current, even though the text of `newer` would supersede it.

    `reports_change` is true if the newer text has a word such as "now" or "moved".
    """
    old_state, new_state = draft.state(older.id), draft.state(newer.id)
    is_protected = older.key or old_state.pinned or old_state.origin != new_state.origin
    has_other_context_or_tags = old_state.context != new_state.context or (
        old_state.tags and new_state.tags and set(old_state.tags).isdisjoint(new_state.tags)
    )
    # The user's words can supersede any memory. Other voices, such as an agent's, supersede only
    # memories in the same voice.
    voice_may_supersede = voice_of(newer) in ("user", voice_of(older))
    speakers = {entry.who.casefold() for entry in (older, newer) if entry.who}
    # Two speakers who give different values are in dispute, unless the second reports a change.
    # With "we" or "our" it is a dispute even then: "our address" may be another household's.
    says_we = any(_WE_OR_OUR.search(entry.text) for entry in (older, newer))
    is_dispute = len(speakers) > 1 and (says_we or not reports_change)
    return bool(is_protected or has_other_context_or_tags or is_dispute or not voice_may_supersede)
