"""Sleep: background upkeep of what was stored since the last sleep.

It finds patterns, merges duplicates, strengthens important memories, and adds and prunes links. No
step destroys a memory's text. It imitates human memory consolidation (McClelland et al., 1995).

Start with `cycle.py`, which runs the steps. It works in stages of one commit each (`stage.py`), and
continues from where the last sleep stopped (`progress.py`). The steps are in `recurrence.py`,
`attributes.py`, `merge.py`, `replay.py`, `links.py` and `outcomes.py`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
