"""Consolidation: the slow learning that follows fast remembering (McClelland et al., 1995).

`cycle` runs the steps, a `stage` at a time, from the mark that `progress` keeps. The other modules
are the steps. None of them destroys a text.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
