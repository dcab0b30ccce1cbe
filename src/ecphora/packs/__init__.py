"""`brain.packs`: a pack is a group of brains in one store that share copies of memories.

Start with `deliveries.py`, which explains the registry, receipts and the order of locks. `packs.py`
has the public methods, `rosters.py` reads and writes membership and trust, and `records.py` says
what is stored.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
