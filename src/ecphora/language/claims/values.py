"""Turn the words of a value into typed items, so that 8041 is compared with 8047, not "slow"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ecphora.language.caching import cache_by_word
from ecphora.language.claims.lexicon import (
    DETERMINERS,
    GROUP_OF,
    KIND_OF_UNIT,
    MONTHS,
    NUMBER_WORDS,
    PREPOSITIONS,
    QUALITY_ENDINGS,
    QUALITY_WORDS,
    STANDARD_SPELLINGS,
    STREET_WORDS,
    WEEKDAYS,
)
from ecphora.language.grammar import word_set
from ecphora.language.words import STOP_WORDS, fold, stem

# Sets of `Item.kind`. The kinds "day" and "time" are in both `AMOUNT_KINDS` and `TIME_KINDS`.
AMOUNT_KINDS = frozenset({"number", "day", *KIND_OF_UNIT.values()})
TIME_KINDS = frozenset({"time", "day", "days"})
MEASURE_KINDS = AMOUNT_KINDS | TIME_KINDS
COMMON_WORD_KINDS = frozenset({"word", "quality"})

_IGNORED_WORDS = (STOP_WORDS - {"before", "above", "below", "off", "out"}) | word_set(
    "new current due next version every per around approximately using via called named back old"
)
# A symbol, digits and a unit, of which only the digits are required: "$1,200", "30s", "v3.13".
_AMOUNT = re.compile(r"v?([$€£#]?)(\d[\d.,:/-]*)(%|[a-z]{0,5})")
_NUMERIC_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}")
# An identifier, a host, an address or a path: "eu-west-1", "db.example", "/srv".
_CODE = re.compile(r".*(?:\w[./@_:]\w|\d)|[/~+]")


class Item(NamedTuple):
    """One part of a value. "Node 22" has two items, and "30 seconds" has one."""

    text: str
    """The normal form, by which items are compared: "30s"."""
    kind: str
    """One of:
    - "number", or the kind of a unit: "duration", "size", "money", "weight", "share" or "time";
    - "day" (Monday, 3 March, Q2) or "days" (Mondays);
    - the name of a group of alternatives in the lexicon, such as "database" or "colour";
    - "code" (an identifier or an address), "name" (capitalised), "quality" (an adjective), "word".
    """
    written: str = ""
    """The item as the text wrote it: "30 seconds"."""


@cache_by_word
def normal_form(word: str) -> str:
    """A word's stem, in one spelling: "Boss's" and "managers" give the same result."""
    folded = fold(word).removesuffix("'s")
    return stem(STANDARD_SPELLINGS.get(folded, folded))


def read_items(phrase: Sequence[str]) -> list[Item]:
    """The items of a phrase. A number with its unit, a date and a street address are one each."""
    items: list[Item] = []
    previous_word = ""
    for word in phrase:
        item, lowered = _read_word(word), word.lower()
        last = items[-1] if items else Item("", "")
        if last.kind in ("number", "time") and lowered in KIND_OF_UNIT and previous_word != "per":
            amount = last.text.removesuffix(":00") + _standard_unit(lowered)
            items[-1] = Item(amount, KIND_OF_UNIT[lowered], f"{last.written} {word}")
        elif lowered in STREET_WORDS and len(items) > 1 and items[0].text.isdigit():
            items = [Item(" ".join(part.text for part in items), "name")]  # "12 Elm Street"
        elif previous_word == "every" and lowered in ("day", "week", "month", "year"):
            if not items:  # "every week" is the value, but adds nothing to "at 9 every week"
                items.append(Item("1" + _standard_unit(lowered), "duration"))
        elif previous_word == "every" and lowered in ("morning", "evening", "night"):
            continue
        elif item and _are_parts_of_one_date(last, item):
            # The parts are sorted so that "3 March" equals "March 3".
            items[-1] = Item(" ".join(sorted([*last.text.split(), item.text])), "day")
        elif item and item.kind == "number" and previous_word == "at" and len(item.text) <= 2:
            items.append(Item(item.text, "time"))  # "at 9"
        elif item:
            items.append(item)
        previous_word = lowered
    if not items and previous_word in GROUP_OF:
        # "On", "up" and "down" are ignored as stop words, unless they are the whole value.
        return [Item(previous_word, GROUP_OF[previous_word])]
    return items


