"""Judge again the guesses (see changes.py) that an earlier reader made, or failed to make.

A verdict also depends on things that change later, such as pins and tags. So a guess is kept
while its two texts bear it out, and new ones are made only where a text's claims are read
differently. A link that a caller stated, and a conflict that a user settled, always stand.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np
from msgspec.structs import replace

from ecphora.core import Draft, Engine
from ecphora.core.indexes.arrays import Array
from ecphora.core.records.header import FORMAT_1_READER, READER_VERSION
from ecphora.core.records.links import CORRECTION, StoredLink
from ecphora.core.records.memories import Analysis, Entry
from ecphora.language import claims
from ecphora.language.claims import Verdict
from ecphora.memories.changes import (
    MAX_CANDIDATES_PER_TOPIC,
    MAX_CONFLICT_LINKS,
    are_comparable,
    claim_label,
    is_later,
    is_undated,
    judge,
    put_rule_link,
    stands_alone,
    was_corrected,
)
from ecphora.memories.records import Settled
from ecphora.memories.versions import later_versions, put_supersedes_link

_BATCH_SIZE = 200  # links per commit
_VERDICT_KINDS = ("supersedes", "contradicts", "refines")

_Pair = tuple[Entry, Entry]  # (older, newer)


def rejudge(draft: Draft, old_analyses: dict[str, Analysis]) -> None:
    """Renew the guesses about memories that this draft has read again, given by id."""
    entries = draft.get_many(Entry, old_analyses).values()
    new_rows: dict[str, list[int]] = {}  # by claim key, since the index has only the old keys
    for entry in entries:
        for key in entry.analysis.claims:
            new_rows.setdefault(key, []).append(_row(draft, entry))
    for entry in entries:
        for guess in draft.links(entry.id):
            is_earlier_guess = guess.origin == "rule" and guess.reader < READER_VERSION
            if is_earlier_guess and guess.until is None and not _is_borne_out(draft, guess):
                _withdraw(draft, guess)
    for entry in entries:
        if _have_other_claims(old_analyses[entry.id], entry.analysis):
            _guess_anew(draft, entry, _same_topic_neighbours(draft, entry, new_rows))


def rejudge_format_1(engine: Engine, *, wait_for_lock: bool = True) -> None:
    """Review the "supersedes" links of storage format 1, which hid facts that were true.

    That can't wait until the memories are read again. Without `wait_for_lock`, a locked store is
    an error. It is safe to stop and run again.
    """
    with engine.view() as view:
        ids = view.index.catalog.ids(StoredLink.prefix, "kind:supersedes")
    for start in range(0, len(ids), _BATCH_SIZE):
        engine.commit(partial(_review_links, ids[start : start + _BATCH_SIZE], wait_for_lock))


def _review_links(ids: list[str], wait_for_lock: bool, draft: Draft) -> None:
    draft.batch.wait_for_lock = wait_for_lock
    draft.get_many(StoredLink, ids)  # fills the draft's cache with one read of the store
    for id in ids:
        link = draft.get(StoredLink, id)
        if link and link.origin == "rule" and link.reader == FORMAT_1_READER:
            older, newer = draft.get(Entry, link.end), draft.get(Entry, link.start)
            if older and newer and judge(draft, older, newer) == "supersedes":
                draft.put(replace(link, reader=READER_VERSION))
            else:
                _withdraw(draft, link)
        elif link and _is_format_1_correction(draft, link):
            labels = ("kind:supersedes", f"origin:{CORRECTION}")
            draft.put(replace(link, origin=CORRECTION, labels=labels))


def _is_format_1_correction(draft: Draft, link: StoredLink) -> bool:
    """Whether a link records a correction made in the inspector (the web UI) in storage format 1.

    That format had no corrections. It stored one as a memory that `replaces` the old memory and has
    the source "inspector".
    """
    newer = draft.get(Entry, link.start) if link.origin in ("stated", "key") else None
    return newer is not None and newer.source == "inspector" and newer.replaces == link.end


def _have_other_claims(old: Analysis, new: Analysis) -> bool:
    # An analysis from before versions has no hash, so only its keys can be compared.
    return old.claims != new.claims or old.claims_hash not in ("", new.claims_hash)


def _is_borne_out(draft: Draft, guess: StoredLink) -> bool:
    """Whether the two texts, as they are read today, still give grounds for a guess."""
    older, newer = draft.get(Entry, guess.end), draft.get(Entry, guess.start)
    if older is None or newer is None or stands_alone(older) or stands_alone(newer):
        return False
    if guess.is_bridge:
        return True
    old_claims, new_claims = (claims.read_claims(each.text, each.who) for each in (older, newer))
    verdict = claims.compare(old_claims, new_claims)
    # A repeat makes a fact current again whatever its wording, and so needs only a disagreement.
    is_in_order = (newer.at, _row(draft, newer)) > (older.at, _row(draft, older))
    if guess.at != newer.at or not is_in_order:
        return bool(verdict or claims.compare(new_claims, old_claims))
    return verdict == guess.kind or (verdict, guess.kind) == ("supersedes", "contradicts")


def _withdraw(draft: Draft, guess: StoredLink) -> None:
    later_ids = later_versions(draft, guess.start, limit=MAX_CANDIDATES_PER_TOPIC)
    draft.delete(StoredLink, guess.id)
    if guess.until is None and (older := draft.get(Entry, guess.end)):
        # While the older memory was wrongly superseded, it was not compared with the memories
        # written after it. One of them may really supersede it, so compare them now.
        later = draft.get_many(Entry, [guess.start, *later_ids]).values()
        _link_pairs(draft, [(older, other) for other in later if other.id != older.id])


def _same_topic_neighbours(
    draft: Draft, entry: Entry, new_rows: dict[str, list[int]]
) -> list[Entry]:
    """The memories on the entry's topics that were stored shortly before or after it, in order."""
    row = _row(draft, entry)
    neighbours: dict[str, Entry] = {}
    for key in entry.analysis.claims:
        indexed = draft.index.memories.labelled(claim_label(key))
        rows = _around(np.union1d(_around(indexed, row), new_rows[key]), row).tolist()
        neighbours |= {other.id: other for other in draft.entries(rows)}
    neighbours.pop(entry.id, None)
    return sorted(neighbours.values(), key=partial(_row, draft))


