"""Remember, use, supersede, correct, forget and erase memories.

Start with remember.py. It checks the arguments (notes.py), analyses the text (analysis.py,
appraisal.py), finds the position of a turn in its episode (turns.py), and compares the new memory
with older ones (changes.py, versions.py).
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
