"""Notice when a new memory changes an old one, and let a user overrule the guess."""

from collections.abc import Iterator

from ecphora.engine import Draft, Engine
from ecphora.errors import InputError
from ecphora.learn.versions import heirs, supersede
from ecphora.records.links import StoredLink, new_link
from ecphora.records.memories import Entry
from ecphora.text import claims
from ecphora.text.claims import Verdict

_RIVALS_PER_KEY = 8  # the latest few, so that a write costs the same in a brain of any size
_MOST_DOUBTS = 2  # conflicts and refinements for one new memory


def read_claims(text: str, who: str | None) -> tuple[tuple[str, ...], list[str]]:
    """The keys of a text's claims, and the labels by which its memory is to be found."""
    keys = tuple(claims.claim_keys(text, who))
    return keys, [_label(key) for key in keys]


def notice_changes(draft: Draft, entry: Entry) -> None:
    """Link a new entry, already in the draft, to those it supersedes, refines or contradicts."""
    doubts = 0
    for other in _rivals(draft, entry):
        older, newer = (entry, other) if entry.at < other.at else (other, entry)
        if newer is entry and _had_lapsed(draft, older, entry):
            continue
        verdict = _verdict(draft, older, newer)
        if verdict == "supersedes":
            supersede(draft, newer.id, older.id, origin="rule", at=newer.at)
        elif verdict and doubts < _MOST_DOUBTS:
            doubts += 1
            draft.put(
                new_link(newer.id, verdict, older.id, origin="rule", at=newer.at, evidence=newer.id)
            )


def settle(engine: Engine, first: str, second: str, *, keep: str) -> None:
    """Keep both memories, or let one supersede the other, whatever was guessed about them."""

    def plan(draft: Draft) -> None:
        pair = (draft.entry(first), draft.entry(second))
        if first == second:
            raise InputError("Give the ids of two different memories.")
        if keep not in ("both", first, second):
            raise InputError(f'The keep argument must be "both" or one of the ids: {keep!r:.60}.')
        if keep == "both" and pair[0].key and pair[0].key == pair[1].key:
            raise InputError("These share a key, which holds one memory at a time: keep one.")
        if keep != "both" and draft.status(keep) == "forgotten":
            raise InputError(f"The memory {keep} is forgotten: restore it first.")
        for link in draft.links(first):
            if {link.start, link.end} == {first, second} and _is_overruled(link, keep):
                draft.delete(StoredLink, link.id)
        if keep == "both":
            _refuse_distant_heirs(draft, first, second)
        else:
            _prefer(draft, *(pair if keep == first else pair[::-1]))

    engine.commit(plan)


def _label(key: str) -> str:
    return f"claim:{key}"


def _rivals(draft: Draft, entry: Entry) -> Iterator[Entry]:
    """The memories that make a claim on the same topic, the latest first."""
    if entry.sources:  # made from other records, so it tells of no change
        return
    found = {
        other.id: other
        for key in entry.analysis.claims
        for other in draft.labelled(_label(key), _RIVALS_PER_KEY + 1)
    }
    for other in sorted(found.values(), key=lambda other: other.at, reverse=True):
        # Keys say outright which memories are versions of one another.
        is_decided = (other.key and entry.key) or other.id in (entry.id, entry.replaces)
        if not is_decided and not other.sources:
            yield other


def _had_lapsed(draft: Draft, older: Entry, entry: Entry) -> bool:
    """Whether the older memory had been superseded by the time of the entry."""
    if draft.status(older.id) != "superseded":
        return False
    return entry.at >= draft.now or any(link.at <= entry.at for link in draft.successions(older.id))


def _verdict(draft: Draft, older: Entry, newer: Entry) -> Verdict | None:
    """What the texts say of each other, less what their circumstances put in doubt."""
    new_claims = claims.read_claims(newer.text, newer.who)
    verdict = claims.compare(claims.read_claims(older.text, older.who), new_claims)
    if verdict is None:
        return None
    old, new = draft.state(older.id), draft.state(newer.id)
    if any(old.context.get(name, value) != value for name, value in new.context.items()):
        return None  # each project has its own staging port
    is_protected = older.key or old.pinned or old.origin != new.origin
    is_filed_apart = old.context != new.context or (
        old.tags and new.tags and set(old.tags).isdisjoint(new.tags)
    )
    # Two people who give different values disagree, unless the second tells of a change.
    is_dispute = older.who and newer.who and older.who.casefold() != newer.who.casefold()
    is_dispute = is_dispute and not any(claim.changed for claim in new_claims)
    is_in_doubt = is_protected or is_filed_apart or is_dispute
    return "contradicts" if verdict == "supersedes" and is_in_doubt else verdict


def _is_overruled(link: StoredLink, keep: str) -> bool:
    """A wrong guess is deleted rather than ended, so that `as_of` never believes it."""
    if link.kind == "supersedes" and link.until is None:
        return keep == "both" or (link.origin == "rule" and link.end == keep)
    return link.kind == "contradicts"


def _prefer(draft: Draft, kept: Entry, other: Entry) -> None:
    if kept.id in heirs(draft, other.id):
        return
    # If the other did hold for a time, history keeps that time.
    has_held = other.id in heirs(draft, kept.id)
    at = draft.now if has_held else max(kept.at, other.at)
    supersede(draft, kept.id, other.id, origin="stated", at=at)


def _refuse_distant_heirs(draft: Draft, first: str, second: str) -> None:
    for older, newer in ((first, second), (second, first)):
        line = heirs(draft, older)
        if newer in line:
            raise InputError(f"It is {line[0]} that superseded {older}: settle those two instead.")