def _around(rows: Array, row: int) -> Array:
    """Of some rows in rising order, the few on either side of `row`."""
    position = int(rows.searchsorted(row))
    start = max(position - MAX_CANDIDATES_PER_TOPIC, 0)
    return rows[start : position + MAX_CANDIDATES_PER_TOPIC + 1]


def _guess_anew(draft: Draft, entry: Entry, neighbours: list[Entry]) -> None:
    """Compare an entry with its neighbours, as if each had just been stored in its turn."""
    pairs = []
    for other in neighbours:
        first, second = sorted((entry, other), key=partial(_row, draft))
        if are_comparable(draft, first, second) and not was_corrected(draft, second):
            pairs.append((second, first) if is_later(first, second) else (first, second))
    # The closest versions come first, on both sides.
    earlier = [pair for pair in reversed(pairs) if pair[1] is entry]
    later = [pair for pair in pairs if pair[0] is entry]
    _link_pairs(draft, sorted(earlier, key=lambda pair: pair[0].at, reverse=True))
    _link_pairs(draft, sorted(later, key=lambda pair: pair[1].at))


def _link_pairs(draft: Draft, pairs: Iterable[_Pair]) -> None:
    """Store the verdict on each pair that is still open to a guess."""
    conflict_count = 0
    for older, newer in pairs:
        links = [
            link
            for link in draft.links(older.id)
            if newer.id in (link.start, link.end) and link.kind in _VERDICT_KINDS
        ]
        if not _is_open(draft, older, newer, links):
            continue
        verdict = _verdict(draft, older, newer)
        for link in links:
            if link.kind != verdict:
                draft.delete(StoredLink, link.id)
        if verdict == "supersedes":
            put_supersedes_link(draft, newer.id, older.id, "rule", newer.at)
        elif verdict and conflict_count < MAX_CONFLICT_LINKS:
            conflict_count += 1
            if all(link.kind != verdict for link in links):
                put_rule_link(draft, newer, verdict, older)


def _is_open(draft: Draft, older: Entry, newer: Entry, links: list[StoredLink]) -> bool:
    """Whether nothing has yet decided between two memories. `links` are those between them."""
    if any(link.kind == "supersedes" or link.origin != "rule" for link in links):
        return False
    if draft.get(Settled, Settled.id_of(older.id, newer.id)):
        return False
    # A link back to a later version would close a circle, in which every memory is hidden.
    return not _was_superseded_by_then(draft, older, newer) and (
        older.id not in later_versions(draft, newer.id)
    )


def _was_superseded_by_then(draft: Draft, older: Entry, newer: Entry) -> bool:
    """Whether `older` was out of date already when `newer` was said."""
    for link in draft.superseded_by(older.id):
        start = draft.get(Entry, link.start)
        is_stored_first = start is not None and _row(draft, start) < _row(draft, newer)
        if link.at < newer.at or (is_stored_first and (is_undated(newer) or link.at == newer.at)):
            return True
    return False


def _verdict(draft: Draft, older: Entry, newer: Entry) -> Verdict | None:
    verdict = judge(draft, older, newer)
    was_said_since = any(at > newer.at for at in draft.state(older.id).rehearsed)
    return "contradicts" if verdict == "supersedes" and was_said_since else verdict


def _row(draft: Draft, entry: Entry) -> int:
    """A stored memory's place in the order of storing."""
    return draft.index.memories.row(entry.id) or 0
