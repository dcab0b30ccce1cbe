"""Notice when a new memory changes an old one, and let a user overrule the guess."""

import re
from datetime import datetime

from msgspec.structs import replace

from ecphora.core import Draft
from ecphora.core.records.header import READER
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

_RIVALS_PER_KEY = 8  # the latest few, so that a write costs the same in a brain of any size
_MOST_DOUBTS = 2  # conflicts and refinements for one new memory
_OURS = re.compile(r"\b(?:we|our|ours)\b", re.IGNORECASE)


def read_claims(text: str, who: str | None) -> tuple[tuple[str, ...], list[str]]:
    """The keys of a text's claims, and the labels by which its memory is to be found."""
    keys = tuple(claims.claim_keys(text, who))
    return keys, [_label(key) for key in keys]


def notice_changes(draft: Draft, entry: Entry) -> None:
    """Link a new entry, already in the draft, to those it supersedes, refines or contradicts."""
    rivals = _rivals(draft, entry)
    later = [other for other in rivals if _is_later(other, entry)]
    earlier = [other for other in rivals if not _is_later(other, entry)]
    pairs = [(entry, other) for other in reversed(later)]
    pairs += [(other, entry) for other in earlier if not _had_lapsed(draft, other, entry)]
    _link(draft, entry, pairs)


def notice_return(draft: Draft, entry: Entry, latest: Entry, at: datetime) -> None:
    """A fact that a rule had superseded is said again. `latest` held in its place until now."""
    is_all_it_says = all(claim.alone for claim in claims.read_claims(latest.text, latest.who))
    if is_all_it_says and not _is_in_doubt(draft, latest, entry, tells_of_change=True):
        supersede(draft, entry.id, latest.id, origin="rule", at=at)
    else:
        reinstate(draft, entry.id, at=at)
        _note_doubt(draft, entry, "contradicts", latest)


def judge_again(draft: Draft, guess: StoredLink) -> None:
    """Keep a rule's "supersedes" link only if today's rules would make it."""
    older, newer = draft.get(Entry, guess.end), draft.get(Entry, guess.start)
    verdict = _verdict(draft, older, newer) if older and newer else None
    if verdict == "supersedes":
        draft.put(replace(guess, reader=READER))
        return
    line = later_versions(draft, guess.start, limit=_RIVALS_PER_KEY)
    draft.delete(StoredLink, guess.id)
    if older and guess.until is None:
        # While it was hidden it was not compared with what came next, which may truly replace it.
        later = draft.get_many(Entry, [guess.start, *line]).values()
        _link(draft, older, [(older, other) for other in later if other.id != older.id])


def notice_correction(draft: Draft, old: Entry, new: Entry) -> None:
    """What was guessed from the old words, and settled, stands only if the new claim the same."""
    is_the_same = claims.read_claims(old.text, old.who) == claims.read_claims(new.text, new.who)
    for guess in draft.links(old.id):
        if guess.origin != "rule" or (guess.kind == "supersedes" and is_the_same):
            continue
        draft.delete(StoredLink, guess.id)
        if is_the_same:
            newer, older = (new.id if id == old.id else id for id in (guess.start, guess.end))
            draft.put(new_link(newer, guess.kind, older, origin="rule", at=guess.at))
    if not is_the_same:
        notice_changes(draft, new)


def _label(key: str) -> str:
    return f"claim:{key}"


def _rivals(draft: Draft, entry: Entry) -> list[Entry]:
    """The memories that make a claim on the same topic, the latest first."""
    if entry.sources:  # made from other records, so it tells of no change
        return []
    found = {
        other.id: other
        for key in entry.analysis.claims
        for other in draft.labelled(_label(key), _RIVALS_PER_KEY + 1)
        # Keys say outright which memories are versions of one another.
        if not (other.key and entry.key) and other.id not in (entry.id, entry.replaces)
    }
    rivals = [other for other in found.values() if not (other.sources or _is_wrong(draft, other))]
    return sorted(rivals, key=lambda other: other.at, reverse=True)


