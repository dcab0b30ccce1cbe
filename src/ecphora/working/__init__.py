"""`brain.working`: a small scratchpad for goals and hypotheses, whose items fade."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
