"""Read the time stamps in a file, however they are spelled, and never guess day from month."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cached_property

from ecphora import checks
from ecphora.errors import InputError
from ecphora.importers.files import File

_NO_DATE = {"", "-", "--", "—", "?", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "unknown"}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d+)?")
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/.-])")
_HAN_DATE = re.compile(r"(\d{4})\s*[年년]\s*(\d\d?)\s*[月월]\s*(\d\d?)\s*[日일]")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)| \([A-Za-z ]+\)$|\[[\w/]+\]$")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = range(10_000, 80_000)  # 1927 to 2119
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}


class AmbiguousDateError(InputError):
    """A date such as 01/02/2024, in a file that doesn't show which number is the day."""


class Dates:
    """The date reader of one file. A time with no zone stays naive: it is in the brain's zone."""

    def __init__(self, file: File) -> None:
        self._file = file

    def read(self, value: object) -> datetime | None:
        if isinstance(value, datetime):
            return value
        if isinstance(value, date):
            return datetime(value.year, value.month, value.day)
        text = " ".join(str(value).split()).lstrip("'")
        if text.lower() in _NO_DATE or text == "0":
            return None
        with suppress(ValueError):
            if len(text) == 8 or not _NUMBER.fullmatch(text):
                return datetime.fromisoformat(text)
        is_day_first = self._is_day_first(text)
        try:
            if _NUMBER.fullmatch(text):
                return _from_number(float(text.replace(",", ".")))
            return _from_words(text, is_day_first)
        except (ValueError, ArithmeticError, OSError):
            raise InputError(
                f"{text[:60]!r} is not a date; write it like 2026-03-02 or 2026-03-02 14:30"
            ) from None

    def _is_day_first(self, text: str) -> bool:
        found = _YEAR_LAST.search(text)
        if not found:
            return False
        first, second = int(found[1]), int(found[3])
        if first > 12 or second > 12 or first == second:
            return first > 12
        order = self._file.options.dates or ("dmy" if found[2] == "." else self._order_in_file)
        if order is None:
            raise AmbiguousDateError(
                f"{found[0]} could have the day or the month first; "
                "import again with --dates dmy or --dates mdy"
            )
        return order == "dmy"

    @cached_property
    def _order_in_file(self) -> str | None:
        """The order that the file's other dates, such as 25/03/2024, all agree on."""
        orders = set()
        with self._file.text() as stream:
            while piece := stream.readline(1 << 20):
                for first, mark, second in _YEAR_LAST.findall(piece):
                    if mark != "." and (int(first) > 12) != (int(second) > 12):
                        orders.add("dmy" if int(first) > 12 else "mdy")
        return orders.pop() if len(orders) == 1 else None


def _from_number(number: float) -> datetime:
    if int(number) in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 1e8:
        raise ValueError("too small for a Unix time")
    if 1.9e13 < number < 2.2e13:
        return datetime.strptime(f"{number:.0f}", "%Y%m%d%H%M%S")
    while number > 1e11:  # milliseconds, microseconds or nanoseconds
        number /= 1000
    return checks.unix_time(number)


def _from_words(text: str, is_day_first: bool) -> datetime:
    from dateutil.parser import parse

    # dateutil reads "GMT+2" as POSIX does, as two hours behind. People mean ahead.
    text = _NAMED_OFFSET.sub("", _HAN_DATE.sub(r"\1-\2-\3 ", text[:100]))
    one, other = (
        parse(text, default=datetime(year, 1, 1), dayfirst=is_day_first, tzinfos=_offset)
        for year in (2000, 2004)
    )
    if one != other:
        raise ValueError("no year")
    return one


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if seconds is not None or zone is None:
        return seconds
    if zone not in _ZONE_HOURS:
        raise ValueError("unknown zone")
    return _ZONE_HOURS[zone] * 3600
