"""The heading that cites a memory in a prompt: when it was said, by whom, and its short id.

- [2026-03-10 Ana #1a2b3c] Deploys are frozen on Fridays
"""

import re

from ecphora.core import View
from ecphora.core.confidence import confidence
from ecphora.core.results import Memory
from ecphora.language.prompts import escape_as_line
from ecphora.memories.short_ids import short_id

_MAX_SOURCE_CHARS = 60


def heading(view: View, memory: Memory, *, is_dated: bool, mark: str = "") -> str:
    date = memory.at.date().isoformat() if is_dated else ""
    citation = (date, ", ".join(_attribution(memory)), f"#{short_id(view, memory.id)}")
    details = [" ".join(filter(None, citation))]
    if memory.origin:
        details.append(f"shared by {memory.origin}")
    if memory.confidence != confidence():  # it has been confirmed or doubted
        details.append(f"confidence {memory.confidence:.0%}")
    if memory.status == "superseded":
        details.append("superseded")
    elif mark:
        details.append(mark)
    # A "]" in a speaker's name would end the heading early, and the rest would look like the text.
    safe_details = escape_as_line(", ".join(details)).replace("[", "(").replace("]", ")")
    return f"- [{safe_details}] "


def _attribution(memory: Memory) -> list[str]:
    """The parts of a heading that give the speaker and, for an agent or a document, the source."""
    who = memory.who
    # For an agent's memory that another brain shared, the heading already says "shared by".
    if memory.voice == "user" or (memory.origin and memory.voice == "agent"):
        return [who] if who else []
    if memory.voice == "quotation":
        return [f"{who} quoting someone else" if who else "quoting someone else"]
    source = _short_source(memory.source) if memory.source else None
    if memory.voice == "agent":
        if who:
            return [who]
        return ["agent", source] if source else ["agent"]
    document = f"from {source or 'a document'}"
    if who and who.casefold() in ("user", "human"):
        # Any file can claim to be by the user, so the heading reports this only as a claim.
        return [document, f"which names {who} as its author"]
    return [who, document] if who else [document]


def _short_source(source: str) -> str:
    """A path is shortened to its file name, and a commit's hash to 8 digits: "git:1a2b3c4d"."""
    is_url = "://" in source
    name = source if is_url else re.split(r"[/\\]", source.rstrip("/"))[-1]
    return re.sub(r"(?<=:[0-9a-f]{8})[0-9a-f]+$", "", name)[:_MAX_SOURCE_CHARS]
