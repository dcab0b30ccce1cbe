"""Give memories at the start and with each prompt, and keep what a prompt lays down."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ecphora.hooks.events import Event
from ecphora.hooks.journal import Told, clear_old_journals
from ecphora.projects import PERSONAL
from ecphora.settings import digest

if TYPE_CHECKING:
    from ecphora import Brain

# In tokens, for the project's brain and for the personal one.
_AT_START = (1000, 400)
_WITH_A_PROMPT = (600, 250)

_READ_AT_EACH_END = 20_000  # characters
_CUE_AT_EACH_END = 500

# What the client or Ecphora put into a prompt, and the user did not say.
_UNSPOKEN = re.compile(
    r"<(recalled-memories|system-reminder|task-notification|(?:local-)?command-[a-z]+|bash-[a-z]+"
    r"|ide_\w+|[a-z-]+-hook)\b.*?(?:</\1>|\Z)",
    re.DOTALL,
)
_NOTHING_TO_ASK = re.compile(
    r"(?>(?:\W|\b(?:ok(?:ay)?|y(?:es|ep|eah)?|no?|sure|thanks?|thank you|please|continue|proceed"
    r"|go (?:on|ahead)|do it|try again|great|good|done|lgtm|heartbeat(?:_ok)?)\b)*)|/[\w:-]+",
    re.IGNORECASE,
)


def at_start(event: Event) -> Iterator[str]:
    told = Told(event)
    if event.text("source") != "resume":  # after compaction, what was given is gone
        told.clear()
    with event.open() as brain:
        yield from _memories(brain, None, _AT_START, told)
    clear_old_journals(event)


def on_prompt(event: Event) -> Iterator[str]:
    prompt = _UNSPOKEN.sub("", event.text("prompt")).strip()
    if _NOTHING_TO_ASK.fullmatch(prompt):
        return
    from ecphora.admin.inbox import Write
    from ecphora.hooks import fixes, output, passages
    from ecphora.language.quotations import without_others_wishes
    from ecphora.language.secrets import mask_secrets
    from ecphora.language.shapes import excerpt

    # Whose words they are shows only in the whole prompt, so that is read before it is cut.
    own = without_others_wishes(prompt)
    quotes_a_wish = own != prompt
    prompt, told = mask_secrets(_ends(prompt)), Told(event)
    spoken = mask_secrets(_ends(own)) if quotes_a_wish else prompt
    writes = [
        Write("capture", {"text": passage, "who": "user", "source": "claude-code"})
        for passage in passages.worth_keeping(spoken)
    ]
    with event.open(by_meaning=True, writes=writes) as brain:
        yield from _memories(brain, excerpt(prompt, 2 * _CUE_AT_EACH_END), _WITH_A_PROMPT, told)
        if error := output.causes(prompt):
            yield from fixes.offer(brain, error, told)
    told.add(write.memory for write in writes if write.memory)


def _ends(text: str) -> str:
    if len(text) <= 2 * _READ_AT_EACH_END:
        return text
    return f"{text[:_READ_AT_EACH_END]}\n{text[-_READ_AT_EACH_END:]}"


def _memories(
    project: "Brain", cue: str | None, budgets: tuple[int, int], told: Told
) -> Iterator[str]:
    """A block for each brain that has something new to say."""
    brains = {"project": project} if project.name != PERSONAL else {}
    brains["personal"] = project.sibling(PERSONAL) if brains else project
    for (title, brain), budget in zip(brains.items(), budgets, strict=False):
        given = brain.context(cue, budget=budget, exclude=told.keys)
        # Goals lead every context, and have no ids to exclude them by.
        lines = [line for line in given.text.splitlines() if digest(line) not in told.keys]
        entries = [line for line in lines if line.startswith("- ")]
        if given.memories or (cue is None and entries):
            yield "\n".join(lines).replace(" ", f' brain="{title}" ', 1)
            goals = [digest(line) for line in entries if not line.startswith("- [")]
            told.add([*goals, *(memory.id for memory in given.memories)])
