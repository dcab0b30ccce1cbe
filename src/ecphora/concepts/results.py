"""What `brain.concepts` gives back."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Concept:
    """A kind of thing, such as "dog". `id` is the id of the memory that stores the concept."""

    id: str
    name: str
    parent: str | None
    description: str | None
    attributes: dict[str, Any]  # the attributes that were passed to `concepts.add`
    learned: dict[str, Any]  # attributes `sleep` found in most children and memories about it
    inherited: dict[str, Any]  # its ancestors' attributes, unless it has its own value
