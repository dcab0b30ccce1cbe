"""Turn a document's headings and text into items, whatever format it was read from.

Each section becomes a memory with a key such as "/docs/runbook.md#Backups". When the file is edited
and imported again, the section's new text supersedes the memory that has the same key.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from hashlib import blake2b
from itertools import chain
from typing import Any

from ecphora.importers.files import File
from ecphora.importers.items import (
    Item,
    LeftOut,
    Note,
    Relation,
    SectionsEnd,
    SectionsStart,
    Skipped,
)
from ecphora.importers.notes.blocks import Block, Heading, Text
from ecphora.importers.notes.dating import Dating
from ecphora.importers.notes.decisions import DecisionRecords
from ecphora.importers.notes.passages import Passage, split_into_passages
from ecphora.importers.notes.private import without_private
from ecphora.importers.notes.properties import properties_text
from ecphora.importers.notes.titles import folder_name_of, heading_line, name_of
from ecphora.importers.notes.wikilinks import without_wikilinks
from ecphora.importers.records.fields import as_name, as_tags, fields_by_role
from ecphora.language.secrets import mask_secrets

__all__ = ["Block", "Heading", "Text", "document_items"]

_DATE_SEARCH_CHARS = 1000  # how far into the text a "Date:" line counts as the file's date
_MAX_SECTION_NAME_CHARS = 300
_MAX_BARE_HEADINGS = 50  # in one memory
_MAX_HEADING_CHARS = 300  # since it is repeated in each passage


def document_items(
    file: File,
    blocks: Iterable[Block],
    *,
    title: str | None = None,
    author: str | None = None,
    date: datetime | None = None,
    properties: Mapping[str, Any] | None = None,
) -> Iterator[Item]:
    """The items of one document: its sections, and their links.

    - `file`: gives the source and the name, and the date if nothing else does.
    - `blocks`: in reading order. If they end in an error, no earlier section counts as deleted.
    - `title`, `author`, `date`: what the format itself says, such as a PDF's metadata.
    - `properties`: named texts, lists and mappings, such as front matter. They become a memory,
      and give the title, author, date and tags if those are not given.
    """
    properties = dict(properties or {})
    opening, blocks = _peek_at_opening(map(_with_heading_checked, without_private(blocks)))
    dating = Dating(file)
    roles = fields_by_role(tuple(properties))
    title = (title or _plain_property(properties, "title"))[:_MAX_HEADING_CHARS]
    author = author or _plain_property(properties, "author")
    date_name, date = ("", date) if date else dating.of_properties(properties)
    shared = Note(text="", source=file.name, episode=file.name)
    shared["at"] = date or dating.of_document(opening, title)
    if author:
        shared["who"] = author
    if tags := as_tags(properties.get(roles.get("tags", ""))):
        shared["tags"] = tags
    if opening.strip():  # its sections show these three
        shown = {"title": title, "author": author}
        properties = {
            name: value
            for name, value in properties.items()
            if value != shown.get(name.lower())
            and not (name == date_name and name.lower() == "date")
        }

    folder = folder_name_of(file.name) if file.name in file.options.namesakes else ""
    sections = _Sections(shared, name_of(file.name), title, folder)
    yield SectionsStart(file.name, is_document=True)
    for item in chain(
        sections.of_properties(properties_text(properties)),
        sections.of_passages(split_into_passages(blocks), dating),
    ):
        # Only what states its date is on the timeline: a file's last change is no event.
        if isinstance(item, dict) and item["at"] != file.modified:
            item["kind"] = "event"
        yield item
    yield SectionsEnd()
    yield from sections.links()


class _Sections:
    """Makes one document's notes, and collects their links."""

    def __init__(self, shared: Note, name: str, title: str, folder: str) -> None:
        self._folder = "" if folder == name else folder
        self._shared = shared
        self._name = name
        self._title = " ".join(title.split())
        self._name_counts: Counter[str] = Counter()
        self._decisions = DecisionRecords()
        self._links: list[Relation] = []

    def of_properties(self, text: Text) -> Iterator[Note]:
        for passage in split_into_passages([text]):
            if isinstance(passage, Passage):
                yield self._note(passage, "(properties)")

    def of_passages(
        self, passages: Iterable[Passage | LeftOut | Skipped], dating: Dating
    ) -> Iterator[Item]:
        bare: list[Passage] = []  # headings with nothing under them
        waiting: Passage | None = None  # such a heading, unless more follows its date
        for passage in passages:
            if not isinstance(passage, Passage):
                yield passage
                continue
            at = dating.of_section(passage)
            if waiting:
                above = passage.headings[:-1] if passage.opens_section else passage.headings
                if waiting.text and above[: len(waiting.headings)] == waiting.headings:
                    yield LeftOut("lines that only give a note's date")
                else:
                    bare.append(waiting)
            waiting = None
            if not passage.text or dating.is_only_a_date(passage.text):
                waiting = passage
                continue
            note = self._note(passage, _stable_name(passage))
            self._decisions.add_passage(passage.headings, note["key"])
            yield {**note, "at": at} if at else note
        bare += [waiting] if waiting else []
        for start in range(0, len(bare), _MAX_BARE_HEADINGS):
            yield from self._of_bare_headings(bare[start : start + _MAX_BARE_HEADINGS])
        if not self._name_counts:
            yield LeftOut("notes with no text")

    def links(self) -> Iterator[Relation]:
        return chain(self._decisions.links(), self._links)

    def _of_bare_headings(self, bare: list[Passage]) -> Iterator[Note]:
        """They share a memory, as they are an outline, or the unused parts of a template."""
        outermost = {passage.headings[:-1][:1] for passage in bare}
        common = outermost.pop() if len(outermost) == 1 else ()
        lines = (" › ".join(filter(None, [*one.headings[len(common) :], one.text])) for one in bare)
        links = tuple(dict.fromkeys(name for passage in bare for name in passage.links))
        for passage in split_into_passages([Text("\n".join(lines))]):
            if isinstance(passage, Passage):
                yield self._note(replace(passage, headings=common, links=links), "(headings)")

    def _note(self, passage: Passage, name: str) -> Note:
        self._name_counts[name] += 1
        suffix = f" ({self._name_counts[name]})" if self._name_counts[name] > 1 else ""
        key = f"{self._shared['source']}#{name}{suffix}"
        heading = heading_line(self._name, [self._title, *passage.headings])
        heading = " › ".join(filter(None, [self._folder, heading]))
        text = passage.text if heading in ("", passage.text) else f"{heading}\n{passage.text}"
        note: Note = {**self._shared, "text": text, "key": key}
        # A link that is masked in the text must not be kept beside it.
        masked = mask_secrets(text) if passage.links else ""
        if targets := [target for target in dict.fromkeys(passage.links) if target in masked]:
            note["data"] = {"links": targets}
            # Links start and end at the memory, so that they go when it is superseded or erased.
            if own_name := self._name or self._title:
                self._links.append(Relation(own_name, key, "contains", "name and key"))
            self._links += [Relation(key, to, "related_to", "key and name") for to in targets]
        return note


