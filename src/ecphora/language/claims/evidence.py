"""Decide whether there is plain evidence that one claim has ended another.

There is if the newer names the old value as ended, or if both values are of one known kind.
"""

import re
from collections.abc import Sequence

from ecphora.language.claims import gazetteer
from ecphora.language.claims.claim import Claim
from ecphora.language.claims.lexicon import GROUP_OF, TOOLS, WEEKDAYS
from ecphora.language.claims.values import AMOUNTS, TIMES, Item, texts

_MEASURES = AMOUNTS | TIMES
# Groups whose members exclude each other. One can have two jobs, or use two databases.
_EXCLUSIVE = {*GROUP_OF.values()} - {"job", "country", *TOOLS}
_TITLES = ("dr", "mr", "mrs", "ms", "mx", "prof")
_ADDRESSES = re.compile(
    r"(?P<email>\S+@\S+)|(?P<path>[/~].*)|(?P<street>\d+\w? .+)"
    r"|(?P<host>\S+[.:]\S+)|(?P<code>\S+)"
)
_NUMBER_FORMS = re.compile(
    r"(?P<ordinal>\d+(?:st|nd|rd|th))|(?P<address>\d+(?:\.\d+){3}(?::\d+)?)"
    r"|(?P<telephone>\d{3,}(?:-\d+)+|0\d{6,})|(?P<year>19[5-9]\d|20[0-3][1-9]|20[1-3]0)"
)
_FORMS_OF_TIME = {"time", "weekday", "date", "ordinal", "month", "quarter", "year"}
_UNIT_SPELLINGS = {"$": "d", "usd": "d", "€": "e", "£": "p", "gbp": "p"}  # by their usual initial


def is_plain(old: Claim, new: Claim) -> bool:
    if old.negated != new.negated or (new.former and new.former <= texts(old.value)):
        return True
    before = [item for item in old.value if item.text not in texts(new.value)]
    after = [item for item in new.value if item.text not in texts(old.value)]
    if not before or not after:
        return False
    kinds = {item.kind for item in (*before, *after)}
    if kinds <= _MEASURES:
        forms = [{*map(_form, value)} for value in (before, after)]
        if new.changed:
            return _can_replace(*forms)
        return forms[0] == forms[1] and _is_one_measure(old, before, after)
    if len(groups := kinds - _MEASURES) == 1 and groups <= _EXCLUSIVE | TOOLS.keys():
        is_single = old.room == new.room == "one"
        return is_single or new.switched or (new.changed and groups <= _EXCLUSIVE)
    if _address_kind(before) and _address_kind(before) == _address_kind(after):
        return old.relation != "use" or new.changed
    return _are_rival_names(old, new, before, after)


def _form(item: Item) -> str:
    """What sort of number or time it is. One rent is both 950 and due on the 5th."""
    if item.kind in ("day", "days"):
        if " " in item.text or item.text[0].isdigit():
            return "date"
        if item.written.lower().removesuffix("s") in WEEKDAYS:
            return "weekday"
        return "quarter" if item.text.startswith("q") else "month"
    found = _NUMBER_FORMS.fullmatch(item.written)
    return str(found.lastgroup) if found else "time" if item.kind == "time" else "amount"


def _can_replace(before: set[str], after: set[str]) -> bool:
    """Told of a change, any time can replace another, and a number that looks like a year."""
    both = before | after
    return bool(before & after) or both <= _FORMS_OF_TIME or both <= {"year", "amount"}


def _is_one_measure(old: Claim, before: Sequence[Item], after: Sequence[Item]) -> bool:
    """With no word of change. A price in euros has one in dollars, and a week has many days."""
    is_weekday = "weekday" in map(_form, before)
    units = {_unit(item) for item in (*before, *after) if item.kind in ("money", "weight")}
    return old.relation != "use" and not is_weekday and len(units) <= 1


def _unit(amount: Item) -> str:
    unit = re.sub(r"[\d.,\s]+k?\b|[\d.,\s]", "", amount.written.lower())
    return _UNIT_SPELLINGS.get(unit, unit[:1])


def _address_kind(value: Sequence[Item]) -> str | None:
    """Such as "email", for a value that is one address or code."""
    if len(value) != 1 or (value[0].kind != "code" and not value[0].text[0].isdigit()):
        return None
    found = _ADDRESSES.fullmatch(value[0].text)
    return found.lastgroup if found and value[0].kind not in _MEASURES else None


def _are_rival_names(old: Claim, new: Claim, before: Sequence[Item], after: Sequence[Item]) -> bool:
    places = [gazetteer.places_named(_written(claim.value)) for claim in (old, new)]
    if old.relation == "home" or "place" in (old.sense, new.sense):
        return gazetteer.are_apart(*places)
    if old.relation == "employer":
        return new.changed and _is_proper(before) and _is_proper(after) and not places[1]
    if old.relation == "use":
        return new.switched and bool(old.scope) and _is_proper(before) and _is_proper(after)
    people = [_is_person(claim.value) for claim in (old, new)]
    if all(people) or any(places):
        return all(people) or gazetteer.are_apart(*places)
    is_renamed = new.changed and old.room == new.room == "one" and not any(people)
    return is_renamed and _is_proper(before) and _is_proper(after)


def _is_person(value: Sequence[Item]) -> bool:
    first, *surnames = value
    if first.text in _TITLES and surnames:
        return True
    is_name = first.kind in ("name", "word") and gazetteer.is_given_name(first.written)
    return is_name and _is_proper(surnames)


def _is_proper(value: Sequence[Item]) -> bool:
    return all(item.written[:1].isupper() and item.kind not in _MEASURES for item in value)


def _written(value: Sequence[Item]) -> str:
    return " ".join(item.written for item in value)
