"""The `context` verb: the memories relevant to a cue, as prompt text within a budget of tokens.

`assemble.py` chooses the memories. `excerpts.py` decides which part of each to show, and which to
show together. `layout.py` fits the lines into the budget.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
