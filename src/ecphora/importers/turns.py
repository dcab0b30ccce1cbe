"""Number the turns of a file that repeat earlier ones, so that each keeps its own place.

The engine can judge that within a batch, but only the reader knows where a conversation began.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime

from ecphora.importers.items import Item


def with_repeats_numbered(items: Iterable[Item]) -> Iterator[Item]:
    """A turn's time is part of what it is, so only those of one time can repeat each other."""
    runs: dict[str, tuple[datetime | None, Counter[int]]] = {}  # by episode: its latest time
    for item in items:
        if isinstance(item, dict) and (episode := item.get("episode")) and "key" not in item:
            if episode not in runs or runs[episode][0] != item.get("at"):
                runs[episode] = (item.get("at"), Counter())
            said, words = runs[episode][1], hash((item["text"], item.get("who"), item["source"]))
            item["repeat"] = said[words]
            said[words] += 1
        yield item
