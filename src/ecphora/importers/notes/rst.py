"""Read reStructuredText, with docutils.

No directive is ever run, so nothing is included or fetched, and Sphinx's are read like any other.
docutils holds all that it is given and has slow cases, so it is given a window at a time.
"""

import itertools
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, cast

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states

from ecphora.importers.files import File
from ecphora.importers.items import Item, LeftOut
from ecphora.importers.notes.blocks import Block, Heading, Text
from ecphora.importers.notes.html_text import COMMENTS, html_text
from ecphora.importers.notes.reading import read_note
from ecphora.language.grammar import word_set

_WINDOW_CHARS = 4000  # a window ends at the first unindented block after this many
_MAX_PARSED_CHARS = 64_000  # a longer block is kept as it is written
_MAX_DIRECTIVE_DEPTH = 4  # the content of a deeper one is kept as it is written

# The "::" of a directive is swapped for this, which makes it a comment to docutils. It is as wide,
# since a table's columns must stay aligned. These are noncharacters, which no text should hold.
_DISARMED = "\ufdd0\ufdd0"
_DISARMED_BAR = "\ufdd1"  # likewise, for the first "|" of a substitution's definition
_DIRECTIVE = re.compile(r"(\.\.[ ]++(?:\|[^|\n]{1,200}\|[ ]++)?\w[\w.+:-]{0,60}?[ ]?)::")
_SUBSTITUTION = re.compile(r"(\.\.[ ]++)\|")
_CODE_DIRECTIVES = word_set("code code-block sourcecode parsed-literal math csv-table")
_INLINE = re.compile(
    r"``(?P<literal>(?:(?!``).)+?)``(?!`)"
    r"|(?<![\w:]):(?P<role>\w[\w.+:-]{0,40}):`(?P<content>[^`]++)`"
    r"|`(?P<reference>[^`]++)`(?P<underscores>__?)?",
    re.DOTALL,
)


def read_rst(file: File) -> Iterator[Item]:
    return read_note(file, _Reader().blocks)


class _Reader:
    def __init__(self) -> None:
        self._left_out: Counter[str] = Counter()
        self._levels: dict[tuple[str, bool], int] = {}  # by a title's underline and overline
        self._directive_depth = 0

    def blocks(self, all_lines: Iterable[str]) -> Iterator[Block]:
        for lines in _windows(all_lines):
            text = "\n".join(lines)
            try:
                is_short = len(text) <= _MAX_PARSED_CHARS
                blocks = list(self._blocks(_parse(text), lines)) if is_short else [Text(text)]
            except (RecursionError, AssertionError, LookupError, ValueError):
                blocks = [Text(text)]  # docutils fails on deep nesting, and on some damaged tables
            yield from (block._replace(text=_rearmed(block.text)) for block in blocks)
        yield from (LeftOut(reason, count) for reason, count in self._left_out.items())

    def _blocks(self, parent: nodes.Element, lines: list[str]) -> Iterator[Heading | Text]:
        for node in parent.children:
            if isinstance(node, nodes.section):
                yield from self._blocks(node, lines)
            elif isinstance(node, nodes.title) and node.line:
                underline = lines[node.line - 1]
                has_overline = node.line > 2 and lines[node.line - 3] == underline
                yield self._heading(node.astext(), underline, has_overline)
            elif title := _refused_title(node):
                yield self._heading(title[-2], title[-1], len(title) == 3)
            else:
                yield Text(self._text(node))

    def _heading(self, text: str, underline: str, has_overline: bool) -> Heading:
        """Levels are counted here, since docutils sees only one window."""
        level = self._levels.setdefault((underline[:1], has_overline), len(self._levels) + 1)
        return Heading(level, _inline(text))

    def _text(self, node: nodes.Node) -> str:
        match node:
            case nodes.Text():
                return _inline(str(node))
            case nodes.comment():
                return self._directive(node.astext())
            case nodes.target():
                return self._target(node)
            case nodes.system_message():  # it holds the lines that docutils could not read
                return "\n".join(block.astext() for block in node.findall(nodes.literal_block))
            case nodes.literal_block() | nodes.doctest_block():
                return _fenced(node.astext())
            case nodes.bullet_list() | nodes.enumerated_list():
                items = zip(_markers(node), map(self._text, node.children), strict=False)
                return "\n".join(_hanging(marker, text) for marker, text in items)
            case nodes.field() | nodes.option_list_item() | nodes.footnote() | nodes.citation():
                return self._labelled(node)
            case nodes.option_group():
                return node.astext()
            case nodes.attribution():
                return f"— {self._joined(node.children)}"
            case nodes.tgroup():
                return self._table(node)
            case nodes.line_block() | nodes.field_list() | nodes.definition_list_item():
                return self._joined(node.children, "\n")
        return self._joined(node.children, " " if isinstance(node, nodes.TextElement) else "\n\n")

    def _joined(self, children: Iterable[nodes.Node], separator: str = "\n\n") -> str:
        return separator.join(filter(None, map(self._text, children)))

    def _target(self, node: nodes.target) -> str:
        if node.get("refuri") or node.get("refname"):
            return str(node.rawsource).strip().removeprefix("..").lstrip(" _")
        self._left_out["labels in reStructuredText"] += 1
        return ""

    def _labelled(self, node: nodes.Element) -> str:
        if isinstance(node, nodes.footnote | nodes.citation):
            label = " ".join(node["names"] or node["dupnames"]) or "#"
            body = (child for child in node.children if not isinstance(child, nodes.label))
            return f"[{label}] {self._joined(body)}"
        return f"{self._text(node.children[0])}: {self._joined(node.children[1:])}"

    def _table(self, group: nodes.tgroup) -> str:
        rows = [
            [" ".join(self._text(cell).split()) for cell in row.children]
            for part in group.children
            for row in part.children
        ]
        rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)

    def _directive(self, comment: str) -> str:
        """The text of a directive, after its name: "warning: Never deploy on Friday"."""
        first_line, _, content = comment.partition("\n")
        name, is_directive, argument = first_line.partition(_DISARMED)
        if not is_directive:
            self._left_out[COMMENTS] += bool(comment.strip())
            return ""
        name, argument = name.strip(), argument.strip()
        if name.lower() in _CODE_DIRECTIVES:
            return _fenced(content.strip("\n"), argument)
        if (name, argument) == ("raw", "html"):
            return html_text(content, self._left_out)
        if content.strip() and self._directive_depth < _MAX_DIRECTIVE_DEPTH:
            self._directive_depth += 1
            try:
                content = self._joined(_parse(content).children)
            finally:
                self._directive_depth -= 1
        return f"{name}: {_inline(argument)}".strip() + (f"\n{content}" if content else "")


