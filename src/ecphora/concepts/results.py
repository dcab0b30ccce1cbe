"""What `brain.concepts` gives back."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Concept:
    """A kind of thing. `id` is that of the memory that holds it."""

    id: str
    name: str
    parent: str | None
    description: str | None
    attributes: dict[str, Any]  # its own
    learned: dict[str, Any]  # those that `sleep` found to recur in its cases
    inherited: dict[str, Any]  # those of its ancestors that it does not set itself
