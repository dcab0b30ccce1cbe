"""Operations that add memories, and that correct them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from ecphora import Memory, checks
from ecphora.errors import NotFoundError
from ecphora.operations.arguments import Id, Messages
from ecphora.operations.plain_text import confirmation_renderer, count_text, done_text, memory_line
from ecphora.operations.table import Done, operation
from ecphora.operations.topics import REMEMBERING

if TYPE_CHECKING:
    from ecphora import Brain


@operation(REMEMBERING, "write", confirmation_renderer("Remembered"))
def remember(
    brain: "Brain",
    text: Annotated[str, "What to remember. It is kept word for word."],
    *,
    because: Annotated[Sequence[str], "Its causes, each a sentence or a memory's id."] = (),
    replaces: Annotated[str | None, "The id of a memory that this one supersedes."] = None,
    key: Annotated[str | None, "A name for the fact; it supersedes the last with that key."] = None,
    who: Annotated[str | None, "Who said it."] = None,
    at: Annotated[str | None, "When it was said, as an ISO date or time; by default now."] = None,
    tags: Annotated[Sequence[str], "Labels to filter by."] = (),
    kind: Annotated[str | None, "Such as event or fact."] = None,
    episode: Annotated[str | None, "The conversation or task that it is part of."] = None,
    source: Annotated[str | None, "Where it came from."] = None,
    context: Annotated[dict[str, str] | None, "Names and values, such as project=shop."] = None,
    data: Annotated[Any, "Any JSON value to keep with it."] = None,
    importance: Annotated[float | None, "From 0 to 1."] = None,
    valence: Annotated[float | None, "From -1 (bad) to 1 (good)."] = None,
    pinned: Annotated[bool, "Never let it fade."] = False,
) -> Memory:
    """Keep a fact, decision or event for later.

    A repeat is the same memory, and strengthens it. A cause that is given as a sentence is
    remembered too, and `why` follows the link.
    """
    return brain.remember(
        text,
        because=because,
        replaces=replaces,
        key=key,
        who=who,
        at=at,
        tags=tags,
        kind=kind,
        episode=episode,
        source=source,
        context=context,
        data=data,
        importance=importance,
        valence=valence,
        pinned=pinned,
    )


@operation(REMEMBERING, "write")
def remember_many(
    brain: "Brain",
    items: Annotated[
        list[str | dict[str, Any]],
        "Texts, or JSON objects with text and such fields as who, at and tags.",
    ],
) -> list[Memory]:
    """Keep many memories at once: all of them or none."""
    return brain.remember_many(items)


def _observed_text(turns: list[Memory]) -> str:
    return f"Kept {count_text(len(turns), 'new turn')}." if turns else "No turn was new."


@operation(REMEMBERING, "write", _observed_text)
def observe(
    brain: "Brain",
    messages: Annotated[Messages, "Chat messages as JSON, from OpenAI, Anthropic or LangChain."],
    *,
    episode: Annotated[str, "The conversation's name."],
    at: Annotated[str | None, "When the new turns were said, as an ISO date or time."] = None,
    source: Annotated[str | None, "Where they came from."] = None,
    context: Annotated[dict[str, str] | None, "Names and values, such as project=shop."] = None,
) -> list[Memory]:
    """Keep the turns of a conversation.

    Send the whole history or its latest turns: one that was heard before adds nothing. System and
    tool messages are left out, and secrets are masked.
    """
    return brain.observe(messages, episode=episode, at=at, source=source, context=context)


@operation(REMEMBERING, "write", confirmation_renderer("Corrected, now"))
def correct(
    brain: "Brain", id: Id, text: Annotated[str, "The whole text as it should read."]
) -> Memory:
    """Mend a memory's words. Its date, speaker and links stay.

    For a fact that has changed, use `remember`.
    """
    return brain.correct(id, text)


def _confidence_text(memory: Memory) -> str:
    return f"Noted. The confidence in {memory.id} is now {memory.confidence:.0%}."


@operation(REMEMBERING, "write", _confidence_text)
def feedback(
    brain: "Brain",
    id: Id,
    signal: Annotated[Literal["used", "confirmed", "wrong"], "One of used, confirmed and wrong."],
    *,
    source: Annotated[str | None, "Who says so. Each source counts once."] = None,
) -> Memory:
    """Say that a memory was used, confirmed or wrong."""
    return brain.feedback(id, signal, source=source)


@operation(REMEMBERING, "write", confirmation_renderer("Pinned"))
def pin(brain: "Brain", id: Id) -> Memory:
    """Keep a memory from fading."""
    return brain.pin(id)


@operation(REMEMBERING, "write", confirmation_renderer("Unpinned"))
def unpin(brain: "Brain", id: Id) -> Memory:
    """Let a pinned memory fade again."""
    return brain.pin(id, False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Forgotten(Memory):
    """A memory that has been hidden, with the facts that it had replaced and that hold again."""

    current_again: list[Memory]


def _superseded_versions(brain: "Brain", ids: Iterable[str]) -> list[str]:
    """The ids of these memories' superseded versions, which a removal may make current again."""
    versions: list[Memory] = []
    for id in ids:
        with suppress(NotFoundError):  # an attempt has no versions
            versions += brain.history(id).versions
    return list({memory.id: None for memory in versions if memory.status == "superseded"})


def _current_among(brain: "Brain", ids: list[str]) -> list[Memory]:
    return [memory for memory in map(brain.get, ids) if memory and memory.status == "current"]


def _with_current_again(reply: str, current_again: list[Memory]) -> str:
    lines = [f"Current again: {memory_line(memory)}" for memory in current_again]
    return "\n".join([reply, *lines])


def _forgotten_text(memory: Forgotten) -> str:
    return _with_current_again(confirmation_renderer("Forgot")(memory), memory.current_again)


@operation(REMEMBERING, "write", _forgotten_text)
def forget(brain: "Brain", id: Id) -> Forgotten:
    """Hide a memory from recall; `restore` undoes it.

    Its earlier wordings go with it. A different fact that it had replaced comes back.
    """
    superseded_ids = _superseded_versions(brain, [id])
    memory = brain.forget(id)
    return Forgotten(**vars(memory), current_again=_current_among(brain, superseded_ids))


@operation(REMEMBERING, "write", confirmation_renderer("Restored"))
def restore(brain: "Brain", id: Id) -> Memory:
    """Bring back a forgotten memory."""
    return brain.restore(id)


def _full_id(brain: "Brain", id: str) -> str:
    memory = brain.get(id)
    return memory.id if memory else id


@operation(REMEMBERING, "destructive", done_text)
def erase(brain: "Brain", ids: Annotated[list[str], "The ids of memories or attempts."]) -> Done:
    """Destroy memories for good, with all that came of them.

    Their earlier wordings go too. A different fact that one had replaced comes back.
    """
    # One memory may be named twice, by its short id and its full one.
    distinct_ids = sorted({_full_id(brain, id) for id in checks.ids(ids, "ids")})
    superseded_ids = _superseded_versions(brain, distinct_ids)
    if distinct_ids:
        brain.erase(*distinct_ids)
    reply = f"Erased {count_text(len(distinct_ids), 'record')}."
    return Done(
        _with_current_again(reply, _current_among(brain, superseded_ids)), len(distinct_ids)
    )
