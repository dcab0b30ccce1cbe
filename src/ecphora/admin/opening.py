"""Turn the arguments of `Brain` into an engine, and close it again."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from ecphora import admin, checks, graph, outcomes, packs
from ecphora.admin import inbox
from ecphora.core import Engine
from ecphora.core.embedder import BrainEmbedder, EmbedderChoice
from ecphora.core.engine import Listeners
from ecphora.core.records.header import RULES_VERSION
from ecphora.core.stores import open_store
from ecphora.core.stores.base import START
from ecphora.core.zones import Zones
from ecphora.errors import InputError, StoreError
from ecphora.settings import Settings


def _enrich_if_set_up(engine: Engine) -> None:
    if engine.settings.enrich_url:
        graph.enrich_later(engine)


# Lambdas, so that no feature is imported before it is needed.
_LISTENERS = Listeners(
    after_remember=_enrich_if_set_up,
    after_feedback_on_copy=lambda engine, id, signal: packs.Deliveries(engine).apply_feedback(
        id, signal
    ),
    before_erase=lambda draft, ids: outcomes.situations_to_keep(draft, ids),
    before_purge=lambda engine: packs.Deliveries(engine).withdraw_erased(),
)


def open_engine(
    store: str | os.PathLike[str] | None,
    name: str,
    *,
    clock: Callable[[], datetime] | None,
    timezone: str | None,
    embedder: EmbedderChoice,
    settings: Settings | Mapping[str, Any] | None,
) -> Engine:
    """All arguments are checked before the store is touched, so a mistake creates no file."""
    if clock is not None and not callable(clock):
        raise InputError("The clock must be a function that returns an aware datetime.")
    given = None if timezone is None else _zone(timezone)
    name, chosen = checks.brain_name(name), _settings(settings)
    embedder = BrainEmbedder(embedder).choice
    engine = Engine(
        open_store(store, chosen.lock_patience),
        name,
        clock=clock,
        zones=Zones(given or _host_zone(os.environ.get("TZ")), given),
        embedder=embedder,
        settings=chosen,
        listeners=_LISTENERS,
    )
    return _brought_up_to_date(engine)


def open_sibling(engine: Engine, name: str) -> Engine:
    return _brought_up_to_date(engine.sibling(checks.brain_name(name), engine.zones.for_sibling()))


def close_engine(engine: Engine, *, with_store: bool) -> None:
    inbox.deliver(engine, with_held=True)
    engine.close()
    if with_store:
        engine.store.close()


def _brought_up_to_date(engine: Engine) -> Engine:
    """Upgrade an older brain, and store the writes that hooks left waiting.

    If the store is locked or read-only, both are left to the next process that opens it.
    """
    with suppress(StoreError):
        if _is_from_earlier_version(engine):
            admin.upgrade(engine)
    inbox.deliver(engine)
    return engine


def _is_from_earlier_version(engine: Engine) -> bool:
    """Format 1 wrote no header, so a brain that has records and no header is of that format."""
    if header := engine.header():
        return header.reader < RULES_VERSION
    return engine.store.changes(engine.name, START, limit=1).cursor != START


def _zone(name: str | ZoneInfo) -> ZoneInfo:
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
        # The host's zone has no name, so use its offset. Etc/GMT names reverse the sign: UTC+2 is
        # Etc/GMT-2.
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
