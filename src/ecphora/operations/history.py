"""Operations that list a brain's days and episodes, and one memory's versions and uses."""

from typing import TYPE_CHECKING

from ecphora import Day, Episode, History
from ecphora.operations import arguments
from ecphora.operations.plain_text import memory_line
from ecphora.operations.table import operation
from ecphora.operations.topics import CONNECTIONS

if TYPE_CHECKING:
    from ecphora import Brain


@operation(CONNECTIONS, "read")
def activity(
    brain: "Brain", *, since: arguments.Since = None, until: arguments.Until = None
) -> list[Day]:
    """Count the memories of each day."""
    return brain.activity(since=since, until=until)


@operation(CONNECTIONS, "read")
def episodes(
    brain: "Brain",
    *,
    limit: arguments.Limit = 20,
    offset: arguments.Offset = 0,
    since: arguments.Since = None,
    until: arguments.Until = None,
) -> list[Episode]:
    """List conversations and tasks, the latest first."""
    return brain.episodes(since=since, until=until, offset=offset, limit=limit)


def _history_text(history: History) -> str:
    uses = ", ".join(f"{at:%Y-%m-%d %H:%M}" for at in history.uses)
    ending = f"Used: {uses}." if uses else "It has not been used."
    return "\n".join([*map(memory_line, history.versions), ending])


@operation(CONNECTIONS, "read", _history_text)
def history(brain: "Brain", id: arguments.Id) -> History:
    """Show a memory's versions, and when it was used."""
    return brain.history(id)
