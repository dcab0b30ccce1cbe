"""One memory in all its forms: its merged copies and its earlier wordings. They go together."""

from collections.abc import Callable

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.records.links import CORRECTION, MERGE, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.core.results import Memory

_REWRITTEN_KINDS = ("concept", "pattern")


def forget(engine: Engine, id: str) -> Memory:
    return change_memory(engine, id, lambda draft: hide(draft, id))


def restore(engine: Engine, id: str) -> Memory:
    return change_memory(engine, id, lambda draft: _unhide(draft, id))


def hide(draft: Draft, id: str) -> list[str]:
    """Hide a memory in all its forms. Returns their ids."""
    forms = _mark(draft, id, forgotten=True)
    forget_patterns(draft, forms)
    return forms


def forget_patterns(draft: Draft, ids: list[str]) -> None:
    """Hide the patterns that count these memories, since they repeat their words."""
    for pattern in _patterns_from(draft, ids):
        _mark(draft, pattern.id, forgotten=True)


def _unhide(draft: Draft, id: str) -> None:
    for pattern in _patterns_from(draft, _mark(draft, id, forgotten=False)):
        if all(draft.status(source) != "forgotten" for source in pattern.sources):
            _mark(draft, pattern.id, forgotten=False)


def all_forms(draft: Draft, id: str) -> list[str]:
    """A memory first, then its copies and earlier wordings. A later wording is not among them."""
    forms, seen = [draft.entry(id).id], {id}
    for form in forms:
        earlier = [link.end for link in draft.supersedes(form) if _rewords(draft, link)]
        kept = [link.start for link in draft.superseded_by(form) if link.origin == MERGE]
        forms += [other for other in dict.fromkeys(earlier + kept) if other not in seen]
        seen.update(earlier, kept)
    return forms


def _mark(draft: Draft, id: str, *, forgotten: bool) -> list[str]:
    forms = all_forms(draft, id)
    for form in forms:
        draft.change(form, forgotten=forgotten)
    return forms


def _patterns_from(draft: Draft, ids: list[str]) -> list[Entry]:
    memories = draft.index.memories
    derived = draft.entries([row for id in ids for row in memories.labelled(f"from:{id}").tolist()])
    return [entry for entry in derived if entry.state.kind == "pattern"]


def _rewords(draft: Draft, link: StoredLink) -> bool:
    """Whether the newer end is the same memory as the older, rather than a different fact."""
    if link.origin in (MERGE, CORRECTION):
        return True
    newer, older = draft.get(Entry, link.start), draft.get(Entry, link.end)
    if newer is None or older is None or not (newer.key and older.key):
        return False
    if voice_of(newer) == voice_of(older) == "document":  # a section, which may have been renamed
        return newer.source == older.source
    is_adapters_item = f"{newer.source}:" in newer.state.tags
    return newer.key == older.key and (is_adapters_item or newer.state.kind in _REWRITTEN_KINDS)


def pin(engine: Engine, id: str, pinned: bool) -> Memory:
    pinned = checks.flag(pinned, "pinned")
    return change_memory(engine, id, lambda draft: draft.change(id, pinned=pinned))


def change_memory(engine: Engine, id: str, plan: Callable[[Draft], object]) -> Memory:
    """Commit a change. The memory is read afterwards, when the index has worked out its status."""
    engine.commit(plan)
    with engine.view() as view:
        return view.memory(id)