def _windows(all_lines: Iterable[str]) -> Iterator[list[str]]:
    lines: list[str] = []
    chars = 0
    for whole_line in all_lines:
        # docutils ends a line wherever Python does, and a title is found by its line's number.
        for line in whole_line.expandtabs().splitlines() or [""]:
            starts_block = line[:1].strip() and lines and not lines[-1]
            if chars > _MAX_PARSED_CHARS or (starts_block and chars > _WINDOW_CHARS):
                yield lines
                lines, chars = [], 0
            lines.append(line.rstrip())
            chars += len(line) + 1
    yield lines


@cache
def _settings() -> Any:
    """docutils' defaults, which no docutils.conf changes."""
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # it neither prints nor raises
    settings.warning_stream = False
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = _MAX_PARSED_CHARS
    return settings


@cache
def _inliner() -> states.Inliner:
    """It leaves a paragraph as it is written. docutils' own knows none of Sphinx's roles."""
    inliner: Any = states.Inliner()  # a subclass would fail to compile its patterns
    inliner.init_customizations(_settings())
    inliner.init_customizations = lambda settings: None
    inliner.parse = lambda text, *_: ([nodes.Text(text)], [])
    return cast("states.Inliner", inliner)


def _parse(text: str) -> nodes.document:
    text = _SUBSTITUTION.sub(rf"\1{_DISARMED_BAR}", _DIRECTIVE.sub(rf"\1{_DISARMED}", text))
    document = utils.new_document("note", _settings())
    Parser(inliner=_inliner()).parse(text, document)
    return document


def _rearmed(text: str) -> str:
    return text.replace(_DISARMED, "::").replace(_DISARMED_BAR, "|")


def _refused_title(node: nodes.Node) -> list[str] | None:
    """The lines of a title that docutils refuses because it skips a level."""
    if isinstance(node, nodes.system_message):
        message = node.children[0].astext().lower()
        block = node.next_node(nodes.literal_block)
        if block and "inconsistent" in message:
            return block.astext().split("\n")
    return None


def _inline(text: str) -> str:
    """With roles and links as they are read: "the guide (setup)" for :doc:`the guide <setup>`."""

    def replace(match: re.Match[str]) -> str:
        if match["literal"]:
            return f"`{match['literal']}`"
        if match["reference"] and not match["underscores"]:
            return match[0]
        content = match["content"] or match["reference"]
        label, has_target, target = content.removesuffix(">").rpartition("<")
        if has_target and content.endswith(">") and label[-1:].isspace():
            return f"{label.strip()} ({target})"
        if match["role"] in ("del", "strike", "s"):
            return f"~~{content}~~"
        is_number = match["role"] and content.isdigit()  # :issue:`12` means nothing as "12"
        return f"{match['role']} {content}" if is_number else content.removeprefix("~")

    return _INLINE.sub(replace, text)


def _fenced(code: str, language: str = "") -> str:
    return f"```{language}\n{code}\n```"


def _markers(node: nodes.Element) -> Iterator[str]:
    """A list's bullets, numbers or letters, by which the text may refer to its items."""
    first_letter = {"loweralpha": "a", "upperalpha": "A"}.get(node.get("enumtype"))
    for number in itertools.count(node.get("start", 1)):
        mark = chr(ord(first_letter) + number - 1) if first_letter else number
        yield f"{mark}. " if "enumtype" in node else "- "


def _hanging(marker: str, text: str) -> str:
    return marker + textwrap.indent(text, " " * len(marker)).lstrip()
