"""Write the links of memories: the steps that `remember`, `correct` and `link` share."""

from msgspec.structs import replace

from ecphora import checks
from ecphora.core import Draft, View
from ecphora.core.records.base import is_id
from ecphora.core.records.links import NAME_PREFIX, StoredLink, new_link
from ecphora.core.records.structure import EFFECT
from ecphora.language.gists import gist
from ecphora.memories.link_kinds import EFFECT_FIRST

_EFFECT_CHARS = 400  # when a memory is a link's effect, this much of its text is indexed


def put_stated_link(
    draft: Draft, start: str, kind: str, end: str, weight: float = 1.0
) -> StoredLink:
    """Store a link that a user states, unless it stands already with that weight."""
    stated = new_link(start, kind, end, origin="stated", at=draft.now, weight=weight)
    known = draft.get(StoredLink, stated.id)
    if known and (known.origin, known.weight, known.until) == ("stated", weight, None):
        return known
    draft.put(with_effect_labels(draft, stated))
    return stated


def move_links(draft: Draft, old: str, new: str) -> None:
    """Move a memory's links to its corrected wording.

    Links that a rule or a model read from the old words stay behind, as they may not hold now.
    """
    for stored in draft.links(old):
        if stored.kind != "supersedes" and stored.origin not in ("rule", "model"):
            start, end = (new if end == old else end for end in (stored.start, stored.end))
            draft.delete(StoredLink, stored.id)
            if start != end:
                moved = new_link(start, stored.kind, end, origin=stored.origin, at=stored.at)
                draft.put(with_effect_labels(draft, replace(moved, weight=stored.weight)))


def with_effect_labels(view: View, stored: StoredLink) -> StoredLink:
    """A link with the labels by which `why` finds it from the words of its effect."""
    if stored.kind not in EFFECT_FIRST:
        return stored
    effect = stored.start if EFFECT_FIRST[stored.kind] else stored.end
    text = (
        effect.removeprefix(NAME_PREFIX)
        if effect.startswith(NAME_PREFIX)
        else view.entry(effect).text
    )
    labels = [EFFECT + key for key in gist(text[:_EFFECT_CHARS]).index_keys()]
    return replace(stored, labels=(*stored.labels, *labels))


def link_end(view: View, given: object, name: str) -> str:
    """The stored form of one end of a link: a memory's id, or "name:" and a name.

    Text in the form of an id must be a real id. Otherwise a mistyped id would become a name.
    """
    text = " ".join(checks.label(given, f"{name} of the link").split())
    return view.entry(text).id if is_id(text) else NAME_PREFIX + text
