from .fit import fit
from .recall import best_ids, knows, recall

__all__ = ["best_ids", "fit", "knows", "recall"]
