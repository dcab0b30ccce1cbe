"""What a user can set, the limits on input, and where files live."""

import hashlib
import json
import math
import os
from dataclasses import dataclass, field
from pathlib import Path

from ecphora.errors import InputError

# Upper limits on input, which checks.py enforces.
MAX_TEXT_CHARS = 2_000_000  # characters in a memory's text, and in its `data` as JSON
MAX_CUE_CHARS = 100_000  # characters in a text to search by
# Characters in a label: a speaker, episode, source, key, kind, tag, or a context's name or value.
MAX_LABEL_CHARS = 2_000
MAX_BRAIN_NAME_CHARS = 200
MAX_LABELS = 256  # tags on one memory, and names in one context
MAX_HITS = 10_000  # results that one call can ask for

DEFAULT_STORE_NAME = "ecphora.db"  # in the data folder

# An empty file in `commits_folder`, which tells hooks that a repository was never imported.
NOT_IMPORTED_SUFFIX = ".not-imported"

# What a hook or an MCP tool tells an agent, which never sees a warning on standard error.
MISSING_READER_NOTICE = (
    "[Ecphora's reader is missing, so only plainly stated causes are found. "
    "The user can get it by running `ecphora doctor`.]"
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The few things worth tuning. Pass one, or a mapping of its fields, to `Brain`."""

    working_capacity: int = 20  # how many items working memory holds
    working_half_life: float = 1800.0  # seconds in which an untouched item's priority halves
    capture_threshold: float = 0.4  # the minimum salience, from 0 to 1, for `capture` to keep text
    practice_threshold: int = 10  # how often a skill must be practised to reach its next level
    lock_patience: float = 60.0  # seconds to wait while another process locks the SQLite file
    seed: int | None = None  # makes the random choices of `suggest` and `sleep` repeatable
    # An OpenAI-compatible endpoint and a model on it, which `enrich` uses to find links between
    # memories. No language model is called unless both are set.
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
    """The user's folder for files that can be rebuilt if they are deleted."""
    import platformdirs

    return platformdirs.user_cache_path("ecphora", appauthor=False)


def digest(*texts: str) -> str:
    """A short hash of the texts, which is safe as a file name and does not reveal them."""
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:20]


def journal_folder(brain: str) -> Path:
    """The folder where one hook process leaves state for the next. Erasing a memory empties it."""
    return cache_folder() / "conversations" / hashlib.sha256(brain.encode()).hexdigest()[:20]


def commits_folder(brain: str) -> Path:
    """The folder that records which commits have been imported into brains with this name."""
    return data_folder() / "commits" / digest(brain)


def fault_log() -> Path:
    """The file where hooks log their errors, for `ecphora doctor` to read."""
    return data_folder() / "hook-faults.jsonl"


def default_store() -> str:
    """The store to use when none is named."""
    return os.environ.get("ECPHORA_STORE") or str(data_folder() / DEFAULT_STORE_NAME)
