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
    from ecphora.results.memories import Context, Health, Hit, Link, Memory, Recall, Span
    from ecphora.settings import Settings

__all__ = [
    "AsyncBrain",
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

# Names are imported at first use, so that a hook or a server's handshake doesn't wait for numpy.
_HOMES = ("settings", "results.memories", "brain", "async_brain")


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in _HOMES:
            if (found := getattr(import_module(f"ecphora.{home}"), name, None)) is not None:
                return found
    raise AttributeError(f"module 'ecphora' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
