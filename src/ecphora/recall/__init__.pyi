from .fit import fit
from .recall import best_ids, best_passages, knows, recall

__all__ = ["best_ids", "best_passages", "fit", "knows", "recall"]
