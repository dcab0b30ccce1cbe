"""Turn the arguments of `Brain` into an engine."""

import os
from collections.abc import Callable, Mapping
from dataclasses import fields
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from ecphora import checks
from ecphora.engine import Engine
from ecphora.engine.meaning import EmbedderChoice, Meaning
from ecphora.errors import InputError
from ecphora.settings import Settings
from ecphora.stores import open_store


def open_engine(
    store: str | os.PathLike[str] | None,
    name: str,
    *,
    clock: Callable[[], datetime] | None,
    timezone: str | None,
    embedder: EmbedderChoice,
    settings: Settings | Mapping[str, Any] | None,
) -> Engine:
    """Everything is checked before the store is touched."""
    if clock is not None and not callable(clock):
        raise InputError("The clock must be a function that returns an aware datetime.")
    name, zone, chosen = checks.brain_name(name), _zone(timezone), _settings(settings)
    embedder = Meaning(embedder).choice
    return Engine(
        open_store(store, chosen.lock_patience),
        name,
        clock=clock,
        zone=zone,
        embedder=embedder,
        settings=chosen,
    )


def _zone(name: str | ZoneInfo | None) -> ZoneInfo:
    if name is None:
        return _host_zone(os.environ.get("TZ"))
    try:
        return ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"There is no time zone {name!r:.60}: use an IANA name, such as Europe/Lisbon."
        ) from None


@cache
def _host_zone(variable: str | None) -> ZoneInfo:
    try:
        if variable:
            return ZoneInfo(variable.removeprefix(":"))
        import tzlocal

        return ZoneInfo(tzlocal.get_localzone_name() or "")
    except (LookupError, ValueError, OSError):
        # The host's zone has no name, so go by its offset. These names have the sign reversed.
        offset = datetime.now().astimezone().utcoffset()
        return ZoneInfo(f"Etc/GMT{-round(offset.total_seconds() / 3600):+d}" if offset else "UTC")


def _settings(given: Settings | Mapping[str, Any] | None) -> Settings:
    if given is None or isinstance(given, Settings):
        return given or Settings()
    if not isinstance(given, Mapping):
        raise InputError(f"The settings must be a mapping, not {type(given).__name__}.")
    known = [field.name for field in fields(Settings)]
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"There is no setting {unknown[0]!r}: use {', '.join(known)}.")
    return Settings(**given)
