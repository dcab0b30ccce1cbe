"""Turn the words of a value into typed items, so that 8041 is compared with 8047, not "slow"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ecphora.language.caching import by_word
from ecphora.language.claims.lexicon import (
    DETERMINERS,
    GROUP_OF,
    MONTHS,
    NUMBERS,
    PREPOSITIONS,
    QUALITIES,
    QUALITY_ENDINGS,
    SPELLINGS,
    STREETS,
    UNITS,
    WEEKDAYS,
)
from ecphora.language.grammar import word_set
from ecphora.language.words import STOP_WORDS, fold, stem

AMOUNTS = frozenset({"number", "day", *UNITS.values()})
PLAIN = frozenset({"word", "quality"})
TIMES = frozenset({"time", "day", "days"})

_EMPTY = (STOP_WORDS - {"before", "above", "below", "off", "out"}) | word_set(
    "new current due next version every per around approximately using via called named back old"
)
_AMOUNT = re.compile(r"v?([$€£#]?)(\d[\d.,:/-]*)(%|[a-z]{0,5})")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}")
_CODE = re.compile(r".*(?:\w[./@_:]\w|\d)|[/~+]")


class Item(NamedTuple):
    text: str
    kind: str
    """An amount's kind, a group from the lexicon, or else "code", "name", "quality" or "word"."""
    written: str = ""


@by_word
def term(word: str) -> str:
    folded = fold(word).removesuffix("'s")
    return stem(SPELLINGS.get(folded, folded))


def items(phrase: Sequence[str]) -> list[Item]:
    """A unit joins its number, and a day joins its month."""
    found: list[Item] = []
    previous = ""
    for word in phrase:
        item, lowered = _as_written(word), word.lower()
        last = found[-1] if found else Item("", "")
        if last.kind in ("number", "time") and lowered in UNITS and previous != "per":
            amount = last.text.removesuffix(":00") + _unit(lowered)
            found[-1] = Item(amount, UNITS[lowered], f"{last.written} {word}")
        elif lowered in STREETS and len(found) > 1 and found[0].text.isdigit():
            found = [Item(" ".join(part.text for part in found), "name")]
        elif previous == "every" and lowered in ("day", "week", "month", "year"):
            found += [] if found else [Item("1" + _unit(lowered), "duration")]
        elif previous == "every" and lowered in ("morning", "evening", "night"):
            continue
        elif item and _is_one_date(last, item):
            found[-1] = Item(" ".join(sorted([*last.text.split(), item.text])), "day")
        elif item and item.kind == "number" and previous == "at" and len(item.text) <= 2:
            found.append(Item(item.text, "time"))
        elif item:
            found.append(item)
        previous = lowered
    if not found and previous in GROUP_OF:  # "on", "off", "up" and "down", when they stand alone
        return [Item(previous, GROUP_OF[previous])]
    return found


def texts(found: Sequence[Item]) -> frozenset[str]:
    return frozenset(item.text for item in found)


def split(phrase: Sequence[str]) -> tuple[list[Item], list[Item]]:
    """The value, and the scope that limits it: "8041 | in staging", "9:30 on Monday |"."""
    has_value = False
    for place, word in enumerate(phrase):
        if has_value and word in PREPOSITIONS and word != "of":
            value, scope = items(phrase[:place]), items(phrase[place:])
            if value and (value[0].kind in TIMES or all(item.kind in PLAIN for item in value)):
                value += [item for item in scope if item.kind in TIMES]
                scope = [item for item in scope if item.kind not in TIMES]
            return value, scope
        has_value = has_value or (word not in DETERMINERS and _as_written(word) is not None)
    return items(phrase), []


def _is_one_date(left: Item, right: Item) -> bool:
    if left.kind == "number":
        return right.text in MONTHS
    return left.kind == "day" and (right.kind == "number" or right.text in MONTHS)


def _unit(unit: str) -> str:
    """One spelling for "30s", "30 sec" and "30 seconds"."""
    if UNITS.get(unit) == "duration" and unit != "ms":
        return unit[:2] if unit.startswith("m") else unit[0]
    return "" if UNITS.get(unit) in ("money", "share") or unit in ("%", "o'clock") else unit


@by_word
def _as_written(word: str) -> Item | None:
    item = _item(word)
    return item and item._replace(written=word)


def _item(word: str) -> Item | None:
    lowered = fold(word)
    if lowered in _EMPTY and word != "New":
        return None
    if lowered in NUMBERS:
        return Item(NUMBERS[lowered], "number")
    if amount := _AMOUNT.fullmatch(lowered):
        return _amount(*amount.groups())
    if lowered in WEEKDAYS or lowered in MONTHS or lowered in ("q1", "q2", "q3", "q4"):
        return Item(lowered[:3], "day")
    if lowered.removesuffix("s") in WEEKDAYS:
        return Item(lowered[:3], "days")
    if lowered in ("noon", "midnight"):
        return Item(lowered, "time")
    if lowered in GROUP_OF:
        return Item(term(word), GROUP_OF[lowered])
    if lowered in QUALITIES or (
        len(word) > 5 and word.islower() and word.endswith(QUALITY_ENDINGS)
    ):
        return Item(term(word), "quality")
    if _CODE.match(lowered):
        return Item(lowered, "code")
    return Item(term(word), "word" if word.islower() else "name")


def _amount(sign: str, digits: str, unit: str) -> Item:
    text = digits.replace(",", "").removesuffix(":00")
    if unit in ("st", "nd", "rd", "th"):
        return Item(text, "number")
    if _DATE.fullmatch(digits):
        return Item(text, "day")
    if sign not in ("", "#"):
        return Item(text + unit, "money")
    plain = "share" if unit == "%" else "time" if ":" in digits[:3] else "number"
    return Item(text + _unit(unit), UNITS.get(unit, plain))
