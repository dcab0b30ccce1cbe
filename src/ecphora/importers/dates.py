"""Parse the time stamps in a file, in any common notation.

A date such as 01/02/2024, which could have the day or the month first, is never guessed.
"""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cached_property

from ecphora import checks
from ecphora.errors import InputError
from ecphora.importers.files import File

# What people and programs write in place of a missing date.
PLACEHOLDERS = {
    *("", "0", "-", "--", "—", "?"),
    *("n/a", "#n/a", "na", "nan", "nat", "none", "null", "unknown"),
}
# "45717", "45717,5" or "1.7e+12"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d+)?")
# "25/03/2024" or "3.1.24". The groups are the first number, the separator and the second number.
_YEAR_LAST_DATE = re.compile(r"(?<![\d/.-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/.-])")
# "2025年3月25日" or "2025년 3월 25일"
_EAST_ASIAN_DATE = re.compile(r"(\d{4})\s*[年년]\s*(\d\d?)\s*[月월]\s*(\d\d?)\s*[日일]")
# A zone's name beside an offset: the "GMT" of "GMT+2", " (Central European Time)", "[Europe/Oslo]".
_ZONE_NAME_BESIDE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)| \([A-Za-z ]+\)$|\[[\w/]+\]$")
_ZONE_OFFSET_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}

# A bare number's magnitude shows whether it is a spreadsheet date, a Unix time or YYYYMMDDhhmmss.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = range(10_000, 80_000)  # days since that epoch: 1927 to 2119
_MIN_UNIX_SECONDS = 1e8  # 1973
_MAX_UNIX_SECONDS = 1e11  # the year 5138
_MIN_COMPACT_TIME, _MAX_COMPACT_TIME = 1.9e13, 2.2e13  # YYYYMMDDhhmmss, from 1900 to 2199

_MAX_LINE_CHARS = 1 << 20  # a longer line is scanned in pieces


class AmbiguousDateError(InputError):
    """A date such as 01/02/2024, in a file that doesn't show which number is the day."""


class DateParser:
    """Parses one file's dates. An ambiguous date is read in the same order as the file's others."""

    def __init__(self, file: File) -> None:
        self._file = file

    def parse(self, value: object) -> datetime | None:
        """The time that a cell or field gives; None if it is empty, an InputError if invalid.

        A time with no zone stays naive, and the brain interprets it in the brain's time zone.
        """
        if isinstance(value, datetime):
            return value
        if isinstance(value, date):
            return datetime(value.year, value.month, value.day)
        text = " ".join(str(value).split()).lstrip("'")  # spreadsheets mark text with a leading '
        if text.lower() in PLACEHOLDERS:
            return None
        with suppress(ValueError):
            # Of bare numbers, only those of eight digits, such as 20250301, are ISO dates.
            if len(text) == 8 or not _NUMBER.fullmatch(text):
                return datetime.fromisoformat(text)
        is_day_first = self._is_day_first(text)
        try:
            if _NUMBER.fullmatch(text):
                return _parse_number(float(text.replace(",", ".")))
            return _parse_with_dateutil(text, is_day_first)
        except (ValueError, ArithmeticError, OSError):
            raise InputError(
                f"{text[:60]!r} is not a date; write it like 2026-03-02 or 2026-03-02 14:30"
            ) from None

    def _is_day_first(self, text: str) -> bool:
        match = _YEAR_LAST_DATE.search(text)
        if not match:
            return False
        first, separator, second = int(match[1]), match[2], int(match[3])
        if first > 12 or second > 12 or first == second:
            return first > 12
        # By convention, a date written with dots has the day first.
        order = self._file.options.dates or ("dmy" if separator == "." else self._order_in_file)
        if order is None:
            raise AmbiguousDateError(
                f"{match[0]} could have the day or the month first; "
                "import again with --dates dmy or --dates mdy"
            )
        return order == "dmy"

    @cached_property
    def _order_in_file(self) -> str | None:
        """The order, "dmy" or "mdy", of the file's unambiguous dates, such as 25/03/2024.

        None if the file has no such date, or has some in each order.
        """
        orders = set()
        with self._file.text() as stream:
            while line := stream.readline(_MAX_LINE_CHARS):
                for first, separator, second in _YEAR_LAST_DATE.findall(line):
                    if separator != "." and (int(first) > 12) != (int(second) > 12):
                        orders.add("dmy" if int(first) > 12 else "mdy")
        return orders.pop() if len(orders) == 1 else None


def _parse_number(number: float) -> datetime:
    """A spreadsheet's day number, a compact time such as 20250301143000, or a Unix time."""
    if int(number) in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < _MIN_UNIX_SECONDS:
        raise ValueError("too small for a Unix time")
    if _MIN_COMPACT_TIME < number < _MAX_COMPACT_TIME:
        return datetime.strptime(f"{number:.0f}", "%Y%m%d%H%M%S")
    while number > _MAX_UNIX_SECONDS:  # it counts milliseconds, microseconds or nanoseconds
        number /= 1000
    return checks.unix_time(number)


def _parse_with_dateutil(text: str, is_day_first: bool) -> datetime:
    from dateutil.parser import parse

    text = _EAST_ASIAN_DATE.sub(r"\1-\2-\3 ", text[:100])
    # Reduce "GMT+2" to "+2". People mean two hours ahead of UTC, but dateutil follows POSIX and
    # would read it as two hours behind.
    text = _ZONE_NAME_BESIDE_OFFSET.sub("", text)
    # dateutil fills in a missing year from `default`. So parse with two different defaults: if the
    # results differ, the text has no year.
    first_result, second_result = (
        parse(text, default=datetime(year, 1, 1), dayfirst=is_day_first, tzinfos=_offset_seconds)
        for year in (2000, 2004)
    )
    if first_result != second_result:
        raise ValueError("no year")
    return first_result


def _offset_seconds(zone_name: str | None, seconds: int | None) -> int | None:
    """dateutil's `tzinfos` callback. It refuses an unknown zone, which dateutil would ignore."""
    if seconds is not None or zone_name is None:
        return seconds
    if zone_name not in _ZONE_OFFSET_HOURS:
        raise ValueError("unknown zone")
    return _ZONE_OFFSET_HOURS[zone_name] * 3600
