"""What working memory gives back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True, kw_only=True)
class WorkingItem:
    """One item of working memory, with its current priority."""

    key: str
    value: Any
    kind: str
    importance: float
    priority: float  # its importance, halved for each half-life since the last `put` or `get`
    pinned: bool
    touched_at: datetime
