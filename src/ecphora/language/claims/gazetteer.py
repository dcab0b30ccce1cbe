"""Tell a place or a person from any other word, by public lists of their names.

A name that is also an ordinary word, such as "Frank", is listed with its capital and needs it.
"""

import math
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ecphora.language.words import fold

FOLDER = Path(__file__).parent

_NEAR = 30.0  # kilometres; a town this close to another may be a part of it
_KILOMETRES_A_DEGREE = 111.0


class Place(NamedTuple):
    area: str  # its country's code, then in the United States its state's: "PT", "US.TX"
    position: tuple[float, ...]  # a town's latitude and longitude; a whole area has none


def is_given_name(word: str) -> bool:
    return _look_up("given_names.txt", word) is not None


def places_named(name: str) -> list[Place]:
    listed = (place.split(",") for place in (_look_up("places.txt", name) or "").split())
    return [Place(area, tuple(map(float, position))) for area, *position in listed]


def are_apart(first: list[Place], second: list[Place]) -> bool:
    """Whether nobody can be in both, whichever of the places with these names are meant."""
    return bool(first and second) and not any(_overlap(*pair) for pair in product(first, second))


def _overlap(one: Place, other: Place) -> bool:
    if not (one.position and other.position):
        return one.area.startswith(other.area) or other.area.startswith(one.area)
    north, east = (a - b for a, b in zip(one.position, other.position, strict=True))
    east *= math.cos(math.radians(one.position[0]))
    return math.hypot(north, east) * _KILOMETRES_A_DEGREE < _NEAR


def _look_up(file: str, name: str) -> str | None:
    """What follows a name on its line. A search of the text is quicker than building a table."""
    listing, folded = _listing(file), fold(name)
    for spelling in (folded, folded.title()) if name[:1].isupper() else (folded,):
        if (start := listing.find(f"\n{spelling}\t")) >= 0:
            return listing[start + len(spelling) + 2 : listing.index("\n", start + 1)]
    return None


@cache
def _listing(file: str) -> str:
    return (FOLDER / file).read_text(encoding="utf-8")
