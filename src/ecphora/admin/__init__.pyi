from .brains import brains, drop
from .copying import backup, copy
from .health import health
from .upgrade import upgrade
from .watch import watch
from .worker import tend

__all__ = ["backup", "brains", "copy", "drop", "health", "tend", "upgrade", "watch"]
