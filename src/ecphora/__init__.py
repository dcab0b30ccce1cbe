"""Ecphora: long-term memory for AI agents.

This package and each feature's list their names in `__init__.pyi`, and import each at its first
use. A hook starts a new process for every prompt, and must not wait for what it doesn't need.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
