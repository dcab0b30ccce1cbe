"""Find architecture decision records in a document by their headings, and link their parts.

The text under "Decision" is linked `caused_by` the text under "Context", and `leads_to` the text
under "Consequences". That lets `why` answer with the reasons for a decision.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from ecphora.importers.items import Relation

# The headings for each part of a record, in Michael Nygard's template, in MADR (Markdown
# Architectural Decision Records) and in RFCs with a similar structure.
_HEADINGS_BY_PART = {
    "reason": re.compile(
        r"(?:context|background|motivation|problem|rationale|reasons?|reasoning|justification"
        r"|decision drivers|why)(?: and .*| statement)?"
    ),
    "decision": re.compile(r"(?:the )?decisions?(?: outcome)?|proposal|resolution|chosen \w+"),
    "result": re.compile(r"(?:positive |negative )?(?:consequences|implications)"),
}
# Every passage of the decision is linked to every passage of the other parts, so this bounds the
# number of links.
_MAX_PASSAGES_PER_PART = 5


class DecisionRecords:
    """Collects the decision records of one file, which may have several under their own titles."""

    def __init__(self) -> None:
        # Maps the headings above a record, and then a part such as "reason", to the passages' keys.
        self._records: dict[tuple[str, ...], dict[str, list[str]]] = {}

    def add_passage(self, headings: tuple[str, ...], key: str) -> None:
        """Record a passage's `key`, if one of its `headings` (outermost first) names a part."""
        parts = [_part_named_by(heading) for heading in headings]
        named_parts = [(depth, part) for depth, part in enumerate(parts) if part]
        if not named_parts:
            return
        depth, part = named_parts[-1]
        # MADR nests "Consequences" under "Decision Outcome". Both belong to the same record.
        if depth > 1 and parts[depth - 1] == "decision":
            depth -= 1
        keys = self._records.setdefault(headings[:depth], defaultdict(list))[part]
        if len(keys) < _MAX_PASSAGES_PER_PART:
            keys.append(key)

    def links(self) -> Iterator[Relation]:
        for record in self._records.values():
            for decision, reason in product(record["decision"], record["reason"]):
                yield Relation(decision, reason, "caused_by", between="keys")
            for decision, result in product(record["decision"], record["result"]):
                yield Relation(decision, result, "leads_to", between="keys")


def _part_named_by(heading: str) -> str | None:
    """The part that a heading names, ignoring numbers and emphasis: "reason" for "1. *Context*"."""
    words = heading.lower().strip("0123456789.:?*_ ")
    for part, pattern in _HEADINGS_BY_PART.items():
        if pattern.fullmatch(words):
            return part
    return None
