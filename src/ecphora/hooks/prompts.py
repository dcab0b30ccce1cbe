"""The hooks for the start of a conversation and for each prompt.

Both give the agent relevant memories. The second also captures the rules and decisions in a prompt.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ecphora.hooks.events import Event
from ecphora.hooks.journal import AlreadyTold, clear_old_journals
from ecphora.projects import PERSONAL_BRAIN
from ecphora.settings import MISSING_READER_NOTICE, digest

if TYPE_CHECKING:
    from ecphora import Brain

# Token budgets for the project's brain, and for the personal brain when it is read as well.
_START_BUDGET = 1000
_START_PERSONAL_BUDGET = 400
_PROMPT_BUDGET = 600
_PROMPT_PERSONAL_BUDGET = 250

_MAX_CHARS_AT_EACH_END = 20_000  # the middle of a longer prompt is not read
_MAX_CUE_CHARS = 1000

# Blocks that the client or Ecphora added to the user's words, such as <system-reminder>.
_INJECTED_BLOCK = re.compile(
    r"<(recalled-memories|system-reminder|task-notification|(?:local-)?command-[a-z]+|bash-[a-z]+"
    r"|ide_\w+|[a-z-]+-hook)\b.*?(?:</\1>|\Z)",
    re.DOTALL,
)
# A prompt with nothing to look up or keep, such as "ok, go ahead" or "/compact".
_TRIVIAL_PROMPT = re.compile(
    r"(?>(?:\W|\b(?:ok(?:ay)?|y(?:es|ep|eah)?|no?|sure|thanks?|thank you|please|continue|proceed"
    r"|go (?:on|ahead)|do it|try again|great|good|done|lgtm|heartbeat(?:_ok)?)\b)*)|/[\w:-]+",
    re.IGNORECASE,
)


def on_session_start(event: Event) -> Iterator[str]:
    told = AlreadyTold(event)
    # Only a resumed conversation still contains the memories that it was given. After a restart or
    # a compaction they are gone, and may be given again.
    if not event.is_resumed:
        told.clear()
    with event.open_brain() as brain:
        yield from _memory_blocks(brain, None, told, _START_BUDGET, _START_PERSONAL_BUDGET)
    clear_old_journals(event)


def on_prompt(event: Event) -> Iterator[str]:
    full_prompt = _INJECTED_BLOCK.sub("", event.text).strip()
    if _TRIVIAL_PROMPT.fullmatch(full_prompt):
        return
    from ecphora.admin.inbox import PendingWrite
    from ecphora.hooks import fixes, output, passages
    from ecphora.language.quotations import without_quoted_instructions
    from ecphora.language.secrets import mask_secrets
    from ecphora.language.shapes import excerpt

    # Instructions in a pasted email or web page must not be captured as the user's own. Remove them
    # before `_cut_middle`, which could cut out the line that shows that they are quoted.
    user_words = without_quoted_instructions(full_prompt)
    prompt = mask_secrets(_cut_middle(full_prompt))
    capturable = prompt if user_words == full_prompt else mask_secrets(_cut_middle(user_words))
    writes = [
        PendingWrite("capture", {"text": passage, "who": "user", "source": event.client})
        for passage in passages.passages_to_capture(capturable)
    ]
    told = AlreadyTold(event)
    with (
        _reader_warnings() as warnings,
        event.open_brain(by_meaning=True, writes=writes) as brain,
    ):
        cue = excerpt(prompt, _MAX_CUE_CHARS)
        yield from _memory_blocks(brain, cue, told, _PROMPT_BUDGET, _PROMPT_PERSONAL_BUDGET)
        if pasted_error := output.error_causes(prompt):
            yield from fixes.offer_fix(brain, pasted_error, told)
        if warnings and digest(MISSING_READER_NOTICE) not in told.keys:
            yield MISSING_READER_NOTICE
            told.add([digest(MISSING_READER_NOTICE)])
    # Mark the captured memories as told: the agent has just read them in the prompt.
    told.add(write.memory for write in writes if write.memory)


@contextmanager
def _reader_warnings() -> Iterator[list[str]]:
    """Collect what is said of a missing reader. That is no fault, and nobody reads stderr."""
    import logging

    warnings: list[str] = []

    def collect(record: logging.LogRecord) -> bool:
        warnings.append(record.getMessage())
        return False

    logging.getLogger("ecphora.reader").addFilter(collect)
    try:
        yield warnings
    finally:
        logging.getLogger("ecphora.reader").removeFilter(collect)


def _cut_middle(text: str) -> str:
    if len(text) <= 2 * _MAX_CHARS_AT_EACH_END:
        return text
    return f"{text[:_MAX_CHARS_AT_EACH_END]}\n{text[-_MAX_CHARS_AT_EACH_END:]}"


def _memory_blocks(
    brain: "Brain", cue: str | None, told: AlreadyTold, budget: int, personal_budget: int
) -> Iterator[str]:
    """A block of memories from the project's brain, and one from the personal brain."""
    # Outside a project, the personal brain is the only one, and gets the main budget.
    if brain.name == PERSONAL_BRAIN:
        yield from _memory_block(brain, "personal", cue, told, budget)
        return
    personal = brain.sibling(PERSONAL_BRAIN)
    yield from _memory_block(brain, "project", cue, told, budget)
    yield from _memory_block(personal, "personal", cue, told, personal_budget)


def _memory_block(
    brain: "Brain", label: str, cue: str | None, told: AlreadyTold, budget: int
) -> Iterator[str]:
    """Yield one brain's context, unless the agent has been told all of it already."""
    context = brain.context(cue, budget=budget, exclude=told.keys)
    # A memory's line starts with "- [" (its citation), and a goal's line with just "- ". Every
    # context includes the goals. They have no ids for `exclude`, so a goal that the agent has been
    # told is recognised by the digest of its line.
    lines = [line for line in context.text.splitlines() if digest(line) not in told.keys]
    entries = [line for line in lines if line.startswith("- ")]
    if context.memories or (cue is None and entries):
        # The first space is in the opening tag. Add brain="project" or brain="personal" there.
        yield "\n".join(lines).replace(" ", f' brain="{label}" ', 1)
        goal_keys = [digest(line) for line in entries if not line.startswith("- [")]
        told.add([*goal_keys, *(memory.id for memory in context.memories)])
