"""Ecphora: long-term memory for AI agents."""

from ecphora.brain import Brain
from ecphora.errors import (
    EcphoraError,
    FormatError,
    InputError,
    ModelError,
    NotFoundError,
    StoreError,
)
from ecphora.results.memories import Context, Health, Hit, Link, Memory, Recall, Span
from ecphora.settings import Settings

__all__ = [
    "Brain",
    "Context",
    "EcphoraError",
    "FormatError",
    "Health",
    "Hit",
    "InputError",
    "Link",
    "Memory",
    "ModelError",
    "NotFoundError",
    "Recall",
    "Settings",
    "Span",
    "StoreError",
]
