"""What `context`, `profile` and `recap` give back."""

from dataclasses import dataclass, field

from ecphora.core.results import Memory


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
