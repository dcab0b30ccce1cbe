"""Detect when a new memory changes an older one, as "the port is 8047" does "the port is 8041".

`language.claims` compares the two texts. This module adds the circumstances (who spoke, when, in
which project) and stores the result as a link: "supersedes", "refines" or "contradicts". Such a
link is a guess, and has the origin "rule".
"""

import re
from datetime import datetime

from msgspec.structs import replace

from ecphora.core import Draft
from ecphora.core.records.header import RULES_VERSION
from ecphora.core.records.links import StoredLink, new_link
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.language import claims
from ecphora.language.claims import Verdict
from ecphora.memories.exchanges import topic_from_question
from ecphora.memories.versions import (
    is_corrected,
    later_versions,
    put_supersedes_link,
    reinstate,
    supersede,
)

# Only the latest few memories on a topic are compared, so that a write costs the same in a brain of
# any size.
_CANDIDATES_PER_TOPIC = 8
_MAX_CONFLICT_LINKS = 2  # "contradicts" and "refines" links for one new memory
_WE_OR_OUR = re.compile(r"\b(?:we|our|ours)\b", re.IGNORECASE)


def claim_keys_and_labels(text: str, who: str | None) -> tuple[tuple[str, ...], list[str]]:
    """The topics that a text makes claims on, and the index label of each."""
    keys = tuple(claims.claim_keys(text, who))
    return keys, [_label(key) for key in keys]


def detect_changes(draft: Draft, entry: Entry) -> None:
    """Link a new entry, already in the draft, to those it supersedes, refines or contradicts."""
    candidates = _same_topic_memories(draft, entry)
    later = [other for other in candidates if _is_later(other, entry)]
    earlier = [other for other in candidates if not _is_later(other, entry)]
    pairs = [(entry, other) for other in reversed(later)]
    pairs += [
        (other, entry) for other in earlier if not _was_superseded_before(draft, other, entry)
    ]
    _link_pairs(draft, entry, pairs)


def reassert(draft: Draft, entry: Entry, latest: Entry, at: datetime) -> None:
    """Make a superseded fact current again, because it has just been repeated.

    `latest` is the memory that had replaced it. That is superseded in turn only if it states
    nothing else; otherwise both stay current, as a conflict.
    """
    states_one_fact = all(
        claim.is_only_statement for claim in claims.read_claims(latest.text, latest.who)
    )
    if states_one_fact and not _must_not_supersede(draft, latest, entry, tells_of_change=True):
        supersede(draft, entry.id, latest.id, origin="rule", at=at)
    else:
        reinstate(draft, entry.id, at=at)
        _put_rule_link(draft, entry, "contradicts", latest)


def rejudge_link(draft: Draft, guess: StoredLink) -> None:
    """Keep a guessed "supersedes" link only if this version's rules would make it too."""
    older, newer = draft.get(Entry, guess.end), draft.get(Entry, guess.start)
    verdict = _verdict(draft, older, newer) if older and newer else None
    if verdict == "supersedes":
        draft.put(replace(guess, reader=RULES_VERSION))
        return
    later_ids = later_versions(draft, guess.start, limit=_CANDIDATES_PER_TOPIC)
    draft.delete(StoredLink, guess.id)
    if older and guess.until is None:
        # While the older memory was hidden, it was not compared with the memories that came after
        # it. One of those may really supersede it.
        later = draft.get_many(Entry, [guess.start, *later_ids]).values()
        _link_pairs(draft, older, [(older, other) for other in later if other.id != older.id])


