"""Ask several brains at once, such as a project's and the personal one, and label each answer."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ecphora import Context, Recall
from ecphora.errors import InputError
from ecphora.language.token_counts import count_tokens
from ecphora.operations.plain_text import one_line
from ecphora.operations.recalling import recall_text
from ecphora.operations.table import OPERATIONS
from ecphora.projects import PERSONAL_BRAIN

if TYPE_CHECKING:
    from ecphora import Brain


def recall_across(brains: Sequence["Brain"], **arguments: Any) -> dict[str, Recall]:
    """Run `recall` on each brain. The results are keyed by brain name, highest `knowing` first."""
    recalls = {brain.name: OPERATIONS["recall"].run(brain, **arguments) for brain in brains}
    names = sorted(recalls, key=lambda name: -recalls[name].knowing)
    return {name: recalls[name] for name in names}


def recalls_text(recalls: dict[str, Recall]) -> str:
    """Render the recall of each brain that seems to have an answer.

    If none does, render only the first that has hits: `recall_across` puts the likeliest first.
    """
    with_hits = [(name, recall) for name, recall in recalls.items() if recall.hits]
    with_answer = [(name, recall) for name, recall in with_hits if recall.verdict != "unknown"]
    parts = [
        f"{brain_heading(name)} {recall_text(recall)}"
        for name, recall in with_answer or with_hits[:1]
    ]
    return "\n\n".join(parts) or "Nothing known."


def context_across(
    brains: Sequence["Brain"], cue: Any = None, *, budget: int = 1000, **options: Any
) -> Context:
    """The brains' contexts. A memory that two of them hold is given once."""
    given_ids: set[str] = set()

    def ask(brain: "Brain", share: int) -> Context:
        given = brain.context(cue, budget=share, exclude=given_ids, **options)
        given_ids.update(memory.id for memory in given.memories)
        return given

    return _join_within_budget(brains, budget, ask)


def profile_across(brains: Sequence["Brain"], *, budget: int, **options: Any) -> Context:
    return _join_within_budget(
        brains, budget, lambda brain, share: brain.profile(budget=share, **options)
    )


def recap_across(brains: Sequence["Brain"], *, budget: int, **options: Any) -> Context:
    return _join_within_budget(
        brains, budget, lambda brain, share: brain.recap(budget=share, **options)
    )


def _join_within_budget(
    brains: Sequence["Brain"], budget: int, ask: Callable[["Brain", int], Context]
) -> Context:
    """Join what `ask` gives for each brain and its share of the budget, under the brains' headings.

    The brains after the first share at most half of the budget. The first gets all that is left.
    """
    contexts: list[Context] = []
    parts: list[str] = []
    for brain in reversed(brains):  # the first brain goes last, to get what the others leave
        title = f"{brain_heading(brain.name)}\n"
        tokens_used = sum(count_tokens(f"{part}\n") for part in parts)
        share = budget - tokens_used if brain is brains[0] else budget // 2 // (len(brains) - 1)
        brain_context = ask(brain, max(share - count_tokens(f"{title}\n"), 0))
        contexts.insert(0, brain_context)
        if brain_context.text:
            parts.insert(0, title + brain_context.text)
    text = "\n".join(parts)
    return Context(
        text=text,
        tokens=count_tokens(text),
        memories=[memory for brain_context in contexts for memory in brain_context.memories],
        omitted=sum(brain_context.omitted for brain_context in contexts),
        changes={old: new for one in contexts for old, new in one.changes.items()},
    )


def full_id_across(brains: Sequence["Brain"], given: str) -> str:
    """The id that a short one stands for in any of the brains, or else `given` as it is."""
    ids = list({memory.id: None for brain in brains if (memory := brain.get(given))})
    if len(ids) > 1:
        raise InputError(f"The id {given} is short for {' and '.join(ids)}: give one in full.")
    return ids[0] if ids else given


def brain_heading(name: str) -> str:
    """The words that say which brain an answer came from."""
    return (
        f"From the personal brain ({name}):"
        if name == PERSONAL_BRAIN
        else f"From brain {one_line(name)}:"
    )
