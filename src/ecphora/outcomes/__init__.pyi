from .attempts import attempt, attempts, finish
from .habits import habits
from .predict import predict
from .situations import situations_to_keep
from .skills import Skills
from .suggest import suggest

__all__ = [
    "Skills",
    "attempt",
    "attempts",
    "finish",
    "habits",
    "predict",
    "situations_to_keep",
    "suggest",
]
