"""Read the time stamps of a WhatsApp export, which follow the phone's make and its locale.

25/03/2025, 09:16 - Ana: Hello          Android
[3/25/25, 9:16:05 AM] Ana: Hello        iPhone
2025. 3. 25. 오전 9:16 - Ana: Hello
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from typing import NamedTuple

from ecphora.errors import InputError
from ecphora.importers.dates import AmbiguousDateError
from ecphora.language.grammar import word_set

# Marks of writing direction and byte order, which don't show.
MARKS = "\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
_SPACE = rf"[\s{MARKS}]{{0,4}}"
_WORDS = r"[^\d\[\]:\n]{0,24}?"
_STAMP = (
    rf"(?P<first>\d{{1,4}}){_SPACE}(?P<separator>[-/.年년]){_SPACE}(?P<second>\d\d?){_SPACE}[-/.月월]"
    rf"{_SPACE}(?P<third>\d{{1,4}})(?!\d)(?P<before>{_WORDS})"
    r"(?P<hour>\d\d?)(?:[:.]| ?h ?)(?P<minute>\d\d)(?:[:.](?P<seconds>\d\d))?"
    rf"(?P<after>{_WORDS})"
)
IPHONE_STAMP = re.compile(rf"{_SPACE}\[{_SPACE}{_STAMP}\]\s?")
ANDROID_STAMP = re.compile(rf"{_SPACE}{_STAMP}\s[{MARKS}]?[-–](?:\s|$)")

# The names of the parts of a day on a 12-hour clock, from Unicode's CLDR, without dots or spaces.
# A time is the one of its two readings that is nearer to the middle of its part.
_DAY_PARTS_BY_MIDDLE_HOUR = {
    5.5: word_set(
        "am vm fm dop de pd pg sa öö πμ дп ص قظ 上午 早上 清晨 凌晨 午前 오전 vorm morgens "
        "delamañana delamadrugada damanhã damadrugada inthemorning सुबह "
        "ap rn to priekšp priešpiet претпл ກ່ອນທ່ຽງ"
    ),
    12.5: word_set("中午 mittags delmediodía meiodia noon दोपहर"),
    17.5: word_set(
        "pm nm em odp du md ptg ch ös μμ пп م بظ 下午 傍晚 午後 오후 nachm abends "
        "delatarde datarde intheafternoon intheevening शाम "
        "ip in tk pop pēcp popiet попл ຫຼັງທ່ຽງ"
    ),
    23.5: word_set("晚上 午夜 nachts delanoche danoite meianoite atnight midnight रात"),
}
_MIDDLE_HOURS = {name: hour for hour, names in _DAY_PARTS_BY_MIDDLE_HOUR.items() for name in names}
# Words that stand beside a date or a 24-hour time: "25.3.2025 klo 9.16", "25.03.25 г., 9:16 ч."
_FILLERS = word_set("at um uhr à às alas kl klo h г ч น 日 일")
_NOT_A_NAME = re.compile(rf"[\s{MARKS}.,،-]+")

_BUDDHIST_ERA = 543  # Thai phones count years from 543 BC
_FIRST_YEAR = 2009  # WhatsApp's


class Stamp(NamedTuple):
    numbers: tuple[str, str, str]  # the date's, as they are written
    separator: str
    words: str  # those beside the time, such as "pm"
    is_worded_first: bool
    hour: int
    minute: int
    seconds: int

    @property
    def has_unknown_words(self) -> bool:
        return bool(self.words) and self.words not in _MIDDLE_HOURS

    @classmethod
    def of(cls, match: re.Match[str]) -> "Stamp":
        before, after = (_day_part_in(match[side]) for side in ("before", "after"))
        return cls(
            (match["first"], match["second"], match["third"]),
            match["separator"],
            before + after,
            bool(before),
            *(int(match[part] or 0) for part in ("hour", "minute", "seconds")),
        )


def _day_part_in(text: str) -> str:
    name = "".join(word for word in _NOT_A_NAME.split(text.casefold()) if word not in _FILLERS)
    return "" if name in _FILLERS else name


class Clock:
    """Gives each stamp of one file its time. It first settles their notation from all of them."""

    def __init__(self, stamps: Iterable[Stamp], chosen_order: str | None) -> None:
        dates: list[tuple[str, str, str]] = []  # without repeats in a row
        self._words_of_24_hours = {""}  # a word that is seen beside 14:30 is no "pm"
        first = None
        for stamp in stamps:
            first = first or stamp
            if not dates or dates[-1] != stamp.numbers:
                dates.append(stamp.numbers)
            if stamp.has_unknown_words and not 1 <= stamp.hour <= 12:
                self._words_of_24_hours.add(stamp.words)
        if first is None:
            raise InputError("no line starts with a date and a time, as WhatsApp's messages do")
        if first.has_unknown_words and first.words not in self._words_of_24_hours:
            raise _unknown_day_part(first.words)
        self._order = _settle_order(dates, first, chosen_order)

    def time_of(self, stamp: Stamp) -> datetime:
        hour = stamp.hour
        if stamp.words in _MIDDLE_HOURS and hour <= 12:
            middle = _MIDDLE_HOURS[stamp.words]
            hour = hour % 12 + 12 * (6 < (middle - hour % 12) % 24 < 18)
        elif stamp.words not in self._words_of_24_hours and hour <= 12:
            raise _unknown_day_part(stamp.words)
        if day := _date_of(stamp.numbers, self._order):
            with suppress(ValueError):
                return datetime.combine(day, time(hour, stamp.minute, stamp.seconds))
        raise InputError("its date or time is not one that fits the rest of the chat")


def _unknown_day_part(words: str) -> InputError:
    return InputError(
        f"{words!r} beside a time could mean before or after noon; "
        "set the phone to a 24-hour clock and export the chat again"
    )


def _settle_order(dates: list[tuple[str, str, str]], first: Stamp, chosen: str | None) -> str:
    """Of "dmy", "mdy" and "ymd", the order in which the dates exist and follow one another."""
    readings = {order: [_date_of(one, order) for one in dates] for order in ("dmy", "mdy", "ymd")}
    fewest_invalid = min(days.count(None) for days in readings.values())
    if fewest_invalid == len(dates):
        raise InputError(
            f"{first.separator.join(first.numbers)} is no date of WhatsApp's time in the Gregorian "
            "calendar; set the phone to that calendar and export the chat again"
        )
    orders = [order for order, days in readings.items() if days.count(None) == fewest_invalid]
    if chosen in orders:
        return str(chosen)
    orders = [order for order in orders if _is_in_order(readings[order])] or orders
    # 25/03/14 is a date in each of two orders. East Asian phones put the year first, and "pm"
    # before the time. Nor is a chat held on one day of each year.
    is_yearly = len({one[:2] for one in dates}) == 1 < len(dates)
    is_east_asian = first.separator in "年년" or (first.is_worded_first and first.words > "\u3000")
    if "ymd" in orders and (orders == ["ymd"] or is_yearly or is_east_asian):
        return "ymd"
    orders = [order for order in orders if order != "ymd"]
    # By convention, a date written with dots has the day first.
    if len(orders) == 1 or first.separator == "." or readings["dmy"] == readings["mdy"]:
        return orders[0]
    example = next(one for one in dates if _date_of(one, "dmy") != _date_of(one, "mdy"))
    raise AmbiguousDateError(
        f"{first.separator.join(example)} could have the day or the month first; "
        "import again with --dates dmy or --dates mdy"
    )


def _is_in_order(days: list[date | None]) -> bool:
    valid = [day for day in days if day]
    return valid == sorted(valid)


def _date_of(numbers: tuple[str, str, str], order: str) -> date | None:
    year, month, day = (numbers[order.index(part)] for part in "ymd")
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    # A two-digit year from 52 on is Thai: 2552 was WhatsApp's first.
    full_year = int(year) if len(year) == 4 else int(year) + (2500 if int(year) >= 52 else 2000)
    if full_year >= _FIRST_YEAR + _BUDDHIST_ERA:
        full_year -= _BUDDHIST_ERA
    with suppress(ValueError):
        return date(full_year, int(month), int(day)) if _FIRST_YEAR <= full_year < 2100 else None
    return None