def _plain_property(properties: Mapping[str, Any], wanted: str) -> str:
    values = (value for name, value in properties.items() if name.lower() == wanted)
    return without_wikilinks(as_name(next(values, None)), [])


def _with_heading_checked(block: Block) -> Block:
    if not isinstance(block, Heading):
        return block
    text = " ".join(block.text.split())
    is_heading = 0 < len(text) <= _MAX_HEADING_CHARS
    return block._replace(text=text) if is_heading else Text(text, block.links)


def _peek_at_opening(blocks: Iterator[Block]) -> tuple[str, Iterator[Block]]:
    """The start of the text, and all the blocks. What a later section says is not the whole's."""
    seen: list[Block] = []
    opening = ""
    for block in blocks:
        seen.append(block)
        if isinstance(block, Heading) and _is_later_section(block, seen):
            break
        opening += f"{block.text}\n" if isinstance(block, Heading | Text) else "\n"
        if len(opening) >= _DATE_SEARCH_CHARS:
            break
    return opening[:_DATE_SEARCH_CHARS], chain(seen, blocks)


def _is_later_section(heading: Heading, blocks: list[Block]) -> bool:
    """Whether a heading is a sibling of one before it. `blocks` ends with it."""
    return any(isinstance(one, Heading) and one.level >= heading.level for one in blocks[:-1])


def _stable_name(passage: Passage) -> str:
    """The part of a passage's key after the "#". Edits elsewhere in the file don't change it.

    It joins the passage's headings, except the outermost, which is usually the file's title. For a
    passage under no heading, it is a hash of the text.
    """
    if passage.headings:
        headings = passage.headings[1:] or passage.headings
        return mask_secrets(" › ".join(headings))[:_MAX_SECTION_NAME_CHARS]
    masked_text = mask_secrets(passage.text).encode(errors="replace")
    return blake2b(masked_text, digest_size=6).hexdigest()
