"""Find the elements that a page's own styles hide or strike out."""

import re
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_HIDES = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_SHOWS = re.compile(r"(?<![\w-])(?:display\s*:\s*+(?!none)|visibility\s*:\s*visible)", re.I)
_STRIKES = re.compile("line-through", re.I)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_MAX_RULES = 500  # of one effect. Each takes a pass over the page, so with more, none is applied.


class Styles:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        sheets = tree.css('style:not([media="print"])')
        self._rules = [rule for sheet in sheets for rule in _rules(sheet.text())]
        self._struck = self._selected(_STRIKES) or set()
        self._hidden = self._selected(_HIDES) or set()
        if self._hidden:
            # Which of two rules wins is not worked out: what any rule shows is kept.
            shown = self._selected(_SHOWS)
            self._hidden = set() if shown is None else self._hidden - shown

    def is_hidden(self, node: LexborNode) -> bool:
        attributes = node.attributes
        style = attributes.get("style") or ""
        if node.tag == "body" or _SHOWS.search(style):  # a body is hidden until its scripts run
            return False
        has_attribute = attributes.get("hidden", "until-found") != "until-found"
        return has_attribute or node.mem_id in self._hidden or bool(_HIDES.search(style))

    def is_struck(self, node: LexborNode) -> bool:
        return (
            node.tag in ("s", "strike", "del")
            or node.mem_id in self._struck
            or bool(_STRIKES.search(node.attributes.get("style") or ""))
        )

    def _selected(self, effect: re.Pattern[str]) -> set[int] | None:
        """The ids of the elements to which a rule gives `effect`; None if there are too many."""
        selectors = {selector for selector, body in self._rules if effect.search(body)}
        if len(selectors) > _MAX_RULES:
            return None
        ids: set[int] = set()
        for selector in selectors:
            with suppress(SelectolaxError):  # a selector that the library doesn't know
                ids.update(node.mem_id for node in self._tree.css(selector))
        return ids


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """Each rule's selector and declarations, but for those under a condition such as `@media`."""
    selectors: list[str] = []
    text = ""
    for token in re.split(r"([{}])", _COMMENT.sub("", sheet)):
        if token == "{":
            selectors.append(text.rpartition(";")[2].strip())
        elif token == "}" and selectors:
            selector = selectors.pop()
            if selector and not selectors and not selector.startswith("@"):
                yield selector, text
        text = token
