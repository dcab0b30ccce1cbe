"""A line of a page's text, or the part of one that is in one column."""

from dataclasses import dataclass
from typing import NamedTuple


class Tag(NamedTuple):
    """What a tagged PDF says of some text. The numbers tell a page's elements apart."""

    heading_level: int = 0
    table: int = 0
    row: int = 0
    cell: int = 0


@dataclass(slots=True)
class Line:
    """Lengths are in points, and measured as if the text were upright."""

    page: int
    left: float
    right: float
    y: float  # of the baseline, upwards
    size: float
    tag: Tag
    text: str = ""

    def is_level_with(self, other: "Line") -> bool:
        """Whether both are on one baseline, or as near to it as a superscript is."""
        return self.page == other.page and abs(self.y - other.y) < 0.6 * max(self.size, other.size)

    def has_size_of(self, other: "Line") -> bool:
        return abs(self.size - other.size) < 0.08 * self.size
