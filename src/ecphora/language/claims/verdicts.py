"""Decide whether a newer claim supersedes, contradicts or refines an older one.

A wrong "supersedes" hides a true fact. So that verdict needs the same subject, relation and scope;
a relation that has one value at a time, or a change word such as "now"; and clear evidence (see
`evidence`). In doubt the verdict is "contradicts", which keeps both memories.

The `_compare_...` functions only propose a verdict. `compare` then weakens a proposed "supersedes"
to "contradicts" unless `_is_safe_to_supersede` agrees.

The rules are hand-written, and are checked by the examples in tests/language/claim_pairs.txt.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ecphora.language.claims.claim import Claim
from ecphora.language.claims.evidence import has_clear_evidence
from ecphora.language.claims.lexicon import BROAD_PURPOSES, TOOL_GROUPS, TOOL_VERBS
from ecphora.language.claims.values import (
    AMOUNT_KINDS,
    COMMON_WORD_KINDS,
    MEASURE_KINDS,
    TIME_KINDS,
    item_kinds,
    item_texts,
)

Verdict = Literal["supersedes", "contradicts", "refines"]
"""With "refines", the newer text says all that the older text says, and perhaps more."""

_STRONGEST_FIRST: tuple[Verdict, ...] = ("supersedes", "contradicts", "refines")
# A value with more items is a description, and one thing can have many descriptions.
_MAX_NAME_ITEMS = 3
# These kinds tell only how an item is written, and not what sort of thing it names.
_GENERIC_KINDS = COMMON_WORD_KINDS | {"name", "code"}


class _Difference(NamedTuple):
    """How a newer value differs from an older value."""

    removed_kinds: set[str]
    """The kinds of the items that only the older value has."""
    added_kinds: set[str]
    """The kinds of the items that only the newer value has."""
    has_shared_item: bool
    """Whether the values have an item in common, as "Node 20" and "Node 22" do."""

    @property
    def all_kinds(self) -> set[str]:
        return self.removed_kinds | self.added_kinds

    @property
    def common_kinds(self) -> set[str]:
        return self.removed_kinds & self.added_kinds

    @property
    def has_same_kinds(self) -> bool:
        return self.removed_kinds == self.added_kinds


def compare(older: Sequence[Claim], newer: Sequence[Claim]) -> Verdict | None:
    """The strongest verdict between the claims of two texts. None means that both can be true."""
    verdicts = set()
    for old in older:
        if any(_is_repeat(old, new) for new in newer):
            continue
        for new in newer:
            if new.is_one_off or (old.is_one_off and not new.changed):
                continue
            verdict = _compare_claims(old, new)
            if verdict == "supersedes" and not _is_safe_to_supersede(old, new):
                verdict = "contradicts"
            verdicts.add(verdict)
    return next((verdict for verdict in _STRONGEST_FIRST if verdict in verdicts), None)


def _is_safe_to_supersede(old: Claim, new: Claim) -> bool:
    is_uncertain = new.is_uncertain or (old.is_uncertain and not new.changed)
    return old.is_only_statement and not is_uncertain and has_clear_evidence(old, new)


def _value_texts(claim: Claim) -> frozenset[str]:
    return item_texts(claim.value)


def _is_same_topic(old: Claim, new: Claim) -> bool:
    return old.subject == new.subject and old.relation == new.relation


def _is_repeat(old: Claim, new: Claim) -> bool:
    return (
        _is_same_topic(old, new)
        and old.negated == new.negated
        and old.scope == new.scope
        and _value_texts(old) == _value_texts(new)
    )


def _compare_claims(old: Claim, new: Claim) -> Verdict | None:
    if new.former_value and not old.negated and (verdict := _compare_former_value(old, new)):
        return verdict
    if not _is_same_topic(old, new) or (old.negated and new.negated):
        return None
    if old.negated != new.negated:
        return _compare_with_negation(old, new)
    old_texts, new_texts = _value_texts(old), _value_texts(new)
    if old_texts <= new_texts:
        covers_old = (
            old_texts and old.scope <= new.scope and old.is_only_statement and new.is_only_statement
        )
        return "refines" if covers_old else None
    if new.is_addition or new_texts <= old_texts:
        return None
    difference = _Difference(
        removed_kinds={item.kind for item in old.value if item.text not in new_texts},
        added_kinds={item.kind for item in new.value if item.text not in old_texts},
        has_shared_item=not old_texts.isdisjoint(new_texts),
    )
    verdict = _compare_values(old, new, difference)
    if verdict is None or old.scope == new.scope:
        return verdict
    # Claims with different scopes can both be true, unless one scope includes the other: "the port
    # is now 81" may or may not apply to "the port is 80 in staging".
    are_scopes_nested = old.scope <= new.scope or new.scope <= old.scope
    return "contradicts" if are_scopes_nested and new.changed and verdict == "supersedes" else None


def _compare_former_value(old: Claim, new: Claim) -> Verdict | None:
    """The verdict when the newer claim names what it replaces: "pnpm instead of npm"."""
    if not new.former_value <= _value_texts(old):
        return None
    old_names = {
        item.text for item in old.value if item.kind not in AMOUNT_KINDS | COMMON_WORD_KINDS
    }
    # False for "we use npm and Vite", which is still true of Vite.
    covers_all_names = old_names <= new.former_value | _value_texts(new)
    if _is_same_topic(old, new):
        if old.scope and new.scope and old.scope.isdisjoint(new.scope):
            # A scope that is only a verb ("we build with Jenkins") may mean the same as "for CI".
            return "contradicts" if old.scope <= TOOL_VERBS else None
        return "supersedes" if covers_all_names and new.scope <= old.scope else "contradicts"
    # "We replaced Jenkins with Buildkite" casts doubt on "the app builds on Jenkins". It supersedes
    # "our CI is Jenkins", whose subject is the very kind of tool that was replaced.
    is_team_switch = new.subject == "we" and new.relation == "use" and not new.scope
    if not is_team_switch or old.relation not in ("use", "be") or not old_names:
        return None
    subject_is_tool_kind = old.subject in item_kinds(new.value)
    if subject_is_tool_kind and covers_all_names and not old.scope:
        return "supersedes"
    return "contradicts"


def _compare_with_negation(old: Claim, new: Claim) -> Verdict | None:
    """The verdict when exactly one claim is negated: "I eat meat", "I no longer eat meat"."""
    denied, asserted = (new, old) if new.negated else (old, new)
    denied_texts, asserted_texts = _value_texts(denied), _value_texts(asserted)
    is_exact_denial = denied_texts == asserted_texts and denied.scope == asserted.scope
    ends_some_of_value = denied.changed and bool(denied_texts) and denied_texts <= asserted_texts
    if not is_exact_denial and not ends_some_of_value:
        return None
    if denied.scope and asserted.scope and denied.scope != asserted.scope:
        return None
    # "We stopped using Node" covers all of "we use Node 20", but not of "we use Node and Go".
    new_texts = _value_texts(new)
    covers_old_value = (new.negated and old.cardinality == "one") or all(
        item.kind in AMOUNT_KINDS or item.text in new_texts for item in old.value
    )
    if covers_old_value and (new.changed or old.changed) and denied.scope <= asserted.scope:
        return "supersedes"
    return "contradicts"


def _compare_values(old: Claim, new: Claim, difference: _Difference) -> Verdict | None:
    """The verdict for claims on one topic, when each value has an item that the other lacks."""
    cardinalities = (old.cardinality, new.cardinality)
    if "many" in cardinalities or ("one if changed" in cardinalities and not new.changed):
        return None
    if difference.all_kinds <= TIME_KINDS:
        return _compare_times(old, new, difference)
    if difference.all_kinds & MEASURE_KINDS:
        return _compare_amounts(old, new, difference)
    if old.value[0].kind in AMOUNT_KINDS:  # "2 sisters" and "2 brothers" count different things
        return None
    if old.relation == "be" and old.sense and new.sense and old.sense != new.sense:
        return None
    if _both_have_one_value(old, new):
        verdict = _compare_single_values(old, new, difference)
    else:
        verdict = _compare_possible_alternatives(old, new, difference)
    # The newer claim names a former value other than the stored one: "moved from Rome to Paris"
    # says little about a home in Porto.
    return "contradicts" if verdict and new.former_value else verdict


def _both_have_one_value(old: Claim, new: Claim) -> bool:
    return old.cardinality == new.cardinality == "one"


def _compare_times(old: Claim, new: Claim, difference: _Difference) -> Verdict | None:
    """The verdict when the values differ only in days and times."""
    # Without a change word, "Monday at 9" and "Tuesday at 9" may be two meetings.
    if len(difference.all_kinds) == 1 and (not difference.has_shared_item or new.changed):
        return "supersedes" if new.changed or _both_have_one_value(old, new) else "contradicts"
    if not new.changed:
        return None
    # "Now on Tuesday at 10" replaces "on Monday", and "now on Tuesday" replaces "on Mondays".
    replaces_every_part = difference.removed_kinds <= difference.added_kinds
    if replaces_every_part or difference.all_kinds == {"day", "days"}:
        return "supersedes"
    return "contradicts" if difference.common_kinds else None


def _compare_amounts(old: Claim, new: Claim, difference: _Difference) -> Verdict | None:
    """The verdict when the values differ in at least one number, amount or time."""
    removed_kinds, all_kinds = difference.removed_kinds, difference.all_kinds
    keeps_units = removed_kinds <= difference.added_kinds & (AMOUNT_KINDS - {"number"})
    if new.changed and keeps_units and old.cardinality == "one":
        return "supersedes"  # "9 euros", then "now 11 euros a month"
    if not all_kinds <= AMOUNT_KINDS:
        # More than the amount differs. "2 cats" and "3 dogs" can both be true, but "now MySQL 8"
        # may replace "Postgres 15", because both are databases.
        common_groups = difference.common_kinds - AMOUNT_KINDS - _GENERIC_KINDS
        return "supersedes" if old.relation == "use" and new.changed and common_groups else None
    if not difference.has_same_kinds:
        # "Now 60" replaces "30 seconds". A size doesn't replace a duration.
        is_unit_omitted = "number" in all_kinds and len(all_kinds) == 2
        return "supersedes" if new.changed and is_unit_omitted else None
    is_new_version = old.relation == "use" and difference.has_shared_item
    if new.changed or _both_have_one_value(old, new) or is_new_version:
        return "supersedes"
    return "contradicts"


def _compare_single_values(old: Claim, new: Claim, difference: _Difference) -> Verdict | None:
    """The verdict for names or words, where the relation has exactly one value at a time."""
    removed_kinds, added_kinds = difference.removed_kinds, difference.added_kinds
    # A vaguer value may describe the same place: "Portugal" or "downtown" after "Porto".
    is_town_and_country = ("country" in removed_kinds) != ("country" in added_kinds)
    is_description = old.relation in ("home", "employer") and "word" in added_kinds - removed_kinds
    if is_town_and_country or is_description:
        return "contradicts" if new.changed else None
    are_comparable = (
        difference.has_same_kinds
        or difference.common_kinds - _GENERIC_KINDS
        or difference.all_kinds <= TOOL_GROUPS.keys() | _GENERIC_KINDS
    )
    return "supersedes" if are_comparable else None


def _compare_possible_alternatives(
    old: Claim, new: Claim, difference: _Difference
) -> Verdict | None:
    """The verdict for names or words, where the relation may have several values at a time."""
    if difference.common_kinds - _GENERIC_KINDS:  # two members of one group, such as two databases
        if new.changed:
            return "supersedes"
        # A team may use two databases, but seldom for the same purpose.
        return "contradicts" if old.relation != "use" or old.scope else None
    if difference.all_kinds.isdisjoint(_GENERIC_KINDS):
        # The tools are of different kinds, such as a cache and a database. One replaces the other
        # only if both serve the same narrow purpose, such as "for sessions".
        is_same_purpose = old.scope == new.scope and not old.scope <= BROAD_PURPOSES
        return "supersedes" if new.changed and old.relation == "use" and is_same_purpose else None
    if max(len(old.value), len(new.value)) > _MAX_NAME_ITEMS:
        return None
    if old.relation == "use":
        return _compare_unknown_tools(old, new, difference)
    return _compare_unknown_words(old, new, difference)


def _compare_unknown_tools(old: Claim, new: Claim, difference: _Difference) -> Verdict | None:
    """The verdict for two things in use, when the lexicon doesn't know them both."""
    if old.scope and old.scope == new.scope:
        return "supersedes" if new.changed else "contradicts"
    if not new.changed:
        return None
    new_kinds = item_kinds(new.value)
    is_same_verb = old.sense and old.sense == new.sense  # "runs on X", then "now runs on Y"
    if is_same_verb or (difference.has_same_kinds and new_kinds == {"code"}):
        return "supersedes"
    if difference.has_same_kinds and not new_kinds <= COMMON_WORD_KINDS:
        return "contradicts"
    return None


def _compare_unknown_words(old: Claim, new: Claim, difference: _Difference) -> Verdict | None:
    """The verdict for any relation but "use", when the lexicon doesn't know both values."""
    if old.relation == "prefer":
        # "Prefers window seats" and "prefers aisle seats" are about the same choice. Without a
        # shared word, two preferences may be about different things.
        if not difference.has_shared_item:
            return "contradicts" if new.changed else None
    elif not difference.has_same_kinds:
        return "contradicts" if new.changed and old.relation != "be" else None
    is_common_words = item_kinds(new.value) <= COMMON_WORD_KINDS
    if old.relation == "be" and is_common_words and not difference.has_shared_item:
        return "contradicts"  # the values may be two names in lower case, or two descriptions
    return "supersedes" if new.changed else "contradicts"
