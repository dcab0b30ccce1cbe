"""Python before 3.11.5, Debian 12's included, mismatches a possessive repeat of a group."""

import re
from pathlib import Path

import ecphora

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)[*+?]\+")


def test_patterns_use_atomic_groups_in_place_of_possessive_ones():
    sources = Path(ecphora.__file__).parent.rglob("*.py")
    offenders = [file for file in sources if POSSESSIVE_GROUP.search(file.read_text("utf-8"))]
    assert offenders == []
