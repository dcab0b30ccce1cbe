"""Manage brains and stores: open, copy, drop, check health, watch changes, and run the worker."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
