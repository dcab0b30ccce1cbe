"""The hooks that give memories: at the start of a conversation or a subagent, and at a prompt."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from ecphora.conversations.prompts import spoken_prompt
from ecphora.hooks import privacy, turns
from ecphora.hooks.events import Event
from ecphora.hooks.faults import diverted_warnings
from ecphora.hooks.journal import AlreadyTold, clear_old_journals
from ecphora.projects import PERSONAL_BRAIN
from ecphora.settings import MISSING_READER_NOTICE, digest

if TYPE_CHECKING:
    from ecphora import Brain, Context
    from ecphora.admin.inbox import PendingWrite
    from ecphora.context.results import Unasked

# Token budgets for the project's brain, and for the personal brain when it is read as well.
_START_BUDGETS = (1600, 400)
_PROMPT_BUDGETS = (400, 200)
_SUBAGENT_BUDGET = 800
_START_IS_OWED = "start is owed"  # in place of what was told

# A prompt that is not worth loading a model for, such as "ok, go ahead".
_ASSENT = re.compile(
    r"(?>(?:\W|\b(?:ok(?:ay)?|y(?:es|ep|eah)?|no?|sure|thanks?|thank you|please|continue|proceed"
    r"|go (?:on|ahead)|do it|try again|great|good|done|lgtm)\b)*)",
    re.IGNORECASE,
)


def on_start(event: Event) -> Iterator[str]:
    from ecphora.context.results import Unasked

    told = AlreadyTold(event)
    # Only a resumed conversation still contains the memories that it was given. After a restart or
    # a compaction they are gone, and may be given again.
    if not event.is_resumed:
        told.clear()
    if not event.can_tell:
        told.add([_START_IS_OWED])
        return
    with event.open_brain() as brain, _personal_beside(event) as personal:
        cue = Unasked(episode=event.episode, is_resumed=event.is_resumed)
        yield from _memory_blocks(brain, personal, cue, told, _START_BUDGETS)
    clear_old_journals(event)


def is_start_owed(event: Event) -> bool:
    """Some clients take no text after a compaction, so it waits for an event at which they do."""
    return event.can_tell and _START_IS_OWED in AlreadyTold(event).keys


def on_subagent(event: Event) -> Iterator[str]:
    """A subagent sees none of the conversation, so it gets what was said there too."""
    with event.open_brain() as brain:
        yield from _block(brain, brain.profile(budget=_SUBAGENT_BUDGET), AlreadyTold(event))


def on_prompt(event: Event) -> Iterator[str]:
    if not (prompt := spoken_prompt(event.text)):
        return
    from ecphora.context.results import Unasked
    from ecphora.hooks import fixes, output

    prompt = privacy.public_prompt(event, prompt)
    writes, personal_writes = turns.prompt_writes(event, prompt)
    has_content = not _ASSENT.fullmatch(prompt)
    warnings: list[str] = []  # of a missing reader, which is no fault; nobody reads stderr
    with (
        diverted_warnings("ecphora.reader", warnings.append),
        event.open_brain(by_meaning=has_content, writes=writes) as brain,
        _personal_beside(event, has_content, personal_writes) as personal,
    ):
        if not (has_content and event.can_tell):
            return
        told, cue = AlreadyTold(event), Unasked(episode=event.episode, prompt=prompt)
        yield from _memory_blocks(brain, personal, cue, told, _PROMPT_BUDGETS)
        if pasted_error := output.error_causes(prompt):
            yield from fixes.offer_fix(brain, pasted_error, told)
        if warnings and digest(MISSING_READER_NOTICE) not in told.keys:
            yield MISSING_READER_NOTICE
            told.add([digest(MISSING_READER_NOTICE)])


def _personal_beside(
    event: Event, by_meaning: bool = False, writes: Sequence["PendingWrite"] = ()
) -> AbstractContextManager["Brain | None"]:
    """Open the personal brain, unless it is the event's own."""
    if event.brain_name == PERSONAL_BRAIN:
        return nullcontext()
    return event.brains.open(PERSONAL_BRAIN, by_meaning=by_meaning, writes=writes)


def _memory_blocks(
    brain: "Brain",
    personal: "Brain | None",
    cue: "Unasked",
    told: AlreadyTold,
    budgets: tuple[int, int],
) -> Iterator[str]:
    yield from _block(brain, brain.context(cue, budget=budgets[0], exclude=told.keys), told)
    if personal is not None:
        given = personal.context(cue.beside_a_project(), budget=budgets[1], exclude=told.keys)
        yield from _block(personal, given, told)


def _block(brain: "Brain", context: "Context", told: AlreadyTold) -> Iterator[str]:
    if context.text:
        label = "personal" if brain.name == PERSONAL_BRAIN else "project"
        yield context.text.replace(" ", f' brain="{label}" ', 1)  # in the opening tag
        told.add(memory.id for memory in context.memories)