def item_texts(items: Sequence[Item]) -> frozenset[str]:
    return frozenset(item.text for item in items)


def item_kinds(items: Sequence[Item]) -> set[str]:
    return {item.kind for item in items}


def read_value_and_scope(phrase: Sequence[str]) -> tuple[list[Item], list[Item]]:
    """Split a phrase at the first preposition after its value.

    "8041 in staging" is the value 8041 with the scope staging. If the value is a time or only
    common words, a time after the preposition is part of the value, so "9:30 on Monday" has no
    scope.
    """
    has_value = False
    for index, word in enumerate(phrase):
        if has_value and word in PREPOSITIONS and word != "of":
            value, scope = read_items(phrase[:index]), read_items(phrase[index:])
            if value and (value[0].kind in TIME_KINDS or item_kinds(value) <= COMMON_WORD_KINDS):
                value += [item for item in scope if item.kind in TIME_KINDS]
                scope = [item for item in scope if item.kind not in TIME_KINDS]
            return value, scope
        has_value = has_value or (word not in DETERMINERS and _read_word(word) is not None)
    return read_items(phrase), []


def _are_parts_of_one_date(left: Item, right: Item) -> bool:
    if left.kind == "number":
        return right.text in MONTHS
    return left.kind == "day" and (right.kind == "number" or right.text in MONTHS)


def _standard_unit(unit: str) -> str:
    """One spelling for "30s", "30 sec" and "30 seconds". Money and percentages keep no unit."""
    kind = KIND_OF_UNIT.get(unit)
    if kind == "duration" and unit != "ms":
        return unit[:2] if unit.startswith("m") else unit[0]  # "mi" for minutes, "mo" for months
    return "" if kind in ("money", "share") or unit in ("%", "o'clock") else unit


@cache_by_word
def _read_word(word: str) -> Item | None:
    item = _classify(word)
    return item._replace(written=word) if item else None


def _classify(word: str) -> Item | None:
    lowered = fold(word)
    if lowered in _IGNORED_WORDS and word != "New":  # "New York"
        return None
    if lowered in NUMBER_WORDS:
        return Item(NUMBER_WORDS[lowered], "number")
    if amount := _AMOUNT.fullmatch(lowered):
        return _classify_amount(*amount.groups())
    if lowered in WEEKDAYS or lowered in MONTHS or lowered in ("q1", "q2", "q3", "q4"):
        return Item(lowered[:3], "day")
    if lowered.removesuffix("s") in WEEKDAYS:
        return Item(lowered[:3], "days")
    if lowered in ("noon", "midnight"):
        return Item(lowered, "time")
    if lowered in GROUP_OF:
        return Item(normal_form(word), GROUP_OF[lowered])
    looks_like_adjective = len(word) > 5 and word.islower() and word.endswith(QUALITY_ENDINGS)
    if lowered in QUALITY_WORDS or looks_like_adjective:
        return Item(normal_form(word), "quality")
    if _CODE.match(lowered):
        return Item(lowered, "code")
    return Item(normal_form(word), "word" if word.islower() else "name")


def _classify_amount(symbol: str, digits: str, unit: str) -> Item:
    text = digits.replace(",", "").removesuffix(":00")
    if unit in ("st", "nd", "rd", "th"):
        return Item(text, "number")
    if _NUMERIC_DATE.fullmatch(digits):
        return Item(text, "day")
    if symbol not in ("", "#"):
        return Item(text + unit, "money")
    if unit == "%":
        return Item(text, "share")
    kind_without_unit = "time" if ":" in digits[:3] else "number"
    return Item(text + _standard_unit(unit), KIND_OF_UNIT.get(unit, kind_without_unit))
