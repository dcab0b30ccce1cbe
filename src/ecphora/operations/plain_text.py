"""Helpers that render the results of operations as plain text.

Stored text is untrusted. Pass it through `escape_controls` or `one_line` before it is printed, so
that it can't send commands to a terminal or pose as another result.
"""

import json
import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from ecphora import Link, Memory
from ecphora.operations.table import Done

Item = TypeVar("Item")

# Characters that are unsafe to print: control characters (except tab and line feed), the Unicode
# marks that reverse the direction of text, and lone surrogates.
TERMINAL_CONTROL_CHAR = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)

_MAX_LINE_CHARS = 600
_MAX_NAME_CHARS = 48
_VOICE_LABELS = {"agent": "an agent's words", "quotation": "a quotation", "document": "a document"}


def escape_controls(text: str) -> str:
    """The text with each unsafe character written as an escape, so a terminal can't obey it."""
    unix_text = text.replace("\r\n", "\n")
    return TERMINAL_CONTROL_CHAR.sub(
        lambda match: match.group().encode("unicode_escape").decode(), unix_text
    )


def one_line(text: str, max_chars: int = _MAX_LINE_CHARS) -> str:
    """The text on one line, cut to `max_chars`, with unsafe characters escaped."""
    max_read = 20 * max_chars  # a huge text is cut first, with slack for white space that collapses
    line = " ".join(text[:max_read].split())
    is_cut = len(line) > max_chars or len(text) > max_read
    return escape_controls(f"{line[:max_chars].rstrip()}…" if is_cut else line)


def count_text(number: int, singular: str, plural: str | None = None) -> str:
    """Format a count with its noun, such as "1 memory" or "2,000 memories"."""
    noun = singular if number == 1 else plural or f"{singular}s"
    return f"{number:,} {noun}"


def value_text(value: object) -> str:
    """A string as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def status_labels(memory: Memory) -> list[str]:
    """Labels such as "superseded" and "pinned". An ordinary, current memory has none."""
    labels = [] if memory.status == "current" else [str(memory.status)]
    if memory.voice != "user":
        labels.append(_VOICE_LABELS[memory.voice])
    if memory.pinned:
        labels.append("pinned")
    if memory.origin:
        labels.append(f"shared by {one_line(memory.origin)}")
    return labels


def speaker_and_source(memory: Memory) -> list[str]:
    """The memory's speaker and source, if known. A path is shortened to its file name."""
    source_name = re.split(r"[/\\]", (memory.source or "").rstrip("/"))[-1]
    return [one_line(name, _MAX_NAME_CHARS) for name in (memory.who, source_name) if name]


def citation(memory: Memory) -> str:
    """Format a memory's citation, such as "[2026-03-02, Alice, notes.md, id 3f9a1c0b5d7e2a48]"."""
    facts = [
        str(memory.at.date()),
        *speaker_and_source(memory),
        f"id {memory.id}",
        *status_labels(memory),
    ]
    return f"[{', '.join(facts)}]"


def memory_line(memory: Memory, passage: str | None = None) -> str:
    return f"{citation(memory)} {one_line(passage or memory.text)}"


def link_line(link: Link) -> str:
    return f"{one_line(link.start)} -{link.kind}-> {one_line(link.end)}"


def done_text(done: Done) -> str:
    return escape_controls(done.message)


def list_renderer(
    render_item: Callable[[Item], str], if_empty: str
) -> Callable[[Iterable[Item]], str]:
    """Make a function that renders a list as one line per item, or as `if_empty`."""
    return lambda items: "\n".join(render_item(item) for item in items) or if_empty


def confirmation_renderer(verb: str) -> Callable[[Memory], str]:
    """Make a function that confirms what was done to a memory, as in "Pinned ID: TEXT"."""
    return lambda memory: f"{verb} {memory.id}: {one_line(memory.text, 80)}"


def non_empty_fields(pairs: dict[str, object]) -> list[tuple[str, str]]:
    """The (name, value) pairs whose value is not empty, with each value on one line."""
    return [
        (name, one_line(str(value))) for name, value in pairs.items() if value not in (None, "")
    ]


def fields_text(pairs: dict[str, object]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in non_empty_fields(pairs))
