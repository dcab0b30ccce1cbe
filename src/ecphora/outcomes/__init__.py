"""Learning from outcomes: attempts, forecasts, suggestions, habits and skills.

`situations` finds what is like the situation at hand, `precedents` gathers the attempts that were
made there, and the verbs draw their conclusions with the functions in `maths`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
