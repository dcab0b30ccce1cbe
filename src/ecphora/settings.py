"""What a user can set, the limits on input, and where files live."""

import hashlib
import json
import math
import os
from dataclasses import dataclass, field
from pathlib import Path

from ecphora.errors import InputError

LONGEST_TEXT = 2_000_000  # characters; also the limit on `data`, as JSON
LONGEST_CUE = 100_000
LONGEST_LABEL = 2_000  # who, episode, source, key, kind, a tag, a name or value in a context
LONGEST_BRAIN_NAME = 200
MOST_LABELS = 256  # tags, and names in a context
MOST_HITS = 10_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The few things worth tuning. Pass one, or a mapping of its fields, to `Brain`."""

    working_capacity: int = 20
    working_half_life: float = 1800.0  # seconds
    capture_threshold: float = 0.4  # the salience that `capture` asks of a text
    practice_threshold: int = 10  # practices from one level of a skill to the next
    lock_patience: float = 60.0  # seconds to wait while another process writes to a file
    seed: int | None = None  # fixes exploration and dreams
    # An OpenAI-compatible endpoint and its model. No language model is called without them.
    enrich_url: str | None = field(default_factory=lambda: os.getenv("ECPHORA_ENRICH_URL"))
    enrich_model: str | None = field(default_factory=lambda: os.getenv("ECPHORA_ENRICH_MODEL"))

    def __post_init__(self) -> None:
        for name in ("working_capacity", "practice_threshold"):
            value = getattr(self, name)
            if type(value) is not int or value < 1:
                raise InputError(f"The setting {name} must be a whole number above 0: {value!r}.")
        for name in ("working_half_life", "lock_patience"):
            if not _is_within(getattr(self, name), 1e-9, math.inf):
                raise InputError(f"The setting {name} must be a number of seconds above 0.")
        if not _is_within(self.capture_threshold, 0, 1):
            raise InputError("The setting capture_threshold must be a number from 0 to 1.")
        if self.seed is not None and (type(self.seed) is not int or self.seed < 0):
            raise InputError("The setting seed must be a whole number, 0 or more.")
        for name in ("enrich_url", "enrich_model"):
            if not isinstance(getattr(self, name), str | None):
                raise InputError(f"The setting {name} must be text.")


def _is_within(value: object, lowest: float, highest: float) -> bool:
    return isinstance(value, int | float) and lowest <= value <= highest


def data_folder() -> Path:
    """The user's folder for the default store and for logs."""
    import platformdirs

    return platformdirs.user_data_path("ecphora", appauthor=False)


def cache_folder() -> Path:
    """The user's folder for what can be made again."""
    import platformdirs

    return platformdirs.user_cache_path("ecphora", appauthor=False)


def digest(*texts: str) -> str:
    """A short name, fit for a file, that stands for the texts and doesn't give them away."""
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:20]


def journal_folder(brain: str) -> Path:
    """Where the hooks of a brain pass notes to each other. An erasure empties it."""
    return cache_folder() / "conversations" / hashlib.sha256(brain.encode()).hexdigest()[:20]


def fault_log() -> Path:
    """Where hooks log what went wrong, for `doctor` to read."""
    return data_folder() / "hook-faults.jsonl"


def default_store() -> str:
    """The store to use when none is named."""
    return os.environ.get("ECPHORA_STORE") or str(data_folder() / "ecphora.db")
