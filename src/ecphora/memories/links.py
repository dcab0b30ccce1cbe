"""Helpers for storing links, shared by `remember`, `correct` and `link`."""

from msgspec.structs import replace

from ecphora import checks
from ecphora.core import Draft, View
from ecphora.core.records.base import is_id
from ecphora.core.records.links import NAME_PREFIX, StoredLink, new_link
from ecphora.core.records.structure import EFFECT
from ecphora.language.gists import gist
from ecphora.memories.link_kinds import EFFECT_FIRST

_MAX_EFFECT_CHARS = 400  # how much of the text of a causal link's effect is indexed


def put_stated_link(
    draft: Draft, start: str, kind: str, end: str, weight: float = 1.0
) -> StoredLink:
    """Store a link that a caller asked for, unless the same link is already stored and in force."""
    link = new_link(start, kind, end, origin="stated", at=draft.now, weight=weight)
    existing = draft.get(StoredLink, link.id)
    if existing and (existing.origin, existing.weight, existing.until) == ("stated", weight, None):
        return existing
    draft.put(with_effect_labels(draft, replace(link, imported_from=draft.imported_from)))
    return link


def move_links(draft: Draft, old_id: str, new_id: str) -> None:
    """Move a memory's links to the entry that corrects it.

    Links that a rule or a language model inferred from the old text are not moved, since they may
    not be true of the new text.
    """
    for link in draft.links(old_id):
        if link.kind != "supersedes" and link.origin not in ("rule", "model"):
            start, end = (new_id if id == old_id else id for id in (link.start, link.end))
            draft.delete(StoredLink, link.id)
            if start != end:
                moved = new_link(start, link.kind, end, origin=link.origin, at=link.at)
                draft.put(with_effect_labels(draft, replace(moved, weight=link.weight)))


def renew_effect_labels(draft: Draft, id: str) -> None:
    """Label a memory's causal links again, with the words that today's reader finds."""
    for link in draft.links(id):
        other_labels = tuple(label for label in link.labels if not label.startswith(EFFECT))
        if other_labels != link.labels:
            renewed = with_effect_labels(draft, replace(link, labels=other_labels))
            if set(renewed.labels) != set(link.labels):
                draft.put(renewed)


def with_effect_labels(view: View, link: StoredLink) -> StoredLink:
    """Label a causal link with the words of its effect, so that `why` can find it by those words.

    A link of any other kind is returned unchanged.
    """
    if link.kind not in EFFECT_FIRST:
        return link
    effect = link.start if EFFECT_FIRST[link.kind] else link.end
    text = (
        effect.removeprefix(NAME_PREFIX)
        if effect.startswith(NAME_PREFIX)
        else view.entry(effect).text
    )
    labels = [EFFECT + key for key in gist(text[:_MAX_EFFECT_CHARS]).index_keys()]
    return replace(link, labels=(*link.labels, *labels))


def check_link_end(view: View, argument: object, which_end: str) -> str:
    """Convert a caller's `argument` to a link's stored end: a memory's id, or "name:" and a name.

    `which_end` is "start" or "end", for error messages. Text that looks like an id must be the id
    of a memory, or else a mistyped id would be stored as a name.
    """
    text = " ".join(checks.label(argument, f"{which_end} of the link").split())
    return view.entry(text).id if is_id(text) else NAME_PREFIX + text
