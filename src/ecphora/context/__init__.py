"""The text that reaches a prompt: `context`, `profile` and `recap`, each within a budget of tokens.

Start at `assemble.py`, which reads the cue (`cues.py`) and takes excerpts from three sources:

- `evidence.py`: recall's hits (`hits.py`), and the statements that bear on the cue;
- `lasting.py`: the profile;
- `last_conversation.py`: the recap.

`layout.py` fits them into the budget, each with whatever `companions.py` says it must not lack.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
