from .draft import Draft
from .engine import Engine
from .view import View

__all__ = ["Draft", "Engine", "View"]
