"""Links and aliases that a user states."""

import re

from msgspec.structs import replace

from ecphora import checks
from ecphora.engine import Draft, Engine, View
from ecphora.engine.view import shown_link
from ecphora.errors import InputError
from ecphora.indexes.links import node_code
from ecphora.learn.versions import supersede
from ecphora.records.links import NAME, StoredLink, new_link
from ecphora.records.structure import EFFECT
from ecphora.results.memories import Link
from ecphora.rules.links import EFFECT_FIRST, KINDS
from ecphora.text.gists import gist

_ID = re.compile(r"[0-9a-f]{16}")
_HEAVIEST = 10.0
_OPENING = 400  # characters of a memory that stand for it as an effect


def link(engine: Engine, start: str, end: str, kind: str, *, weight: float) -> Link:
    """Store a link. Stating it again sets its weight."""
    kind = check_kind(kind)
    weight = checks.number(weight, "weight", 0, _HEAVIEST)

    def plan(draft: Draft) -> StoredLink:
        first, last = _end(draft, start, "start"), _end(draft, end, "end")
        if first.casefold() == last.casefold():
            raise InputError(f"Both ends of the link are {start!r:.60}: give two different ones.")
        if kind == "supersedes" and not (first.startswith(NAME) or last.startswith(NAME)):
            return supersede(draft, first, last, origin="stated", at=draft.now)
        if kind == "supersedes" and not last.startswith(NAME):
            raise InputError("Only a memory can supersede a memory: give its id as the start.")
        stated = new_link(first, kind, last, origin="stated", at=draft.now, weight=weight)
        known = draft.get(StoredLink, stated.id)
        if known and (known.origin, known.weight, known.until) == ("stated", weight, None):
            return known
        draft.put(filed(draft, stated))
        return stated

    return shown_link(engine.commit(plan))


def move_links(draft: Draft, old: str, new: str) -> None:
    """Hand a memory's links to its new wording, but for those that were read from the old words."""
    for stored in draft.links(old):
        if stored.kind != "supersedes" and stored.origin not in ("rule", "model"):
            start, end = (new if end == old else end for end in (stored.start, stored.end))
            draft.delete(StoredLink, stored.id)
            if start != end:
                moved = new_link(start, stored.kind, end, origin=stored.origin, at=stored.at)
                draft.put(filed(draft, replace(moved, weight=stored.weight)))


def unlink(engine: Engine, start: str, end: str, kind: str | None) -> int:
    """Remove the stored links from `start` to `end`, and those that say the same in reverse."""
    kind = None if kind is None else check_kind(kind)

    def plan(draft: Draft) -> int:
        first, last = _end(draft, start, "start"), _end(draft, end, "end")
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


def add_alias(engine: Engine, name: str, alias: str) -> None:
    """Names that differ only in case are one already."""
    name, alias = checks.label(name, "name"), checks.label(alias, "alias")
    if name.casefold().split() != alias.casefold().split():
        link(engine, name, alias, "same_as", weight=1.0)


def check_kind(kind: object) -> str:
    """A kind of link. "CAUSED_BY" and "caused by" will do for "caused_by"."""
    known = re.sub(r"[\s-]+", "_", checks.label(kind, "kind").strip().lower())
    if known not in KINDS:
        raise InputError(f"There is no kind of link {kind!r:.60}: use one of {', '.join(KINDS)}.")
    return known


def filed(view: View, stored: StoredLink) -> StoredLink:
    """A link with the labels by which `why` finds it from the words of its effect."""
    if stored.kind not in EFFECT_FIRST:
        return stored
    effect = stored.start if EFFECT_FIRST[stored.kind] else stored.end
    text = effect.removeprefix(NAME) if effect.startswith(NAME) else view.entry(effect).text
    labels = [EFFECT + key for key in gist(text[:_OPENING]).filing()]
    return replace(stored, labels=(*stored.labels, *labels))


def _end(view: View, given: object, name: str) -> str:
    """What looks like an id must be one, or a slip would quietly make a name of it."""
    text = " ".join(checks.label(given, f"{name} of the link").split())
    return view.entry(text).id if _ID.fullmatch(text) else NAME + text
