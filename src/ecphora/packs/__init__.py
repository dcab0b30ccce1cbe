"""`brain.packs`: groups of brains in one store that share memories, by trust."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
