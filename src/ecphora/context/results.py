"""What `context`, `profile` and `recap` give back, and the cue that hooks give `context`."""

from dataclasses import dataclass, field, replace

from ecphora.core.results import Memory

FILES_CHANGED = "files changed"  # in a turn's context; it shows that the conversation was work


@dataclass(frozen=True, kw_only=True)
class Context:
    """Recalled memories, formatted as text for a prompt."""

    text: str
    tokens: int  # an estimate of the tokens in `text`; it tends to be too high
    memories: list[Memory]
    omitted: int  # how many relevant memories the budget had no room for
    # By the id of each memory that is marked as "may have changed", the id of the later one.
    changes: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, kw_only=True)
class Unasked:
    """A moment of a conversation at which the agent may get memories that it didn't ask for."""

    episode: str  # the conversation
    prompt: str = ""  # what the user has just said, or nothing at the start
    is_resumed: bool = False  # at the start: the agent still has the conversation so far
    has_recap: bool = True  # whether the earlier work is in this brain

    def beside_a_project(self) -> "Unasked":
        return replace(self, has_recap=False)
