"""Operations that bring memories back."""

import json
from typing import TYPE_CHECKING, Annotated

from ecphora import Context, Memory, Recall
from ecphora.errors import NotFoundError
from ecphora.operations import arguments
from ecphora.operations.plain_text import (
    escape_controls,
    fields_text,
    list_renderer,
    memory_line,
    status_labels,
)
from ecphora.operations.table import operation
from ecphora.operations.topics import RECALLING

if TYPE_CHECKING:
    from ecphora import Brain


VERDICT_LABELS = {
    "known": "Known",
    "partial": "Partly known",
    "unknown": "Nothing known",
}


def recall_text(recall: Recall) -> str:
    if not recall.hits:
        return "Nothing known."
    lines = [memory_line(hit.memory, hit.passage) for hit in recall.hits]
    caveat = " The nearest memories, which may be beside the point:"
    heading = f"{VERDICT_LABELS[recall.verdict]} ({recall.knowing:.0%})."
    return "\n".join([heading + (caveat if recall.verdict == "unknown" else ""), *lines])


@operation(RECALLING, "read", recall_text, route_defaults={"rerank": False})
def recall(
    brain: "Brain",
    cue: arguments.Cue,
    *,
    limit: arguments.Limit = 10,
    who: arguments.OnlyWho = None,
    tags: arguments.OnlyTags = (),
    kind: arguments.OnlyKind = None,
    since: arguments.Since = None,
    until: arguments.Until = None,
    context: arguments.PreferredContext = None,
    as_of: Annotated[str | None, "Ask what held at this ISO date or time."] = None,
    history: arguments.History = False,
    now: arguments.Now = None,
    rerank: Annotated[bool, "Let the reader judge the best five, which is slower."] = True,
) -> Recall:
    """Find the memories that bear on a cue, best first.

    It also says how likely it is that they hold the answer.
    """
    return brain.recall(
        cue,
        limit=limit,
        who=who,
        tags=tags,
        kind=kind,
        since=since,
        until=until,
        context=context,
        as_of=as_of,
        history=history,
        now=now,
        rerank=rerank,
    )


@operation(RECALLING, "read", "{:.2f}".format)
def knows(brain: "Brain", cue: arguments.Cue) -> float:
    """Say quickly, from 0 to 1, whether anything is known."""
    return brain.knows(cue)


def _prompt_text(given: Context) -> str:
    return escape_controls(given.text)


@operation(RECALLING, "read", _prompt_text)
def context(
    brain: "Brain",
    cue: Annotated[str | arguments.Messages | None, "The request, or the latest messages."] = None,
    *,
    budget: arguments.Budget = 1000,
    who: arguments.OnlyWho = None,
    tags: arguments.OnlyTags = (),
    context: arguments.PreferredContext = None,
    preview: Annotated[bool, "Don't count this as a use of the memories."] = False,
) -> Context:
    """Give what bears on a request, as text for a prompt.

    A fact comes with any later change. It is empty when nothing is relevant, and leads with the
    profile when there is no cue. What it gives is strengthened.
    """
    return brain.context(cue, budget=budget, who=who, tags=tags, context=context, preview=preview)


@operation(RECALLING, "read", _prompt_text)
def profile(
    brain: "Brain",
    who: Annotated[str | None, "Only what this person said, or what names them."] = None,
    *,
    budget: arguments.Budget = 400,
) -> Context:
    """Give the lasting facts, preferences, rules and decisions."""
    return brain.profile(who, budget=budget)


@operation(RECALLING, "read", _prompt_text)
def recap(
    brain: "Brain",
    *,
    budget: arguments.Budget = 400,
    now: Annotated[str | None, "Leave out what was said after this ISO time."] = None,
) -> Context:
    """Give where the last conversation stopped, in its own words."""
    return brain.recap(budget=budget, now=now)


def memory_details(memory: Memory) -> dict[str, object]:
    """A memory's fields, except its text, labelled and formatted for display."""
    spans = [f"{span.start:%Y-%m-%d %H:%M} to {span.end:%Y-%m-%d %H:%M}" for span in memory.when]
    parts = [f"{name} {share:.2f}" for name, share in memory.salience_parts.items()]
    return {
        "id": memory.id,
        "status": ", ".join(dict.fromkeys([memory.status, *status_labels(memory)])),
        "kind": memory.kind,
        "at": memory.at.isoformat(" ", "minutes"),
        "who": memory.who,
        "speaks of": "; ".join(spans),
        "episode": memory.episode,
        "source": memory.source,
        "key": memory.key,
        "replaces": memory.replaces,
        "tags": ", ".join(memory.tags),
        "context": ", ".join(f"{name}={value}" for name, value in memory.context.items()),
        "data": None if memory.data is None else json.dumps(memory.data, ensure_ascii=False),
        "importance": memory.importance,
        "strength": f"{memory.strength:.0%}",
        "confidence": f"{memory.confidence:.0%}",
        "salience": f"{memory.salience:.2f} ({', '.join(parts)})",
    }


@operation(
    RECALLING,
    "read",
    lambda memory: f"{fields_text(memory_details(memory))}\n\n{escape_controls(memory.text)}",
)
def show(
    brain: "Brain",
    id: Annotated[str | None, "The memory's id."] = None,
    *,
    key: Annotated[str | None, "Its key, in place of an id."] = None,
) -> Memory:
    """Show one memory in full."""
    memory = brain.get(id, key=key)
    if memory is None:
        wanted = f"the id {id!r:.60}" if key is None else f"the key {key!r:.60}"
        raise NotFoundError(
            f"The brain {brain.name} has no memory with {wanted}: find it by recall or list."
        )
    return memory


@operation(RECALLING, "read", list_renderer(memory_line, "No memories."), command="list")
def list_memories(
    brain: "Brain",
    *,
    limit: arguments.Limit = 20,
    offset: arguments.Offset = 0,
    who: arguments.OnlyWho = None,
    tags: arguments.OnlyTags = (),
    kind: arguments.OnlyKind = None,
    episode: Annotated[str | None, "Only this episode."] = None,
    source: Annotated[str | None, "Only what came from this source."] = None,
    since: arguments.Since = None,
    until: arguments.Until = None,
    history: arguments.History = False,
    forgotten: Annotated[bool, "List the forgotten memories."] = False,
    oldest_first: Annotated[bool, "Start from the first that was written."] = False,
) -> list[Memory]:
    """List memories, newest first."""
    memories = brain.memories(
        limit=limit,
        offset=offset,
        who=who,
        tags=tags,
        kind=kind,
        episode=episode,
        source=source,
        since=since,
        until=until,
        history=history,
        forgotten=forgotten,
        newest_first=not oldest_first,
    )
    return list(memories)
