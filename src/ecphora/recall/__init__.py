"""Find the memories that bear on a cue, and say why each came back.

`cue` reads the question, `shortlist` gathers candidates, `pathways` describe them, `ranking` weighs
the votes, and `knowing` says whether the answer is among them. `recall` runs these in order.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
