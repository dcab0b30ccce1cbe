"""How things are connected: why something happened, paths, neighbourhoods and stated links.

No graph is stored. `edges` reads it on demand, from stored links and from what memories state.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