def carry_over_guesses(draft: Draft, old: Entry, new: Entry) -> None:
    """Update the guessed links of a memory whose words have been corrected.

    If the new words make the same claims, as after a mended typo, the links move over, so a
    conflict that the user settled stays settled. Otherwise they are guessed afresh.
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


def _label(key: str) -> str:
    return f"claim:{key}"


def _same_topic_memories(draft: Draft, entry: Entry) -> list[Entry]:
    """The memories that make a claim on the same topic, the latest first."""
    if entry.sources:  # a derived memory, such as a pattern, reports no change
        return []
    found = {
        other.id: other
        for key in entry.analysis.claims
        for other in draft.labelled(_label(key), _CANDIDATES_PER_TOPIC + 1)
        # Between two keyed memories the keys decide, so nothing is guessed.
        if not (other.key and entry.key) and other.id not in (entry.id, entry.replaces)
    }
    candidates = [
        other for other in found.values() if not (other.sources or _was_corrected(draft, other))
    ]
    return sorted(candidates, key=lambda other: other.at, reverse=True)


def _was_corrected(draft: Draft, entry: Entry) -> bool:
    return draft.status(entry.id) != "current" and is_corrected(draft, entry.id)


def _is_undated(entry: Entry) -> bool:
    """Whether the memory was written without an `at`, and so was said as it was written."""
    return entry.offset is None and not entry.corrects


def _is_later(other: Entry, entry: Entry) -> bool:
    """Whether `other` was said after the new `entry`.

    An undated entry counts as the latest even if the clock has been set back, unless `other` was
    deliberately dated in the future.
    """
    if _is_undated(entry) and other.at <= other.recorded_at:
        return False
    return other.at > entry.at


def _link_pairs(draft: Draft, entry: Entry, pairs: list[tuple[Entry, Entry]]) -> None:
    """Store the verdict on each (older, newer) pair. The new `entry` is one side of each."""
    conflict_links, is_superseded = 0, False
    for older, newer in pairs:
        if older is entry and is_superseded:
            continue  # one link is enough: still later versions supersede that one
        verdict = _verdict(draft, older, newer)
        if verdict == "supersedes" and older is entry:
            put_supersedes_link(draft, newer.id, older.id, "rule", newer.at)
            is_superseded = True
        elif verdict == "supersedes":
            supersede(draft, newer.id, older.id, origin="rule", at=newer.at)
        elif verdict and conflict_links < _MAX_CONFLICT_LINKS:
            conflict_links += 1
            _put_rule_link(draft, newer, verdict, older)


def _put_rule_link(draft: Draft, newer: Entry, verdict: Verdict, older: Entry) -> None:
    draft.put(new_link(newer.id, verdict, older.id, origin="rule", at=newer.at, evidence=newer.id))


def _was_superseded_before(draft: Draft, older: Entry, entry: Entry) -> bool:
    """Whether the older memory had been superseded by the time of the entry."""
    if draft.status(older.id) != "superseded":
        return False
    is_latest = _is_undated(entry) or entry.at >= draft.now
    return is_latest or any(link.at <= entry.at for link in draft.superseded_by(older.id))


def _verdict(draft: Draft, older: Entry, newer: Entry) -> Verdict | None:
    """How the newer memory relates to the older, going by their texts and circumstances."""
    new_claims = claims.read_claims(newer.text, newer.who)
    verdict = claims.compare(claims.read_claims(older.text, older.who), new_claims)
    if verdict is None:
        return None
    old, new = draft.state(older.id), draft.state(newer.id)
    if any(old.context.get(name, value) != value for name, value in new.context.items()):
        return None  # they belong to different projects, say, so both hold
    tells_of_change = any(claim.changed for claim in new_claims)
    old_topic, new_topic = (topic_from_question(draft, turn) for turn in (older, newer))
    if old_topic and new_topic and old_topic.isdisjoint(new_topic) and not tells_of_change:
        return None  # they answer different questions
    is_same_topic = old_topic == new_topic or (tells_of_change and not new_topic)
    if verdict == "supersedes" and (
        not is_same_topic or _must_not_supersede(draft, older, newer, tells_of_change)
    ):
        return "contradicts"
    return verdict


def _must_not_supersede(draft: Draft, older: Entry, newer: Entry, tells_of_change: bool) -> bool:
    """Whether the circumstances forbid hiding the older memory, whatever the two texts say."""
    old, new = draft.state(older.id), draft.state(newer.id)
    is_protected = older.key or old.pinned or old.origin != new.origin
    has_other_context_or_tags = old.context != new.context or (
        old.tags and new.tags and set(old.tags).isdisjoint(new.tags)
    )
    has_authority = voice_of(newer) in ("user", voice_of(older))
    speakers = {entry.who.casefold() for entry in (older, newer) if entry.who}
    # Two speakers who give different values are in dispute, unless the second reports a change.
    # With "we" or "our" it is a dispute even then: "our address" may be another household's.
    says_we = any(_WE_OR_OUR.search(entry.text) for entry in (older, newer))
    is_dispute = len(speakers) > 1 and (says_we or not tells_of_change)
    return bool(is_protected or has_other_context_or_tags or is_dispute or not has_authority)
