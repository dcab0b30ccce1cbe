"""Ecphora: long-term memory for AI agents."""

from importlib import import_module
from typing import TYPE_CHECKING

from ecphora.errors import (
    EcphoraError,
    FormatError,
    InputError,
    ModelError,
    NotFoundError,
    StoreError,
)

if TYPE_CHECKING:
    from ecphora.async_brain import AsyncBrain
    from ecphora.brain import Brain
    from ecphora.results.changes import Conflict
    from ecphora.results.copies import Copied
    from ecphora.results.events import Event
    from ecphora.results.graph import Chain, Concept, Graph, Node, Step
    from ecphora.results.history import Day, Episode, History
    from ecphora.results.memories import Context, Health, Hit, Link, Memory, Recall, Span
    from ecphora.results.outcomes import Attempt, Forecast, Habit, Skill, Suggestion
    from ecphora.results.packs import Pack, Share
    from ecphora.results.sleep import SleepReport
    from ecphora.results.worker import Tended
    from ecphora.results.working import WorkingItem
    from ecphora.settings import Settings

__all__ = [
    "AsyncBrain",
    "Attempt",
    "Brain",
    "Chain",
    "Concept",
    "Conflict",
    "Context",
    "Copied",
    "Day",
    "EcphoraError",
    "Episode",
    "Event",
    "Forecast",
    "FormatError",
    "Graph",
    "Habit",
    "Health",
    "History",
    "Hit",
    "InputError",
    "Link",
    "Memory",
    "ModelError",
    "Node",
    "NotFoundError",
    "Pack",
    "Recall",
    "Settings",
    "Share",
    "Skill",
    "SleepReport",
    "Span",
    "Step",
    "StoreError",
    "Suggestion",
    "Tended",
    "WorkingItem",
]

# Names are imported at first use, so that a hook or a server's handshake doesn't wait for numpy.
_RESULTS = "changes copies events graph history memories outcomes packs sleep worker working"
_HOMES = ("settings", "brain", *(f"results.{area}" for area in _RESULTS.split()), "async_brain")


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in _HOMES:
            if (found := getattr(import_module(f"ecphora.{home}"), name, None)) is not None:
                return found
    raise AttributeError(f"module 'ecphora' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
