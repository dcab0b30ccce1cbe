"""The last check before one claim supersedes another: is there clear evidence of a replacement?

There is if the newer claim negates the older or names its value as given up, or if both values are
of one recognised kind: two amounts, two databases, two email addresses, two towns or two people.
"""

import re
from collections.abc import Sequence

from ecphora.language.claims import gazetteer
from ecphora.language.claims.claim import Claim
from ecphora.language.claims.lexicon import GROUP_OF, TOOL_GROUPS, WEEKDAYS
from ecphora.language.claims.values import MEASURE_KINDS, Item, item_kinds, item_texts

# Groups whose members exclude each other, as "enabled" and "disabled" do. The others are left out
# because a person can have two jobs, and a project can use two databases.
_EXCLUSIVE_GROUPS = {*GROUP_OF.values()} - {"job", "country", *TOOL_GROUPS}
_PERSONAL_TITLES = ("dr", "mr", "mrs", "ms", "mx", "prof")
# In order: "ana@example.org", "/srv/app", "12 elm", "db.example:5432", "eu-west-1".
_ADDRESS_FORMS = re.compile(
    r"(?P<email>\S+@\S+)|(?P<path>[/~].*)|(?P<street>\d+\w? .+)"
    r"|(?P<host>\S+[.:]\S+)|(?P<code>\S+)"
)
# In order: "5th", "10.0.0.1:80", "555-0134", "2019". 2000 is taken for an amount, not a year.
_NUMBER_FORMS = re.compile(
    r"(?P<ordinal>\d+(?:st|nd|rd|th))|(?P<ip_address>\d+(?:\.\d+){3}(?::\d+)?)"
    r"|(?P<telephone>\d{3,}(?:-\d+)+|0\d{6,})|(?P<year>19[5-9]\d|20[0-3][1-9]|20[1-3]0)"
)
_TIME_FORMS = {"time", "weekday", "date", "ordinal", "month", "quarter", "year"}
# Units are compared by their first letter, so "$" and "usd" map to the "d" of "dollars", and so on.
_CURRENCY_INITIALS = {"$": "d", "usd": "d", "€": "e", "£": "p", "gbp": "p"}


def has_clear_evidence(old: Claim, new: Claim) -> bool:
    old_texts, new_texts = item_texts(old.value), item_texts(new.value)
    if old.negated != new.negated or (new.former_value and new.former_value <= old_texts):
        return True
    removed = [item for item in old.value if item.text not in new_texts]
    added = [item for item in new.value if item.text not in old_texts]
    if not removed or not added:
        return False
    other_kinds = item_kinds([*removed, *added]) - MEASURE_KINDS
    if not other_kinds:
        return _are_comparable_measures(old, new, removed, added)
    if len(other_kinds) == 1 and other_kinds <= _EXCLUSIVE_GROUPS | TOOL_GROUPS.keys():
        if old.cardinality == new.cardinality == "one" or new.is_explicit_switch:
            return True
        # "We now use MySQL" is not enough, because Postgres may still be in use too.
        return new.changed and other_kinds <= _EXCLUSIVE_GROUPS
    address_form = _address_form(removed)
    if address_form and address_form == _address_form(added):
        return old.relation != "use" or new.changed
    return _are_competing_names(old, new, removed, added)


def _are_comparable_measures(
    old: Claim, new: Claim, removed: Sequence[Item], added: Sequence[Item]
) -> bool:
    """Whether two numbers or times measure the same thing, unlike a rent's 950 and "the 5th"."""
    old_forms, new_forms = set(map(_measure_form, removed)), set(map(_measure_form, added))
    if new.changed:
        # After a change word, any time can replace any other ("Friday", then "3 March"), and a
        # number that only looks like a year can replace an amount (port 8080, then port 2022).
        forms = old_forms | new_forms
        return bool(old_forms & new_forms) or forms <= _TIME_FORMS or forms <= {"year", "amount"}
    # Without a change word, both may be true: two versions in use, a meeting on two weekdays, or
    # one price in two currencies.
    if old_forms != new_forms or old.relation == "use" or "weekday" in old_forms:
        return False
    with_units = [item for item in (*removed, *added) if item.kind in ("money", "weight")]
    return len(set(map(_unit_initial, with_units))) <= 1


def _measure_form(item: Item) -> str:
    """What sort of number or time an item is, more finely than its kind: "weekday", "telephone"."""
    if item.kind in ("day", "days"):
        if " " in item.text or item.text[0].isdigit():
            return "date"
        if item.written.lower().removesuffix("s") in WEEKDAYS:
            return "weekday"
        return "quarter" if item.text.startswith("q") else "month"
    if match := _NUMBER_FORMS.fullmatch(item.written):
        return str(match.lastgroup)
    return "time" if item.kind == "time" else "amount"


def _unit_initial(amount: Item) -> str:
    """The first letter of an amount's unit: "d" for both "$5k" and "20 dollars"."""
    unit = re.sub(r"[\d.,\s]+k?\b|[\d.,\s]", "", amount.written.lower())
    return _CURRENCY_INITIALS.get(unit, unit[:1])


def _address_form(value: Sequence[Item]) -> str | None:
    """A group name from `_ADDRESS_FORMS`, or None if the value isn't one address or identifier."""
    if len(value) != 1:
        return None
    item = value[0]
    if item.kind in MEASURE_KINDS or (item.kind != "code" and not item.text[0].isdigit()):
        return None
    match = _ADDRESS_FORMS.fullmatch(item.text)
    return match.lastgroup if match else None


def _are_competing_names(
    old: Claim, new: Claim, removed: Sequence[Item], added: Sequence[Item]
) -> bool:
    """Whether the values name two different places, employers, tools or people."""
    old_places = gazetteer.places_named(_as_written(old.value))
    new_places = gazetteer.places_named(_as_written(new.value))
    if old.relation == "home" or "place" in (old.sense, new.sense):
        return gazetteer.are_apart(old_places, new_places)
    are_proper_names = _is_proper_name(removed) and _is_proper_name(added)
    if old.relation == "employer":
        # "Ines now works at Lisbon" names an office, and not a new employer.
        return new.changed and are_proper_names and not new_places
    if old.relation == "use":
        return new.is_explicit_switch and bool(old.scope) and are_proper_names
    is_old_person, is_new_person = _is_person(old.value), _is_person(new.value)
    if is_old_person and is_new_person:
        return True
    if old_places or new_places:
        return gazetteer.are_apart(old_places, new_places)
    if is_old_person or is_new_person:
        return False
    # A thing was renamed: "the codename is now Falcon".
    return new.changed and old.cardinality == new.cardinality == "one" and are_proper_names


def _is_person(value: Sequence[Item]) -> bool:
    first, *surnames = value
    if first.text in _PERSONAL_TITLES and surnames:
        return True
    is_name = first.kind in ("name", "word") and gazetteer.is_given_name(first.written)
    return is_name and _is_proper_name(surnames)


def _is_proper_name(value: Sequence[Item]) -> bool:
    return all(item.written[:1].isupper() and item.kind not in MEASURE_KINDS for item in value)


def _as_written(value: Sequence[Item]) -> str:
    return " ".join(item.written for item in value)
