"""Find decision records by their headings, and link each decision to its reasons and results."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from ecphora.importers.items import Relation

# The headings of Michael Nygard's decision records, of MADR, and of RFCs in the same mould.
_PARTS = {
    "reason": re.compile(
        r"(?:context|background|motivation|problem|rationale|reasons?|reasoning|justification"
        r"|decision drivers|why)(?: and .*| statement)?"
    ),
    "decision": re.compile(r"(?:the )?decisions?(?: outcome)?|proposal|resolution|chosen \w+"),
    "result": re.compile(r"(?:positive |negative )?(?:consequences|implications)"),
}
_MOST_LINKED = 5  # passages of each part


class Decisions:
    """The decision records in one file. A log holds several, each under its own heading."""

    def __init__(self) -> None:
        self._records: dict[tuple[str, ...], dict[str, list[str]]] = {}

    def add(self, headings: tuple[str, ...], key: str) -> None:
        found = [(depth, part) for depth, name in enumerate(headings) if (part := _part(name))]
        if not found:
            return
        depth, part = found[-1]
        # MADR puts the consequences under the decision; they are of the same record.
        if len(found) > 1 and found[-2] == (depth - 1, "decision") and depth > 1:
            depth -= 1
        keys = self._records.setdefault(headings[:depth], defaultdict(list))[part]
        if len(keys) < _MOST_LINKED:
            keys.append(key)

    def links(self) -> Iterator[Relation]:
        for record in self._records.values():
            for decision, reason in product(record["decision"], record["reason"]):
                yield Relation(decision, reason, "caused_by", between="keys")
            for decision, result in product(record["decision"], record["result"]):
                yield Relation(decision, result, "leads_to", between="keys")


def _part(heading: str) -> str | None:
    words = heading.lower().strip("0123456789.:?*_ ")
    return next((part for part, pattern in _PARTS.items() if pattern.fullmatch(words)), None)
