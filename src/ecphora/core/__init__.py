"""The base of every feature: an `Engine` (one open brain), a `View` to read, a `Draft` to write.

- `stores` keep records by key, and list each brain's changes in order: the change feed.
- `indexes` are in-memory arrays for searching, built from the change feed.
- `records` defines the types of record that the indexes read.
- `models` turn text into vectors.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
