"""Ecphora: long-term memory for AI agents.

This package and its subpackages list their names in `__init__.pyi`, and import a name only when it
is first used. A hook starts a new process for every prompt, so needless imports would delay it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
