"""An item of working memory, as it is stored."""

import json
from datetime import datetime

from ecphora.core.records.base import Stored

FADING = "fading"  # the label of every item that is not pinned
LEADING = "leading"  # the label of goals and hypotheses

_SHORTEST_SENTENCE = 3  # words


class StoredItem(Stored, frozen=True, kw_only=True):
    """Once sleep has made a memory of it, that memory is its source."""

    prefix = "working"

    key: str
    value: str  # JSON
    kind: str
    importance: float
    pinned: bool = False
    touched_at: datetime

    @property
    def text(self) -> str:
        """The item in words. A value such as 5432 means nothing without its key."""
        value = json.loads(self.value)
        if not isinstance(value, str):
            return f"{self.key}: {self.value}"
        return value if len(value.split()) >= _SHORTEST_SENTENCE else f"{self.key}: {value}"
