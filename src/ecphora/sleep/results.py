"""What a sleep did."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class SleepReport:
    """Counts of what was done or, in a dry run, of what would be."""

    at: datetime
    dry_run: bool
    patterns: list[str]  # the text of each pattern that was found or updated
    reviewed: int = 0  # memories and attempts that were new since the last sleep
    replayed: int = 0  # memories that will now fade more slowly
    promoted: int = 0  # items of working memory that became memories
    merged: int = 0  # duplicates that were superseded by a newer copy
    linked: int = 0  # new links between similar memories
    dreamed: int = 0  # weak links, proposed by random walks
    pruned: int = 0  # inferred links that had faded, and were deleted
    concepts: int = 0  # concepts whose learned attributes changed
    embedded: int = 0  # memories that had been stored without vectors, and now have them
    reread: int = 0  # memories that an earlier version had read, and that were read again
