"""Read the text that a browser would show of a web page. Nothing is fetched, and no script runs."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ecphora.importers.documents import flow as reasons
from ecphora.importers.documents.charsets import decode
from ecphora.importers.documents.flow import Document, Flow, check_depth, spanning
from ecphora.importers.documents.html_styles import Styles
from ecphora.language.grammar import word_set

_BLOCKS = word_set(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form header hgroup hr legend main p section summary table td th tr"
)
_REASONS_BY_TAG = {
    **dict.fromkeys(("script", "noscript", "style"), "scripts and styles"),
    **dict.fromkeys(("iframe", "frame", "embed", "audio", "video", "canvas"), reasons.EMBEDDED),
    **dict.fromkeys(("template", "datalist", "noembed", "noframes", "xml"), reasons.HIDDEN),
    "nav": reasons.NAVIGATION,
    "-comment": "HTML comments",
}
_CHARSET = re.compile(rb"""(?:charset|<\?xml[^>]{0,50}encoding)\s*=\s*["']?([\w-]+)""", re.I)
_CHARSET_SEARCH_BYTES = 4096
# Tags that the parser takes quadratic time to nest, and that need an end tag.
_CONTAINER_TAG = re.compile(r"<(/?)(?:div|[uod]l|blockquote|section|article|center)\b", re.I)
_UNCLOSED_TAGS_PER_LEVEL = 10  # a parent's end tag closes some, so a count of them overestimates
# XHTML's <script/> or <title/>, which in HTML would take the rest of the page as its content.
_EMPTY_RAW_TAG = re.compile(r"<(script|style|title|textarea|iframe)\b[^<>]*/>", re.I)
# The start of "<ana@example.com>", which would be lost as an unknown tag.
_BRACKETED_ADDRESS = re.compile(r"<(?=(?:[\w.+-]++@|https?://)[^<>\s]++>)")
_MAX_LINKS_TO_ANOTHER_SITE = 10  # a site with more is taken for the page's own


class _Place(NamedTuple):
    """What an element inherits from those around it."""

    flow: Flow
    depth: int = 0
    indent: str = ""
    is_struck: bool = False
    is_raised: bool = False
    is_preformatted: bool = False


def parse(data: bytes, encoding: str | None = None) -> Document:
    label = _CHARSET.search(data, 0, _CHARSET_SEARCH_BYTES)
    declared = label[1].decode() if label and b"16" not in label[1] else None
    tree = _tree(data.decode(encoding, "replace") if encoding else decode(data, declared))
    flow = _Reader(tree, marks_quotes=False).read(Flow())
    title = tree.css_first("head > title")
    document = Document(flow.blocks(), " ".join(title.text().split()) if title else None)
    document.author = _meta(tree, "author")
    with suppress(ValueError):
        date = _meta(tree, "article:modified_time", "article:published_time", "date")
        document.date = datetime.fromisoformat(date or "")
    return document


def mail_text(data: bytes, left_out: Counter[str]) -> str:
    """The text of a mail's body in UTF-8, with ">" before each quoted line as in plain mail."""
    return _Reader(_tree(data.decode()), marks_quotes=True).read(Flow(left_out)).as_text()


