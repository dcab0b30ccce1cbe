"""How things are connected: why something happened, paths, neighbourhoods and stated links.

No graph is stored. `edges.py` reads the edges on demand, from stored links and from the causes
and relations that memories state.

- `why` is in why.py. It parses the question (questions.py), and then follows causes back one step
  at a time (reasons.py). In each step, rules.py finds stated links and causes with a signal word.
  reader.py finds any other cause with two models, and credence.py says how far to believe each.
- `path` is in path.py, and the steps that it can take are in moves.py.
- `graph` and `whole_graph` are in neighbourhood.py.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
