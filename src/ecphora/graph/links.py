"""Links and aliases that a user states."""

import re

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.indexes.links import node_code
from ecphora.core.records.links import NAME, StoredLink
from ecphora.core.results import Link
from ecphora.core.view import present_link
from ecphora.errors import InputError
from ecphora.memories.link_kinds import KINDS
from ecphora.memories.links import link_end, put_stated_link
from ecphora.memories.versions import supersede

_HEAVIEST = 10.0


def link(engine: Engine, start: str, end: str, kind: str, *, weight: float) -> Link:
    """Store a link. Stating it again sets its weight."""
    kind = check_kind(kind)
    weight = checks.number(weight, "weight", 0, _HEAVIEST)

    def plan(draft: Draft) -> StoredLink:
        first, last = link_end(draft, start, "start"), link_end(draft, end, "end")
        if first.casefold() == last.casefold():
            raise InputError(f"Both ends of the link are {start!r:.60}: give two different ones.")
        if kind == "supersedes" and not (first.startswith(NAME) or last.startswith(NAME)):
            return supersede(draft, first, last, origin="stated", at=draft.now)
        if kind == "supersedes" and not last.startswith(NAME):
            raise InputError("Only a memory can supersede a memory: give its id as the start.")
        return put_stated_link(draft, first, kind, last, weight)

    return present_link(engine.commit(plan))


def unlink(engine: Engine, start: str, end: str, kind: str | None) -> int:
    """Remove the stored links from `start` to `end`, and those that say the same in reverse."""
    kind = None if kind is None else check_kind(kind)

    def plan(draft: Draft) -> int:
        first, last = link_end(draft, start, "start"), link_end(draft, end, "end")
        wanted = (node_code(first), node_code(last))
        removed = 0
        for stored in draft.links(first):
            ends = (node_code(stored.start), node_code(stored.end))
            inverse = KINDS[stored.kind].inverse if stored.kind in KINDS else None
            is_forward = ends == wanted and kind in (None, stored.kind)
            if is_forward or (inverse and ends[::-1] == wanted and kind in (None, inverse)):
                draft.delete(StoredLink, stored.id)
                removed += 1
        return removed

    return engine.commit(plan)


def alias(engine: Engine, name: str, other: str) -> None:
    """Names that differ only in case are one already."""
    name, other = checks.label(name, "name"), checks.label(other, "alias")
    if name.casefold().split() != other.casefold().split():
        link(engine, name, other, "same_as", weight=1.0)


def check_kind(kind: object) -> str:
    """A kind of link. "CAUSED_BY" and "caused by" will do for "caused_by"."""
    known = re.sub(r"[\s-]+", "_", checks.label(kind, "kind").strip().lower())
    if known not in KINDS:
        raise InputError(f"There is no kind of link {kind!r:.60}: use one of {', '.join(KINDS)}.")
    return known


def links(engine: Engine, start: object, kind: object) -> list[Link]:
    name = " ".join(checks.label(start, "start of the links").split())
    wanted = checks.optional_label(kind, "kind")
    with engine.view() as view:
        end = NAME + name if view.index.memories.row(name) is None else name
        return [
            present_link(link)
            for link in sorted(view.links(end), key=lambda link: link.at)
            if link.origin == "stated" and link.start.casefold() == end.casefold()
            if wanted in (None, link.kind)
        ]
