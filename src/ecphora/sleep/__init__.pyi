from .cycle import sleep
from .progress import last_sleep

__all__ = ["last_sleep", "sleep"]
