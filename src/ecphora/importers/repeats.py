"""Number the turns of a conversation that repeat earlier ones, such as a second "yes".

The brain stores identical notes as one memory unless their `repeat` numbers differ. It can number
them itself within one batch, but a long conversation is written in several batches.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from ecphora.importers.items import Item


class _TurnsAtOneTime(NamedTuple):
    at: datetime | None
    counts: Counter[int]  # by a hash of the turn's text, speaker and source


def with_repeats_numbered(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items, with each turn's `repeat` set to the number of identical turns before it.

    Turns with different times are different memories anyway, so the count restarts whenever the
    time changes.
    """
    latest_by_episode: dict[str, _TurnsAtOneTime] = {}
    for item in items:
        if isinstance(item, dict) and (episode := item.get("episode")) and "key" not in item:
            latest = latest_by_episode.get(episode)
            if latest is None or latest.at != item.get("at"):
                latest = latest_by_episode[episode] = _TurnsAtOneTime(item.get("at"), Counter())
            turn_hash = hash((item["text"], item.get("who"), item["source"]))
            item["repeat"] = latest.counts[turn_hash]
            latest.counts[turn_hash] += 1
        yield item