def _tree(markup: str) -> LexborHTMLParser:
    unclosed = 0
    for tag in _CONTAINER_TAG.finditer(markup):
        unclosed = max(unclosed - 1, 0) if tag[1] else unclosed + 1
        check_depth(unclosed // _UNCLOSED_TAGS_PER_LEVEL)
    return LexborHTMLParser(_BRACKETED_ADDRESS.sub("&lt;", _EMPTY_RAW_TAG.sub("", markup)))


def _meta(tree: LexborHTMLParser, *names: str) -> str | None:
    nodes = (tree.css_first(f'meta[name="{name}" i], meta[property="{name}"]') for name in names)
    return next((node.attributes.get("content") for node in nodes if node), None)


class _Reader:
    def __init__(self, tree: LexborHTMLParser, *, marks_quotes: bool) -> None:
        self._tree = tree
        self._marks_quotes = marks_quotes
        self._styles = Styles(tree)
        self._links_by_site = Counter(_site(link) for link in tree.css("a[href]"))

    def read(self, flow: Flow) -> Flow:
        if self._tree.root:
            self._read_children(self._tree.root, _Place(flow))
        return flow

    def _read_children(self, parent: LexborNode, place: _Place) -> None:
        node = parent.first_child
        while node is not None:
            if node.is_text_node:
                text = node.text_content or ""
                text = text if place.is_preformatted else text.replace("\n", " ")
                place.flow.add(text, is_struck=place.is_struck, is_raised=place.is_raised)
            elif inside := self._enter(node, place):
                self._read_element(node, inside)
            node = node.next

    def _enter(self, node: LexborNode, place: _Place) -> _Place | None:
        """The place inside an element, or None if the element is left out."""
        check_depth(place.depth)
        reason = _REASONS_BY_TAG.get(node.tag or "")
        if not node.is_element_node:
            reason = _REASONS_BY_TAG["-comment"]
        elif node.attributes.get("role") == "navigation":
            reason = reasons.NAVIGATION
        elif not reason and self._styles.is_hidden(node):
            reason = reasons.HIDDEN
        if reason:
            place.flow.left_out[reason] += 1
            return None
        return place._replace(
            depth=place.depth + 1,
            is_struck=place.is_struck or self._styles.is_struck(node),
            is_raised=place.is_raised or node.tag == "sup",
        )

    def _read_element(self, node: LexborNode, place: _Place) -> None:
        flow = place.flow
        match tag := node.tag:
            case "title" if node.parent and node.parent.tag == "head":
                pass
            case "br":
                flow.add("\n")
            case "img" | "input" | "select" | "math":
                flow.add(_stand_in(node, flow.left_out), is_struck=place.is_struck)
            case "a":
                self._read_link(node, place)
            case "button" | "label" | "textarea" | "text" | "rt":  # the last two: SVG and ruby
                flow.add(" ")
                self._read_children(node, place)
                flow.add(" ")
            case _ if tag in _BLOCKS or re.fullmatch(r"h[1-6]|[uo]l|li|pre|menu", tag or ""):
                flow.end_paragraph()
                self._read_block(node, place)
                flow.end_paragraph()
            case _:
                self._read_children(node, place)

    def _read_block(self, node: LexborNode, place: _Place) -> None:
        flow = place.flow
        match tag := node.tag:
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                flow.add(self._read_apart(node, place).as_line().rstrip("¶ "))
                flow.end_paragraph(heading_level=int(tag[1]))
            case "ul" | "ol" | "menu":
                self._read_list(node, place)
            case "table" if _holds_data(node):
                self._read_table(node, place)
            case "pre" if not (place.is_struck or node.css_first("br, s, del, strike, [hidden]")):
                flow.add_text(node.text().strip("\n"))  # with its indentation
            case "blockquote" if self._marks_quotes:
                lines = self._read_apart(node, place).as_text().split("\n")
                flow.add_text("\n".join(f"> {line}" for line in lines))
            case _:
                is_preformatted = place.is_preformatted or tag == "pre"
                self._read_children(node, place._replace(is_preformatted=is_preformatted))

    def _read_apart(self, node: LexborNode, place: _Place) -> Flow:
        inner = place.flow.inner()
        self._read_children(node, place._replace(flow=inner))
        return inner

    def _read_link(self, node: LexborNode, place: _Place) -> None:
        self._read_children(node, place)
        site = _site(node)
        if site and self._links_by_site[site] > _MAX_LINKS_TO_ANOTHER_SITE:
            place.flow.left_out[reasons.LINK_ADDRESSES] += 1
        else:
            place.flow.add_address(node.attributes.get("href") or "")

    def _read_list(self, node: LexborNode, place: _Place) -> None:
        number = _number(node, "start", 1)
        for child in node.iter(include_text=True):
            if child.is_text_node:
                place.flow.add(child.text_content or "")
            elif inside := self._enter(child, place):
                if child.tag == "li":
                    place.flow.end_paragraph()
                    number = _number(child, "value", number)
                    place.flow.marker = place.indent + (f"{number}. " if node.tag == "ol" else "- ")
                    number += 1
                self._read_element(child, inside._replace(indent=place.indent + "  "))
                place.flow.marker = ""

    def _read_table(self, table: LexborNode, place: _Place) -> None:
        rows: list[list[str]] = []
        from_above: dict[int, tuple[str, int]] = {}  # by column: a cell's text, and its last row
        for row_node, row_place in self._rows(table, place):
            row: list[str] = []
            for cell in [*row_node.iter(), None]:
                while (above := from_above.get(len(row))) and above[1] >= len(rows):
                    row.append(above[0])
                if cell and (inside := self._enter(cell, row_place)):
                    text = self._read_apart(cell, inside).as_line()
                    for one in spanning(text, _number(cell, "colspan", 1)):
                        from_above[len(row)] = (one, len(rows) + _number(cell, "rowspan", 1) - 1)
                        row.append(one)
            rows.append(row)
        place.flow.add_table(rows)

    def _rows(self, parent: LexborNode, place: _Place) -> Iterator[tuple[LexborNode, _Place]]:
        for node in parent.iter():
            if inside := self._enter(node, place):
                if node.tag == "tr":
                    yield node, inside
                elif node.tag == "caption":
                    self._read_element(node, inside)
                else:
                    yield from self._rows(node, inside)


def _holds_data(table: LexborNode) -> bool:
    """Whether a table has rows and columns of values, and doesn't just lay out the page."""
    return (
        table.attributes.get("role") != "presentation"
        and table.css_first("td + td, th + td, th + th") is not None
        and len(table.css("table")) == 1  # itself
        and (table.css_first("th") is not None or table.css_first("h1, h2, h3, pre") is None)
    )


def _stand_in(node: LexborNode, left_out: Counter[str]) -> str:
    """The words for an image, a formula or a form's field."""
    attributes = node.attributes
    kind = (attributes.get("type") or "").lower()
    if node.tag == "math":
        source = node.css_first("annotation")
        return attributes.get("alttext") or (source or node).text(separator=" ")
    if node.tag == "select":
        chosen = node.css("option[selected]") or node.css("option")[:1]
        return f" {', '.join(option.text() for option in chosen)} "
    if node.tag == "img":
        left_out[reasons.IMAGES] += 1
        return f" [image: {attributes['alt']}] " if attributes.get("alt") else ""
    if kind in ("checkbox", "radio"):
        return " [x] " if "checked" in attributes else " [ ] "
    if kind in ("hidden", "password"):
        left_out[reasons.HIDDEN] += 1
        return ""
    return f" {attributes.get('value') or ''} "


def _site(link: LexborNode) -> str:
    match = re.match(r"https?://([^/]+)", link.attributes.get("href") or "")
    return match[1] if match else ""


def _number(node: LexborNode, attribute: str, default: int) -> int:
    match = re.match(r"\d{1,9}", node.attributes.get(attribute) or "")
    return int(match[0]) if match else default
