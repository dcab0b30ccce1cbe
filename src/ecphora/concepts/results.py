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
    attributes: dict[str, Any]  # those that `concepts.add` gave this concept
    learned: dict[str, Any]  # those that `sleep` found in most of its children and mentions
    inherited: dict[str, Any]  # its ancestors' attributes, except those in the two above
