from .courier import Courier
from .packs import Packs

__all__ = ["Courier", "Packs"]
