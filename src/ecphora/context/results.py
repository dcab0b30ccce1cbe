"""What `context`, `profile` and `recap` give back."""

from dataclasses import dataclass

from ecphora.core.results import Memory


@dataclass(frozen=True, kw_only=True)
class Context:
    """Recalled memories, formatted as text for a prompt."""

    text: str
    tokens: int  # an estimate of the tokens in `text`; it tends to be too high
    memories: list[Memory]
    omitted: int  # how many relevant memories the budget had no room for

    def __str__(self) -> str:
        return self.text
