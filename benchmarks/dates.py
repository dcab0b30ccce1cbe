"""How many of Microsoft's Recognizers-Text date cases resolve to the expected day.

    python -m benchmarks.dates FOLDER [--misses]

FOLDER holds the JSON files of `Specs/DateTime/English`. A case is used if it has exactly one date
or range. It passes if the first day that Ecphora finds matches the case's past or future reading
("Friday" has both).
"""

import argparse
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ecphora import Brain

_INVALID_DAY = "0001-01-01"  # how the cases write a date that doesn't exist
_DEFAULT_REFERENCE_TIME = "2016-11-07T00:00:00"  # for a case that gives no time of its own


class Case(NamedTuple):
    text: str
    at: datetime
    """When the text is taken to have been written."""
    accepted_days: set[str]


def read_cases(path: Path) -> Iterator[Case]:
    for case in json.loads(path.read_text(encoding="utf-8-sig")):
        if len(case["Results"]) != 1:
            continue
        value = case["Results"][0].get("Value", {})
        days = {
            day[:10]
            for reading in ("PastResolution", "FutureResolution")
            for name, day in value.get(reading, {}).items()
            if name in ("date", "startDate", "startDateTime")
        }
        at = case.get("Context", {}).get("ReferenceDateTime", _DEFAULT_REFERENCE_TIME)
        if days := days - {_INVALID_DAY}:
            yield Case(case["Input"], datetime.fromisoformat(at[:19]).replace(tzinfo=UTC), days)


def first_day(brain: Brain, case: Case) -> str | None:
    periods = brain.remember(case.text, at=case.at).when
    return periods[0].start.date().isoformat() if periods else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the cases that fail")
    arguments = parser.parse_args()
    for path in sorted(arguments.folder.glob("*.json")):
        cases = list(read_cases(path))
        with Brain(":memory:", timezone="UTC", embedder=None) as brain:
            results = [(case, first_day(brain, case)) for case in cases]
        misses = [(case, day) for case, day in results if day not in case.accepted_days]
        right = len(cases) - len(misses)
        print(f"{path.stem}: {right} of {len(cases)} ({right / max(1, len(cases)):.1%})")
        if arguments.misses:
            for case, day in misses:
                expected = sorted(case.accepted_days)
                print(f"  {case.text!r} on {case.at:%F}: {day}, expected {expected}")


if __name__ == "__main__":
    main()
