"""Find when a record was written."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime, time
from typing import Any, NamedTuple

from ecphora.errors import InputError
from ecphora.importers.dates import AmbiguousDateError, DateParser
from ecphora.importers.records.fields import LOOSE_TIME_NAMES, fields_by_role, normalize_name

_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?!\s*[-–])")  # but not "9:00-17:00"
_SMALL_NUMBER = re.compile(r"\d{1,7}(?:[.,]\d+)?")  # as a spreadsheet's date, or a duration


class Stamp(NamedTuple):
    at: datetime
    names: tuple[str, ...]  # of the field that gave it, and of any that gave the time of day

    @property
    def text(self) -> str:
        """The first field in one notation for all files, so that 01/02/2026 needs no guess."""
        if self.at.time() == time() or len(self.names) > 1:
            return self.at.date().isoformat()
        return self.at.isoformat(" ", "seconds" if self.at.second else "minutes")


class RecordTimes:
    """Reads the times of the records in one table or list."""

    def __init__(self, dates: DateParser, sample: Iterable[object]) -> None:
        self._dates = dates
        self._date_fields: set[str] = set()
        for record in sample:
            with suppress(InputError):
                if isinstance(record, dict) and (stamp := self._stamp(record)):
                    self._date_fields.add(stamp.names[0])

    def of(self, record: Mapping[str, Any], *, is_required: bool) -> Stamp | None:
        """A field that holds no date, such as "Day: Monday", gives None and so stays a field.

        With `is_required`, that is an InputError if other records have dates there.
        """
        try:
            return self._stamp(record)
        except AmbiguousDateError:
            raise
        except InputError:
            if is_required and fields_by_role(tuple(record))["at"] in self._date_fields:
                raise
            return None

    def _stamp(self, record: Mapping[str, Any]) -> Stamp | None:
        roles = fields_by_role(tuple(record))
        name, clock = roles.get("at", ""), roles.get("time_of_day", "")
        value = record.get(name) if name else None
        if not isinstance(value, str | int | float) or (
            normalize_name(name) in LOOSE_TIME_NAMES and _SMALL_NUMBER.fullmatch(str(value))
        ):
            return None
        if not (at := self._dates.parse(value)):
            return None
        has_clock = clock not in ("", name) and _TIME_OF_DAY.match(str(record[clock]))
        if has_clock and at.time() == time():
            with suppress(InputError):
                return Stamp(self._dates.parse(f"{at.date()} {record[clock]}") or at, (name, clock))
        return Stamp(at, (name,))
