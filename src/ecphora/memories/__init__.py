"""A memory's life: it is remembered, used, superseded, corrected, forgotten and erased.

Start with `remember`, which checks a note (`notes`), reads it (`analysis`, `appraisal`), places it
in its episode (`turns`) and compares it with older facts (`changes`, `versions`).
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
