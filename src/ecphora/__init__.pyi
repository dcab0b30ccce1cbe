from .admin.results import Copied, Event, Health, Tended
from .async_brain import AsyncBrain
from .brain import Brain
from .concepts.results import Concept
from .context.results import Context
from .core.results import Link, Memory, Span
from .errors import EcphoraError, FormatError, InputError, ModelError, NotFoundError, StoreError
from .graph.results import Chain, Graph, Node, Step
from .memories.results import Conflict, History
from .outcomes.results import Attempt, Forecast, Habit, Skill, Suggestion
from .packs.results import Pack, Share
from .recall.results import Hit, Recall
from .settings import Settings
from .sleep.results import SleepReport
from .timeline.results import Day, Episode
from .working.results import WorkingItem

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
