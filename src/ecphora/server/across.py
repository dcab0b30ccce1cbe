"""Recall from several brains, such as a project's and the personal one, saying which is which."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ecphora import Context, Recall
from ecphora.language.budget import count_tokens
from ecphora.operations.plain import flat
from ecphora.operations.recalling import recall_text
from ecphora.operations.table import OPERATIONS
from ecphora.projects import PERSONAL

if TYPE_CHECKING:
    from ecphora import Brain


def recall_across(brains: Sequence["Brain"], **arguments: Any) -> dict[str, Recall]:
    """Each brain's recall by its name, the surest first. The arguments are those of `recall`."""
    recalls = {brain.name: OPERATIONS["recall"].run(brain, **arguments) for brain in brains}
    return dict(sorted(recalls.items(), key=lambda pair: -pair[1].knowing))


def across_text(recalls: dict[str, Recall]) -> str:
    """The brains that know something; if none does, the one that came nearest."""
    found = [(name, recall) for name, recall in recalls.items() if recall.hits]
    knowing = [(name, recall) for name, recall in found if recall.verdict != "unknown"]
    parts = [f"{heading(name)} {recall_text(recall)}" for name, recall in knowing or found[:1]]
    return "\n\n".join(parts) or "Nothing known."


def context_across(
    brains: Sequence["Brain"],
    cue: str | None = None,
    *,
    budget: int = 1000,
    context: dict[str, str] | None = None,
    preview: bool = False,
) -> Context:
    """The brains' contexts within one budget, each under its name.

    The first brain may use all that the others don't need, and they at most half between them.
    """
    given: list[Context] = []
    parts: list[str] = []
    excluded: set[str] = set()
    for brain in reversed(brains):
        title = f"{heading(brain.name)}\n"
        spent = sum(count_tokens(f"{part}\n") for part in parts)
        share = budget - spent if brain is brains[0] else budget // (2 * len(brains) - 2)
        room = max(share - count_tokens(f"{title}\n"), 0)
        own = brain.context(cue, budget=room, context=context, exclude=excluded, preview=preview)
        excluded.update(memory.id for memory in own.memories)
        given.insert(0, own)
        if own.text:
            parts.insert(0, title + own.text)
    text = "\n".join(parts)
    return Context(
        text=text,
        tokens=count_tokens(text),
        memories=[memory for own in given for memory in own.memories],
        omitted=sum(own.omitted for own in given),
    )


def heading(name: str) -> str:
    """The words that say which brain an answer came from."""
    return f"From the personal brain ({name}):" if name == PERSONAL else f"From brain {flat(name)}:"
