"""Build a document's blocks from runs of text. Every format's parser writes to a `Flow`."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from ecphora.errors import InputError
from ecphora.importers.items import LeftOut, Skipped
from ecphora.importers.notes.blocks import Block, Heading, Text

MAX_DEPTH = 500  # of elements, groups or parts inside each other
IMAGES = "images"
HIDDEN = "hidden parts of documents"
DELETIONS = "tracked deletions"
EMBEDDED = "embedded or linked objects"
NAVIGATION = "menus and tables of contents"
LINK_ADDRESSES = "addresses of links"
# "•", "3." or "(b)", with the space after it. Word draws a bullet with a private-use character.
LIST_MARKER = re.compile(r"(?:[•◦▪■●○‣⁃∙·*–\-\uf000-\uf0ff]|\(?(?:\d{1,3}|[a-z])[.)])(?: |$)")

_MAX_COLUMNS = 1000  # that one cell may span
_MAX_HEADING_CHARS = 200  # a longer one is a paragraph in a heading's style
_MAX_ADDRESS_CHARS = 120  # a longer one is mostly a tracking code
# Characters that split a word for a search, and show nothing: a soft hyphen, a zero-width space.
_INVISIBLE = "\xad\u200b\u2060\ufeff\u034f"
_LIGATURES = "ﬀﬁﬂﬃﬄﬅﬆ"
_PLAIN_LETTERS = str.maketrans(
    {"\xa0": " "}
    | dict.fromkeys(_INVISIBLE, "")
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in _LIGATURES}
)
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)


class Run(NamedTuple):
    text: str
    is_struck: bool = False
    is_raised: bool = False


class Continued(str):
    """The text of a table's cell that spans columns, in each of them but the first."""


@dataclass
class Document:
    """What a parser found in a file."""

    blocks: list[Block] = field(default_factory=list)
    title: str | None = None
    author: str | None = None
    date: datetime | None = None


class Flow:
    """Paragraphs, headings and tables, in reading order."""

    def __init__(self, left_out: Counter[str] | None = None) -> None:
        self.left_out: Counter[str] = Counter() if left_out is None else left_out
        self.marker = ""  # the bullet or number of the paragraph that is being built
        self._runs: list[Run] = []
        self._blocks: list[Heading | Skipped | list[str]] = []  # a list holds a text's lines
        self._is_list_open = False

    def inner(self) -> "Flow":
        """A flow for a part of this one, such as a cell or a footnote."""
        return Flow(self.left_out)

    def add(self, text: str, *, is_struck: bool = False, is_raised: bool = False) -> None:
        self._runs.append(Run(text, is_struck, is_raised))

    def add_aside(self, label: str, text: str) -> None:
        """Add a footnote or a comment where it applies, so that both are in one memory."""
        if text:
            self.add(f" [{label}: {text}]")

    def add_address(self, address: str) -> None:
        """Add a link's address after its text."""
        if not address.startswith(("http:", "https:", "mailto:")):
            return  # a place in this document, or in its folder
        shown = "".join(run.text for run in self._runs[-3:])
        if len(address) > _MAX_ADDRESS_CHARS:
            self.left_out[LINK_ADDRESSES] += 1
        elif address.partition(":")[2].strip("/") not in shown:
            self.add(f" ({address})")

    def end_paragraph(self, heading_level: int = 0) -> None:
        lines = [" ".join(line.split()) for line in joined(self._runs).split("\n")]
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
        self._runs = []
        if not text:
            return
        marker, self.marker = self.marker, ""
        if heading_level and len(text) <= _MAX_HEADING_CHARS:
            self._blocks.append(Heading(heading_level, " ".join(f"{marker}{text}".split())))
        else:
            self.add_text(marker + text, is_list_item=bool(marker or LIST_MARKER.match(text)))

    def add_text(self, text: str, *, is_list_item: bool = False) -> None:
        """Add a whole block, with its spacing as it is."""
        last = self._blocks[-1] if self._blocks else None
        # A list stays with a line such as "Never do these:", without which it means the opposite.
        if (
            is_list_item
            and isinstance(last, list)
            and (self._is_list_open or last[-1].endswith(":"))
        ):
            last.append(text)
        elif text.strip():
            self._blocks.append([text])
        self._is_list_open = is_list_item

    def add_table(self, rows: list[list[str]]) -> None:
        """Add a table in Markdown, in which a column of passwords is known by its name."""
        rows = [row for row in rows if any(row)]
        while rows and all(isinstance(cell, Continued) or not cell for cell in rows[0][1:]):
            self.add_text(rows.pop(0)[0])  # a title above the names of the columns
        if not rows:
            return
        width = max(map(len, rows))
        rows[0] = rows[0] + [""] * (width - len(rows[0]))
        # Under a cell that spans several columns, the next row has their own names.
        if len(rows) > 2 and any(isinstance(cell, Continued) for cell in rows[0]):
            groups, names = rows.pop(0), rows[0] + [""] * width
            pairs = zip(groups, names, strict=False)
            rows[0] = [" ".join(dict.fromkeys(pair)).strip() for pair in pairs]
        lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
        if len(lines) > 1:
            lines.insert(1, "|" + "---|" * width)
        self.add_text("\n".join(lines))

    def extend(self, other: "Flow") -> None:
        other.end_paragraph()
        self._blocks += other._blocks

    def skip(self, place: str, reason: str) -> None:
        """`place` is within the file, such as "page 3"."""
        self._blocks.append(Skipped(place, reason))

    def as_text(self) -> str:
        texts = (block.text for block in self._content() if isinstance(block, Heading | Text))
        return "\n\n".join(texts)

    def as_line(self) -> str:
        return " ".join(self.as_text().split())

    def blocks(self) -> list[Block]:
        return [*self._content(), *(LeftOut(*pair) for pair in self.left_out.items() if pair[1])]

    def _content(self) -> list[Block]:
        self.end_paragraph()
        return [Text("\n".join(one)) if isinstance(one, list) else one for one in self._blocks]


def joined(runs: list[Run]) -> str:
    """The text of some runs, with the formatting that changes its meaning put into words."""
    parts = []
    for (is_struck, is_raised), group in groupby(runs, lambda run: run[1:]):
        text = "".join(run.text for run in group).translate(_PLAIN_LETTERS)
        if is_raised and re.match(r"[-−+]?\d", text):
            text = f"^{text}"  # or 10² would be 102
        if is_struck:  # each sentence is marked, since an agent may be shown only one
            text = _SENTENCE.sub(lambda match: f"[struck out: {match[0].rstrip()}] ", text)
        parts.append(text)
    return "".join(parts)


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"its parts are nested over {MAX_DEPTH} deep, which is the limit")


def spanning(text: str, columns: int) -> list[str]:
    """A cell's text for each column that it spans."""
    return [text, *[Continued(text)] * (min(columns, _MAX_COLUMNS) - 1)]
