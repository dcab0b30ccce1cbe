"""The pieces of plain-text results. Stored text goes through `inert` or `flat` to stay text."""

import json
import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from ecphora import Link, Memory
from ecphora.operations.table import Done

Item = TypeVar("Item")

# Control characters but for tab and line feed, the marks that reorder text, and lone surrogates.
ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_LONGEST_IN_A_LIST = 600  # characters
_LONGEST_NAME = 48
_VOICES = {"agent": "an agent's words", "quotation": "a quotation", "document": "a document"}


def inert(text: str) -> str:
    """The text, with whatever a terminal would obey written out as an escape."""
    lines = text.replace("\r\n", "\n")
    return ACTIVE.sub(lambda sign: sign.group().encode("unicode_escape").decode(), lines)


def flat(text: str, longest: int = _LONGEST_IN_A_LIST) -> str:
    """Inert text on one line, so that it can't pass for another result."""
    line = " ".join(text[: 20 * longest].split())
    is_cut = len(line) > longest or len(text) > 20 * longest
    return inert(f"{line[:longest].rstrip()}…" if is_cut else line)


def counted(number: int, one: str, many: str | None = None) -> str:
    """Such as "1 memory" and "2,000 memories"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def spelled(value: object) -> str:
    """A text as it is, and other plain data as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def standing(memory: Memory) -> list[str]:
    """What sets a memory apart from an ordinary, current one."""
    marks = [] if memory.status == "current" else [str(memory.status)]
    if memory.voice != "user":
        marks.append(_VOICES[memory.voice])
    if memory.pinned:
        marks.append("pinned")
    if memory.origin:
        marks.append(f"shared by {flat(memory.origin)}")
    return marks


def provenance(memory: Memory) -> list[str]:
    """Who said it and where, in short: a file goes by its name."""
    place = re.split(r"[/\\]", (memory.source or "").rstrip("/"))[-1]
    return [flat(fact, _LONGEST_NAME) for fact in (memory.who, place) if fact]


def citation(memory: Memory) -> str:
    """Such as "[2026-03-02, Alice, notes.md, id 3f9a1c0b5d7e2a48]"."""
    facts = [str(memory.at.date()), *provenance(memory), f"id {memory.id}", *standing(memory)]
    return f"[{', '.join(facts)}]"


def memory_line(memory: Memory, passage: str | None = None) -> str:
    return f"{citation(memory)} {flat(passage or memory.text)}"


def link_line(link: Link) -> str:
    return f"{flat(link.start)} -{link.kind}-> {flat(link.end)}"


def message(done: Done) -> str:
    return inert(done.message)


def each(line: Callable[[Item], str], otherwise: str) -> Callable[[Iterable[Item]], str]:
    """A rendering of a list: a line for each item, or a sentence that says there are none."""
    return lambda items: "\n".join(line(item) for item in items) or otherwise


def did(verb: str) -> Callable[[Memory], str]:
    """A rendering that confirms what was done to a memory."""
    return lambda memory: f"{verb} {memory.id}: {flat(memory.text, 80)}"


def filled(pairs: dict[str, object]) -> list[tuple[str, str]]:
    """The names that have a value, each with the value on one line."""
    return [(name, flat(str(value))) for name, value in pairs.items() if value not in (None, "")]


def fields(pairs: dict[str, object]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in filled(pairs))
