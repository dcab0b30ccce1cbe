"""Work out what a Word document's styles and lists make of a paragraph or a run of text."""

import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

_LIST_LEVELS = 9
_BODY_OUTLINE_LEVEL = 9
_MAX_STYLE_ANCESTORS = 20  # a damaged file's styles may be based on each other
_ROMAN_DIGITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def value_of(element: Element | None) -> str:
    return "" if element is None else element.get("val", "")


def is_on(element: Element | None) -> bool:
    return element is not None and value_of(element) not in ("0", "false", "off")


class Formats(NamedTuple):
    layers: list[Element]  # an element's own properties, then those of its styles
    style_name: str  # in lower case. Word's own styles have English names in every language.

    def find(self, path: str) -> Element | None:
        found = (layer.find(path) for layer in self.layers)
        return next((one for one in found if one is not None), None)

    @property
    def heading_level(self) -> int:
        """1 for the title, 2 for "Heading 1" and so on; 0 for other text."""
        if self.style_name == "title":
            return 1
        if match := re.fullmatch(r"heading ([1-9])", self.style_name):
            return int(match[1]) + 1
        level = int(value_of(self.find("outlineLvl")) or _BODY_OUTLINE_LEVEL)
        return level + 2 if level < _BODY_OUTLINE_LEVEL else 0


class Styles:
    def __init__(self, parts: list[Element]) -> None:
        self._by_id = {one.get("styleId"): one for part in parts for one in part.iter("style")}
        self.paragraph_style = ""  # of the paragraph that is being read, whose runs inherit from it

    def formats(self, element: Element, properties: str, style_tag: str) -> Formats:
        styles = self._lineage(value_of(element.find(f"{properties}/{style_tag}")))
        name = value_of(styles[0].find("name")).lower() if styles else ""
        if element.tag == "r":
            styles += self._lineage(self.paragraph_style)
        return Formats(
            [one for owner in (element, *styles) for one in owner.findall(properties)], name
        )

    def _lineage(self, style_id: str) -> list[Element]:
        styles: list[Element] = []
        while style_id in self._by_id and len(styles) < _MAX_STYLE_ANCESTORS:
            styles.append(self._by_id[style_id])
            style_id = value_of(styles[-1].find("basedOn"))
        return styles


class Numbering:
    """Counts the items of lists. Word stores no numbers, yet a text may cite "clause 4.2"."""

    def __init__(self, parts: list[Element]) -> None:
        self._lists = {one.get("numId"): one for part in parts for one in part.findall("num")}
        self._levels = {
            (definition.get("abstractNumId"), int(level.get("ilvl", 0))): level
            for part in parts
            for definition in part.findall("abstractNum")
            for level in definition.findall("lvl")
        }
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)  # by definition, then level
        self._restarted: set[tuple[str, int]] = set()

    def next_marker(self, formats: Formats) -> str:
        """Such as "- " or "  4.2 "; "" for a paragraph that is in no list."""
        list_id = value_of(formats.find("numPr/numId"))
        if list_id not in self._lists:
            return ""
        depth = min(int(value_of(formats.find("numPr/ilvl")) or 0), _LIST_LEVELS - 1)
        definition = value_of(self._lists[list_id].find("abstractNumId"))
        counts = self._counts[definition]
        restart = self._lists[list_id].find(f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart is not None and (list_id, depth) not in self._restarted:
            self._restarted.add((list_id, depth))
            counts[depth] = int(value_of(restart))
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else self._start(definition, depth)
        for deeper in range(depth + 1, _LIST_LEVELS):
            counts.pop(deeper, None)

        def number(placeholder: re.Match[str]) -> str:
            level = int(placeholder[1]) - 1
            count = counts.get(level, self._start(definition, level))
            return _spelled(count, self._setting(definition, level, "numFmt"))

        is_bullet = self._setting(definition, depth, "numFmt") in ("bullet", "")
        label = "-" if is_bullet else self._setting(definition, depth, "lvlText")
        return "  " * depth + re.sub(r"%(\d)", number, label) + " " if label else ""

    def _start(self, definition: str, depth: int) -> int:
        return int(self._setting(definition, depth, "start") or 1)

    def _setting(self, definition: str, depth: int, name: str) -> str:
        level = self._levels.get((definition, depth))
        return "" if level is None else value_of(level.find(name))


def _spelled(number: int, style: str) -> str:
    text = str(number)
    if style.endswith("Letter") and 0 < number <= 26:
        text = chr(ord("a") + number - 1)
    elif style.endswith("Roman") and 0 < number < 40:
        text = "x" * (number // 10) + _ROMAN_DIGITS[number % 10]
    return text.upper() if style.startswith("upper") else text
