from .deliveries import Deliveries
from .packs import Packs

__all__ = ["Deliveries", "Packs"]
