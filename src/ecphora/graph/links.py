"""Store, list and remove the links and aliases that a user states."""

import re

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.indexes.links import node_code
from ecphora.core.records.links import NAME_PREFIX, StoredLink
from ecphora.core.results import Link
from ecphora.core.view import to_public_link
from ecphora.errors import InputError
from ecphora.memories.link_kinds import LINK_KINDS
from ecphora.memories.links import check_link_end, put_stated_link
from ecphora.memories.versions import supersede

_MAX_WEIGHT = 10.0


def link(engine: Engine, start: str, end: str, kind: str, *, weight: float) -> Link:
    """Store a link, or set the weight of one that exists. `Brain.link` explains the arguments."""
    kind = _check_kind(kind)
    weight = checks.number(weight, "weight", 0, _MAX_WEIGHT)

    def plan(draft: Draft) -> StoredLink:
        # A stored end is a memory's id, or the prefix `NAME_PREFIX` followed by a name.
        stored_start, stored_end = (
            check_link_end(draft, start, "start"),
            check_link_end(draft, end, "end"),
        )
        if stored_start.casefold() == stored_end.casefold():
            raise InputError(f"Both ends of the link are {start!r:.60}: give two different ones.")
        if kind == "supersedes" and not stored_end.startswith(NAME_PREFIX):
            if stored_start.startswith(NAME_PREFIX):
                raise InputError("Only a memory can supersede a memory: give its id as the start.")
            return supersede(draft, stored_start, stored_end, origin="stated", at=draft.now)
        return put_stated_link(draft, stored_start, kind, stored_end, weight)

    return to_public_link(engine.commit(plan))


def unlink(engine: Engine, start: str, end: str, kind: str | None) -> int:
    """Remove the stored links from `start` to `end`, of one kind or of all. Returns how many.

    A link that says the same in reverse goes too: "B leads_to A" is the same as "A caused_by B".
    """
    kind = None if kind is None else _check_kind(kind)

    def plan(draft: Draft) -> int:
        stored_start, stored_end = (
            check_link_end(draft, start, "start"),
            check_link_end(draft, end, "end"),
        )
        start_code, end_code = node_code(stored_start), node_code(stored_end)
        removed = 0
        for stored in draft.links(stored_start):
            codes = (node_code(stored.start), node_code(stored.end))
            inverse_kind = LINK_KINDS[stored.kind].inverse if stored.kind in LINK_KINDS else None
            matches_forward = codes == (start_code, end_code) and kind in (None, stored.kind)
            matches_in_reverse = (
                inverse_kind is not None
                and codes == (end_code, start_code)
                and kind in (None, inverse_kind)
            )
            if matches_forward or matches_in_reverse:
                draft.delete(StoredLink, stored.id)
                removed += 1
        return removed

    return engine.commit(plan)


def alias(engine: Engine, name: str, other: str) -> None:
    """Link two names as "same_as". Names that differ only in case or spacing need no link."""
    name, other = checks.label(name, "name"), checks.label(other, "alias")
    if name.casefold().split() != other.casefold().split():
        link(engine, name, other, "same_as", weight=1.0)


def links(engine: Engine, start: object, kind: object) -> list[Link]:
    """The links that a user stated from `start`, of one kind or of all, oldest first."""
    name_or_id = " ".join(checks.label(start, "start of the links").split())
    wanted_kind = checks.optional_label(kind, "kind")
    with engine.view() as view:
        is_memory_id = view.index.memories.row(name_or_id) is not None
        stored_start = name_or_id if is_memory_id else NAME_PREFIX + name_or_id
        return [
            to_public_link(link)
            for link in sorted(view.links(stored_start), key=lambda link: link.at)
            if link.origin == "stated"
            and link.start.casefold() == stored_start.casefold()
            and wanted_kind in (None, link.kind)
        ]


def _check_kind(kind: object) -> str:
    """A known kind of link. "CAUSED_BY" and "caused by" are accepted for "caused_by"."""
    normalised = re.sub(r"[\s-]+", "_", checks.label(kind, "kind").strip().lower())
    if normalised not in LINK_KINDS:
        raise InputError(
            f"There is no kind of link {kind!r:.60}: use one of {', '.join(LINK_KINDS)}."
        )
    return normalised
