"""Open an `Engine` from the arguments of `Brain`, and close it."""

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
from ecphora.core.reader import BrainReader, ReaderChoice
from ecphora.core.records.header import FORMAT_1_READER
from ecphora.core.stores import open_store
from ecphora.core.stores.base import START
from ecphora.core.zones import Zones
from ecphora.errors import InputError, StoreError
from ecphora.settings import Settings


def _enrich_if_configured(engine: Engine) -> None:
    if engine.settings.enrich_url:
        graph.enrich_later(engine)


# The callbacks are lambdas so that `packs` and `outcomes` load their modules only when called.
_LISTENERS = Listeners(
    after_remember=_enrich_if_configured,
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
    reader: ReaderChoice,
    settings: Settings | Mapping[str, Any] | None,
) -> Engine:
    """All arguments are checked before the store is touched, so a mistake creates no file."""
    if clock is not None and not callable(clock):
        raise InputError("The clock must be a function that returns an aware datetime.")
    given_zone = None if timezone is None else _check_zone(timezone)
    name, checked_settings = checks.brain_name(name), _check_settings(settings)
    embedder, reader = BrainEmbedder(embedder).choice, BrainReader(reader).choice
    engine = Engine(
        open_store(store, checked_settings.lock_patience),
        name,
        clock=clock,
        zones=Zones(given_zone or _host_zone(os.environ.get("TZ")), given_zone),
        embedder=embedder,
        reader=reader,
        settings=checked_settings,
        listeners=_LISTENERS,
    )
    return _upgrade_and_deliver(engine)


def open_sibling(engine: Engine, name: str) -> Engine:
    """Open another brain in the same store as `engine`."""
    return _upgrade_and_deliver(engine.sibling(checks.brain_name(name), engine.zones.for_sibling()))


def borrow_engine(engine: Engine, *, with_models: bool) -> Engine:
    """Open the same brain again, without loading its index again."""
    from ecphora.admin.lending import BorrowedEngine

    borrowed = BorrowedEngine(engine, with_models=with_models)
    inbox.store_pending(borrowed)
    return borrowed


def load_models(engine: Engine) -> None:
    """Load the models that a hook needs, which an empty brain would not ask for."""
    engine.embedder.for_model(engine.model())
    engine.reader.help_judge()


def close_engine(engine: Engine, *, with_store: bool) -> None:
    inbox.store_pending(engine, include_own=True)
    engine.close()
    if with_store:
        engine.store.close()


def _upgrade_and_deliver(engine: Engine) -> Engine:
    """Upgrade a brain from an earlier version, and store the pending writes in its inbox.

    If the store is locked or read-only, both are left to the next process that opens the brain.
    """
    with suppress(StoreError):
        if _is_from_earlier_version(engine):
            admin.upgrade(engine)
    inbox.store_pending(engine)
    return engine


def _is_from_earlier_version(engine: Engine) -> bool:
    """Whether the brain needs `upgrade`. One with records but no header is in storage format 1."""
    if header := engine.header():
        return header.reader == FORMAT_1_READER
    return engine.store.changes(engine.name, START, limit=1).cursor != START


def _check_zone(name: str | ZoneInfo) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"There is no time zone {name!r:.60}: use an IANA name, such as Europe/Lisbon."
        ) from None


@cache
def _host_zone(tz_variable: str | None) -> ZoneInfo:
    """This machine's time zone. `tz_variable` is the value of the TZ environment variable."""
    try:
        if tz_variable:
            return ZoneInfo(tz_variable.removeprefix(":"))
        import tzlocal

        return ZoneInfo(tzlocal.get_localzone_name() or "")
    except (LookupError, ValueError, OSError):
        # The host's zone has no name, so use its offset. Etc/GMT names reverse the sign: UTC+2 is
        # Etc/GMT-2.
        offset = datetime.now().astimezone().utcoffset()
        return ZoneInfo(f"Etc/GMT{-round(offset.total_seconds() / 3600):+d}" if offset else "UTC")


def _check_settings(settings: Settings | Mapping[str, Any] | None) -> Settings:
    if settings is None or isinstance(settings, Settings):
        return settings or Settings()
    if not isinstance(settings, Mapping):
        raise InputError(f"The settings must be a mapping, not {type(settings).__name__}.")
    valid_names = [field.name for field in fields(Settings)]
    if unknown_names := [name for name in settings if name not in valid_names]:
        raise InputError(f"There is no setting {unknown_names[0]!r}: use {', '.join(valid_names)}.")
    return Settings(**settings)
