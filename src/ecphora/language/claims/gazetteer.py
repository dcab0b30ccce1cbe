"""Recognise place names and given names, from the lists that scripts/gazetteer.py writes.

Each line of a list is a name, a tab and any details. Names are in lower case, except that a name
which is also an ordinary word ("Frank") is capitalised, and matches only a capitalised word.
"""

import math
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ecphora.language.words import fold

FOLDER = Path(__file__).parent

_MIN_SEPARATION_KM = 30.0  # a town closer than this to another may be its suburb
_KM_PER_DEGREE = 111.0


class Place(NamedTuple):
    area: str
    """The country's code, followed in the United States by the state's code: "PT", "US.TX"."""
    position: tuple[float, ...]
    """A town's latitude and longitude. Empty for a country or a state."""


def is_given_name(word: str) -> bool:
    return _look_up("given_names.txt", word) is not None


def places_named(name: str) -> list[Place]:
    """Every place with this name: there is a Paris in France and another in Texas."""
    places = []
    for entry in (_look_up("places.txt", name) or "").split():
        area, *position = entry.split(",")
        places.append(Place(area, tuple(map(float, position))))
    return places


def are_apart(first: list[Place], second: list[Place]) -> bool:
    """Whether neither list is empty, and no place in the first overlaps a place in the second."""
    return bool(first and second) and not any(_overlap(*pair) for pair in product(first, second))


def _overlap(first: Place, second: Place) -> bool:
    """Whether one place contains the other (Portugal and Porto), or they are neighbouring towns."""
    if not (first.position and second.position):
        return first.area.startswith(second.area) or second.area.startswith(first.area)
    latitude, longitude = first.position
    other_latitude, other_longitude = second.position
    degrees_north = latitude - other_latitude
    degrees_east = (longitude - other_longitude) * math.cos(math.radians(latitude))
    return math.hypot(degrees_north, degrees_east) * _KM_PER_DEGREE < _MIN_SEPARATION_KM


def _look_up(file_name: str, name: str) -> str | None:
    """The details after the tab on a name's line, or None if the name isn't listed.

    A process looks up few names, so searching the file's text is quicker than building a dict.
    """
    contents, folded = _read_file(file_name), fold(name)
    spellings = (folded, folded.title()) if name[:1].isupper() else (folded,)
    for spelling in spellings:
        prefix = f"\n{spelling}\t"
        if (start := contents.find(prefix)) >= 0:
            return contents[start + len(prefix) : contents.index("\n", start + 1)]
    return None


@cache
def _read_file(file_name: str) -> str:
    return (FOLDER / file_name).read_text(encoding="utf-8")
