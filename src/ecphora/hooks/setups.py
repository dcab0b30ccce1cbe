"""Tell whether a server would give a hook the answer that the hook would find alone."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from ecphora.hooks.brains import Brains
from ecphora.settings import DEFAULT_STORE_NAME, data_folder

# What a server's brains take from its environment, and can't be given for one event.
_SHARED_VARIABLES = ("ECPHORA_ENRICH_URL", "ECPHORA_ENRICH_MODEL", "ECPHORA_ENRICH_KEY", "TZ")


def store_of(brains: Brains) -> str:
    store = brains.store or str(data_folder() / DEFAULT_STORE_NAME)
    return store if store == ":memory:" or "://" in store else os.path.realpath(store)


def setup_of(brains: Brains, environment: Mapping[str, str]) -> list[object]:
    """All that must be equal in a hook and a server. They share a home, or would not have met.

    platformdirs reads only this process's variables, so its defaults are repeated here.
    """

    def folder(variable: str, default: Path) -> Path:
        return Path(environment.get(variable, "").strip() or default).expanduser().resolve()

    home, is_mac = Path.home(), sys.platform == "darwin"
    data = folder(
        "XDG_DATA_HOME", home / ("Library/Application Support" if is_mac else ".local/share")
    )
    cache = folder("XDG_CACHE_HOME", home / ("Library/Caches" if is_mac else ".cache"))
    hub = folder("HF_HOME", folder("XDG_CACHE_HOME", home / ".cache") / "huggingface")
    models = folder("HF_HUB_CACHE", hub / "hub")
    shared = [environment.get(name) or None for name in _SHARED_VARIABLES]
    return [store_of(brains), brains.embedder, brains.reader, data, cache, models, shared]
