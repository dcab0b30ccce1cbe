"""Learning from outcomes: attempts, forecasts, suggestions, habits and skills.

An attempt is one try at an action ("retry") in a situation ("Timeout after 30 s"). It finishes with
a reward from 0 to 1.

Start with `attempts.py`, which records them. To use them, `situations.py` finds similar past
situations, and `precedents.py` gathers the attempts made in those. `predict.py`, `suggest.py` and
`habits.py` then draw conclusions, with the functions in `maths/`. `skills.py` counts practice.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