def _is_wrong(draft: Draft, entry: Entry) -> bool:
    """Whether these are the words of a memory that has been corrected."""
    return draft.status(entry.id) != "current" and is_corrected(draft, entry.id)


def _is_said_now(entry: Entry) -> bool:
    """Whether it came with no time of its own."""
    return entry.offset is None and not entry.corrects


def _is_later(other: Entry, entry: Entry) -> bool:
    """What is said now is the latest word, even on a clock that has been set back."""
    if _is_said_now(entry) and other.at <= other.recorded_at:
        return False
    return other.at > entry.at


def _link(draft: Draft, entry: Entry, pairs: list[tuple[Entry, Entry]]) -> None:
    """`pairs` are each an older and a newer memory, one of which is `entry`."""
    doubts, has_given_way = 0, False
    for older, newer in pairs:
        if older is entry and has_given_way:
            continue  # the first to supersede it leads on to the rest
        verdict = _verdict(draft, older, newer)
        if verdict == "supersedes" and older is entry:
            put_supersedes_link(draft, newer.id, older.id, "rule", newer.at)
            has_given_way = True
        elif verdict == "supersedes":
            supersede(draft, newer.id, older.id, origin="rule", at=newer.at)
        elif verdict and doubts < _MOST_DOUBTS:
            doubts += 1
            _note_doubt(draft, newer, verdict, older)


def _note_doubt(draft: Draft, newer: Entry, verdict: Verdict, older: Entry) -> None:
    draft.put(new_link(newer.id, verdict, older.id, origin="rule", at=newer.at, evidence=newer.id))


def _had_lapsed(draft: Draft, older: Entry, entry: Entry) -> bool:
    """Whether the older memory had been superseded by the time of the entry."""
    if draft.status(older.id) != "superseded":
        return False
    is_latest = _is_said_now(entry) or entry.at >= draft.now
    return is_latest or any(link.at <= entry.at for link in draft.superseded_by(older.id))


def _verdict(draft: Draft, older: Entry, newer: Entry) -> Verdict | None:
    """What the texts say of each other, less what their circumstances put in doubt."""
    new_claims = claims.read_claims(newer.text, newer.who)
    verdict = claims.compare(claims.read_claims(older.text, older.who), new_claims)
    if verdict is None:
        return None
    old, new = draft.state(older.id), draft.state(newer.id)
    if any(old.context.get(name, value) != value for name, value in new.context.items()):
        return None  # each project has its own staging port
    tells_of_change = any(claim.changed for claim in new_claims)
    old_topic, new_topic = (topic_from_question(draft, turn) for turn in (older, newer))
    if old_topic and new_topic and old_topic.isdisjoint(new_topic) and not tells_of_change:
        return None  # they answer different questions
    is_same_topic = old_topic == new_topic or (tells_of_change and not new_topic)
    if verdict == "supersedes" and (
        not is_same_topic or _is_in_doubt(draft, older, newer, tells_of_change)
    ):
        return "contradicts"
    return verdict


def _is_in_doubt(draft: Draft, older: Entry, newer: Entry, tells_of_change: bool) -> bool:
    """Whether the newer memory has no right to hide the older, whatever their words."""
    old, new = draft.state(older.id), draft.state(newer.id)
    is_protected = older.key or old.pinned or old.origin != new.origin
    is_filed_apart = old.context != new.context or (
        old.tags and new.tags and set(old.tags).isdisjoint(new.tags)
    )
    has_standing = voice_of(newer) in ("user", voice_of(older))
    speakers = {entry.who.casefold() for entry in (older, newer) if entry.who}
    # Two people who give different values disagree, unless the second tells of a change. Even
    # then, "our address" may be another household's.
    is_ours = any(_OURS.search(entry.text) for entry in (older, newer))
    is_dispute = len(speakers) > 1 and (is_ours or not tells_of_change)
    return bool(is_protected or is_filed_apart or is_dispute or not has_standing)
