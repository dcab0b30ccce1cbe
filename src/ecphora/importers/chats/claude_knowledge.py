"""Read the parts of a Claude.ai export that are not conversations: its memory and its projects."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ecphora.importers.dates import DateParser
from ecphora.importers.items import Formerly, Item, LeftOut, Note, SectionsEnd, SectionsStart

# A line that is a heading: "## Work context", "**Work context**" or "*Recent months*".
_HEADING = re.compile(r"^(?:#+ ([^\n]{1,100})|\*{1,2}([^*\n]{1,100})\*{1,2}) *$", re.MULTILINE)


def is_memory(record: dict[str, Any]) -> bool:
    return isinstance(record.get("conversations_memory"), str) or (
        "account_uuid" in record and bool(record.keys() & {"project_memories", "memory_files"})
    )


def is_project(record: dict[str, Any]) -> bool:
    return record.keys() >= {"uuid", "name", "prompt_template", "docs"}


def read_memory(record: dict[str, Any]) -> Iterator[Item]:
    """Claude rewrites its memory, so a later export's paragraphs supersede an earlier one's."""
    account = record.get("account_uuid") or "account"
    yield from _paragraphs(f"{account}/memory", record.get("conversations_memory") or "")
    for project, text in (record.get("project_memories") or {}).items():
        yield from _paragraphs(f"{project}/project memory", text or "")
    for file in record.get("memory_files") or ():
        yield from _paragraphs(f"{account}/{file['path'].lstrip('/')}", file["content"])


def _paragraphs(name: str, text: str) -> Iterator[Item]:
    """They are an agent's notes about the user, and not the user's own words."""
    source, heading = f"claude:{name}", ""
    counts: Counter[str] = Counter()
    paragraphs = re.split(r"\n[ \t]*\n", _HEADING.sub(r"\n\g<0>\n", text))
    yield SectionsStart(source)
    for paragraph in filter(None, map(str.strip, paragraphs)):
        if match := _HEADING.fullmatch(paragraph):
            is_unused = heading and not counts[heading]
            heading = f"{heading} › " * bool(is_unused) + (match[1] or match[2])
            continue
        counts[heading] += 1
        key = f"{source}#{heading}/{counts[heading]}"
        yield Note(text=f"{heading}\n{paragraph}".strip(), source=source, key=key, voice="agent")
    if heading and not counts[heading]:  # a last line in bold, which heads nothing
        yield Note(text=heading, source=source, key=f"{source}#{heading}/1", voice="agent")
    yield SectionsEnd()


def read_project(project: dict[str, Any], file_name: str, dates: DateParser) -> Iterator[Item]:
    """Its description, instructions and documents. They hold only there, so they make no rule."""
    if project.get("is_starter_project"):
        yield LeftOut("sample projects")
        return
    name, created = project["name"], project.get("created_at")
    parts = [
        (name, project.get("description"), created),
        (f"{name} › Instructions", project["prompt_template"], created),
        *(
            (
                f"{name} › {one.get('filename') or 'Document'}",
                one["content"],
                one.get("created_at") or created,
            )
            for one in project["docs"] or ()
        ),
    ]
    for title, text, written in parts:
        if text:
            at = dates.parse(written)
            yield Note(
                text=f"{title}\n{text}".strip(),
                source=f"claude:{project['uuid']}/project",
                at=at,
                formerly=Formerly(text=str(text), source=file_name, at=at),
            )
