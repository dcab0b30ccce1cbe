"""Deal with the rows of one file that are alike in every field."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ecphora.importers.items import Item, LeftOut


def with_duplicates_told(items: Iterable[Item]) -> Iterator[Item]:
    """A dated row that comes twice happened twice, as a payment can. An undated one is counted.

    The turns of a conversation are left to `repeats.py`.
    """
    counts: Counter[int] = Counter()
    for item in items:
        if isinstance(item, dict) and not item.get("episode"):
            row = hash((item["text"], item.get("who"), item.get("at"), item["source"]))
            counts[row] += 1
            if counts[row] > 1 and not item.get("at"):
                yield LeftOut("exact repeats of an earlier row")
                continue
            if counts[row] > 1:
                item["repeat"] = counts[row] - 1
        yield item
