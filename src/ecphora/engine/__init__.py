"""The resources of one brain, and the two ways to use them: a view to read, a draft to write."""

from ecphora.engine.core import Engine
from ecphora.engine.draft import Draft
from ecphora.engine.view import View

__all__ = ["Draft", "Engine", "View"]
