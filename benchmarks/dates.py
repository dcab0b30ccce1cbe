"""How many of Microsoft's Recognizers-Text date cases resolve to the expected day.

    python -m benchmarks.dates FOLDER [--misses]

FOLDER holds the JSON files of `Specs/DateTime/English`. A case counts if it has one date or range
with a real first day; either its past or its future resolution is right.
"""

import argparse
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ecphora import Brain

_NO_SUCH_DAY = "0001-01-01"
_ANY_TIME = "2016-11-07T00:00:00"


class Case(NamedTuple):
    text: str
    at: datetime
    days: set[str]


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
        at = case.get("Context", {}).get("ReferenceDateTime", _ANY_TIME)
        if days := days - {_NO_SUCH_DAY}:
            yield Case(case["Input"], datetime.fromisoformat(at[:19]).replace(tzinfo=UTC), days)


def first_day(brain: Brain, case: Case) -> str | None:
    when = brain.remember(case.text, at=case.at).when
    return when[0].start.date().isoformat() if when else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the cases that fail")
    arguments = parser.parse_args()
    for path in sorted(arguments.folder.glob("*.json")):
        cases = list(read_cases(path))
        with Brain(":memory:", timezone="UTC", embedder=None) as brain:
            misses = [
                (case, day) for case in cases if (day := first_day(brain, case)) not in case.days
            ]
        right = len(cases) - len(misses)
        print(f"{path.stem}: {right} of {len(cases)} ({right / max(1, len(cases)):.1%})")
        for case, day in misses if arguments.misses else []:
            print(f"  {case.text!r} on {case.at:%F}: {day}, expected {sorted(case.days)}")


if __name__ == "__main__":
    main()
