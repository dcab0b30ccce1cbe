"""An item of working memory, as it is stored."""

import json
from datetime import datetime

from ecphora.core.records.base import Stored

# Labels by which stored items are looked up.
UNPINNED_LABEL = "fading"  # on every item that is not pinned
GOAL_OR_HYPOTHESIS = "leading"  # on every item of kind "goal" or "hypothesis"

_MIN_SENTENCE_WORDS = 3


class StoredItem(Stored, frozen=True, kw_only=True):
    """One value under a key.

    Its `sources` are empty until `Brain.sleep` copies the item into a long-term memory. From then
    on they hold that memory's id, so that the item is not copied twice.
    """

    prefix = "working"

    key: str
    value: str  # JSON
    kind: str
    importance: float
    pinned: bool = False
    touched_at: datetime  # the last `put` or `get`

    @property
    def text(self) -> str:
        """The item as text. A sentence is returned unchanged; any other value gets its key first.

        A value such as 5432 means nothing alone, so it reads "port: 5432".
        """
        value = json.loads(self.value)
        if not isinstance(value, str):
            return f"{self.key}: {self.value}"
        return value if len(value.split()) >= _MIN_SENTENCE_WORDS else f"{self.key}: {value}"
