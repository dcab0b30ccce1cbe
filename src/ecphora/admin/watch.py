"""`watch`: follow a brain's change feed, and yield an `Event` for each change."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace

from ecphora import checks
from ecphora.admin.results import Event
from ecphora.core import Engine
from ecphora.core.indexes.memories import FORGOTTEN
from ecphora.core.records.base import decode
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import TOKENS_PREFIX, Entry, State
from ecphora.core.stores.base import Cursor, Record
from ecphora.core.view import to_public_link

_MAX_WAIT_SECONDS = 1.0  # each wait is short, so that the watcher soon notices a closed brain


def watch(engine: Engine, *, timeout: float | None = None) -> Iterator[Event]:
    """Events for the changes made after this call, until `timeout` seconds pass with no event.

    The starting point is taken now and not at the first iteration, so no change in between is
    missed.
    """
    timeout_seconds = (
        math.inf if timeout is None else checks.number(timeout, "timeout", 0, math.inf)
    )
    with engine.view() as view:
        memories = view.index.memories
        forgotten_ids = set(memories.ids_of((memories.status.values == FORGOTTEN).nonzero()[0]))
        return _follow(engine, view.index.cursor, forgotten_ids, timeout_seconds)


def _follow(
    engine: Engine, cursor: Cursor, forgotten_ids: set[str], timeout_seconds: float
) -> Iterator[Event]:
    deadline = time.monotonic() + timeout_seconds
    while True:
        records, cursor, more, reset = engine.store.changes(engine.name, cursor, skip=TOKENS_PREFIX)
        if reset:
            forgotten_ids.clear()
        events = [Event(kind="reset")] if reset else []
        events += filter(None, (_event(record, forgotten_ids) for record in records))
        with engine.view() as view:
            changed_memories = view.memories(event.id for event in events if event.id)
        memories = {memory.id: memory for memory in changed_memories}
        for event in events:
            yield replace(event, memory=memories.get(event.id or ""))
            deadline = time.monotonic() + timeout_seconds
        if more or events:
            continue
        if (seconds_left := deadline - time.monotonic()) <= 0:
            return
        engine.store.wait(engine.name, cursor, min(seconds_left, _MAX_WAIT_SECONDS))


def _event(record: Record, forgotten_ids: set[str]) -> Event | None:
    """The event for a changed record, if any. It keeps `forgotten_ids` up to date."""
    prefix, _, id = record.key.partition("/")
    if prefix == Entry.prefix:
        forgotten_ids.discard(id)
        return Event(kind="remembered" if record.body else "erased", id=id)
    if prefix == State.prefix and record.body:
        return _state_event(decode(State, record.body), forgotten_ids)
    if prefix == StoredLink.prefix and record.body:
        return _link_event(decode(StoredLink, record.body))
    return None


def _state_event(state: State, forgotten_ids: set[str]) -> Event:
    if state.forgotten == (state.id in forgotten_ids):
        return Event(kind="changed", id=state.id)
    forgotten_ids ^= {state.id}  # adds the id, or removes it if it is there
    return Event(kind="forgotten" if state.forgotten else "restored", id=state.id)


def _link_event(stored: StoredLink) -> Event:
    link = to_public_link(stored)
    if stored.kind == "supersedes":
        return Event(kind="restored" if stored.until else "superseded", id=stored.end, link=link)
    return Event(kind="linked", link=link)
