"""What reaches a prompt: the memories that bear on a cue, set out within a budget of tokens."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
