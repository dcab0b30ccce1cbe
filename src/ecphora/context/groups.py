"""The titles under which the profile groups its statements."""

import numpy as np

from ecphora.core.results import Memory
from ecphora.language.kinds import KINDS, Kind

HEALTH, PINNED, PERSONAL = "Health and safety", "Pinned", "Personal"
_AGENTS = "Noted by agents"
_TITLE_BY_KIND: dict[Kind, str] = {
    "rule": "Rules",
    "personal": PERSONAL,
    "preference": "Preferences",
    "decision": "Decisions",
    "fact": "Facts",
    "finding": "Lessons",
}
GROUPS = frozenset({HEALTH, PINNED, _AGENTS, *_TITLE_BY_KIND.values()})
MIN_HEALTH_CHANCE = 0.7  # hand-set


def group_of(memory: Memory, statement: np.void) -> str:
    """`statement` is one of the memory's, as a `STATEMENT`."""
    if statement["health"] >= 100 * MIN_HEALTH_CHANCE:
        return HEALTH
    if memory.voice == "agent":
        return _AGENTS  # and so never among the user's rules
    return _TITLE_BY_KIND.get(KINDS[min(statement["kind"], len(KINDS) - 1)], _TITLE_BY_KIND["fact"])
